//! Scopes in Python.

use super::{Binding, Block, Next, Reach, children_but, unless_names, within};
use crate::syntax::node::Source;
use crate::syntax::{Call, Function, Outline};

/// Visits one node.
pub fn visit<'a>(node: Source<'a>, block: Block, outline: &mut Outline) -> Next<'a> {
    let children = match node.kind() {
        "import_statement" | "import_from_statement" | "type" => Vec::new(),
        "function_definition" | "lambda" | "class_definition" => {
            return define(node, block, outline);
        }
        "global_statement" | "nonlocal_statement" => {
            let file = Block { start: 0, end: usize::MAX, reach: Reach::Global };
            if node.kind() == "global_statement" {
                outline.bindings.extend(
                    node.children()
                        .into_iter()
                        .map(|name| binding(name, node.span().end, file, false)),
                );
            }
            Vec::new()
        }
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => {
            let mut next = Vec::new();
            for clause in node.children() {
                let Some(target) =
                    clause.field("left").filter(|_| clause.kind() == "for_in_clause")
                else {
                    next.push(clause);
                    continue;
                };
                next.extend(bind(target, 0, Block::of(node, Reach::Local), false, outline));
                next.extend(clause.fields("right"));
            }
            next
        }
        "assignment" | "augmented_assignment" | "named_expression" | "for_statement" => {
            assign(node, block, outline)
        }
        "as_pattern_target" | "case_pattern" => bind(node, node.span().end, block, false, outline),
        "keyword_argument" => {
            outline.attributes.extend(node.field("name").map(|name| name.text().to_owned()));
            node.fields("value")
        }
        "call" => in_call(node, outline),
        "attribute" => {
            let (Some(object), Some(name)) = (node.field("object"), node.field("attribute")) else {
                return Vec::new();
            };
            outline.calls.push(name.call(Some(object.dotted()), None));
            owner_of(node)
        }
        "identifier" => {
            outline.calls.push(node.call(None, None));
            Vec::new()
        }
        "subscript" => {
            let table = node.field("value").map(Source::dotted).unwrap_or_default();
            if table.contains("__builtins__") || table.ends_with(".__dict__") {
                let owner = table.trim_end_matches(".__dict__").to_owned();
                outline.calls.extend(node.field("subscript").and_then(|key| named_by(key, owner)));
            }
            unless_names(node.children())
        }
        "binary_operator" | "comparison_operator" | "unary_operator" => {
            unless_names(node.children())
        }
        _ => node.children(),
    };
    within(children, block)
}

/// A definition's name and its default values belong to the scope around it.
fn define<'a>(node: Source<'a>, block: Block, outline: &mut Outline) -> Next<'a> {
    let Some(body) = node.field("body") else { return Vec::new() };
    let from = body.span().start;
    outline.bindings.extend(node.field("name").map(|name| binding(name, from, block, true)));
    let reach = if node.kind() == "class_definition" { Reach::Member } else { Reach::Local };
    let inside = Block::of(body, reach);
    let mut outside = node.fields("superclasses");
    for parameter in node.field("parameters").map(Source::children).unwrap_or_default() {
        outside.extend(parameter.field("value"));
        bind(parameter.field("name").unwrap_or(parameter), from, inside, false, outline);
    }
    let mut next = within(outside, block);
    next.push((body, inside));
    next
}

fn assign<'a>(node: Source<'a>, block: Block, outline: &mut Outline) -> Vec<Source<'a>> {
    let Some(target) = node.field("left").or(node.field("name")) else { return node.children() };
    let value = node.field("right").or(node.field("value"));
    let is_function =
        value.is_some_and(|it| matches!(it.kind(), "lambda" | "identifier" | "attribute"));
    if block.reach != Reach::Local && node.kind() == "assignment" {
        outline.initialisers.push(Function::without_arity(target.text(), node.span()));
    }
    let mut next = bind(target, value.unwrap_or(target).span().end, block, is_function, outline);
    next.extend(children_but(node, &["left", "name"]));
    next
}

/// Notes the names that a target gives values to, and returns the expressions in it.
fn bind<'a>(
    target: Source<'a>,
    from: usize,
    block: Block,
    is_function: bool,
    outline: &mut Outline,
) -> Vec<Source<'a>> {
    let mut expressions = Vec::new();
    let mut unvisited = vec![target];
    while let Some(node) = unvisited.pop() {
        match node.kind() {
            "identifier" => outline.bindings.push(binding(node, from, block, is_function)),
            "attribute" => {
                outline.attributes.extend(node.field("attribute").map(|it| it.text().to_owned()));
                expressions.extend(owner_of(node));
            }
            "subscript" => expressions.push(node),
            "type" => {}
            _ => unvisited.extend(node.children()),
        }
    }
    expressions
}

/// A function's variable is its own in all of it. Elsewhere a name is the built-in one until `from`.
fn binding(name: Source, from: usize, block: Block, is_function: bool) -> Binding {
    let start = if block.reach == Reach::Local { block.start } else { from };
    Binding {
        name: name.text().to_owned(),
        span: start..block.end,
        reach: block.reach,
        is_function,
    }
}

/// The parts of a call that may use other functions. The outline has the call itself already.
fn in_call<'a>(node: Source<'a>, outline: &mut Outline) -> Vec<Source<'a>> {
    let (Some(callee), Some(list)) = (node.field("function"), node.field("arguments")) else {
        return node.children();
    };
    let mut arguments = if list.kind() == "argument_list" { list.children() } else { vec![list] };
    match (callee.field("attribute").unwrap_or(callee).text(), &arguments[..]) {
        ("isinstance" | "issubclass", _) => arguments.truncate(1),
        ("getattr", [object, key, ..]) => outline.calls.extend(named_by(*key, object.dotted())),
        ("namedtuple" | "add_argument", _) => {
            let words = list.text().split(|it: char| !it.is_alphanumeric() && it != '_');
            outline.attributes.extend(words.map(String::from));
        }
        _ => {}
    }
    arguments.extend(match callee.kind() {
        "identifier" => Vec::new(),
        "attribute" => owner_of(callee),
        _ => vec![callee],
    });
    arguments
}

/// What to visit of the `a.b` in `a.b.c`. A name there is a module or an object, and not a function.
fn owner_of(attribute: Source) -> Vec<Source> {
    if attribute.field("attribute").is_some_and(|name| name.text() == "__call__") {
        return attribute.fields("object");
    }
    let mut object = attribute;
    while let Some(inner) = object.field("object") {
        object = inner;
    }
    unless_names(vec![object])
}

/// The use of `owner`'s attribute whose name is in the string `key`.
fn named_by(key: Source, owner: String) -> Option<Call> {
    let content = key.children().into_iter().find(|it| it.kind() == "string_content");
    content.filter(|_| key.kind() == "string").map(|name| name.call(Some(owner), None))
}
