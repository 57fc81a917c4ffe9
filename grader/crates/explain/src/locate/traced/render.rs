//! Writes the source of a traced build.
//!
//! A statement or an expression with edits becomes a choice among them, made at run time. Each
//! choice has lines of its own, so that a compile error shows which one to leave out.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::SiteEdit;
use crate::locate::sources::{OwnFile, OwnSources, SiteId};
use engine::build::SHIM_FOLDER;
use model::text::{has_word, pattern};
use model::{Language, Tree, file_name, join};
use source::syntax::sites::{Role, Site};

const PYTHON_RUNTIME: &str = "__import__('pathgrade_runtime')";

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
    /// By file name.
    origins: BTreeMap<String, Vec<Origin>>,
}

/// What some lines of a rendered file came from.
struct Origin {
    lines: Range<usize>,
    site: SiteId,
    edit: Option<usize>,
}

/// How a file calls its runtime.
struct Calls {
    at: String,
    edit: String,
    print: String,
    /// Drops the value of the expression after it.
    ignore: String,
}

/// One rendered file so far.
struct Writer<'a> {
    file: &'a OwnFile,
    text: String,
    /// The number of the line that the text ends in.
    line: usize,
    /// How many bytes of the student's text have been dealt with.
    position: usize,
    origins: Vec<Origin>,
}

impl Rendered {
    /// The student's files with every site traced, and the runtimes.
    pub fn new(sources: &OwnSources, edits: &[SiteEdit], omitted: &Omitted) -> Rendered {
        let mut files = Tree::default();
        files.insert(join(SHIM_FOLDER, "runtime.h"), include_str!("runtime.h"));
        files.insert(join(SHIM_FOLDER, "runtime.c"), include_str!("runtime.c"));
        files.insert(join(SHIM_FOLDER, "pathgrade_runtime.py"), include_str!("runtime.py"));
        let mut origins: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, file) in sources.files.iter().enumerate() {
            if file.language == Language::Python {
                files.insert(&file.path, python(file, None, omitted));
            } else if file.sites().next().is_some() {
                let writer = with_braces(file, number, edits, omitted);
                files.insert(&file.path, writer.text);
                origins.entry(file_name(&file.path).to_owned()).or_default().extend(writer.origins);
            }
        }
        Rendered { files, origins }
    }

    /// Adds what the compiler's `log` has errors in. Returns whether that is anything new.
    pub fn omit_errors(&self, log: &str, omitted: &mut Omitted) -> bool {
        let error = pattern(r"(?m)^(.+?):(\d+):(?:\d+:)? +(?:error|required from|note: in inst)");
        let mut sites = Vec::new();
        let mut edits = Vec::new();
        for found in error.captures_iter(log) {
            let line = found[2].parse().unwrap_or_default();
            let origins = self.origins.get(file_name(&found[1])).into_iter().flatten();
            for origin in origins.filter(|origin| origin.lines.contains(&line)) {
                match origin.edit {
                    Some(edit) => edits.push(edit),
                    None => sites.push(origin.site),
                }
            }
        }
        let before = omitted.sites.len() + omitted.edits.len();
        omitted.sites.extend(sites);
        omitted.edits.extend(edits);
        omitted.sites.len() + omitted.edits.len() > before
    }
}

/// A Python file, with at most one edit made.
pub fn python(file: &OwnFile, chosen: Option<&SiteEdit>, omitted: &Omitted) -> String {
    let mut writer = Writer::new(file);
    for (id, site) in file.sites().filter(|(id, _)| !omitted.sites.contains(id)) {
        writer.copy_to(site.span.start);
        let at = format!("{PYTHON_RUNTIME}.at({id})");
        if site.role == Role::Loop {
            let indent = file.text[..site.span.start].rsplit('\n').next().unwrap_or_default();
            writer.push(&format!("{at}\n{indent}"));
            continue;
        }
        let code = match chosen.filter(|chosen| chosen.site == id) {
            Some(chosen) => chosen.edit.apply(&file.text, &site.span),
            None => file.text[site.span.clone()].to_owned(),
        };
        writer.push(&match site.role {
            Role::Statement => format!("{at}; {code}"),
            Role::Print => {
                format!("{at}; {PYTHON_RUNTIME}.mark({id}); {code}; {PYTHON_RUNTIME}.mark(0)")
            }
            _ => format!("({at} and ({code}))"),
        });
        writer.position = site.span.end;
    }
    writer.copy_to(file.text.len());
    writer.text
}

