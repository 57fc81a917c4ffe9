//! The patterns that give files to a student's program, and what each of them matches.

use crate::suite::read::SuiteReader;
use crate::suite::source::all_in;
use model::text::quote;
use model::{ContentDigest, Part, file_name, join, parent};

/// One file that a pattern matches.
#[derive(Clone)]
pub struct PatternMatch {
    pub pattern: String,
    /// Where the file is in the suite.
    pub path: String,
    pub digest: ContentDigest,
}

impl PatternMatch {
    /// The file and the pattern, for a message.
    pub fn describe(&self) -> String {
        format!("{} (matched by {})", self.path, quote(&self.pattern))
    }

    /// Whether the pattern would match a file of any name. `List.*` says which files it means.
    pub fn is_blind(&self) -> bool {
        let name = file_name(&self.pattern).split('.').next().unwrap_or_default();
        has_wildcard(parent(&self.pattern)) || has_wildcard(name)
    }
}

/// Whether a pattern can match files that it does not spell out.
pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// The patterns of the build, and of each part that `is_wanted`.
pub fn patterns(reader: &SuiteReader, is_wanted: fn(&Part) -> bool) -> Vec<String> {
    let build = &reader.settings.build;
    let mut patterns: Vec<_> = build.files().iter().flat_map(|it| it.patterns.clone()).collect();
    patterns.extend(build.include.as_deref().map(all_in));
    for part in reader.settings.parts.iter().filter(|part| is_wanted(part)) {
        patterns.extend(part.files.iter().map(|pattern| join(part.files_root(), pattern)));
        patterns.extend(part.whole_cases.iter().flat_map(|it| it.folder.as_deref()).map(all_in));
        // A unit harness brings the headers beside it.
        for check in part.declared_checks() {
            patterns.extend(check.facts().harness.map(|it| join(parent(&it.main), "*.{h,hpp}")));
        }
    }
    patterns
}

/// Every file that `patterns` match, unless it is blank.
pub fn matches(reader: &SuiteReader, patterns: &[String]) -> Vec<PatternMatch> {
    let mut found = Vec::new();
    for pattern in patterns {
        for path in reader.source.matching(pattern).unwrap_or_default() {
            if let Some(digest) =
                reader.source.read(&path).ok().and_then(|it| ContentDigest::of(&it))
            {
                found.push(PatternMatch { pattern: pattern.clone(), path: plain(&path), digest });
            }
        }
    }
    found
}

/// `path` without any `./`.
pub fn plain(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | "."))).join("/")
}
