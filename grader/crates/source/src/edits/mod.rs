//! The small edits that undo beginners' commonest slips. Made in a right program, they are mutants.
//!
//! An edit is only a guess, and need not even compile. Runs decide what it is worth.

mod conditions;
mod declarations;
mod donors;
mod expressions;
mod layout;
mod literals;
mod mutants;
mod python;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

pub use donors::Donors;
pub use mutants::{mutants, spread};

use crate::syntax::node::Source;
use crate::syntax::sites::{self, LARGEST_FILE, Role};
use crate::syntax::variables::Variables;
use model::Language;

/// A file gets no more edits than about this.
const MOST_EDITS: usize = 40_000;
/// An edit that spans more bytes is not small.
const LONGEST_EDIT: usize = 4000;
/// How many variables are tried where any might do.
const MOST_NAMES: usize = 6;

/// Replaces a piece of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The bytes that it replaces.
    pub span: Range<usize>,
    pub with: String,
    /// The line to show for it.
    pub line: u32,
    pub kind: EditKind,
    pub place: Place,
    /// The innermost block in braces that holds it. `None` outside a function, and in Python.
    pub block: Option<Range<usize>>,
}

/// What an edit changes. Where several repair a program, an earlier kind is likelier the slip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EditKind {
    FirstValue,
    Comparison,
    Operator,
    Constant,
    /// An `else`, a brace, an indent or the order of statements.
    Layout,
    Type,
    Variable,
    /// A string.
    Text,
    OffByOne,
    /// A missing statement, or half of a condition.
    Addition,
    Removal,
    /// One of so many that some will fit a few inputs by chance.
    Guess,
}

/// Where an edit is, seen from its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    On,
    /// The line's statement goes elsewhere.
    Moved,
    Before,
    After,
}

impl Edit {
    /// The bytes `within` of `source`, with this edit made. The edit must be inside them.
    pub fn apply(&self, source: &str, within: &Range<usize>) -> String {
        let before = &source[within.start..self.span.start];
        let after = &source[self.span.end..within.end];
        format!("{before}{}{after}", self.with)
    }

    /// All of `source`, with this edit made.
    pub fn apply_to(&self, source: &str) -> String {
        self.apply(source, &(0..source.len()))
    }

    /// The whole lines that it changes, before and after, without an indent if they are one line.
    pub fn lines(&self, source: &str) -> [String; 2] {
        let start = source[..self.span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = source[self.span.end..].find('\n').map_or(source.len(), |at| self.span.end + at);
        let edited = self.apply(source, &(start..end));
        let [mut before, mut after] =
            [&source[start..end], &edited].map(|it| VecDeque::from_iter(it.split('\n')));
        // An addition keeps one line beside it, which shows where it goes.
        while before.len().min(after.len()) > 1 && before.front() == after.front() {
            let _ = (before.pop_front(), after.pop_front());
        }
        while before.len().min(after.len()) > 1 && before.back() == after.back() {
            let _ = (before.pop_back(), after.pop_back());
        }
        let is_one_line = before.len() + after.len() == 2 && before[0].trim() != after[0].trim();
        [before, after].map(|lines| {
            let text = Vec::from(lines).join("\n");
            if is_one_line { text.trim() } else { text.trim_end() }.to_owned()
        })
    }
}

/// Every edit of `source`. `donors` add the constants and statements of right programs.
pub fn edits(language: Language, source: &str, donors: &Donors) -> Vec<Edit> {
    with_editor(language, source, donors, |editor, root| editor.repairs(root))
}

fn with_editor(
    language: Language,
    source: &str,
    donors: &Donors,
    edit: impl FnOnce(&mut Editor, Source),
) -> Vec<Edit> {
    let is_small = source.len() <= LARGEST_FILE;
    let Some(tree) = is_small.then(|| crate::syntax::parse(language, source)).flatten() else {
        return Vec::new();
    };
    let root = Source::root(&tree, source);
    let definitions = root.descendants().into_iter().filter(|it| it.kind() == "preproc_def");
    let mut editor = Editor {
        language,
        variables: &Variables::of(language, root),
        macros: definitions.filter_map(|it| it.field("name")).map(Source::text).collect(),
        donors: donors.with_literals_of(root),
        edits: Vec::new(),
    };
    edit(&mut editor, root);
    let mut edits = editor.edits;
    edits.sort_by_key(|edit| edit.kind);
    let mut seen = HashSet::new();
    edits.retain(|edit| seen.insert((edit.span.clone(), edit.with.clone())));
    edits
}

/// Some bytes of a file, and the text that takes their place.
type Splice = (Range<usize>, String);

struct Editor<'a> {
    language: Language,
    variables: &'a Variables,
    /// The names of the file's macros that take no arguments.
    macros: Vec<&'a str>,
    donors: Donors,
    edits: Vec<Edit>,
}

