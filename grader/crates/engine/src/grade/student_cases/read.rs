//! Finds the student's cases among their files.

use bytes::Bytes;
use globset::GlobBuilder;
use model::text::{as_utf8, decode, quote, size, with_line_feeds};
use model::{
    KIT, Language, StudentCases, Tree, extension, file_name, is_document, is_write_up, stem,
};

use super::calls;
use super::models::Models;
use super::script::Line;

pub const MOST_CASES: usize = 100;
/// The most bytes in one file of cases, or of answers.
pub const LARGEST_FILE: usize = 64 << 10;

/// One case, as the student wrote it.
pub struct Written {
    /// Its file, as a note shows it.
    pub name: String,
    pub content: Content,
}

pub enum Content {
    /// A program's input, with any answer.
    Input(Bytes, Option<Bytes>),
    Calls(Vec<Line>),
    /// Why it cannot be run.
    Unread(String),
}

/// Whether `files` hold any case for the part.
pub fn has_files(files: &Tree, spec: &StudentCases) -> bool {
    matching(files, &spec.pattern).iter().any(|paths| !paths.is_empty())
}

/// The cases in `files`.
pub fn cases(files: &Tree, spec: &StudentCases, models: &Models) -> Vec<Written> {
    let mut cases = Vec::new();
    let [placed, mut misplaced] = matching(files, &spec.pattern);
    // The starter's examples are nobody's own cases. Work with nothing else has lost its folder.
    if files.paths().any(|path| !misplaced.contains(&path) && answer_stem(path).is_none()) {
        misplaced.retain(|path| {
            !files.get(path).is_some_and(|it| models.is_visible_case(stem(path), it))
        });
    }
    for path in placed.into_iter().chain(misplaced) {
        let bytes = files.get(path).cloned().unwrap_or_default();
        let answer = answer_beside(files, path);
        let name = quote(path);
        if bytes.len().max(answer.map_or(0, Bytes::len)) > LARGEST_FILE {
            let why =
                format!("it or its answer is over the limit of {}", size(LARGEST_FILE as u64));
            cases.push(Written { name, content: Content::Unread(why) });
        } else if let Some(vocabulary) = &models.vocabulary {
            let [text, answers] = [Some(&bytes), answer]
                .map(|it| it.map(|it| with_line_feeds(&decode(it))).unwrap_or_default());
            match calls::cases(vocabulary, &text, &answers) {
                Ok(all) => cases.extend(
                    all.into_iter()
                        .map(|it| Written { name: name.clone(), content: Content::Calls(it) }),
                ),
                Err(why) => cases.push(Written { name, content: Content::Unread(why) }),
            }
        } else {
            // An editor may leave out the last line end, and a program may rely on it.
            let mut input = as_utf8(&bytes).to_vec();
            input.extend(
                (spec.ends_lines && input.last().is_some_and(|it| *it != b'\n')).then_some(b'\n'),
            );
            let expected = answer.map(|it| with_line_feeds(&decode(it)).into());
            cases.push(Written { name, content: Content::Input(input.into(), expected) });
        }
        if cases.len() > MOST_CASES {
            break;
        }
    }
    cases
}

/// The files that match, and those that only have the right name. An upload may put the files in
/// another folder, or lose their folder.
fn matching<'t>(files: &'t Tree, pattern: &str) -> [Vec<&'t str>; 2] {
    let own = files.paths().filter(|path| {
        !path.split('/').any(|it| it == KIT || it.starts_with('.')) && answer_stem(path).is_none()
    });
    let own = Vec::from_iter(own);
    let [placed, mut others] = [pattern, file_name(pattern)].map(|pattern| {
        // Notepad adds `.txt` to a name.
        let glob = GlobBuilder::new(&format!("**/{pattern}{{,.txt}}"))
            .literal_separator(true)
            .case_insensitive(true)
            .empty_alternates(true)
            .build();
        let Ok(glob) = glob.map(|it| it.compile_matcher()) else { return Vec::new() };
        Vec::from_iter(own.iter().copied().filter(|path| glob.is_match(path)))
    });
    // A name such as `*.txt` or `*.py` fits other files too, so those must be in the same folder.
    let is_below = |path: &str| {
        placed.iter().any(|it| path.starts_with(&it[..it.len() - file_name(it).len()]))
    };
    let is_common = (is_document(pattern) || Language::of(pattern).is_some())
        && file_name(pattern).starts_with("*.");
    others.retain(|path| {
        !placed.contains(path)
            && !is_write_up(path)
            && (placed.is_empty() || !is_common || is_below(path))
    });
    [placed, others]
}

/// An empty file is taken for one that the student has not filled in.
fn answer_beside<'t>(files: &'t Tree, input: &str) -> Option<&'t Bytes> {
    let name = input.strip_suffix(".txt").filter(|it| !extension(it).is_empty()).unwrap_or(input);
    let stem = name[..name.len() - extension(name).len()].trim_end_matches('.');
    let mut answers = files.files().filter(|(own, _)| {
        answer_stem(own)
            .is_some_and(|it| it.eq_ignore_ascii_case(stem) || it.eq_ignore_ascii_case(name))
    });
    answers.find(|(_, bytes)| !decode(bytes).trim().is_empty()).map(|it| it.1)
}

/// The path of an answer, without its ending. `None` for any other file.
fn answer_stem(path: &str) -> Option<&str> {
    let (stem, ending) = path.trim_end_matches(".txt").rsplit_once('.')?;
    ["out", "ans"].iter().any(|it| ending.eq_ignore_ascii_case(it)).then_some(stem)
}
