//! Works out the type that a C or C++ declaration gives a name.

use super::native::Declared;
use super::object;
use crate::syntax::node::Source;
use model::text::has_word;
use model::{Held, Language, Type, TypeKind};

/// Typedefs and structs are followed no further than this, which also ends a linked list.
const DEEPEST: usize = 6;

/// The types that a reference defines.
pub struct Types<'a> {
    language: Language,
    declarations: &'a [Declared<'a>],
    /// Whether a plain struct is a record. If not, it is an object.
    spells_structs: bool,
    /// What a template's parameters stand for.
    pub bindings: Vec<(&'a str, Type)>,
}

/// The name inside a declarator.
pub fn declared_name(declarator: Source<'_>) -> &str {
    let mut inward = std::iter::successors(Some(declarator), |it| inner(*it));
    inward.find(|it| it.kind().ends_with("identifier")).map_or("", Source::text)
}

fn inner(declarator: Source) -> Option<Source> {
    let is_wrapper =
        ["reference_declarator", "parenthesized_declarator"].contains(&declarator.kind());
    declarator.field("declarator").or_else(|| declarator.children().pop().filter(|_| is_wrapper))
}

/// Each member of a class or a struct, and whether it is public.
pub fn members(class: Source) -> Vec<(Source, bool)> {
    let mut is_public = class.kind() == "struct_specifier";
    let mut members = Vec::new();
    for member in class.field("body").map(Source::children).unwrap_or_default() {
        match member.kind() {
            "access_specifier" => is_public = member.text().starts_with("public"),
            _ => members.push((member, is_public)),
        }
    }
    members
}

/// The class or the struct that a declaration defines.
fn defined_class(declaration: Source) -> Option<Source> {
    let node = declaration.field("type").unwrap_or(declaration);
    let is_class = ["struct_specifier", "class_specifier"].contains(&node.kind());
    Some(node).filter(|node| is_class && node.field("body").is_some())
}

