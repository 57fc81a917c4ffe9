//! Outlines Python.

use super::node::{Inside, Scope, Source};
use super::{Function, Outline};

/// Visits one node.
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
