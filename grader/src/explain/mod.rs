//! Finds a smallest input that a submission gets wrong, and names the mistake where it can.

mod diagnose;
mod probe;
mod search;

use crate::grade::Attempt;
use crate::model::{Check, Explanation, Judgement, KIT, Part, Record, Suite, Verdict};
use crate::problem::Scope;
use crate::text::{decode, excerpt};
use probe::{Prober, Sample};

/// How many runs of a small native program each stage of a hunt may take.
pub const BUDGET: u32 = 1500;

/// Past this many cells or nodes, size itself is part of the failure.
const LARGE: usize = 100;
const WINDOW: u16 = 12;

#[derive(Clone, Copy)]
pub struct Hunt {
    pub seed: u64,
    pub budget: u32,
    pub scope: Scope,
}

impl Default for Hunt {
    fn default() -> Self {
        Hunt { seed: 0, budget: BUDGET, scope: Scope::Scored }
    }
}

impl Hunt {
    /// Tries each way in which the suite calls the program. Fails if it cannot be run at all.
    pub fn everywhere(self, attempt: &Attempt) -> Result<Option<Explanation>, Judgement> {
        self.among(attempt, |_| true)
    }

    /// Looks only where `record` shows points lost to what a hunt can find.
    pub fn after(self, attempt: &Attempt, record: &Record) -> Option<Explanation> {
        self.among(attempt, |part| has_lead(part, record)).ok().flatten()
    }

    fn among(
        self,
        attempt: &Attempt,
        is_wanted: impl Fn(&Part) -> bool,
    ) -> Result<Option<Explanation>, Judgement> {
        let mut parts: Vec<_> = attempt
            .grader
            .suite
            .parts
            .iter()
            .filter(|part| is_wanted(part) && attempt.applies(part))
            .collect();
        parts.sort_by_key(|part| (part.advisory, part.bonus));
        let mut tried = Vec::new();
        for part in parts.into_iter().filter(|part| !part.advisory || self.scope == Scope::Advisory)
        {
            let Some(case) = part.cases().first().filter(|case| !tried.contains(&&case.run.args))
            else {
                continue;
            };
            tried.push(&case.run.args);
            let mut prober = Prober::new(attempt, &case.run.args, part.limits, self)?;
            if let Some(found) = search::smallest(&mut prober)? {
                let mistake = diagnose::name(&mut prober, &found)?;
                return Ok(Some(Explanation { mistake, ..describe(attempt, &found) }));
            }
        }
        Ok(None)
    }
}

/// Whether a hunt could say anything about the points that `record` lost.
pub fn is_worthwhile(suite: &Suite, record: &Record) -> bool {
    suite.parts.iter().any(|part| has_lead(part, record))
}

fn has_lead(part: &Part, record: &Record) -> bool {
    let is_shown_by_a_run = |verdict: Verdict| {
        verdict.is_failure() && ![Verdict::BuildFailed, Verdict::MemoryError].contains(&verdict)
    };
    let mut cases =
        record.cases.iter().map(|case| &case.result).filter(|case| case.part == part.name);
    matches!(part.check, Check::Output { .. })
        && !part.advisory
        && cases.any(|case| is_shown_by_a_run(case.verdict))
}

fn describe(attempt: &Attempt, found: &Sample) -> Explanation {
    let (suite, is_harnessed) =
        (&attempt.grader.suite, attempt.program().is_ok_and(|program| program.is_harnessed()));
    let (standard, problem) = (&found.standard, found.standard.problem.as_ref());
    let command =
        suite.build.run.clone().unwrap_or_else(|| vec![format!("./{}", suite.build.program)]);
    let words = command.iter().chain(suite.build.passed(&standard.args)).map(String::as_str);
    Explanation {
        about: problem.map_or("input".to_owned(), |problem| problem.describe()),
        input: decode(&standard.input),
        args: standard.args.clone(),
        command: if is_harnessed {
            format!(
                "grader run {} . {}",
                if suite.folders.iter().any(|folder| folder.ends_with(KIT)) {
                    KIT
                } else {
                    &suite.name
                },
                standard.args.iter().map(|arg| format!("-- {arg}")).collect::<String>()
            )
            .trim_end()
            .to_owned()
        } else {
            shlex::try_join(words).unwrap_or_default()
        },
        verdict: found.judgement.verdict,
        message: found.judgement.message.clone(),
        output: excerpt(&standard.readable(&found.output).unwrap_or_default(), 20),
        expected: excerpt(&decode(&standard.golden), 20),
        needs_size: found.size() > LARGE,
        mistake: None,
        picture: problem.map(|problem| problem.picture(Some(&found.output), WINDOW)),
    }
}
