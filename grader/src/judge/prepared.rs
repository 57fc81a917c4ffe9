//! A case that has been checked and is ready to judge with.

use bytes::Bytes;

use super::diff::diff;
use crate::model::{Case, Invocation, Outcome, Pending};
use crate::problem::{Input, Problem, Scope};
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
        let input = Input::new(Invocation { stdin: as_utf8(&case.run.stdin), ..case.run.clone() });
        if let Some(why) = problem.objection(&input, Scope::Advisory)? {
            return Err(Pending::fault(format!("the input is not valid: {why}")));
        }
        let Some(golden) = &case.expect.stdout else {
            return PreparedCase::answered(problem, input);
        };
        let golden = as_utf8(golden);
        let outcome = problem.judge.judge_golden(&input, &golden)?;
        if !outcome.is_passed() {
            let why = outcome.message();
            return Err(Pending::fault(format!("the suite's golden file is wrong: {why}")));
        }
        Ok(PreparedCase { input, golden })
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

    /// Judges what a program printed.
    pub fn judge(&self, problem: &Problem, output: &[u8]) -> Result<Outcome, Pending> {
        problem.judge.judge(&self.input, output, &self.golden)
    }

    /// A short diff from the golden output to `output`. Empty if that is not plain text.
    pub fn diff(&self, problem: &Problem, output: &[u8]) -> String {
        match problem.readable(&self.input, output) {
            Some(text) => diff(&self.golden, text.as_bytes()),
            None => String::new(),
        }
    }
}
