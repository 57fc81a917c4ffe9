//! The functions, structs and classes of a reference in C or C++.

use super::native_types::{Types, declared_name, members};
use super::{header, object, receiver, routine};
use crate::syntax::node::Source;
use model::text::has_word;
use model::{Language, Parameter, Routine, RoutineKind, Type, TypeKind};

/// Base classes are followed no further than this.
const DEEPEST: usize = 8;
const MOST_VARIANTS: usize = 200;

/// A declaration outside every class and function.
pub struct Declared<'a> {
    pub node: Source<'a>,
    /// Its namespaces, as in `lab::`.
    pub scope: String,
    /// The names of its template's parameters.
    pub type_parameters: Vec<&'a str>,
}

pub fn routines(language: Language, roots: &[Source]) -> Vec<Routine> {
    let mut declarations = Vec::new();
    roots.iter().for_each(|root| collect(*root, "", &[], &mut declarations));
    let mut found = Vec::new();
    // A struct is an object unless a call spells it out. The student may then choose its fields.
    for spells_structs in [false, true] {
        let mut types = Types::new(language, &declarations, spells_structs);
        for declared in &declarations {
            for bindings in bindings(&declared.type_parameters) {
                types.bindings = bindings;
                let mut own = function(&types, declared.node, None);
                own.extend(types.classes_in(declared.node).flat_map(|it| class(&types, it)));
                let scoped =
                    own.into_iter().map(|it| Routine { scope: declared.scope.clone(), ..it });
                found.extend(scoped.flat_map(|it| with_derived(&types, &declarations, it)));
            }
        }
    }
    found
}

/// `routine`, and then again for each derived class that could stand for a parameter's.
fn with_derived<'a>(
    types: &Types<'a>,
    declarations: &[Declared<'a>],
    routine: Routine,
) -> Vec<Routine> {
    let mut all = vec![routine.clone()];
    let listed = routine.parameters.iter().enumerate().skip(usize::from(routine.has_receiver()));
    for (place, parameter) in listed.filter(|(_, it)| matches!(it.of.kind, TypeKind::Object(_))) {
        let is_base = |class: Source| {
            class.field("name").is_some_and(|name| name.text() == parameter.of.class_name())
        };
        let classes = declarations.iter().flat_map(|it| types.classes_in(it.node));
        let earlier = all.clone();
        for (_, class) in classes.filter(|it| lineage(types, it.1).skip(1).any(is_base)) {
            for mut other in earlier.iter().take(MOST_VARIANTS.saturating_sub(all.len())).cloned() {
                other.parameters[place].of.name = types.class_type(class, Vec::new(), 0).name;
                all.push(other);
            }
        }
    }
    all
}

/// A class, and then those that it is derived from.
fn lineage<'a>(types: &Types<'a>, class: Source<'a>) -> impl Iterator<Item = Source<'a>> {
    let parent = |class: &Source<'a>| {
        let bases = class.children().into_iter().find(|it| it.kind() == "base_class_clause")?;
        types.class_named(&bases.children().pop()?.outer_type())
    };
    std::iter::successors(Some(class), parent).take(DEEPEST)
}

fn collect<'a>(block: Source<'a>, scope: &str, bound: &[&'a str], found: &mut Vec<Declared<'a>>) {
    for node in block.children() {
        match node.kind() {
            "namespace_definition" | "linkage_specification" => {
                let name = node.field("name").map(|name| format!("{}::", name.text()));
                let scope = format!("{scope}{}", name.unwrap_or_default());
                node.field("body").into_iter().for_each(|it| collect(it, &scope, bound, found));
            }
            "template_declaration" => {
                let list = node.field("parameters").map(Source::children).unwrap_or_default();
                let names = list.iter().filter_map(|it| it.children().first().map(|it| it.text()));
                collect(node, scope, &Vec::from_iter(names), found);
            }
            "preproc_ifdef" | "preproc_if" | "preproc_else" => collect(node, scope, bound, found),
            _ => found.push(Declared {
                node,
                scope: scope.to_owned(),
                type_parameters: bound.into(),
            }),
        }
    }
}

