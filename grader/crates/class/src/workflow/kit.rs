//! What a kit or a bundle gets by running the suite: its public files, pool and prompts.

use std::path::Path;

use anyhow::{Context, Result};

use engine::grade::{Grader, needs_reference_prompts};
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides, WrittenKit, secrets};
use explain::Viewer;
use model::{PoolCase, SuiteFault};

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

/// How many inputs a pool has, unless the user says.
pub const POOL_SIZE: u32 = 300;

/// A pool of up to `size` inputs for the suite `name`, and what went wrong in making it.
pub fn pool(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    size: u32,
) -> Result<(Vec<PoolCase>, Vec<SuiteFault>)> {
    let suite = suite::load(catalog, name, overrides)?;
    let has_new_inputs =
        suite.assignment().is_none() && explain::lack(&suite, Viewer::Student).is_none();
    if size == 0 || !has_new_inputs || suite.reference.is_none() {
        let mut own = suite.hunt.pool;
        own.truncate(size as usize);
        return Ok((own, Vec::new()));
    }
    Ok(explain::make_pool(&Grader::new(catalog, suite, [])?, size))
}

/// `overrides` with the reference's prompts, so that a kit or a bundle judges as the suite does.
pub fn with_prompts(
    catalog: &'static Catalog,
    name: &Path,
    overrides: SuiteOverrides,
) -> Result<SuiteOverrides> {
    let suite = suite::load(catalog, name, &overrides)?;
    if !needs_reference_prompts(&suite) {
        return Ok(overrides);
    }
    let prompts = Grader::new(catalog, suite, [])?.reference_prompts;
    let prompts = prompts.context("the reference must run, to show which text is a prompt")?;
    Ok(SuiteOverrides { prompts, ..overrides })
}
