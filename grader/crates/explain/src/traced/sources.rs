//! The student's own files, and the lines in them.

use engine::build::Program;
use engine::grade::Runner;
use model::text::{clip, decode, pattern};
use model::{CodeLine, Language, SourceSpan, Submission, Tree, Work, file_name, is_header};
use source::edits::Edit;
use source::syntax::sites::{self, Role, Site};

/// How many lines are shown on each side of a finding's.
const LINES_AROUND: u32 = 3;
const LONGEST_LINE: usize = 200;
/// The files after this many bytes are not traced.
const MOST_BYTES: usize = 400 << 10;

/// The number of a site among all those of a program. It counts from 1.
pub type SiteId = usize;

/// The files of one program that the student wrote, in a language that can be traced.
pub struct OwnSources {
    pub files: Vec<OwnFile>,
}

/// An edit of the file at this place in [`OwnSources::files`].
#[derive(Clone)]
pub struct FileEdit {
    pub file: usize,
    pub edit: Edit,
}

/// One parsed file.
#[derive(Clone)]
pub struct OwnFile {
    /// Its path in the build.
    pub path: String,
    /// Its path as the student handed it in.
    pub submitted_as: String,
    pub language: Language,
    pub text: String,
    sites: Vec<Site>,
    first_site: SiteId,
}

impl OwnSources {
    /// `None` if the submission is a program that is already built.
    pub fn of(runner: &Runner, program: &Program) -> Option<OwnSources> {
        submitted(runner)?;
        let tree = program.sources();
        let has_cpp = tree.paths().any(|path| Language::of(path) == Some(Language::Cpp));
        let of_headers = if has_cpp { Language::Cpp } else { Language::C };
        let mut files = Vec::new();
        let mut next_site = 1;
        let mut bytes_left = MOST_BYTES;
        for (path, bytes) in tree.files() {
            let language = if is_header(path) { Some(of_headers) } else { Language::of(path) };
            if let Some(language) = language
                && let Some(at) = place(runner, path, 1)
                && bytes.len() <= bytes_left
            {
                bytes_left -= bytes.len();
                let text = decode(bytes);
                let sites = sites::sites(language, &text);
                let first_site = next_site;
                next_site += sites.len();
                let (path, submitted_as) = (path.to_owned(), at.file);
                files.push(OwnFile { path, submitted_as, language, text, sites, first_site });
            }
        }
        Some(OwnSources { files })
    }

    /// The file of an edit, with the edit made.
    pub fn edited(&self, FileEdit { file, edit }: &FileEdit) -> OwnFile {
        let OwnFile { path, submitted_as, language, text, first_site, .. } = &self.files[*file];
        let (path, submitted_as, text) = (path.clone(), submitted_as.clone(), edit.apply_to(text));
        let sites = sites::sites(*language, &text);
        OwnFile { path, submitted_as, language: *language, text, sites, first_site: *first_site }
    }

    /// All the files, with an edit made.
    pub fn with_edit(&self, edit: &FileEdit) -> OwnSources {
        let mut files = self.files.clone();
        files[edit.file] = self.edited(edit);
        OwnSources { files }
    }

