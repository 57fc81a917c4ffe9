//! Checks that a suite can be used on this machine.

use std::path::Path;

use anyhow::{Result, bail};

use crate::grade::{Grader, Runner};
use crate::model::{Harness, Outcome, Tree};
use crate::problem::Catalog;
use crate::suite::SuiteOverrides;
use crate::{intake, suite};

/// Builds a suite's harness around an empty file, which shows whether its course files fit.
/// `None` if the suite has no harness.
pub fn try_harness(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
) -> Result<Option<Harness>> {
    let suite = suite::load(catalog, name, overrides)?;
    let Some(harness) = suite.build.harness.clone() else { return Ok(None) };
    let empty = intake::from_files("empty", Tree::from_iter([(&harness.file, "\n")]), &suite.build);
    let grader = Grader::new(catalog, suite, [])?;
    if let Err(error) = Runner::new(&grader, &empty).program() {
        bail!("{}", Outcome::from(error).message());
    }
    Ok(Some(harness))
}