/// How a language spells what edits need.
struct Words {
    nothing: &'static str,
    never: &'static str,
    always: &'static str,
    and: &'static str,
    or: &'static str,
    not: &'static str,
    /// What ends a statement.
    end: &'static str,
}

const JAVA: Words =
    Words { nothing: ";", never: "false", always: "true", and: "&&", or: "||", not: "!", end: ";" };
const C: Words = Words { never: "0", always: "1", ..JAVA };
const PYTHON: Words = Words {
    nothing: "pass",
    never: "False",
    always: "True",
    and: "and",
    or: "or",
    not: "not ",
    end: "",
};

impl<'a> Editor<'a> {
    fn repairs(&mut self, root: Source) {
        for (site, role) in sites::nodes(self.language, root) {
            if !matches!(role, Role::Loop | Role::NoValue { .. }) && self.has_room() {
                self.site(site, &role);
            }
        }
        for node in root.descendants() {
            if !node.node.has_error() && self.has_room() {
                self.declaration(node);
                self.statement(node);
            }
        }
    }

    fn has_room(&self) -> bool {
        self.edits.len() < MOST_EDITS
    }

    fn site(&mut self, site: Source, role: &Role) {
        for node in site.descendants() {
            self.expression(node, role);
            self.literal(node, role);
            if self.language == Language::Python {
                self.python(node);
            }
        }
        if self.language == Language::Python {
            self.python_site(site, role);
        }
        if *role == Role::Condition {
            self.condition(site);
        }
        self.removal(site, role);
    }

    fn words(&self) -> &'static Words {
        match self.language {
            Language::Python => &PYTHON,
            Language::C => &C,
            _ => &JAVA,
        }
    }

    /// A few of the variables that may hold a number at `place`.
    fn names_at(&self, place: Source) -> Vec<&'a str> {
        let visible = self.variables.visible_at(place.span().start).into_iter();
        visible.filter(|it| it.is_number).map(|it| it.name.as_str()).take(MOST_NAMES).collect()
    }

    /// Puts `with` in the place of `node`.
    fn add(&mut self, node: Source, with: impl Into<String>, kind: EditKind) {
        self.add_splices(node, vec![(node.span(), with.into())], kind);
    }

    /// Makes all the `splices` as one edit, on the line of `shown`.
    fn add_splices(&mut self, shown: Source, splices: Vec<Splice>, kind: EditKind) {
        self.add_at(shown, Place::On, splices, kind);
    }

    fn add_at(&mut self, shown: Source, place: Place, mut splices: Vec<Splice>, kind: EditKind) {
        splices.sort_by_key(|(span, _)| (span.start, span.end));
        let (Some(first), Some(last)) = (splices.first(), splices.last()) else { return };
        let span = first.0.start..last.0.end;
        let (mut with, mut position) = (String::new(), span.start);
        for (replaced, text) in &splices {
            // Two splices overlap.
            let Some(kept) = shown.file.get(position..replaced.start) else { return };
            with = with + kept + text;
            position = replaced.end;
        }
        if span.len() > LONGEST_EDIT || with == shown.file[span.clone()] {
            return;
        }
        let line = if place == Place::After { shown.last_line() } else { shown.line() };
        let block = self.block_around(shown, &span);
        self.edits.push(Edit { span, with, line, kind, place, block });
    }

    /// A `switch` jumps into its block, so that one cannot be swapped for another.
    fn block_around(&self, node: Source, span: &Range<usize>) -> Option<Range<usize>> {
        if self.language == Language::Python {
            return None;
        }
        let mut around = std::iter::successors(Some(node), |inner| inner.parent());
        let block = around.find(|it| {
            layout::is_block(*it)
                && it.span().start < span.start
                && span.end < it.span().end
                && it.parent().is_some_and(|parent| parent.kind() != "switch_statement")
        });
        block.map(Source::span)
    }
}
