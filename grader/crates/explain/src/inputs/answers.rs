//! Turns a new input into a case: the validator allows it, and the reference answers it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;

use crate::calls::Shared;
use engine::build::{self, Program, SANITIZER_FLAGS};
use engine::grade::{Grader, ReferenceSolution};
use engine::judge::{PreparedCase, as_given, sanitizer};
use engine::problem::Author;
use model::text::{clip, decode};
use model::{
    Case, Channel, Culprit, Ending, FailureKind, Invocation, Limits, Part, Pending, SuiteFault,
    Tree, fingerprint,
};

/// Every hunt in a class tries the same inputs, so this many answers are kept, up to this size.
const MOST_KEPT: usize = 20_000;
const LARGEST_KEPT: usize = 8 << 10;

/// Why an input cannot be used.
#[derive(Clone)]
pub enum Refusal {
    /// The validator says why.
    NotValid(String),
    /// `was_slow` if it took a whole time limit to find.
    Fault { fault: SuiteFault, was_slow: bool },
}

type Answer = Result<Arc<PreparedCase>, Refusal>;

/// Any number of threads may share one.
pub struct Answers {
    /// For each part, the exit statuses with which the reference gives an answer.
    statuses: HashMap<String, OnceLock<Result<HashSet<i32>, Pending>>>,
    kept: Mutex<HashMap<String, Answer>>,
    /// The reference's calls under the sanitizers. `None` if it is not in C or C++.
    sanitized: OnceLock<Option<Program>>,
}

fn reference(grader: &Grader) -> ReferenceSolution<'_> {
    ReferenceSolution::of(grader).expect("only a suite with a reference has `Answers`")
}

impl Answers {
    /// `None` if the suite has no reference.
    pub fn of(grader: &Grader) -> Option<Answers> {
        let parts = grader.suite.parts.iter();
        grader.suite.reference.is_some().then(|| Answers {
            statuses: parts.map(|part| (part.name.clone(), OnceLock::new())).collect(),
            kept: Mutex::default(),
            sanitized: OnceLock::new(),
        })
    }

    /// Roughly what one answer costs. It is an error if the reference cannot be trusted in `part`.
    pub fn cost(&self, grader: &Grader, part: &Part) -> Result<u32, Pending> {
        self.statuses(grader, part)?;
        Ok(reference(grader).program(part)?.launch_cost())
    }

    /// A case of `part` that is like `template`, with another input. A changed call comes with
    /// what it has to keep.
    pub fn case(
        &self,
        grader: &Grader,
        part: &Part,
        template: &Case,
        input: Bytes,
        shared: Option<&Shared>,
    ) -> Answer {
        let run = as_given(&Invocation { stdin: input, ..template.run.clone() });
        let channels: Vec<_> = template.expect.goldens.iter().map(|it| &it.channel).collect();
        let key = fingerprint(&(&part.name, &run, channels, shared.is_some()));
        if let Some(answer) = self.kept.lock().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return answer.clone();
        }
        let mut answer = self.answer(grader, part, template, run);
        if let Some(shared) = shared {
            // Only a guess made the call, so it is no fault of the reference to fail on it.
            let is_normal = |case: &Arc<PreparedCase>| {
                shared.allows_answer(&decode(&case.run().stdin), &case.golden)
                    && self.is_defined(grader, part, case)
            };
            answer = answer.ok().filter(is_normal).ok_or(Refusal::NotValid(String::new()));
        }
        let size = answer.as_ref().map_or(0, |case| case.run().stdin.len() + case.golden.len());
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if size <= LARGEST_KEPT && kept.len() < MOST_KEPT {
            kept.insert(key, answer.clone());
        }
        answer
    }

    fn answer(&self, grader: &Grader, part: &Part, template: &Case, run: Invocation) -> Answer {
        let input = run.stdin.clone();
        let blame = |culprit, why: Pending| Refusal::Fault {
            fault: fault(culprit, why, Some(&input)),
            was_slow: false,
        };
        let objection = grader.objection(part, &run);
        if let Some(why) = objection.map_err(|why| blame(Culprit::Validator, why))? {
            return Err(Refusal::NotValid(why));
        }
        let blame_reference = |why| blame(Culprit::Reference, why);
        let answered = reference(grader).case(part, template, run).map_err(blame_reference)?;
        let (case, ending) = answered.map_err(|crash| Refusal::Fault {
            was_slow: crash.kind == FailureKind::TimeLimit,
            fault: fault(Culprit::Reference, crash, Some(&input)),
        })?;
        if let Ending::Exited(status) = ending
            && !self.statuses(grader, part).map_err(blame_reference)?.contains(&status)
        {
            return Err(blame_reference(Pending::fault(format!("it exited with status {status}"))));
        }
        Ok(Arc::new(case))
    }

    /// Whether the reference has no undefined behaviour on a call. In C it may return normally
    /// after reading past an array that is too short for it.
    fn is_defined(&self, grader: &Grader, part: &Part, case: &PreparedCase) -> bool {
        let sanitized = self.sanitized.get_or_init(|| {
            let program =
                reference(grader).program(part).ok().filter(|it| it.native_code().is_some())?;
            build::rebuild(
                &grader.sandbox,
                &program,
                &Tree::default(),
                SANITIZER_FLAGS,
                grader.suite.build.limits,
            )
            .ok()
        });
        let (Some(program), Some(signatures)) = (sanitized, &grader.suite.signatures) else {
            return true;
        };
        let mut job = engine::calls::job(signatures, program, case, Limits::CASE);
        job.env.extend(sanitizer::options());
        grader.sandbox.run(&job).is_ok_and(|execution| sanitizer::Report::of(&execution).is_none())
    }

    fn statuses(&self, grader: &Grader, part: &Part) -> Result<&HashSet<i32>, Pending> {
        let statuses = self.statuses[&part.name].get_or_init(|| self.prove(grader, part));
        statuses.as_ref().map_err(Pending::clone)
    }

    /// Fails if the reference gets the part's shortest case wrong, as an outdated one would.
    fn prove(&self, grader: &Grader, part: &Part) -> Result<HashSet<i32>, Pending> {
        let mut statuses = HashSet::from([0]);
        let cases = part.cases().iter().filter(|case| case.answer().is_some());
        for case in cases.clone() {
            let stated = case.expect.golden(&Channel::ExitStatus).and_then(|it| it.bytes.as_ref());
            statuses.extend(stated.and_then(|status| decode(status).trim().parse::<i32>().ok()));
        }
        let Some(case) = cases.min_by_key(|case| case.run.stdin.len()) else { return Ok(statuses) };
        let prepared = PreparedCase::new(&grader.problem, case)?;
        let execution = reference(grader).run(part, prepared.run(), &prepared.expect)?;
        if prepared.judge_run(&grader.problem, Author::Student, &execution)?.outcome.is_failure() {
            return Err(Pending::fault(format!("it does not pass the case {:?}", case.name)));
        }
        if let Ending::Exited(status) = execution.ending {
            statuses.insert(status);
        }
        Ok(statuses)
    }
}

/// A fault of the suite, on an input if there is one.
pub fn fault(culprit: Culprit, why: impl ToString, input: Option<&[u8]>) -> SuiteFault {
    let input = input.map(|input| clip(&decode(input), 1000));
    SuiteFault { culprit, message: why.to_string(), input }
}
