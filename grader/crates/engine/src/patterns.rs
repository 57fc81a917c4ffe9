//! Matches a suite's patterns against the paths in a submission.

use globset::GlobBuilder;
use model::file_name;

/// Whether one of `paths`, or its file name, matches in any letter case.
pub fn matches_glob<'a>(pattern: &str, paths: impl IntoIterator<Item = &'a str>) -> bool {
    let Ok(glob) = GlobBuilder::new(pattern).case_insensitive(true).build() else { return false };
    let glob = glob.compile_matcher();
    paths.into_iter().any(|path| glob.is_match(path) || glob.is_match(file_name(path)))
}
