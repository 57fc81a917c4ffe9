//! A case that has been checked and is ready to judge with.

use bytes::Bytes;

use super::diff::diff;
use super::line_ends::{case_input, with_line_feeds};
use crate::model::{Case, Invocation, Outcome, Pending};
use crate::problem::{Author, Input, Problem, Scope};
use crate::text::as_utf8;

/// A valid input, with an answer that is known to be right.
pub struct PreparedCase {
    pub input: Input,
    pub golden: Bytes,
}

impl PreparedCase {
    /// Checks a suite's case. If it has no golden output, the problem's oracle gives one.
    pub fn new(problem: &Problem, case: &Case) -> Result<PreparedCase, Pending> {
        Self::check(problem, case).map_err(|pending| Pending {
            message: format!("{}: {}", case.name, pending.message),
            ..pending
        })
    }

    fn check(problem: &Problem, case: &Case) -> Result<PreparedCase, Pending> {
        let input =
            Input::new(Invocation { stdin: case_input(&case.run.stdin), ..case.run.clone() });
        if let Some(why) = problem.objection(&input, Scope::Advisory)? {
            return Err(Pending::fault(format!("the input is not valid: {why}")));
        }
        let Some(golden) = &case.expect.stdout else {
            return PreparedCase::answered(problem, input);
        };
        let mut golden = as_utf8(golden);
        // Beside an input that keeps its line ends, a golden file's CRLF may be meant.
        if input.run().stdin != as_utf8(&case.run.stdin) {
            golden = with_line_feeds(&golden);
        }
        let prepared = PreparedCase { input, golden };
        if !problem.judge.runs_a_program() {
            prepared.require_right_golden(problem)?;
        }
        Ok(prepared)
    }

    /// An error unless the judge accepts the golden output. Students may read the error.
    fn require_right_golden(&self, problem: &Problem) -> Result<(), Pending> {
        let outcome = problem.judge.judge_golden(&self.input, &self.golden)?;
        if outcome.is_passed() { Ok(()) } else { Err(wrong_golden(problem, &outcome)) }
    }

    /// An error unless the judge accepts the golden output. The error is only for the staff.
    pub fn prove_golden(&self, problem: &Problem) -> Result<(), Pending> {
        match problem.judge.judge_golden(&self.input, &self.golden)? {
            Outcome::Failed(failure) => {
                let staff_message = failure.staff_message.clone();
                Err(wrong_golden(problem, &failure.noting(&staff_message).into()))
            }
            _ => Ok(()),
        }
    }

    /// A valid input, with the answer of the problem's oracle.
    pub fn answered(problem: &Problem, input: Input) -> Result<PreparedCase, Pending> {
        let oracle = problem.oracle.as_ref();
        let oracle = oracle.ok_or_else(|| Pending::fault("there is no golden file"))?;
        Ok(PreparedCase { golden: oracle.answer(&input)?, input })
    }

    /// How a program is run on this case.
    pub fn run(&self) -> &Invocation {
        self.input.run()
    }

    /// Judges what a program printed. A checker that rejects the golden output can fail nobody.
    pub fn judge(&self, problem: &Problem, output: &[u8]) -> Result<Outcome, Pending> {
        self.judge_from(problem, Author::Student, output)
    }

    /// Like [`PreparedCase::judge`], for an output that a harness may have printed.
    pub fn judge_from(
        &self,
        problem: &Problem,
        author: Author,
        output: &[u8],
    ) -> Result<Outcome, Pending> {
        let outcome = problem.judge.judge_from(author, &self.input, output, &self.golden)?;
        if outcome.is_failure() && problem.judge.runs_a_program() {
            self.require_right_golden(problem)?;
        }
        Ok(outcome)
    }

    /// A short diff from the golden output to `output`. Empty if that is not plain text.
    pub fn diff(&self, problem: &Problem, output: &[u8]) -> String {
        match problem.readable(&self.input, output) {
            Some(text) => diff(&self.golden, text.as_bytes()),
            None => String::new(),
        }
    }
}

fn wrong_golden(problem: &Problem, outcome: &Outcome) -> Pending {
    let why = outcome.message();
    Pending::fault(if problem.judge.runs_a_program() {
        format!("the suite's checker rejects the golden file, so fix one of the two: {why}")
    } else {
        format!("the suite's golden file is wrong: {why}")
    })
}