    /// The sites that an edit touches. A loop does not count, since it holds others.
    pub fn sites_in<'s>(&'s self, edit: &'s FileEdit) -> impl Iterator<Item = (SiteId, &'s Site)> {
        let span = &edit.edit.span;
        self.files[edit.file].sites().filter(|(_, site)| {
            site.role != Role::Loop && site.span.start < span.end && span.start < site.span.end
        })
    }

    /// The one site that holds all of an edit.
    pub fn site_around<'s>(&'s self, edit: &'s FileEdit) -> Option<(SiteId, &'s Site)> {
        let span = &edit.edit.span;
        self.sites_in(edit)
            .find(|(_, site)| site.span.start <= span.start && span.end <= site.span.end)
    }

    /// Whether an edit replaces the whole of a macro that only sites use, so that a run can choose it.
    pub fn is_of_plain_macro(&self, FileEdit { file, edit }: &FileEdit) -> bool {
        let text = &self.files[*file].text;
        let before = text[..edit.span.start].rsplit('\n').next().unwrap_or_default();
        let after = text[edit.span.end..].lines().next().unwrap_or_default().trim();
        let words = Vec::from_iter(before.trim_start().trim_start_matches('#').split_whitespace());
        let ["define", name] = words[..] else { return false };
        let is_whole = (after.is_empty() || after.starts_with("/*") || after.starts_with("//"))
            && !edit.with.starts_with(['"', '(']);
        let word = pattern(&format!(r"\b{}\b", regex::escape(name)));
        let outside_sites = |file: &OwnFile| {
            let is_traced =
                |at| file.sites.iter().any(|it| it.role != Role::Loop && it.span.contains(&at));
            word.find_iter(&file.text).filter(|it| !is_traced(it.start())).count()
        };
        is_whole && !name.contains('(') && self.files.iter().map(outside_sites).sum::<usize>() == 1
    }

    /// What holds an edit in a traced build: 0 for a few words, 1 for a copy of a block, and 2 for
    /// a build of its own.
    pub fn cost_of(&self, edit: &FileEdit) -> usize {
        match edit.edit.block {
            _ if self.files[edit.file].language == Language::Python => 0,
            _ if self.site_around(edit).is_some() => 0,
            Some(_) => 1,
            None => 2 * usize::from(!self.is_of_plain_macro(edit)),
        }
    }

    /// The runner's submission, with `edit` made in it.
    pub fn submission_with(&self, runner: &Runner, edit: &FileEdit) -> Option<Submission> {
        let file = &self.files[edit.file];
        let mut files = submitted(runner)?.clone();
        files.insert(&file.submitted_as, edit.edit.apply_to(&file.text));
        Some(Submission { work: Work::Sources(files), ..runner.submission.clone() })
    }

    /// A site and its file. `None` for a number that a program made up.
    pub fn site(&self, id: SiteId) -> Option<(&OwnFile, &Site)> {
        let file = self.files.iter().rfind(|file| file.first_site <= id)?;
        Some((file, file.sites.get(id - file.first_site)?))
    }

    /// The first line of a site.
    pub fn place(&self, id: SiteId) -> Option<SourceSpan> {
        let (file, site) = self.site(id)?;
        Some(file.at(site.line))
    }

    pub fn text(&self, id: SiteId) -> &str {
        self.site(id).map_or("", |(file, site)| &file.text[site.span.clone()])
    }
}

impl OwnFile {
    /// Its sites, in the order of the text.
    pub fn sites(&self) -> impl Iterator<Item = (SiteId, &Site)> {
        (self.first_site..).zip(&self.sites)
    }

    pub fn at(&self, line: u32) -> SourceSpan {
        SourceSpan { file: self.submitted_as.clone(), line }
    }
}

/// The files that the student handed in.
pub fn submitted<'a>(runner: &Runner<'a>) -> Option<&'a Tree> {
    match &runner.submission.work {
        Work::Sources(files) => Some(files),
        _ => None,
    }
}

/// A line of the student's file that a tool calls `path`. `None` if the student did not write it.
pub fn place(runner: &Runner, path: &str, line: u32) -> Option<SourceSpan> {
    let name = file_name(path);
    if path.starts_with("/usr/") || path.contains("/lib/") || line == 0 {
        return None;
    }
    let files = submitted(runner)?;
    let same_name = files.paths().filter(|own| file_name(own).eq_ignore_ascii_case(name));
    let file = same_name.max_by_key(|own| (*own == path, path.ends_with(own), own.len()))?;
    if is_the_suites(runner, name, files.get(file)?) {
        return None;
    }
    Some(SourceSpan { file: file.to_owned(), line })
}

/// Whether the suite's own file was built in the place of this one, or is the same as it.
fn is_the_suites(runner: &Runner, name: &str, bytes: &[u8]) -> bool {
    let spec = runner.spec;
    let mut replacing = vec![&spec.protected, &spec.included];
    if let Some(harness) = &spec.harness
        && !harness.file.eq_ignore_ascii_case(name)
        && runner.program().is_ok_and(Program::is_harnessed)
    {
        replacing.extend([&harness.files, &harness.supplied]);
    }
    let starter = spec.provided.find(name).and_then(|path| spec.provided.get(path));
    replacing.iter().any(|files| files.find(name).is_some())
        || starter.is_some_and(|starter| starter == bytes)
}

/// The line at `at`, with a few on each side.
pub fn code_around(runner: &Runner, at: &SourceSpan) -> Vec<CodeLine> {
    let bytes = submitted(runner).and_then(|files| files.get(&at.file));
    let text = bytes.map(|bytes| decode(bytes)).unwrap_or_default();
    let lines = (1..).zip(text.lines());
    let near = lines.filter(|&(number, _): &(u32, _)| number.abs_diff(at.line) <= LINES_AROUND);
    near.map(|(number, text)| CodeLine { number, text: clip(text.trim_end(), LONGEST_LINE) })
        .collect()
}
