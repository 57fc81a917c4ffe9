//! Writes a Python test file out as the plain statements that a run of it would make, in order.
//!
//! Nothing is run. `setUp`, fixtures and helpers are put in where they are used, and a loop over a
//! written list is unrolled. Any other code stays whole, so the caller can tell that it was not read.

mod function;
mod scope;
#[cfg(test)]
mod tests;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use function::{Function, Role};
use scope::{Scope, class_variables, spelled};
use written::{Lists, Written, has_names, plain};

use super::frameworks::name_of;
use super::{NameUses, checked_tree, literal};
use crate::syntax::node::Source;
use model::text::has_word;

/// Past either of these, no more loops or helpers are written out.
const MOST_STATEMENTS: usize = 2000;
const MOST_BYTES: usize = 256 << 10;

/// One thing that a test file does.
#[derive(Clone, Debug, PartialEq)]
pub enum TestLine {
    /// At the top of the file, where it may raise an error, or have its answer below.
    Plain(String),
    /// In a function. An error there would fail the test.
    Returns(String),
    /// In a block that should raise `error`. The block ends at the line that does.
    Raises { text: String, error: String, block: usize, is_last: bool },
    /// Code that could not be written out, such as a `while` loop.
    Unread(String),
    /// A call of a name that the file has from two places, as with `statistics.mean` beside `mean`.
    Ambiguous(String),
}

/// `None` unless `file` is valid Python. `is_tested` tells the names of the work's own functions and classes.
pub fn test_lines(file: &str, is_tested: &dyn Fn(&str) -> bool) -> Option<Vec<TestLine>> {
    let tree = checked_tree(file).ok()?;
    let (root, names) = (Source::root(&tree, file), NameUses::of(file));
    let functions = Function::all_in(root, is_tested);
    let mut taken = names.assigned.clone();
    taken.extend(functions.iter().map(|it| it.name.to_owned()));
    let (lines, lists, used, fixtures, active) = Default::default();
    let (functions, steps, bytes) = (&functions[..], 0, 0);
    let mut writer =
        Writer { functions, is_tested, taken, lines, lists, used, fixtures, active, steps, bytes };

    let mut top = Scope::default();
    for import in root.descendants().into_iter().filter(|it| it.kind() == "aliased_import") {
        let [name, alias] = import.children()[..] else { continue };
        top.names.extend(is_tested(name.text()).then(|| (alias.text(), name.text().to_owned())));
    }
    writer.block(root, &top);
    for function in functions {
        let is_called = names.mentioned().any(|it| it == function.name);
        if function.role == Role::Plain && (function.name.starts_with("test") || !is_called) {
            writer.test(function, &top);
        }
    }
    for function in functions.iter().filter(|it| !writer.used.contains(&it.key())) {
        writer.lines.push(TestLine::Unread(function.whole.text().to_owned()));
    }
    writer
        .lines
        .extend(ambiguous_call(root, is_tested).map(|it| TestLine::Ambiguous(it.text().into())));
    Some(writer.lines)
}

fn ambiguous_call<'a>(root: Source<'a>, is_tested: &dyn Fn(&str) -> bool) -> Option<Source<'a>> {
    let mut spellings = BTreeMap::new();
    root.descendants().into_iter().filter(|&it| is_tested(called(it))).find(|&call| {
        let spelling = call.field("function").map(Source::text);
        *spellings.entry(called(call)).or_insert(spelling) != spelling
    })
}

struct Writer<'a> {
    functions: &'a [Function<'a>],
    is_tested: &'a dyn Fn(&str) -> bool,
    /// The globals, and the variables of the functions that are being written out.
    taken: BTreeSet<String>,
    lines: Vec<TestLine>,
    lists: Lists,
    used: BTreeSet<usize>,
    /// Those that the present test has made.
    fixtures: BTreeSet<&'a str>,
    active: Vec<usize>,
    steps: usize,
    bytes: usize,
}

impl<'a> Writer<'a> {
    fn has_room(&self) -> bool {
        // A loop of `pass` takes steps, and makes no line.
        self.lines.len().max(self.steps / 4) < MOST_STATEMENTS && self.bytes < MOST_BYTES
    }