/// A file in C, C++ or Java. `number` tells it from the program's other files.
fn with_braces<'a>(
    file: &'a OwnFile,
    number: usize,
    edits: &[SiteEdit],
    omitted: &Omitted,
) -> Writer<'a> {
    let class = format!("PathgradeRuntime{number}");
    let calls = if file.language == Language::Java { Calls::java(&class) } else { Calls::c() };
    let mut writer = Writer::new(file);
    let mut loop_ends: Vec<usize> = Vec::new();
    for (id, site) in file.sites().filter(|(id, _)| !omitted.sites.contains(id)) {
        writer.close_loops(&mut loop_ends, site.span.start);
        writer.copy_to(site.span.start);
        let mut choices = Vec::new();
        for (index, choice) in edits.iter().enumerate() {
            if choice.site == id && !omitted.edits.contains(&index) {
                choices.push((index, choice.edit.apply(&file.text, &site.span)));
            }
        }
        match site.role {
            Role::Loop => {
                writer.push_for(id, None, &format!("{{ {}({id}); ", calls.at));
                loop_ends.push(site.span.end);
                continue;
            }
            Role::NoValue { .. } => {
                writer.push_for(id, None, &format!(" = pathgrade_first_value({id})"));
            }
            Role::Statement | Role::Print => writer.statement(&calls, id, site, &choices),
            _ => writer.expression(&calls, id, site, &choices),
        }
        writer.position = site.span.end;
    }
    writer.close_loops(&mut loop_ends, file.text.len());
    writer.copy_to(file.text.len());
    if file.language == Language::Java {
        writer.push("\n");
        writer.push(&include_str!("Runtime.java").replace("PathgradeRuntime", &class));
    }
    writer
}

impl Calls {
    fn c() -> Calls {
        let [at, edit, print] = ["at", "edit", "print"].map(|name| format!("pathgrade_{name}"));
        Calls { at, edit, print, ignore: "(void)".to_owned() }
    }

    fn java(class: &str) -> Calls {
        let names = ["at", "edit", "print", "ignore"];
        let [at, edit, print, ignore] = names.map(|name| format!("{class}.{name}"));
        Calls { at, edit, print, ignore }
    }
}

impl<'a> Writer<'a> {
    fn new(file: &'a OwnFile) -> Writer<'a> {
        Writer { file, text: String::new(), line: 1, position: 0, origins: Vec::new() }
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

    /// Copies the student's text up to `end`.
    fn copy_to(&mut self, end: usize) {
        self.push(self.file.text.get(self.position..end).unwrap_or_default());
        self.position = self.position.max(end);
    }

    /// Ends the block around each loop that ends by `position`.
    fn close_loops(&mut self, loop_ends: &mut Vec<usize>, position: usize) {
        while let Some(end) = loop_ends.pop_if(|end| *end <= position) {
            self.copy_to(end);
            self.push(" }");
        }
    }

    fn statement(&mut self, calls: &Calls, id: SiteId, site: &Site, choices: &[(usize, String)]) {
        let Calls { at, edit, print, .. } = calls;
        self.push_for(id, None, &format!("{{ {at}({id});"));
        for (index, code) in choices {
            let choice = format!("if ({edit} == {}) {{ {code} }} else", index + 1);
            self.push_for(id, Some(*index), &choice);
        }
        let mut code = self.file.text[site.span.clone()].to_owned();
        if site.role == Role::Print {
            let flush = if has_word(&code, "cout") { "std::cout.flush(); " } else { "" };
            code = format!("{print}({id}); {code} {flush}{print}(0);");
        }
        self.push_for(id, None, &format!("{{ {code} }} }}"));
    }

    fn expression(&mut self, calls: &Calls, id: SiteId, site: &Site, choices: &[(usize, String)]) {
        let Calls { at, edit, ignore, .. } = calls;
        // The choices need one type. In Java the whole has to be a statement, too.
        let (outer, each) = match (&site.role, self.file.language) {
            (Role::Condition, _) => ("", "!!"),
            (Role::Clause, Language::Java) => (ignore.as_str(), ""),
            (Role::Clause, _) => ("", ignore.as_str()),
            _ => ("", ""),
        };
        let own = &self.file.text[site.span.clone()];
        // Java has no comma operator, so the step is counted in a condition that is never true.
        self.push_for(id, None, &format!("{outer}({at}({id}) < 0 ? {each}({own}) :"));
        for (index, code) in choices {
            self.push_for(id, Some(*index), &format!("{edit} == {} ? {each}({code}) :", index + 1));
        }
        self.push_for(id, None, &format!("{each}({own}))"));
    }
}