impl<'a> Types<'a> {
    pub fn new(language: Language, declarations: &'a [Declared<'a>], spells_structs: bool) -> Self {
        Types { language, declarations, spells_structs, bindings: Vec::new() }
    }

    /// The class that `declaration` defines, with the name that calls use.
    pub fn classes_in(
        &self,
        declaration: Source<'a>,
    ) -> impl Iterator<Item = (&'a str, Source<'a>)> {
        let class = defined_class(declaration);
        class
            .and_then(|it| Some((self.typedef_of(it).or(it.field("name").map(Source::text))?, it)))
            .into_iter()
    }

    pub fn class_named(&self, name: &str) -> Option<Source<'a>> {
        let mut classes = self.declarations.iter().filter_map(|it| defined_class(it.node));
        classes.find(|class| class.field("name").is_some_and(|own| own.text() == name))
    }

    /// The name that a `typedef` gives to the struct itself.
    fn typedef_of(&self, class: Source) -> Option<&'a str> {
        let tag = class.field("name").map(Source::text);
        self.declarations.iter().find_map(|Declared { node, .. }| {
            let of = node.field("type").filter(|_| node.kind() == "type_definition")?;
            let is_it = of.node == class.node
                || (tag.is_some() && of.field("name").map(Source::text) == tag);
            node.field("declarator")
                .filter(|it| is_it && it.kind() == "type_identifier")
                .map(Source::text)
        })
    }

    /// The type of a parameter, a field or a function's result.
    pub fn declared(&self, node: Source, declarator: Option<Source>, is_parameter: bool) -> Type {
        let of = self.with_declarator(node, declarator, 0);
        match of.kind {
            TypeKind::Array(item, _) if is_parameter && of.name.starts_with("__") => {
                pointer_to(*item)
            }
            TypeKind::CString(_) if is_parameter => Type::new("char *", TypeKind::CString(None)),
            _ => of,
        }
    }

    fn with_declarator(&self, node: Source, declarator: Option<Source>, depth: usize) -> Type {
        let unknown = |name: &str| Type::new(name, TypeKind::Unknown);
        let mut of = node.field("type").map_or(unknown(""), |it| self.type_of(it, depth));
        let is_parameter = node.kind().ends_with("parameter_declaration");
        for step in std::iter::successors(declarator, |it| inner(*it)) {
            of = match step.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => pointer_to(of),
                "reference_declarator" if of.kind == TypeKind::Object(Held::Value) => {
                    Type { kind: TypeKind::Object(Held::Reference), ..of }
                }
                "array_declarator" => {
                    let is_outermost =
                        inner(step).is_none_or(|it| it.kind().ends_with("identifier"));
                    let length = step.field("size").and_then(|size| self.constant(size.text()));
                    array_of(of, length.filter(|_| !(is_parameter && is_outermost)), is_outermost)
                }
                "function_declarator" if is_parameter => unknown("a function"),
                _ => of,
            };
        }
        of
    }

    /// The value of a number, or of a macro or a constant that is one.
    fn constant(&self, text: &str) -> Option<usize> {
        let named = self.declarations.iter().find_map(|Declared { node, .. }| {
            let definition = node.field("declarator").unwrap_or(*node);
            let name = definition.field("name").or(definition.field("declarator"))?;
            definition.field("value").filter(|_| name.text() == text)
        });
        let written = named.map_or(text, Source::text).split('/').next()?;
        written.trim().trim_matches(['(', ')']).parse().ok()
    }

    fn type_of(&self, node: Source, depth: usize) -> Type {
        if node.kind() == "type_descriptor" {
            return self.with_declarator(node, node.field("declarator"), depth);
        }
        if let Some(class) = defined_class(node) {
            return self.class_type(class, Vec::new(), depth);
        }
        let mut named = node;
        while named.field("arguments").is_none()
            && let Some(name) = named.field("name")
        {
            named = name;
        }
        let name = named.field("name").unwrap_or(named).text();
        if let Some(of) = self.own_type(name, named, depth) {
            return of;
        }
        if node.kind() == "enum_specifier" {
            let name =
                if named.node == node.node { "int".to_owned() } else { format!("enum {name}") };
            return Type::new(name, TypeKind::Int { bits: 32, is_signed: true });
        }
        match named.field("arguments") {
            Some(arguments) => self.container(name, &arguments.children(), depth),
            None => built_in(&crate::definitions::on_one_line(name), self.language),
        }
    }

    /// A template's parameter, a class, a typedef or an enum of the reference's own.
    fn own_type(&self, name: &str, node: Source, depth: usize) -> Option<Type> {
        if let Some((_, bound)) = self.bindings.iter().find(|(parameter, _)| *parameter == name) {
            return Some(bound.clone());
        }
        if let Some(class) = self.class_named(name) {
            let arguments = match node.field("arguments") {
                Some(list) => {
                    list.children().into_iter().map(|it| self.type_of(it, depth)).collect()
                }
                // Inside a template, the class's name alone means the same instance.
                None => self.bindings.iter().map(|(_, bound)| bound.clone()).collect(),
            };
            return Some(self.class_type(class, arguments, depth));
        }
        self.declarations.iter().filter(|_| depth < DEEPEST).find_map(
            |Declared { node, .. }| {
                let is_named = node.field("name").is_some_and(|own| own.text() == name);
                let declarator =
                    node.fields("declarator").into_iter().find(|it| declared_name(*it) == name);
                match node.kind() {
                    "type_definition" => {
                        Some(self.with_declarator(*node, Some(declarator?), depth + 1))
                    }
                    "alias_declaration" if is_named => {
                        Some(self.type_of(node.field("type")?, depth + 1))
                    }
                    "enum_specifier" if is_named && self.language == Language::Cpp => {
                        Some(Type::new(name, TypeKind::Int { bits: 32, is_signed: true }))
                    }
                    _ => None,
                }
            },
        )
    }

    /// `arguments` are for the class's template, if it has one.
    pub fn class_type(&self, class: Source, arguments: Vec<Type>, depth: usize) -> Type {
        let declared = self.declarations.iter().find(|it| it.node.node == class.node);
        let tag = class.field("name").map_or("", Source::text);
        let mut name = match self.typedef_of(class) {
            Some(name) => name.to_owned(),
            None if self.language == Language::C => format!("struct {tag}"),
            None => format!("{}{tag}", declared.map_or("", |it| &it.scope)),
        };
        if declared.is_some_and(|it| !it.type_parameters.is_empty()) {
            name += &in_angles(&arguments);
            return object(&name);
        }
        let members = members(class);
        let is_field = |(member, is_public): &(Source, bool)| {
            *is_public && member.kind() == "field_declaration" && !member.text().contains('(')
        };
        if !self.spells_structs || depth >= DEEPEST || !members.iter().all(is_field) {
            return object(&name);
        }
        let mut fields = Vec::new();
        for (member, _) in members {
            for declarator in member.fields("declarator") {
                // Nothing says how many items a pointer in a struct has.
                if declarator.kind() == "pointer_declarator" && !has_word(member.text(), "char") {
                    return object(&name);
                }
                let of = self.with_declarator(member, Some(declarator), depth + 1);
                fields.push((declared_name(declarator).to_owned(), of));
            }
        }
        let record = Type::new(&name, TypeKind::Record(fields));
        if record.is_plain() { record } else { object(&name) }
    }

    fn container(&self, name: &str, arguments: &[Source], depth: usize) -> Type {
        let types: Vec<_> = arguments.iter().map(|it| self.type_of(*it, depth)).collect();
        let mut spelled = format!("std::{name}{}", in_angles(&types));
        let boxed = |of: &Type| Box::new(of.clone());
        let kind = match (name, &types[..]) {
            ("vector" | "list" | "deque", [item]) => TypeKind::List(boxed(item)),
            ("set" | "unordered_set", [item]) => TypeKind::Set(boxed(item)),
            ("map" | "unordered_map", [key, value]) => TypeKind::Map(boxed(key), boxed(value)),
            ("pair" | "tuple", _) => TypeKind::Tuple(types.clone()),
            ("optional", [item]) => TypeKind::Optional(boxed(item)),
            ("array", [item, _]) => match self.constant(arguments[1].text()) {
                Some(length) => {
                    spelled = format!("std::array<{}, {length}>", item.name);
                    TypeKind::Array(boxed(item), length)
                }
                None => TypeKind::Unknown,
            },
            _ => TypeKind::Unknown,
        };
        Type::new(spelled, kind)
    }
}