    fn say(&mut self, text: String) {
        self.lists.forget_any_in(&text);
        self.bytes += text.len();
        self.lines.push(if self.active.is_empty() {
            TestLine::Plain(text)
        } else {
            TestLine::Returns(text)
        });
    }

    /// Runs a test once for each of its rows of parameters, unless the file has called it itself.
    fn test(&mut self, test: &'a Function<'a>, top: &Scope<'a>) {
        if self.used.contains(&test.key()) {
            return;
        }
        let scope = Scope { class: test.class, ..top.clone() };
        let mut rows = vec![Vec::new()];
        for (names, is_one, values) in &test.tables {
            let values = self.lists.items(*values, &scope.in_class(test.whole));
            let Some(values) = values.filter(|it| it.len() * rows.len() <= MOST_STATEMENTS) else {
                return;
            };
            let mut longer = Vec::new();
            for (row, value) in rows.iter().flat_map(|row| values.iter().map(move |it| (row, it))) {
                let cells = if *is_one { Some(vec![value.clone()]) } else { value.items.clone() };
                let Some(cells) = cells.filter(|it| it.len() == names.len()) else { return };
                longer.push([row.clone(), names.iter().cloned().zip(cells).collect()].concat());
            }
            rows = longer;
        }
        let hooks = |role| {
            self.functions.iter().filter(move |it| it.role == role && it.class == test.class)
        };
        let around = hooks(Role::SetUpOnce).chain(hooks(Role::SetUp));
        let all = Vec::from_iter(around.chain([test]).chain(hooks(Role::TearDown)));
        for row in rows {
            self.fixtures.clear();
            self.lists.copied.clear();
            for &function in &all {
                if function.role == Role::SetUpOnce && self.used.contains(&function.key()) {
                    continue;
                }
                let given = if function.key() == test.key() { &row[..] } else { &[] };
                if self.call(function, given, None, top).is_none() {
                    self.used.remove(&test.key());
                    return;
                }
            }
        }
    }

    /// Writes out a call, and puts its value in `target`. A parameter that is not `given` is a fixture.
    fn call(
        &mut self,
        function: &'a Function<'a>,
        given: &[(String, Rc<Written>)],
        target: Option<&str>,
        caller: &Scope<'a>,
    ) -> Option<()> {
        if !self.has_room() || self.active.contains(&function.key()) || self.active.len() > 20 {
            return None;
        }
        let attributes = class_variables(function.whole);
        let mut scope = Scope { class: function.class, attributes, names: caller.names.clone() };
        // Of the caller's names, only those of imports hold here.
        scope.names.retain(|_, spelled| (self.is_tested)(spelled));
        let mut values = Vec::new();
        self.active.push(function.key());
        let mut fixtures = Vec::new();
        for &(name, default) in &function.parameters {
            let value = given.iter().find(|it| it.0 == name).map(|it| it.1.clone());
            match value.or_else(|| Some(self.lists.written(default?, &scope))) {
                Some(value) => values.push((name, value)),
                None => fixtures.push(name),
            }
        }
        let has_all = fixtures.iter().all(|name| self.fixture(name, &scope).is_some());
        if has_all {
            let locals = function.locals().into_iter().filter(|it| !fixtures.contains(it));
            let locals = Vec::from_iter(locals.map(|name| (name, self.unused(name))));
            scope.names.extend(locals.clone());
            for (name, value) in values {
                self.set(&scope.names[name], value);
            }
            function.body.iter().for_each(|&it| self.statement(it, &scope));
            match (target, function.result) {
                (Some(target), Some(result)) => self.assign(target, result, &scope),
                (Some(target), None) => self.say(format!("{target} = None")),
                (None, result) => result.into_iter().for_each(|it| self.expression(it, &scope)),
            }
            for (_, spelled) in &locals {
                self.taken.remove(spelled);
            }
            self.used.insert(function.key());
        }
        self.active.pop();
        has_all.then_some(())
    }

