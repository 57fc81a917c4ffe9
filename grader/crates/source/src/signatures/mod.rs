//! Reads the functions and classes that a suite's reference offers to calls.

mod java;
mod native;
mod native_types;
mod python;

use crate::syntax::node::Source;
use crate::syntax::parse;
use model::text::decode;
use model::{Held, Language, Parameter, Routine, RoutineKind, Tree, Type, TypeKind, is_header};
pub use python::{imports, printers};

/// Every routine in the `files` that are in `language`. A C++ template is there once for each type
/// that a call could give it, and a parameter with a default is there both ways.
pub fn routines(language: Language, files: &Tree) -> Vec<Routine> {
    let mut own: Vec<_> = files.files().collect();
    own.retain(|(path, _)| language.has_file(path));
    own.sort_by_key(|(path, _)| !is_header(path));
    let texts: Vec<_> = own.iter().map(|(_, bytes)| decode(bytes)).collect();
    let trees: Vec<_> = texts.iter().filter_map(|it| Some((parse(language, it)?, it))).collect();
    let roots: Vec<_> = trees.iter().map(|(tree, text)| Source::root(tree, text)).collect();
    let all = match language {
        Language::Python => python::routines(&roots),
        Language::Java => java::routines(&roots),
        _ => native::routines(language, &roots),
    };
    let mut distinct: Vec<Routine> = Vec::new();
    for routine in all {
        if !distinct.iter().any(|earlier| is_same(earlier, &routine)) {
            distinct.push(routine);
        }
    }
    distinct
}

/// A prototype and its definition are one routine, and so are a method and its override.
fn is_same(one: &Routine, other: &Routine) -> bool {
    let types = |it: &Routine| Vec::from_iter(it.parameters.iter().map(|it| it.of.clone()));
    (one.kind, &one.class, &one.name) == (other.kind, &other.class, &other.name)
        && types(one) == types(other)
        && (one.result == other.result || one.has_receiver())
}

/// A routine with no parameters yet, but for its object.
fn routine(kind: RoutineKind, class: &str, name: &str, header: &str, result: Type) -> Routine {
    Routine {
        kind,
        name: name.to_owned(),
        class: class.to_owned(),
        scope: String::new(),
        header: crate::definitions::on_one_line(header.trim_end().trim_end_matches([';', ':'])),
        parameters: Vec::new(),
        result,
    }
}

fn object(class: &str) -> Type {
    Type::new(class, TypeKind::Object(Held::Value))
}

fn receiver(of: Type) -> Parameter {
    Parameter { name: "this".to_owned(), of, is_constant: false }
}

/// A definition's text, up to its body.
fn header(definition: Source) -> String {
    let children = definition.children();
    let list = children.iter().find(|child| child.kind() == "field_initializer_list").copied();
    let end = list.or(definition.field("body")).map_or(definition.span().end, |it| it.span().start);
    without_secrets(definition, end)
}

/// The text of `node` up to `end`. Students see it, so it has no comment and no default value.
fn without_secrets(node: Source, end: usize) -> String {
    let mut text = String::new();
    let mut copied = node.span().start;
    let mut unvisited = vec![node];
    while let Some(inner) = unvisited.pop().filter(|it| it.span().start < end) {
        let default = inner.field("default_value");
        let default = default
            .or(inner.field("value").filter(|_| inner.kind().ends_with("default_parameter")));
        let secret = default
            .map(|it| (it.span(), "..."))
            .or(inner.node.is_extra().then(|| (inner.span(), " ")));
        match secret {
            Some((span, stand_in)) => {
                text = text + &node.file[copied..span.start] + stand_in;
                copied = span.end;
            }
            None => {
                let children = Vec::from_iter(inner.node.named_children(&mut inner.node.walk()));
                unvisited.extend(children.into_iter().rev().map(|node| Source { node, ..inner }));
            }
        }
    }
    text + &node.file[copied.min(end)..end]
}
