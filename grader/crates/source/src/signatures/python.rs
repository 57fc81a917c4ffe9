//! The functions, classes and constants of a Python reference.

use super::routine;
use crate::syntax::node::Source;
use model::{Language, Routine, RoutineKind, Type, TypeKind};

pub fn routines(roots: &[Source]) -> Vec<Routine> {
    let mut found = Vec::new();
    for node in roots.iter().flat_map(|root| definitions_in(*root)) {
        let name = node.field("name").or(node.field("left")).map_or("", Source::text);
        let other = |kind, header| routine(kind, "", name, header, Type::new("", TypeKind::Any));
        match node.kind() {
            "function_definition" => found.push(function(RoutineKind::Function, "", node)),
            "class_definition" => {
                let mut methods = node.field("body").map(definitions_in).unwrap_or_default();
                methods.retain(|method| method.kind() == "function_definition");
                let methods = methods.into_iter().map(|it| function(RoutineKind::Method, name, it));
                let methods = Vec::from_iter(methods);
                let start = methods.iter().find(|method| method.name == "__init__");
                found.push(other(RoutineKind::Constructor, start.map_or(name, |it| &it.header)));
                found.extend(methods);
            }
            "assignment" => found.push(other(RoutineKind::Field, name)),
            _ => {}
        }
    }
    found
}

/// Whether any function in `source` may print.
pub fn can_print(source: &str) -> bool {
    let Some(tree) = crate::syntax::parse(Language::Python, source) else { return true };
    let nodes = Source::root(&tree, source).descendants().into_iter();
    let functions = nodes.filter(|node| ["function_definition", "lambda"].contains(&node.kind()));
    let is_main = |it: &Source| it.field("name").is_some_and(|name| name.text() == "main");
    let mut inside = functions.filter(|it| !is_main(it)).flat_map(Source::descendants);
    inside.any(|it| ["print", "pprint", "stdout", "input"].contains(&it.text()))
}

fn definitions_in(block: Source) -> Vec<Source> {
    let inner = |node: Source<'_>| node.kind() == "expression_statement";
    let nodes = block.children().into_iter();
    nodes
        .flat_map(|node| match node.field("definition") {
            Some(decorated) => vec![decorated],
            None if inner(node) => node.children(),
            None => vec![node],
        })
        .collect()
}

fn function(kind: RoutineKind, class: &str, node: Source) -> Routine {
    let [name, list] = ["name", "parameters"].map(|it| node.field(it).map_or("", Source::text));
    let is_decorated = node.parent().is_some_and(|it| it.kind() == "decorated_definition");
    let result = if gives_a_value(node) || (is_decorated && class.is_empty()) {
        TypeKind::Any
    } else {
        TypeKind::Nothing
    };
    routine(kind, class, name, &format!("{name}{list}"), Type::new("", result))
}

fn gives_a_value(function: Source) -> bool {
    let mut unvisited = function.children();
    while let Some(node) = unvisited.pop() {
        match node.kind() {
            "yield" => return true,
            "return_statement" if !node.children().is_empty() => return true,
            "function_definition" | "class_definition" => {}
            _ => unvisited.extend(node.children()),
        }
    }
    false
}