    fn fixture(&mut self, name: &'a str, scope: &Scope<'a>) -> Option<()> {
        let is_in_reach = |it: &Function| it.class.is_none() || it.class == scope.class;
        let mut all = self.functions.iter().filter(|it| it.role == Role::Fixture);
        let fixture = all.rfind(|it| it.name == name && is_in_reach(it))?;
        if !self.fixtures.contains(name) {
            self.call(fixture, &[], Some(name), scope)?;
            self.fixtures.insert(name);
        }
        Some(())
    }

    fn unused(&mut self, name: &str) -> String {
        let mut spelled = name.to_owned();
        while (self.is_tested)(&spelled) || !self.taken.insert(spelled.clone()) {
            spelled.push('_');
        }
        spelled
    }

    fn block(&mut self, block: Source<'a>, scope: &Scope<'a>) {
        block.children().into_iter().for_each(|it| self.statement(it, scope));
    }

    fn statement(&mut self, node: Source<'a>, scope: &Scope<'a>) {
        self.steps += 1;
        if self.lists.is_outdated_in(node, scope) || self.known_statement(node, scope).is_none() {
            let text = spelled(node, scope);
            self.lists.forget_any_in(&text);
            self.lines.push(TestLine::Unread(text));
        }
    }

    fn known_statement(&mut self, node: Source<'a>, scope: &Scope<'a>) -> Option<()> {
        let is_listed = || self.functions.iter().any(|it| it.key() == node.span().start);
        let is_own_copy = || node.field("name").is_some_and(|it| (self.is_tested)(it.text()));
        match (node.kind(), &node.children()[..]) {
            ("import_statement" | "import_from_statement" | "future_import_statement", _) => {}
            ("pass_statement" | "global_statement", _) => {}
            ("function_definition" | "class_definition", _) if is_own_copy() => {}
            ("function_definition" | "decorated_definition", _) if is_listed() => {}
            ("class_definition", &[.., body]) if self.active.is_empty() => {
                self.block(body, &scope.in_class(*body.children().first()?));
            }
            ("if_statement", &[test, body]) if test.text().starts_with("__name__") => {
                self.block(body, scope);
            }
            ("assert_statement", _) => self.say(spelled(node, scope)),
            ("expression_statement", &[only]) if only.kind() == "assignment" => {
                let (left, right) = (only.field("left")?, only.field("right")?);
                match left.kind() {
                    _ if right.kind() == "assignment" => return None,
                    "identifier" | "attribute" => self.assign(&spelled(left, scope), right, scope),
                    _ => self.unpack(left, self.lists.written(right, scope), scope),
                }
            }
            ("expression_statement", &[only]) => self.expression(only, scope),
            ("expression_statement", _) => self.say(spelled(node, scope)),
            ("for_statement", &[pattern, values, body]) => {
                let jumps = ["break_statement", "continue_statement", "return_statement"];
                let has_jump = body.descendants().iter().any(|it| jumps.contains(&it.kind()));
                for item in self.lists.items(values, scope).filter(|_| !has_jump)? {
                    self.has_room().then_some(())?;
                    self.unpack(pattern, item, scope);
                    self.block(body, scope);
                }
                self.lists.note_loop_over(spelled(values, scope));
            }
            ("with_statement", &[clause, body]) => {
                let call = clause.descendants().into_iter().find(|it| it.kind() == "call")?;
                let error = error_in(call);
                (error.is_some() || called(call) == "subTest").then_some(())?;
                let before = self.lines.len();
                self.block(body, scope);
                error.into_iter().for_each(|it| self.expect(it, before));
            }
            _ => return None,
        }
        Some(())
    }

    /// Notes that one of the lines from `first` on should raise `error`.
    fn expect(&mut self, error: Source, first: usize) {
        for (back, line) in self.lines[first..].iter_mut().rev().enumerate() {
            let (TestLine::Plain(text) | TestLine::Returns(text)) = line.clone() else { continue };
            *line = TestLine::Raises {
                text,
                error: error.text().into(),
                block: first,
                is_last: back == 0,
            };
        }
    }

