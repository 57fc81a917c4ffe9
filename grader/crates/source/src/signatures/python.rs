//! The functions, classes and constants of a Python reference.

use std::collections::BTreeSet;

use super::{routine, without_secrets};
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

/// The functions, methods, classes and variables in `source` whose use may lead to printing.
pub fn printers(source: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::from(["print", "pprint", "stdout", "input"].map(String::from));
    let Some(tree) = crate::syntax::parse(Language::Python, source) else { return found };
    let mut named = Vec::new();
    for node in definitions_in(Source::root(&tree, source)) {
        let name = node.field("name").or(node.field("left")).map_or("", Source::text);
        match node.field("body").filter(|_| node.kind() == "class_definition") {
            // No example names a method such as `__add__`, so it counts for its class.
            Some(body) => named.extend(definitions_in(body).into_iter().map(|member| {
                let own = member.field("name").map(Source::text);
                (own.filter(|it| !it.starts_with("__")).unwrap_or(name), member)
            })),
            None => named.push((name, node)),
        }
        named.extend(node.field("superclasses").map(|bases| (name, bases)));
    }
    let words_of = |node: Source| {
        let whole = node.parent().filter(|it| it.kind() == "decorated_definition").unwrap_or(node);
        let words = whole.descendants().into_iter().filter(|it| it.kind() == "identifier");
        BTreeSet::from_iter(words.map(|it| it.text().to_owned()))
    };
    let mut silent = Vec::from_iter(named.into_iter().map(|(name, node)| (name, words_of(node))));
    while let Some(place) = silent.iter().position(|(_, words)| !words.is_disjoint(&found)) {
        found.insert(silent.swap_remove(place).0.to_owned());
    }
    found
}

/// Each name that `source` imports at its top: the name, its module, and a line that imports it.
pub fn imports(source: &str) -> Vec<(String, String, String)> {
    let Some(tree) = crate::syntax::parse(Language::Python, source) else { return Vec::new() };
    let mut found = Vec::new();
    let nodes = Source::root(&tree, source).children().into_iter();
    for node in nodes.filter(|it| it.kind().starts_with("import_")) {
        let from = node.field("module_name").map(Source::text);
        for name in node.fields("name") {
            let first = |text: &str| text.split(['.', ' ']).next().unwrap_or_default().to_owned();
            let start = from.map(|module| format!("from {module} ")).unwrap_or_default();
            found.push((
                first(name.field("alias").unwrap_or(name).text()),
                first(from.unwrap_or(name.text())),
                format!("{start}import {}", name.text()),
            ));
        }
    }
    found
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
    let name = node.field("name").map_or("", Source::text);
    let list =
        node.field("parameters").map(|it| without_secrets(it, it.span().end)).unwrap_or_default();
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
