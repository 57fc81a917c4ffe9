//! The classes and methods of a Java reference.

use super::{header, object, receiver, routine};
use crate::syntax::node::Source;
use model::text::has_word;
use model::{Parameter, Routine, RoutineKind, Type, TypeKind};

const DECLARATIONS: [&str; 4] =
    ["class_declaration", "record_declaration", "interface_declaration", "enum_declaration"];
const LISTS: [&str; 9] = [
    "List",
    "ArrayList",
    "LinkedList",
    "Collection",
    "Iterable",
    "Queue",
    "Deque",
    "ArrayDeque",
    "Stack",
];
const SETS: [&str; 5] = ["Set", "HashSet", "TreeSet", "LinkedHashSet", "SortedSet"];
const MAPS: [&str; 5] = ["Map", "HashMap", "TreeMap", "LinkedHashMap", "SortedMap"];
/// Records are followed no further than this.
const DEEPEST: usize = 8;

struct Classes<'a>(Vec<Source<'a>>);

pub fn routines(roots: &[Source]) -> Vec<Routine> {
    let nodes = roots.iter().flat_map(|root| root.descendants());
    let classes = Classes(nodes.filter(|node| DECLARATIONS.contains(&node.kind())).collect());
    classes.0.iter().flat_map(|&class| classes.routines_of(class)).collect()
}

fn name_of(node: Source<'_>) -> &str {
    node.field("name").map_or("", Source::text)
}

fn members(class: Source) -> Vec<Source> {
    class.field("body").map(Source::children).unwrap_or_default()
}

fn has_modifier(member: Source, word: &str) -> bool {
    member.children().iter().any(|it| it.kind() == "modifiers" && has_word(it.text(), word))
}

