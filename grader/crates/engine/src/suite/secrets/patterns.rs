//! The patterns that give files to a student's program, and what each of them matches.

use crate::suite::read::SuiteReader;
use crate::suite::schema::PartSettings;
use model::text::quote;
use model::{ContentDigest, file_name, join, parent};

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
pub fn patterns(reader: &SuiteReader, is_wanted: fn(&PartSettings) -> bool) -> Vec<String> {
    let all_in = |folder: &String| join(folder.trim_end_matches('/'), "**");
    let build = &reader.settings.build;
    let mut lists = vec![&build.provided, &build.provided_fallback, &build.protected];
    lists.extend(build.harness.iter().map(|harness| &harness.files));
    let mut patterns: Vec<_> = lists.iter().flat_map(|list| list.as_slice()).cloned().collect();
    patterns.extend(build.include.iter().map(all_in));
    for part in reader.settings.parts.iter().filter(|part| is_wanted(part)) {
        let root = part.files_from.as_deref().unwrap_or_default().trim_end_matches('/');
        patterns.extend(part.files.as_slice().iter().map(|pattern| join(root, pattern)));
        patterns.extend(part.whole_cases.iter().flat_map(|case| &case.folder).map(all_in));
        // A unit harness brings the headers beside it.
        patterns.extend(part.unit.iter().map(|unit| join(parent(&unit.harness), "*.{h,hpp}")));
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
