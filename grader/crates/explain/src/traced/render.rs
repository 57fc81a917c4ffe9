//! Writes the source of a traced build.
//!
//! A statement, an expression or a block with edits becomes a choice among them, made at run time.
//! Each choice has lines of its own, so that a compile error shows which one to leave out.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::sources::{FileEdit, OwnFile, OwnSources, SiteId};
use super::watch::Watcher;
use engine::build::SHIM_FOLDER;
use model::text::{has_word, pattern};
use model::{Language, Tree, file_name, join};
use source::syntax::sites::{Role, Site};
use source::syntax::variables::Access;

const PYTHON_RUNTIME: &str = "__import__('pathgrade_runtime')";
/// The number that a block reports, since it is no site.
const NO_SITE: SiteId = 0;
const RUNTIMES: [(&str, &str); 4] = [
    ("runtime.h", include_str!("runtime.h")),
    ("runtime.c", include_str!("runtime.c")),
    ("runtime_watch.h", include_str!("runtime_watch.h")),
    ("pathgrade_runtime.py", include_str!("runtime.py")),
];

/// What a build reports, besides the sites that it reaches.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Printing, conditions, and reads of variables that have no value.
    Coverage,
    /// Nothing. It holds edits.
    Edits,
    /// Printing, conditions, and each step with its variables.
    Watch,
}

/// The sites and the edits that do not compile in their traced form.
#[derive(Clone, Default)]
pub struct Omitted {
    pub sites: HashSet<SiteId>,
    /// By their places in the list of edits.
    pub edits: HashSet<usize>,
}

/// The files of a traced build.
pub struct Rendered {
    pub files: Tree,
    /// The edits that are in no site or block.
    pub left_over: Vec<usize>,
    /// By file name.
    origins: BTreeMap<String, Vec<Origin>>,
}

/// The edits of one file, by what holds them.
#[derive(Default)]
struct Choices {
    /// Each edit's place, and the site's text with it.
    in_sites: BTreeMap<SiteId, Vec<(usize, String)>>,
    /// By the start and the end of a block: each edit's place, and the traced block with it.
    in_blocks: BTreeMap<(usize, usize), Vec<(usize, String)>>,
    /// By the start and the end of a macro's value: the tests that choose another.
    in_macros: BTreeMap<(usize, usize), String>,
}

/// What some lines of a rendered file came from.
struct Origin {
    lines: Range<usize>,
    site: SiteId,
    edit: Option<usize>,
}

/// How a file calls its runtime.
struct Calls {
    /// What each name in the runtime starts with.
    prefix: String,
    /// Drops the value of the expression after it.
    ignore: String,
}

/// One rendered file so far.
struct Writer<'a> {
    file: &'a OwnFile,
    calls: &'a Calls,
    purpose: Purpose,
    watcher: Option<Watcher<'a>>,
    text: String,
    /// The number of the line that the text ends in.
    line: usize,
    /// How many bytes of the student's text have been dealt with.
    position: usize,
    /// Code to add at later places in the student's text, by the place.
    pending: BTreeMap<usize, String>,
    origins: Vec<Origin>,
}

impl Rendered {
    /// The student's files with every site traced, and the runtimes.
    pub fn new(
        sources: &OwnSources,
        purpose: Purpose,
        edits: &[FileEdit],
        omitted: &Omitted,
    ) -> Rendered {
        let files = Tree::from_iter(RUNTIMES.map(|(name, text)| (join(SHIM_FOLDER, name), text)));
        let mut rendered = Rendered { files, left_over: Vec::new(), origins: BTreeMap::new() };
        for (number, file) in sources.files.iter().enumerate() {
            if file.language == Language::Python {
                rendered.files.insert(&file.path, python(file));
                // A harness may set `PYTHONPATH` itself.
                let (name, text) = RUNTIMES[3];
                rendered.files.insert(join(model::parent(&file.path), name), text);
                continue;
            }
            let calls = Calls::of(file, number);
            let choices = rendered.choices(sources, number, &calls, edits, omitted);
            let mut writer = Writer::new(file, &calls, purpose);
            writer.write(0..file.text.len(), &choices, omitted);
            if file.language == Language::Java {
                let runtime = include_str!("Runtime.java");
                writer.push("\n");
                writer
                    .push(&runtime.replace("PathgradeRuntime", calls.prefix.trim_end_matches('.')));
            }
            rendered.files.insert(&file.path, writer.text);
            rendered
                .origins
                .entry(file_name(&file.path).to_owned())
                .or_default()
                .extend(writer.origins);
        }
        rendered
    }