impl<'a> Classes<'a> {
    fn find(&self, name: &str) -> Option<Source<'a>> {
        self.0.iter().copied().find(|&class| name_of(class) == name)
    }

    /// The class, and then those that it extends or implements, the nearest first.
    fn lineage(&self, class: Source<'a>) -> Vec<Source<'a>> {
        let mut all = vec![class];
        let mut visited = 0;
        while let Some(next) = all.get(visited) {
            let mut clauses = next.children();
            clauses.retain(|it| {
                ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind())
            });
            let lists = clauses.into_iter().flat_map(Source::children);
            let named = lists
                .flat_map(|it| if it.kind() == "type_list" { it.children() } else { vec![it] });
            for parent in Vec::from_iter(named.filter_map(|it| self.find(&it.outer_type()))) {
                if all.iter().all(|it| it.node != parent.node) {
                    all.push(parent);
                }
            }
            visited += 1;
        }
        all
    }

    fn routines_of(&self, class: Source<'a>) -> Vec<Routine> {
        let name = name_of(class);
        let own = self.named_type(name, Vec::new(), 0);
        let of_object = |kind, method: &str, header: &str, result| Routine {
            parameters: vec![receiver(own.clone())],
            ..routine(kind, name, method, header, result)
        };
        let constructor = |header: &str, list: Option<Source>| Routine {
            parameters: self.parameters(list, 0),
            ..routine(RoutineKind::Constructor, name, name, header, own.clone())
        };
        let mut found = Vec::new();
        for member in members(class).into_iter().filter(|it| it.kind() == "constructor_declaration")
        {
            found.push(constructor(&header(member), member.field("parameters")));
        }
        if let Some(components) = class.field("parameters") {
            found.push(constructor(&header(class), Some(components)));
            for Parameter { name, of, .. } in self.parameters(Some(components), 0) {
                found.push(of_object(RoutineKind::Method, &name, &format!("{name}()"), of));
            }
        } else if found.is_empty() && class.kind() == "class_declaration" {
            found.push(constructor(&format!("{name}()"), None));
        }
        for member in self.lineage(class).into_iter().flat_map(members) {
            let Some(result) = member.field("type").map(|it| self.type_of(it, 0)) else { continue };
            let is_static = has_modifier(member, "static");
            if member.kind() == "method_declaration" {
                let (method, header) = (name_of(member), &header(member));
                let mut routine = match is_static {
                    true => routine(RoutineKind::Function, name, method, header, result),
                    false => of_object(RoutineKind::Method, method, header, result),
                };
                routine.parameters.extend(self.parameters(member.field("parameters"), 0));
                found.push(routine);
            } else if !is_static && !has_modifier(member, "private") {
                for field in member.fields("declarator").into_iter().map(name_of) {
                    found.push(of_object(RoutineKind::Field, field, field, result.clone()));
                }
            }
        }
        found
    }

    fn parameters(&self, list: Option<Source>, depth: usize) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for node in list.map(Source::children).unwrap_or_default() {
            let mut parts = node.children();
            parts.retain(|part| part.kind() != "modifiers");
            let [kind, name, ..] = parts[..] else { continue };
            let brackets = node.field("dimensions").map_or(0, |it| it.text().matches('[').count());
            let dimensions = brackets + usize::from(node.kind() == "spread_parameter");
            let of = array_of(self.type_of(kind, depth), dimensions);
            parameters.push(Parameter { name: name.text().to_owned(), of, is_constant: false });
        }
        parameters
    }

    fn type_of(&self, node: Source, depth: usize) -> Type {
        if let (Some(item), Some(brackets)) = (node.field("element"), node.field("dimensions")) {
            return array_of(self.type_of(item, depth), brackets.text().matches('[').count());
        }
        if node.kind() == "wildcard" {
            let bound = node.children().pop().map(|bound| self.type_of(bound, depth));
            return bound.unwrap_or(Type::new("Object", TypeKind::Any));
        }
        let list = node.children().into_iter().find(|child| child.kind() == "type_arguments");
        let arguments = list.map(Source::children).unwrap_or_default();
        let arguments = arguments.into_iter().map(|it| self.type_of(it, depth)).collect();
        let name = node.outer_type();
        self.named_type(name.rsplit('.').next().unwrap_or(&name), arguments, depth)
    }

    fn named_type(&self, name: &str, arguments: Vec<Type>, depth: usize) -> Type {
        if let Some(class) = self.find(name) {
            if class.kind() == "enum_declaration" {
                return Type::new(name, TypeKind::Text);
            }
            let components = class.field("parameters").filter(|_| depth < DEEPEST);
            let fields = self.parameters(components, depth + 1);
            let fields = Vec::from_iter(fields.into_iter().map(|it| (it.name, it.of)));
            let record = Type::new(name, TypeKind::Record(fields));
            return if components.is_some() && record.is_plain() { record } else { object(name) };
        }
        let any = || Type::new("Object", TypeKind::Any);
        let argument = |place: usize| Box::new(arguments.get(place).cloned().unwrap_or_else(any));
        let int = |bits| TypeKind::Int { bits, is_signed: true };
        let kind = match name {
            "void" => TypeKind::Nothing,
            "boolean" | "Boolean" => TypeKind::Bool,
            "char" | "Character" => TypeKind::Char,
            "byte" | "Byte" => int(8),
            "short" | "Short" => int(16),
            "int" | "Integer" => int(32),
            "long" | "Long" => int(64),
            "BigInteger" => int(128),
            "float" | "Float" => TypeKind::Float { bits: 32 },
            "double" | "Double" => TypeKind::Float { bits: 64 },
            "String" | "CharSequence" => TypeKind::Text,
            "Optional" => TypeKind::Optional(argument(0)),
            _ if LISTS.contains(&name) => TypeKind::List(argument(0)),
            _ if SETS.contains(&name) => TypeKind::Set(argument(0)),
            _ if MAPS.contains(&name) => TypeKind::Map(argument(0), argument(1)),
            _ if self.is_type_parameter(name) => return any(),
            "Object" | "Comparable" | "Number" | "Iterator" | "Entry" => TypeKind::Any,
            _ => TypeKind::Unknown,
        };
        let names = Vec::from_iter(arguments.iter().map(|it| it.name.as_str())).join(", ");
        Type::new(if names.is_empty() { name.to_owned() } else { format!("{name}<{names}>") }, kind)
    }

    fn is_type_parameter(&self, name: &str) -> bool {
        let owners = self.0.iter().flat_map(|&class| members(class).into_iter().chain([class]));
        let parameters =
            owners.filter_map(|it| it.field("type_parameters")).flat_map(Source::children);
        parameters.flat_map(|it| it.children().into_iter().next()).any(|it| it.text() == name)
    }
}

fn array_of(item: Type, dimensions: usize) -> Type {
    (0..dimensions)
        .fold(item, |it, _| Type::new(format!("{}[]", it.name), TypeKind::List(it.into())))
}
