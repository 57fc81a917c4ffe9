//! Writes a suite out for an instructor to edit.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::home::Home;

const BLANK: &str = "custom";

pub fn init(suite: &Path, folder: &Path) -> Result<()> {
    let is_blank = suite.as_os_str().eq_ignore_ascii_case(BLANK);
    let home = if is_blank { Home::BuiltIn(BLANK.to_owned()) } else { Home::find(suite)? };
    let is_free = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_free, "{} is not empty; name a new folder", folder.display());
    let files = home.gather(&["**".to_owned()])?;
    files.write_to(folder).with_context(|| format!("cannot write to {}", folder.display()))
}