    fn expression(&mut self, node: Source<'a>, scope: &Scope<'a>) {
        let arguments = node.field("arguments").map(Source::children).unwrap_or_default();
        match (called(node), error_in(node), &arguments[..]) {
            // A docstring is no answer to the call above it.
            _ if node.kind() == "string"
                && (!self.active.is_empty()
                    || ["\"\"\"", "'''"].iter().any(|it| node.text().ends_with(it))) => {}
            _ if self.helper(node, None, scope).is_some() => {}
            ("print", ..) => {
                for value in arguments.into_iter().flat_map(printed) {
                    if self.helper(value, None, scope).is_none() {
                        self.say(format!("print({})", spelled(value, scope)));
                    }
                }
            }
            ("assertRaises" | "raises", Some(error), [_, function, rest @ ..]) => {
                let rest = Vec::from_iter(rest.iter().map(|&it| spelled(it, scope)));
                self.say(match function.children()[..] {
                    [body] if function.kind() == "lambda" => spelled(body, scope),
                    _ => format!("{}({})", spelled(*function, scope), rest.join(", ")),
                });
                self.expect(error, self.lines.len() - 1);
            }
            _ => self.say(spelled(node, scope)),
        }
    }

    /// Writes out `node`, if it is a call of one of the file's own functions.
    fn helper(&mut self, node: Source<'a>, target: Option<&str>, scope: &Scope<'a>) -> Option<()> {
        let class = match node.field("function")?.field("object") {
            Some(object) => Some(scope.class.filter(|_| object.text() == "self")?),
            None => None,
        };
        let mut helpers = self.functions.iter().filter(|it| it.role == Role::Plain);
        let function = helpers.rfind(|it| it.name == called(node) && it.class == class)?;
        let mut given = Vec::new();
        for (place, (keyword, value)) in literal::arguments(node.field("arguments")?).enumerate() {
            let name =
                if keyword.is_empty() { function.parameters.get(place)?.0.into() } else { keyword };
            given.push((name, self.lists.written(value, scope)));
        }
        self.call(function, &given, target, scope)
    }

    fn assign(&mut self, target: &str, value: Source<'a>, scope: &Scope<'a>) {
        if self.helper(value, Some(target), scope).is_none() {
            self.set(target, self.lists.written(value, scope));
        }
    }

    fn set(&mut self, target: &str, value: Rc<Written>) {
        self.say(format!("{target} = {}", value.text));
        self.lists.store(target, &value);
    }

    fn unpack(&mut self, pattern: Source<'a>, value: Rc<Written>, scope: &Scope<'a>) {
        let (whole, parts) = (spelled(pattern, scope), pattern.children());
        if !["pattern_list", "tuple_pattern", "list_pattern"].contains(&pattern.kind()) {
            return self.set(&whole, value);
        }
        // In `a, b = b, a` the first would change the second.
        let is_apart = parts.iter().all(|&it| !has_word(&value.text, &spelled(it, scope)));
        let items = value.items.clone().filter(|it| it.len() == parts.len() && is_apart);
        let items = items.unwrap_or_else(|| {
            let all = self.unused("values");
            self.set(&all, plain(format!("list(({}))", value.text)));
            (0..parts.len()).map(|place| plain(format!("{all}[{place}]"))).collect()
        });
        parts.into_iter().zip(items).for_each(|(part, item)| self.unpack(part, item, scope));
    }
}

fn called(node: Source<'_>) -> &str {
    name_of(node).unwrap_or_default()
}

/// `E`, in `pytest.raises(E)` and its kin.
fn error_in(call: Source<'_>) -> Option<Source<'_>> {
    let is_check = called(call) == "raises" || called(call).starts_with("assertRaises");
    call.field("arguments").filter(|_| is_check)?.children().first().copied()
}

/// The values that one argument of `print` shows. Labels are none.
fn printed(argument: Source<'_>) -> Vec<Source<'_>> {
    match argument.kind() {
        "string" => {
            argument.children().into_iter().filter_map(|it| it.field("expression")).collect()
        }
        "keyword_argument" => Vec::new(),
        _ if !has_names(argument) => Vec::new(),
        _ => vec![argument],
    }
}