    fn choices(
        &mut self,
        sources: &OwnSources,
        file: usize,
        calls: &Calls,
        edits: &[FileEdit],
        omitted: &Omitted,
    ) -> Choices {
        let mut choices = Choices::default();
        for (index, whole @ FileEdit { edit, .. }) in edits.iter().enumerate() {
            if whole.file != file || omitted.edits.contains(&index) {
                continue;
            }
            let site = sources.site_around(whole).filter(|(id, _)| !omitted.sites.contains(id));
            if let Some((id, site)) = site {
                let code = edit.apply(&sources.files[file].text, &site.span);
                choices.in_sites.entry(id).or_default().push((index, code));
            } else if let Some(Range { start, end }) = edit.block {
                let edited = sources.edited(whole);
                let mut writer = Writer::new(&edited, calls, Purpose::Edits);
                let span = start..end + edit.with.len() - edit.span.len();
                writer.write(span, &Choices::default(), omitted);
                choices.in_blocks.entry((start, end)).or_default().push((index, writer.text));
            } else if sources.is_of_plain_macro(whole) {
                let choice = format!("pathgrade_edit == {} ? {} : ", index + 1, edit.with);
                *choices.in_macros.entry((edit.span.start, edit.span.end)).or_default() += &choice;
            } else {
                self.left_over.push(index);
            }
        }
        choices
    }

    /// Adds what the compiler's `log` has errors in. Returns whether that is anything new.
    pub fn omit_errors(&self, log: &str, omitted: &mut Omitted) -> bool {
        let error = pattern(r"(?m)^(.+?):(\d+):(?:\d+:)? +(?:error|required from|note: in inst)");
        let mut sites = Vec::new();
        let mut edits = Vec::new();
        for found in error.captures_iter(log) {
            let line = found[2].parse().unwrap_or_default();
            let origins = self.origins.get(file_name(&found[1])).into_iter().flatten();
            // A site that the parser ended too early breaks the student's own text just after it.
            for origin in origins.filter(|it| {
                it.lines.contains(&line) || (it.edit.is_none() && it.lines.end == line)
            }) {
                match origin.edit {
                    Some(edit) => edits.push(edit),
                    None => sites.push(origin.site),
                }
            }
        }
        // Java blames a later line for an edit that leaves a variable unset. Only blocks can do that.
        if edits.is_empty() {
            let origins = self.origins.values().flatten();
            edits.extend(origins.filter(|it| it.site == NO_SITE).filter_map(|it| it.edit));
        }
        let before = omitted.sites.len() + omitted.edits.len();
        omitted.sites.extend(sites.into_iter().filter(|_| edits.is_empty()));
        omitted.edits.extend(edits);
        omitted.sites.len() + omitted.edits.len() > before
    }
}

