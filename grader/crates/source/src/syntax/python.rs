//! Outlines Python, and finds its scopes.

use super::node::{Inside, Scope, Source};
use super::scopes::{Binding, Block, Next, Reach, children_but, unless_names, within};
use super::{Call, Function, Outline};

pub fn visit<'a>(node: Source<'a>, outline: &mut Outline) -> Inside<'a> {
    match node.kind() {
        "import_statement" => add_imports(node, None, outline),
        "import_from_statement" => {
            add_imports(node, node.field("module_name").map(Source::dotted), outline)
        }
        "class_definition" => {
            outline.types.extend(node.field("name").map(|name| name.text().to_owned()));
            return node.inside(Scope::Class);
        }
        "function_definition" => {
            outline.functions.extend(node.field("name").map(|name| Function {
                name: name.text().to_owned(),
                is_method: node.scope == Scope::Class,
                arity: None,
                span: node.node.byte_range(),
            }));
            return node.inside(Scope::Function);
        }
        "assignment" => add_assignment(node, outline),
        "call" => add_call(node, outline),
        _ => {}
    }
    node.inside(node.scope)
}

/// `from_module` is the `a` of `from a import b`.
fn add_imports(node: Source, from_module: Option<String>, outline: &mut Outline) {
    if let Some(module) = &from_module {
        outline.includes.push(node.include(module));
        if node.children().iter().any(|child| child.kind() == "wildcard_import") {
            outline.wildcards.push(module.clone());
        }
    }
    for imported in node.fields("name") {
        let name = imported.field("name").unwrap_or(imported).dotted();
        let full_name =
            from_module.as_ref().map_or(name.clone(), |module| format!("{module}.{name}"));
        outline.includes.push(node.include(&full_name));
        outline.aliases.insert(imported.field("alias").map_or(name, Source::dotted), full_name);
    }
}

/// `o = os` gives a module another name, and `items = []` shows a variable's type.
fn add_assignment(node: Source, outline: &mut Outline) {
    let (Some(name), Some(value)) = (node.field("left"), node.field("right")) else { return };
    let type_name = match value.kind() {
        "identifier" | "attribute" if name.kind() == "identifier" => {
            outline.aliases.entry(name.dotted()).or_insert(value.dotted());
            return;
        }
        "list" | "list_comprehension" => "list".to_owned(),
        "call" => value.field("function").map(Source::dotted).unwrap_or_default(),
        _ => return,
    };
    let variable = name.field("attribute").unwrap_or(name);
    if type_name == "list" || type_name.starts_with(char::is_uppercase) {
        outline.variables.insert(variable.dotted(), type_name);
    }
}

fn add_call(node: Source, outline: &mut Outline) {
    let Some(callee) = node.field("function") else { return };
    let arguments = node.field("arguments");
    let call = match (callee.field("object"), callee.field("attribute")) {
        (Some(object), Some(name)) => name.call(Some(object.dotted()), arguments),
        _ if callee.kind() == "identifier" => callee.call(None, arguments),
        _ => return,
    };
    if matches!(call.name.as_str(), "__import__" | "import_module")
        && let Some(first) = arguments.and_then(|list| list.children().into_iter().next())
        && first.kind() == "string"
    {
        outline.includes.push(node.include(first.text().trim_matches(['"', '\''])));
    }
    outline.calls.push(call);
}

/// Notes the names that one node declares, or uses as values.
pub fn visit_scopes<'a>(node: Source<'a>, block: Block, outline: &mut Outline) -> Next<'a> {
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
