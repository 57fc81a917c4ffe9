//! Applies a suite's judge, and makes sure first that the case itself is sound.

use std::sync::OnceLock;

use bytes::Bytes;

use super::checker;
use crate::build;
use crate::build::Program;
use crate::courses::{self, Course, Puzzle};
use crate::judge::plain;
use crate::model::{Case, JudgeSpec, Judgement, Pending, Suite};
use crate::sandbox::Sandbox;
use crate::text::{as_utf8, decode};

pub struct Referee {
    judge: JudgeSpec,
    pub assignment: Option<&'static dyn Course>,
    checker: OnceLock<Result<Program, Pending>>,
}

/// An input with an answer that is known to be right.
pub struct PreparedCase {
    pub input: Bytes,
    pub args: Vec<String>,
    pub golden: Bytes,
    pub problem: Option<Box<dyn Puzzle>>,
}

impl PreparedCase {
    /// An output as text that can be set beside the golden file, unless it is in another form.
    pub fn readable(&self, output: &[u8]) -> Option<String> {
        self.problem
            .as_ref()
            .map_or_else(|| Some(decode(output)), |problem| problem.readable(output))
    }

    pub fn diff(&self, output: &[u8]) -> String {
        self.readable(output)
            .map(|text| super::diff::diff(&self.golden, text.as_bytes()))
            .unwrap_or_default()
    }

    pub fn of(problem: Box<dyn Puzzle>, args: &[String]) -> PreparedCase {
        let (input, golden) = (problem.text().into(), problem.answer().into());
        PreparedCase { input, args: args.to_vec(), golden, problem: Some(problem) }
    }
}

impl Referee {
    pub fn new(suite: &Suite) -> Referee {
        let assignment = suite.assignment().and_then(courses::find);
        Referee { judge: suite.judge.clone(), assignment, checker: OnceLock::new() }
    }

    /// Where a case has no golden file, a built-in assignment's own answer stands in.
    pub fn standard(&self, case: &Case) -> Result<PreparedCase, Pending> {
        let fault = |what: String| Pending::fault(format!("{}: {what}", case.name));
        let problem =
            self.assignment.map(|assignment| assignment.read(&case.run.stdin, &case.run.args));
        let problem =
            problem.transpose().map_err(|why| fault(format!("the input is not valid: {why}")))?;
        let golden = match (&case.expect.stdout, &problem) {
            (Some(golden), Some(problem)) => match problem.judge(golden, Some(golden)) {
                crate::model::Outcome::Passed { .. } => golden.clone(),
                wrong => {
                    return Err(fault(format!(
                        "the suite's golden file is wrong: {}",
                        wrong.message()
                    )));
                }
            },
            (Some(golden), None) => as_utf8(golden),
            (None, Some(problem)) => problem.answer().into(),
            (None, None) => return Err(fault("there is no golden file".to_owned())),
        };
        Ok(PreparedCase {
            input: as_utf8(&case.run.stdin),
            args: case.run.args.clone(),
            golden,
            problem,
        })
    }

    pub fn judge(
        &self,
        standard: &PreparedCase,
        output: &[u8],
        sandbox: &Sandbox,
    ) -> Result<Judgement, Pending> {
        let JudgeSpec::Checker(settings) = &self.judge else {
            return Ok(self.judge_alone(standard, output));
        };
        let program = self.checker.get_or_init(|| build::helper(sandbox, &settings.program));
        checker::judge(
            sandbox,
            settings,
            program.as_ref().map_err(Pending::clone)?,
            standard,
            output,
        )
    }

    /// Whether [`Referee::judge_alone`] will not do.
    pub fn runs_a_checker(&self) -> bool {
        matches!(self.judge, JudgeSpec::Checker(_))
    }

    pub fn judge_alone(&self, standard: &PreparedCase, output: &[u8]) -> Judgement {
        let golden = &standard.golden[..];
        Judgement::from(&match (&standard.problem, &self.judge) {
            _ if output == golden => crate::model::Outcome::passed(),
            (Some(problem), _) => problem.judge(output, Some(golden)),
            (None, &JudgeSpec::Tokens { tolerance }) => {
                plain::tokens(&as_utf8(output), golden, tolerance)
            }
            (None, _) => plain::exact(&as_utf8(output), golden),
        })
    }
}
