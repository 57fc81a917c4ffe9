//! Decides whether a program's output is right, and assembles a suite's [`Problem`].

mod checker;
mod diff;
mod ending;
mod lenient;
mod outside;
mod pattern;
mod plain;
mod prepared;
pub mod prompts;
pub mod sanitizer;
#[cfg(test)]
mod shown_tests;
pub mod test_report;
mod values;

use std::sync::Arc;

pub use checker::Interactor;
pub use ending::{failure, rust_panic, uncaught_exception};
pub use outside::{LazySandbox, Objection, OutsideProgram};
pub use prepared::{Judged, PreparedCase, as_given};

use crate::problem::{Catalog, Course, Judge, Problem};
use checker::CheckerJudge;
use lenient::LenientJudge;
use model::{Leniency, Pending, Suite};
pub(crate) use plain::ExactJudge;
use plain::TokenJudge;
pub use values::ValuesPattern;

/// The capabilities that `suite` has.
pub fn problem_of(
    suite: &Suite,
    catalog: &Catalog,
    sandbox: &LazySandbox,
) -> Result<Problem, Pending> {
    if let Some(checker) = &suite.checker {
        return Ok(Problem::judged_by(Arc::new(CheckerJudge::new(checker, sandbox))));
    }
    match suite.judge_name() {
        "exact" => comparing(ExactJudge, &suite.leniency),
        "tokens" => comparing(TokenJudge { tolerance: suite.tolerance }, &suite.leniency),
        _ => Ok(Problem::built_in(built_in(suite, catalog)?)),
    }
}

fn comparing(judge: impl Judge + 'static, leniency: &Leniency) -> Result<Problem, Pending> {
    if *leniency == Leniency::default() {
        return Ok(Problem::judged_by(Arc::new(judge)));
    }
    Ok(Problem::judged_by(Arc::new(LenientJudge::new(Box::new(judge), leniency)?)))
}

/// The built-in assignment that `suite` follows, for a command that needs one.
pub fn built_in(suite: &Suite, catalog: &Catalog) -> Result<&'static dyn Course, Pending> {
    suite.assignment().and_then(|name| catalog.find(name)).ok_or_else(|| {
        Pending::fault(format!("this needs a built-in judge, and {} has none", suite.name))
    })
}
