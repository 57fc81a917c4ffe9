//! Writes the students' kit, with the files that a visible run gets and no others.

use std::path::Path;

use anyhow::Result;

use engine::grade::Grader;
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides, WrittenKit, secrets};
use model::PoolCase;

/// Writes the kit of the suite `name` into `folder`.
pub fn write(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
    folder: &Path,
) -> Result<WrittenKit> {
    let suite = suite::load(catalog, name, overrides)?;
    // Most kits are written without running anything.
    let is_settled = suite.reference.is_none() || secrets::all_in_doubt(&suite).is_empty();
    let withheld = if is_settled && suite.secrets.suspects.is_empty() {
        secrets::withheld_by_names(&suite)
    } else {
        Grader::new(catalog, suite, [])?.withheld()
    };
    suite::write_kit(catalog, name, overrides, pool, &withheld, folder)
}