fn in_angles(types: &[Type]) -> String {
    format!("<{}>", Vec::from_iter(types.iter().map(|it| it.name.as_str())).join(", "))
}

fn pointer_to(item: Type) -> Type {
    let name = format!("{} *", item.name);
    match item.kind {
        TypeKind::Char => Type::new(name, TypeKind::CString(None)),
        TypeKind::Object(Held::Value) => Type::new(item.name, TypeKind::Object(Held::Pointer)),
        TypeKind::Grid(_) => item,
        TypeKind::Object(_) | TypeKind::Nothing => Type::new(name, TypeKind::Unknown),
        _ => Type::new(name, TypeKind::Pointer(item.into())),
    }
}

fn array_of(item: Type, length: Option<usize>, is_outermost: bool) -> Type {
    match length {
        // This spelling can stand before a name, as every other type's can.
        Some(length) => Type::new(
            format!("__typeof__({}[{length}])", item.name),
            match item.kind {
                TypeKind::Char => TypeKind::CString(Some(length)),
                _ => TypeKind::Array(item.into(), length),
            },
        ),
        None if is_outermost => pointer_to(item),
        None => Type::new(format!("{} *", item.name), TypeKind::Grid(item.into())),
    }
}

fn built_in(name: &str, language: Language) -> Type {
    let has = |word| has_word(name, word);
    let int = |name: &str, bits: u32, is_signed: bool| {
        let sign = if is_signed { "" } else { "unsigned " };
        let plain = match bits {
            8 if is_signed => "signed char".to_owned(),
            8 => format!("{sign}char"),
            16 => format!("{sign}short"),
            32 => format!("{sign}int"),
            _ if name.matches("long").count() == 2 => format!("{sign}long long"),
            _ => format!("{sign}long"),
        };
        // The student's file may lack the header for a name such as `size_t`.
        let is_exact = name.ends_with("int64_t");
        let exact = if is_signed { "__INT64_TYPE__" } else { "__UINT64_TYPE__" };
        Type::new(if is_exact { exact } else { &plain }, TypeKind::Int { bits, is_signed })
    };
    let sized =
        name.trim_start_matches('u').strip_prefix("int").and_then(|it| it.strip_suffix("_t"));
    match name {
        "void" => Type::new(name, TypeKind::Nothing),
        "bool" | "_Bool" if language == Language::C => Type::new("_Bool", TypeKind::Bool),
        "bool" => Type::new(name, TypeKind::Bool),
        "char" => Type::new(name, TypeKind::Char),
        "float" => Type::new(name, TypeKind::Float { bits: 32 }),
        "string" | "string_view" => Type::new("std::string", TypeKind::Text),
        "size_t" | "ssize_t" | "ptrdiff_t" => int(name, 64, name != "size_t"),
        _ if has("double") => Type::new(name, TypeKind::Float { bits: 64 }),
        _ if has("char") => int(name, 8, !has("unsigned")),
        _ if has("short") => int(name, 16, !has("unsigned")),
        _ if has("long") => int(name, 64, !has("unsigned")),
        _ if has("int") || has("signed") || has("unsigned") => int(name, 32, !has("unsigned")),
        _ => match sized.and_then(|bits| bits.parse().ok()) {
            Some(bits) => int(name, bits, !name.starts_with('u')),
            None => Type::new(name, TypeKind::Unknown),
        },
    }
}