/// Each choice of types for a template's parameters. Any after the second are like the second.
fn bindings<'a>(names: &[&'a str]) -> Vec<Vec<(&'a str, Type)>> {
    let usual = [
        Type::new("int", TypeKind::Int { bits: 32, is_signed: true }),
        Type::new("double", TypeKind::Float { bits: 64 }),
        Type::new("std::string", TypeKind::Text),
    ];
    let choices = 0..usual.len().pow(names.len().min(2) as u32);
    let bound =
        |choice: usize, place: usize| &usual[if place == 0 { choice % 3 } else { choice / 3 }];
    let binding =
        |choice| (0..).zip(names).map(move |(at, name)| (*name, bound(choice, at).clone()));
    choices.map(|choice| binding(choice).collect()).collect()
}

/// The routines that `node` declares, if it is a function. `owner` is its class's name and type.
fn function(types: &Types, node: Source, owner: Option<(&str, &Type)>) -> Vec<Routine> {
    let inward = |it: &Source<'_>| it.kind() == "function_declarator";
    let mut declarators = std::iter::successors(node.field("declarator"), |it| {
        it.field("declarator").or_else(|| it.children().first().copied())
    });
    let Some(declarator) = declarators.find(inward) else { return Vec::new() };
    let name = declarator.field("declarator").filter(|it| it.kind().ends_with("identifier"));
    let name =
        name.filter(|it| it.kind() != "qualified_identifier" && node.kind() != "type_definition");
    let Some(name) = name.map(Source::text).filter(|name| *name != "main") else {
        return Vec::new();
    };
    let result = || types.declared(node, node.field("declarator"), false);
    let (class, header) = (owner.map_or("", |(class, _)| class), &header(node));
    let mut found = match owner {
        Some((_, of)) if name == class => {
            routine(RoutineKind::Constructor, class, name, header, of.clone())
        }
        Some((_, of)) if !has_word(header, "static") => Routine {
            parameters: vec![receiver(of.clone())],
            ..routine(RoutineKind::Method, class, name, header, result())
        },
        _ => routine(RoutineKind::Function, class, name, header, result()),
    };
    let mut all = Vec::new();
    let list = declarator.field("parameters").map(Source::children).unwrap_or_default();
    for parameter in list.into_iter().filter(|it| it.text() != "void") {
        if parameter.field("default_value").is_some() {
            all.push(found.clone());
        }
        let declarator = parameter.field("declarator");
        found.parameters.push(Parameter {
            name: declarator.map_or("", declared_name).to_owned(),
            of: types.declared(parameter, declarator, true),
            is_constant: has_word(parameter.text(), "const"),
        });
    }
    all.push(found);
    all
}

fn class<'a>(types: &Types<'a>, (name, node): (&str, Source<'a>)) -> Vec<Routine> {
    let own =
        types.class_type(node, Vec::from_iter(types.bindings.iter().map(|it| it.1.clone())), 0);
    let mut found = Vec::new();
    for (member, _) in lineage(types, node).flat_map(members).filter(|(_, is_public)| *is_public) {
        let methods = function(types, member, Some((name, &own)));
        if methods.is_empty() && !has_word(member.text(), "static") {
            for declarator in member.fields("declarator") {
                let (field, of) =
                    (declared_name(declarator), types.declared(member, Some(declarator), false));
                let parameters = vec![receiver(own.clone())];
                found.push(Routine {
                    parameters,
                    ..routine(RoutineKind::Field, name, field, field, of)
                });
            }
        }
        found.extend(methods);
    }
    if found.iter().all(|routine| routine.kind != RoutineKind::Constructor) {
        let made = if own.is_plain() { own } else { object(&own.name) };
        found.push(routine(RoutineKind::Constructor, name, name, &format!("{name}()"), made));
    }
    found
}
