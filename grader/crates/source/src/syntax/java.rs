//! Outlines Java.

use super::node::{Inside, Scope, Source};
use super::{Call, Function, Outline};

/// Each of these is tried with every name in the file, so their number is limited.
const MOST_WILDCARDS: usize = 16;

pub fn visit<'a>(node: Source<'a>, outline: &mut Outline) -> Inside<'a> {
    match node.kind() {
        "import_declaration" => {
            add_import(node, outline);
            return Inside { children: Vec::new(), scope: node.scope };
        }
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration" => {
            outline.types.extend(node.field("name").map(|name| name.text().to_owned()));
        }
        "method_declaration" if node.field("body").is_some() => {
            outline.functions.extend(method(node))
        }
        "method_invocation" => {
            let receiver = node.field("object").map(Source::dotted);
            outline.calls.extend(
                node.field("name").map(|name| name.call(receiver, node.field("arguments"))),
            );
        }
        "method_reference" => match node.children()[..] {
            [class, ..] if node.dotted().ends_with(".new") => {
                outline.calls.push(constructor(class, None));
            }
            [receiver, .., name] => outline.calls.push(name.call(Some(receiver.dotted()), None)),
            _ => {}
        },
        // A subclass's constructors call its parent's.
        "superclass" => outline.calls.extend(node.children().pop().map(|it| constructor(it, None))),
        "object_creation_expression" => {
            let arguments = node.field("arguments");
            outline.calls.extend(node.field("type").map(|class| constructor(class, arguments)));
        }
        "local_variable_declaration" | "field_declaration" | "formal_parameter" => {
            add_variables(node, outline)
        }
        // A class can be used by its full name, with no import.
        "scoped_type_identifier" | "field_access" if node.text().starts_with("java") => {
            outline.includes.push(node.include(node.dotted()));
        }
        "type_identifier" | "identifier" => add_wildcard_use(node, outline),
        _ => {}
    }
    node.inside(Scope::Class)
}

fn constructor(class: Source, arguments: Option<Source>) -> Call {
    let full_name = class.outer_type();
    let (package, name) = full_name.rsplit_once('.').unzip();
    let name = name.unwrap_or(&full_name).to_owned();
    Call { name, ..class.call(package.map(String::from), arguments) }
}

fn add_import(node: Source, outline: &mut Outline) {
    let children = node.children();
    let Some(name) = children.first().map(|name| name.dotted()) else { return };
    if children.last().is_some_and(|last| last.kind() == "asterisk") {
        outline.wildcards.push(name.clone());
    } else if let Some((_, short)) = name.rsplit_once('.') {
        outline.aliases.insert(short.to_owned(), name.clone());
    }
    outline.includes.push(node.include(name));
}

/// After `import java.util.*`, the name `Arrays` may be `java.util.Arrays`.
fn add_wildcard_use(node: Source, outline: &mut Outline) {
    if node.text().starts_with(char::is_uppercase) && !outline.aliases.contains_key(node.text()) {
        for package in outline.wildcards.iter().take(MOST_WILDCARDS) {
            outline.possible_includes.push(node.include(format!("{package}.{}", node.text())));
        }
    }
}

fn method(node: Source) -> Option<Function> {
    let parameters = node.field("parameters")?;
    let count = parameters.children().len();
    let has_varargs = parameters.text().contains("...");
    Some(Function {
        name: node.field("name")?.text().to_owned(),
        is_method: true,
        arity: Some(if has_varargs { count.saturating_sub(1)..=usize::MAX } else { count..=count }),
        span: node.node.byte_range(),
    })
}

fn add_variables(node: Source, outline: &mut Outline) {
    let Some(type_name) = node.field("type").map(Source::outer_type) else { return };
    for declarator in node.fields("declarator").into_iter().chain([node]) {
        if let Some(name) = declarator.field("name") {
            outline.variables.insert(name.text().to_owned(), type_name.clone());
            if node.kind() == "field_declaration" {
                outline.initialisers.push(Function::without_arity(name.text(), declarator.span()));
            }
        }
    }
}