/// A Python file. An edit needs no build, so it holds none.
pub fn python(file: &OwnFile) -> String {
    let (mut text, mut position) = (String::new(), 0);
    for (id, site) in file.sites() {
        text += file.text.get(position..site.span.start).unwrap_or_default();
        let at = format!("{PYTHON_RUNTIME}.at({id})");
        let code = &file.text[site.span.clone()];
        position = site.span.end;
        text += &match site.role {
            Role::Loop => {
                position = site.span.start;
                format!("{at}\n{}", file.text[..position].rsplit('\n').next().unwrap_or_default())
            }
            Role::Statement => format!("{at}; {code}"),
            Role::Print => {
                format!("{at}; {PYTHON_RUNTIME}.mark({id}); {code}; {PYTHON_RUNTIME}.mark(0)")
            }
            Role::Condition => format!("({PYTHON_RUNTIME}.test({id}, {at} and ({code})))"),
            _ => format!("({at} and ({code}))"),
        };
    }
    text + &file.text[position..]
}

impl Calls {
    /// `number` tells the file from the program's others.
    fn of(file: &OwnFile, number: usize) -> Calls {
        if file.language != Language::Java {
            return Calls { prefix: "pathgrade_".to_owned(), ignore: "(void)".to_owned() };
        }
        let prefix = format!("PathgradeRuntime{number}.");
        Calls { ignore: format!("{prefix}ignore"), prefix }
    }
}

