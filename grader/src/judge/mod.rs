//! Decides whether a program's output is right, and assembles a suite's [`Problem`].

mod checker;
mod diff;
mod ending;
pub mod exception;
mod line_ends;
mod outside;
mod plain;
mod prepared;

use std::sync::Arc;

pub use ending::failure;
pub use line_ends::case_input;
pub use outside::{LazySandbox, OutsideProgram};
pub use prepared::PreparedCase;

use crate::model::{JudgeSpec, Pending, Suite};
use crate::problem::{BuiltIn, Catalog, Problem};
use checker::CheckerJudge;
use plain::{ExactJudge, TokenJudge};

/// The capabilities that `suite` has.
pub fn problem_of(
    suite: &Suite,
    catalog: &Catalog,
    sandbox: &LazySandbox,
) -> Result<Problem, Pending> {
    Ok(match &suite.judge {
        JudgeSpec::Exact => Problem::judged_by(Arc::new(ExactJudge)),
        JudgeSpec::Tokens { tolerance } => {
            Problem::judged_by(Arc::new(TokenJudge { tolerance: *tolerance }))
        }
        JudgeSpec::Checker(checker) => {
            Problem::judged_by(Arc::new(CheckerJudge::new(checker, sandbox)))
        }
        JudgeSpec::Assignment(_) => built_in(suite, catalog)?.problem.clone(),
    })
}

/// The built-in assignment that `suite` follows, for a command that needs one.
pub fn built_in<'a>(suite: &Suite, catalog: &'a Catalog) -> Result<&'a BuiltIn, Pending> {
    suite.assignment().and_then(|name| catalog.find(name)).ok_or_else(|| {
        Pending::fault(format!("this needs a built-in judge, and {} has none", suite.name))
    })
}
