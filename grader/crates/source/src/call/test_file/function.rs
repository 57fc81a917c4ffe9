//! What a function in a pytest or unittest file is for.

use std::collections::BTreeSet;

use crate::call::names::targets_in;
use crate::syntax::node::Source;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A test or a helper.
    Plain,
    SetUp,
    /// Before the first test of its class.
    SetUpOnce,
    TearDown,
    Fixture,
    /// We cannot tell when it runs, or how far.
    Unknown,
}

pub struct Function<'a> {
    /// With its decorators.
    pub whole: Source<'a>,
    pub name: &'a str,
    pub class: Option<&'a str>,
    pub role: Role,
    /// Each has its default. `self` is none.
    pub parameters: Vec<(&'a str, Option<Source<'a>>)>,
    /// For each `parametrize`: its names, whether a row is one value and no tuple, and its rows.
    pub tables: Vec<(Vec<String>, bool, Source<'a>)>,
    /// Its statements, up to its `return` or `yield`, and what that gives.
    pub body: Vec<Source<'a>>,
    pub result: Option<Source<'a>>,
}

impl<'a> Function<'a> {
    /// Those at the top of the file and of its classes. A copy of the work that is tested is left out.
    pub fn all_in(root: Source<'a>, is_tested: &dyn Fn(&str) -> bool) -> Vec<Function<'a>> {
        let mut all = Vec::new();
        for node in root.children() {
            let name = node.field("name").map(Source::text);
            match node.field("body") {
                _ if name.is_some_and(is_tested) => {}
                Some(body) if node.kind() == "class_definition" => {
                    let first = all.len();
                    all.extend(body.children().into_iter().filter_map(|it| Function::of(it, name)));
                    // unittest runs them by name, and they may share an object.
                    if node.field("superclasses").is_some_and(|it| it.text().contains("TestCase")) {
                        all[first..].sort_by_key(|it| it.name);
                    }
                }
                _ => all.extend(Function::of(node, None)),
            }
        }
        all
    }

    fn of(whole: Source<'a>, class: Option<&'a str>) -> Option<Function<'a>> {
        let node = whole.field("definition").unwrap_or(whole);
        let (name, parameters) = (node.field("name")?.text(), node.field("parameters")?.children());
        let mut role = match name {
            "setUp" | "setup_method" | "setup_function" => Role::SetUp,
            "setUpClass" | "setup_class" => Role::SetUpOnce,
            "tearDown" | "teardown_method" | "teardown_function" => Role::TearDown,
            _ => Role::Plain,
        };
        let mut tables = Vec::new();
        for decorator in whole.children().into_iter().filter(|it| it.kind() == "decorator") {
            let only = *decorator.children().first()?;
            let arguments = only.field("arguments").map(Source::children).unwrap_or_default();
            let word = only.field("function").unwrap_or(only).text().rsplit('.').next()?;
            match (word, &arguments[..]) {
                ("fixture", []) if role == Role::Plain => role = Role::Fixture,
                ("classmethod", []) if role == Role::SetUpOnce => {}
                ("parametrize", &[names, rows, ..]) => tables.push((
                    names_in(names),
                    names.kind() == "string" && !names.text().contains(','),
                    rows,
                )),
                _ => role = Role::Unknown,
            }
        }
        let mut body = node.field("body")?.children();
        let is_end = |it: &Source| ["return_statement", "yield"].contains(&it.kind());
        let end = body.iter().position(|it| it.descendants().iter().any(is_end));
        let end = end.map(|place| body.split_off(place)[0]);
        // A `yield` is inside a statement of its own.
        let end =
            end.and_then(|it| it.children().pop().filter(|it| it.kind() == "yield").or(Some(it)));
        if end.is_some_and(|it| !is_end(&it) || (it.kind() == "yield" && role != Role::Fixture)) {
            role = Role::Unknown;
        }
        let parameters = parameters
            .into_iter()
            .filter(|it| !["self", "cls"].contains(&it.text()))
            .map(|it| (it.children().first().unwrap_or(&it).text(), it.field("value")));
        let (parameters, result) = (parameters.collect(), end.and_then(|it| it.children().pop()));
        Some(Function { whole, name, class, role, parameters, tables, body, result })
    }

    /// Tells it from every other function in the file.
    pub fn key(&self) -> usize {
        self.whole.span().start
    }

    /// Its parameters, and the variables that it sets.
    pub fn locals(&self) -> BTreeSet<&'a str> {
        let mut locals = BTreeSet::from_iter(self.parameters.iter().map(|it| it.0));
        let mut globals = BTreeSet::new();
        for node in self.body.iter().flat_map(|it| it.descendants()) {
            match node.kind() {
                "assignment" | "for_statement" => {
                    let targets = node.field("left").into_iter().flat_map(targets_in);
                    locals.extend(targets.filter(|it| it.kind() == "identifier").map(Source::text));
                }
                "global_statement" => globals.extend(node.children().into_iter().map(Source::text)),
                _ => {}
            }
        }
        &locals - &globals
    }
}

/// The names in `"a, b"` or `["a", "b"]`.
fn names_in(node: Source) -> Vec<String> {
    let strings = node.descendants().into_iter().filter(|it| it.kind() == "string_content");
    let names = strings.flat_map(|it| it.text().split(',')).map(str::trim);
    names.filter(|it| !it.is_empty()).map(String::from).collect()
}