impl<'a> Writer<'a> {
    fn new(file: &'a OwnFile, calls: &'a Calls, purpose: Purpose) -> Writer<'a> {
        let watcher = (purpose == Purpose::Watch).then(|| Watcher::of(file));
        let mut pending: BTreeMap<_, String> = BTreeMap::new();
        for (place, code) in watcher.iter().flat_map(Watcher::unset_marks) {
            *pending.entry(place).or_default() += &code;
        }
        let (text, origins) = Default::default();
        Writer { file, calls, purpose, watcher, text, line: 1, position: 0, pending, origins }
    }

    /// Writes the bytes in `span`, with their sites traced.
    fn write(&mut self, span: Range<usize>, choices: &Choices, omitted: &Omitted) {
        self.position = span.start;
        for (&(start, end), tests) in &choices.in_macros {
            self.pending.extend([(start, format!("({tests}")), (end, ")".to_owned())]);
        }
        let mut blocks = choices.in_blocks.iter().peekable();
        let sites = self
            .file
            .sites()
            .filter(|(id, site)| span.contains(&site.span.start) && !omitted.sites.contains(id));
        for (id, site) in sites {
            while let Some((span, edits)) = blocks.next_if(|(it, _)| it.0 < site.span.start) {
                self.block(*span, edits);
            }
            self.copy_to(site.span.start);
            let edits = choices.in_sites.get(&id).map_or(&[][..], Vec::as_slice);
            match site.role {
                Role::Loop => {
                    self.push_for(id, None, &format!("{{ {}at({id}); ", self.calls.prefix));
                    self.close_at(site.span.end);
                    continue;
                }
                Role::NoValue { .. } if self.purpose == Purpose::Watch => {}
                Role::NoValue { .. } => {
                    self.push_for(id, None, &format!(" = pathgrade_first_value({id})"));
                }
                Role::Statement | Role::Print => self.statement(id, site, edits),
                _ => self.expression(id, site, edits),
            }
            self.position = site.span.end;
        }
        blocks.for_each(|(span, edits)| self.block(*span, edits));
        self.copy_to(span.end);
    }

    fn push(&mut self, text: &str) {
        self.text += text;
        self.line += text.matches('\n').count();
    }

    /// Adds `text` on lines of its own, and remembers where it came from.
    fn push_for(&mut self, site: SiteId, edit: Option<usize>, text: &str) {
        self.push("\n");
        let first = self.line;
        self.push(text);
        self.push("\n");
        self.origins.push(Origin { lines: first..self.line, site, edit });
    }

    /// Copies the student's text up to `end`, with the code that is pending there.
    fn copy_to(&mut self, end: usize) {
        loop {
            let next = self.pending.first_entry().filter(|next| *next.key() <= end);
            let (place, code) = next.map(|next| next.remove_entry()).unzip();
            let stop = place.unwrap_or(end);
            self.push(self.file.text.get(self.position..stop).unwrap_or_default());
            self.position = self.position.max(stop);
            let Some(code) = code else { return };
            self.push(&code);
        }
    }

    fn close_at(&mut self, end: usize) {
        *self.pending.entry(end).or_default() += " }";
    }

    /// Starts a choice among the edited copies of a block, and the block itself.
    fn block(&mut self, (start, end): (usize, usize), choices: &[(usize, String)]) {
        self.copy_to(start);
        self.push(&format!("{{ {}at({NO_SITE});", self.calls.prefix));
        self.branches(NO_SITE, choices);
        self.close_at(end);
    }

    fn branches(&mut self, id: SiteId, choices: &[(usize, String)]) {
        for (index, code) in choices {
            let choice =
                format!("if ({}edit == {}) {{ {code} }} else", self.calls.prefix, index + 1);
            self.push_for(id, Some(*index), &choice);
        }
    }

    /// An expression that counts a step, and is 0.
    fn step(&self, id: SiteId, site: &Site) -> String {
        let prefix = &self.calls.prefix;
        match &self.watcher {
            Some(it) => it.around(site, &format!("{prefix}show"), format!("{prefix}step({id})")),
            None => format!("{prefix}at({id})"),
        }
    }

    /// A site's own text. For coverage, it reports each read of a variable that may have no value.
    fn own_text(&self, site: &Site) -> String {
        let mut text = self.file.text[site.span.clone()].to_owned();
        let reads =
            site.uses.iter().filter(|it| matches!(it.access, Access::Reads | Access::Changes));
        for read in reads.rev().filter(|_| self.purpose == Purpose::Coverage) {
            let declarations = self.file.sites().filter(|(_, it)| {
                matches!(&it.role, Role::NoValue { name, scope }
                    if *name == read.name && scope.contains(&read.span.start))
            });
            if let Some((declaration, _)) = declarations.last() {
                let span = read.span.start - site.span.start..read.span.end - site.span.start;
                let line = site.line as usize + text[..span.start].matches('\n').count();
                let name = &read.name;
                text.replace_range(
                    span,
                    &format!("(*(pathgrade_read({declaration}, {line}, {name}), &{name}))"),
                );
            }
        }
        text
    }

    fn statement(&mut self, id: SiteId, site: &Site, choices: &[(usize, String)]) {
        self.push_for(id, None, &format!("{{ {};", self.step(id, site)));
        self.branches(id, choices);
        let mut code = self.own_text(site);
        if site.role == Role::Print && self.purpose != Purpose::Edits {
            let print = format!("{}print", self.calls.prefix);
            let flush = if has_word(&code, "cout") { "std::cout.flush(); " } else { "" };
            code = format!("{print}({id}); {code} {flush}{print}(0);");
        }
        self.push_for(id, None, &format!("{{ {code} }} }}"));
    }

    fn expression(&mut self, id: SiteId, site: &Site, choices: &[(usize, String)]) {
        let Calls { prefix, ignore } = self.calls;
        let test = format!("{prefix}test({id}, ");
        // The choices need one type. In Java the whole has to be a statement, too.
        let (outer, each, end) = match (&site.role, self.file.language) {
            (Role::Condition, _) if self.purpose != Purpose::Edits => (test.as_str(), "!!", ")"),
            (Role::Condition, _) => ("", "!!", ""),
            (Role::Clause, Language::Java) => (ignore.as_str(), "", ""),
            (Role::Clause, _) => ("", ignore.as_str(), ""),
            _ => ("", "", ""),
        };
        let own = self.own_text(site);
        // Java has no comma operator, so the step is counted in a condition that is never true.
        self.push_for(id, None, &format!("{outer}({} < 0 ? {each}({own}) :", self.step(id, site)));
        for (index, code) in choices {
            let choice = format!("{prefix}edit == {} ? {each}({code}) :", index + 1);
            self.push_for(id, Some(*index), &choice);
        }
        self.push_for(id, None, &format!("{each}({own})){end}"));
    }
}
