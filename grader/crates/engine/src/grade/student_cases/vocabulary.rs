//! What a student's call may use.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use model::text::{clip, decode, has_word, list, one_line, pattern};
use model::{Case, Language, RoutineKind, Signatures, Value};
use regex::Regex;
use source::call::{self, Need};

use crate::calls::steps_of;

/// A suite's own call may use these to look at a value. In a student's, they could do anything.
const OPEN_DOORS: [&str; 12] = [
    "eval",
    "exec",
    "open",
    "getattr",
    "setattr",
    "vars",
    "globals",
    "locals",
    "compile",
    "format",
    "format_map",
    "attrgetter",
];

/// Python's own, which see no more of a value than a call could return. `str` would show an address.
const HARMLESS: [&str; 18] = [
    "abs",
    "all",
    "any",
    "bool",
    "dict",
    "float",
    "int",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "range",
    "round",
    "set",
    "sorted",
    "sum",
    "tuple",
];

/// Methods of lists, maps and texts. Nouns such as `items` could be the reference's own fields.
const HARMLESS_METHODS: [&str; 9] =
    ["append", "copy", "extend", "get", "lower", "sort", "split", "strip", "upper"];

/// The second group is there if the call has no arguments.
pub static CALLED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s*\((\))?"));

/// Whatever the suite's visible calls do. Any other code could read
/// the reference's source, and so tell every wrong program from it.
pub struct Vocabulary {
    names: BTreeSet<Need>,
    pub is_python: bool,
    /// Whether the functions themselves keep something from one call to the next.
    pub has_state: bool,
}

impl Vocabulary {
    pub fn of(signatures: &Signatures, visible: &[&Case]) -> Vocabulary {
        let kind_of =
            |name: &str| signatures.routines.iter().find(|it| it.name == name).map(|it| it.kind);
        let mut names = BTreeSet::new();
        for need in visible.iter().flat_map(|it| needs_of(&it.run.stdin)) {
            let (word, kind) = (need.word().to_owned(), kind_of(need.word()));
            if kind == Some(RoutineKind::Function) {
                names.extend([Need::Name(word.clone()), Need::Attribute(word)]);
            } else if !word.starts_with("__")
                && (!OPEN_DOORS.contains(&word.as_str())
                    || (kind.is_some() && matches!(need, Need::Attribute(_))))
            {
                names.insert(need);
            }
        }
        names.retain(|need| !matches!(need, Need::Code(_)));
        let has_state = visible.iter().any(|case| shows_state(case));
        Vocabulary { names, is_python: signatures.language == Language::Python, has_state }
    }

    /// Whether a student could hand in this call.
    pub fn allows(&self, call: &str) -> bool {
        self.objection(call, &BTreeSet::new()).is_none()
    }

    /// Why it may not be run, after these `variables` are set.
    pub fn objection(&self, call: &str, variables: &BTreeSet<String>) -> Option<String> {
        let needs = match call::needs(call, variables) {
            Ok(needs) => needs,
            Err(why) => return Some(why),
        };
        let foreign =
            needs.iter().find(|need| !self.names.contains(need) && !self.is_built_in(need))?;
        Some(format!(
            "it has `{}`, and a call may have only plain values, its own variables and {}",
            one_line(&clip(foreign.word(), 30)),
            list(BTreeSet::from_iter(self.names.iter().map(Need::word)), 8)
        ))
    }

    /// Whether `text` calls one of the suite's functions.
    pub fn is_called_in(&self, text: &str) -> bool {
        CALLED.captures_iter(text).any(|it| self.names.iter().any(|name| *name.word() == it[1]))
    }

    /// Whether `text` calls one, or hands it to other code.
    pub fn is_named_in(&self, text: &str) -> bool {
        let mut names = self.names.iter().filter(|it| matches!(it, Need::Name(_)));
        self.is_called_in(text) || names.any(|it| has_word(text, it.word()))
    }

    /// Whether `text` does more than call the suite's functions, in a way that may be what fails.
    pub fn has_own_code(&self, text: &str) -> bool {
        let is_other = |it: &call::Statement| {
            it.expression.walk().iter().any(|it| matches!(it, call::Expression::Other(_)))
        };
        match self.is_python {
            true => needs_of(text.as_bytes()).iter().any(|it| self.is_built_in(it)),
            false => call::parse(text).unwrap_or_default().iter().any(is_other),
        }
    }

    fn is_built_in(&self, need: &Need) -> bool {
        let words = match need {
            Need::Name(_) => &HARMLESS[..],
            Need::Attribute(_) => &HARMLESS_METHODS,
            Need::Code(_) => &[],
        };
        self.is_python && words.contains(&need.word())
    }

    /// The suite's functions and classes, if they are Python's.
    pub fn python_names(&self) -> BTreeSet<String> {
        let names = self.names.iter().filter(|it| self.is_python && matches!(it, Need::Name(_)));
        names.map(|it| it.word().to_owned()).collect()
    }

    /// Whether it is a function or a class of the suite's.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&Need::Name(name.to_owned()))
    }
}

/// The names that one of the suite's calls uses, and any code in it that is more than data.
pub fn needs_of(call: &[u8]) -> BTreeSet<Need> {
    call::needs(&decode(call), &BTreeSet::new()).into_iter().flatten().collect()
}

/// Whether a case with no variable makes one call only for its effect on the next.
fn shows_state(case: &Case) -> bool {
    let statements = call::parse(&decode(&case.run.stdin)).unwrap_or_default();
    let answer =
        case.answer().and_then(|it| steps_of(&decode(it.bytes.as_ref()?))).unwrap_or_default();
    let mut earlier = answer.iter().rev().skip(1);
    statements.iter().all(|it| it.target.is_none())
        && earlier.any(|it| {
            it.value.as_ref().is_none_or(|it| *it == Value::Nothing) && it.printed.is_empty()
        })
}
