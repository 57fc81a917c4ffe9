//! The variables that a file declares, and how a statement uses them.

use std::ops::Range;

use crate::syntax::node::Source;
use model::Language;

/// How many other variables are tried in the place of one.
const MOST_ALTERNATIVES: usize = 8;

/// The variables and fields of one file.
pub(crate) struct Variables(Vec<Variable>);

/// One declared name.
pub(crate) struct Variable {
    pub name: String,
    /// Its type as written, with a star for each pointer or array. It is empty in Python.
    pub kind: String,
    /// Whether it may hold a number.
    pub is_number: bool,
    /// The bytes in which the name means this variable.
    pub scope: Range<usize>,
    /// Where the class or struct that it is a field of starts.
    pub owner: Option<usize>,
    /// Where its name is first written.
    pub named_at: usize,
}

/// One mention of a variable.
#[derive(Clone)]
pub struct Use {
    pub name: String,
    pub access: Access,
    /// Where the name is, in bytes.
    pub span: Range<usize>,
}

/// What a statement does with a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Reads,
    Assigns,
    /// It reads and assigns, as `+=` does.
    Changes,
    /// It gives the variable to something that may set it, as `scanf` and `cin >>` do.
    Lends,
    /// It is an argument in C++, which the function may read or may set.
    Passes,
}

impl Variables {
    /// Every variable under `root`.
    pub fn of(language: Language, root: Source) -> Variables {
        let mut variables = Variables(Vec::new());
        for node in root.descendants() {
            if language == Language::Python {
                variables.add_python(node);
            } else {
                variables.add_declared(node);
            }
        }
        variables
    }

    /// The variable or field that a name stands for.
    pub fn find(&self, name: Source) -> Option<&Variable> {
        let same_name = self.0.iter().filter(|variable| variable.name == name.text());
        same_name.filter(|it| it.can_be(name)).max_by_key(|variable| variable.scope.start)
    }

    /// The variables that can be named at `offset`, the latest declared first.
    pub fn visible_at(&self, offset: usize) -> Vec<&Variable> {
        let mut visible: Vec<&Variable> = Vec::new();
        for variable in self.0.iter().rev() {
            let is_declared = variable.scope.contains(&offset) && variable.named_at < offset;
            if is_declared && visible.iter().all(|other| other.name != variable.name) {
                visible.push(variable);
            }
        }
        visible
    }

    /// The other names that would compile in the place of `name`, the latest declared first.
    pub fn alternatives(&self, name: Source) -> Vec<&str> {
        let Some(own) = self.find(name) else { return Vec::new() };
        let mut names = Vec::new();
        for other in self.0.iter().rev() {
            let is_alike = other.kind == own.kind && (!is_member(name) || other.owner == own.owner);
            let is_new = other.name != own.name && !names.contains(&other.name.as_str());
            if is_alike && is_new && other.can_be(name) {
                names.push(other.name.as_str());
            }
        }
        names.truncate(MOST_ALTERNATIVES);
        names
    }

    fn add_declared(&mut self, node: Source) {
        let Some(kind) = node.field("type") else { return };
        let (scope, owner) = match (node.kind(), node.parent()) {
            ("declaration" | "local_variable_declaration", Some(block)) => {
                (node.span().start..block.span().end, None)
            }
            ("for_range_loop" | "enhanced_for_statement", _) => (node.span(), None),
            ("field_declaration", Some(class)) => (class.span(), Some(class.span().start)),
            ("parameter_declaration" | "formal_parameter", _) => match function_around(node) {
                Some(function) => (function.span(), None),
                None => return,
            },
            _ => return,
        };
        for declarator in [node.fields("declarator"), node.fields("name")].concat() {
            if let Some((name, shape)) = name_and_shape(declarator) {
                self.0.push(Variable {
                    name: name.to_owned(),
                    kind: kind.dotted() + &shape,
                    is_number: shape.is_empty() && is_number_type(kind),
                    scope: scope.clone(),
                    owner,
                    named_at: declarator.span().start,
                });
            }
        }
    }

    fn add_python(&mut self, node: Source) {
        let targets = match node.kind() {
            "assignment" | "for_statement" | "for_in_clause" => node.fields("left"),
            "parameters" => node.children(),
            _ => return,
        };
        let scope = function_around(node).map_or(0..node.file.len(), Source::span);
        for target in targets {
            let names = match target.kind() {
                "identifier" => vec![target],
                "attribute" | "subscript" => Vec::new(),
                _ => target.children(),
            };
            for name in names.into_iter().filter(|name| name.kind() == "identifier") {
                self.0.push(Variable {
                    name: name.text().to_owned(),
                    kind: String::new(),
                    is_number: true,
                    scope: scope.clone(),
                    owner: None,
                    named_at: name.span().start,
                });
            }
        }
    }
}

impl Variable {
    /// Whether this could be written where `name` is.
    fn can_be(&self, name: Source) -> bool {
        if is_member(name) { self.owner.is_some() } else { self.scope.contains(&name.span().start) }
    }
}

/// Whether a name follows a dot or an arrow.
pub(crate) fn is_member(name: Source) -> bool {
    name.is_field("field") || name.is_field("attribute")
}

/// Whether a type is one of the language's own numbers.
pub(crate) fn is_number_type(kind: Source) -> bool {
    let kinds = ["primitive_type", "sized_type_specifier", "integral_type", "floating_point_type"];
    kinds.contains(&kind.kind())
}

/// The variables that a statement or an expression names.
pub(crate) fn uses_in(language: Language, node: Source) -> Vec<Use> {
    let names = node.descendants().into_iter().filter(|name| name.kind() == "identifier");
    let use_of = |name: Source| Use {
        name: name.text().to_owned(),
        access: access(language, name),
        span: name.span(),
    };
    names.map(use_of).collect()
}

pub(crate) fn access(language: Language, name: Source) -> Access {
    let Some(parent) = name.parent() else { return Access::Reads };
    if language == Language::Cpp && parent.kind() == "argument_list" {
        let callee = parent.parent().and_then(|call| call.field("function"));
        if callee.is_none_or(|callee| !callee.text().ends_with("printf")) {
            return Access::Passes;
        }
    }
    match parent.field("operator").map(Source::text) {
        Some("=") if name.is_field("left") => Access::Assigns,
        _ if parent.kind() == "assignment" && name.is_field("left") => Access::Assigns,
        _ if parent.kind().contains("assignment") && name.is_field("left") => Access::Changes,
        _ if parent.kind() == "update_expression" => Access::Changes,
        Some("&") if parent.kind() == "pointer_expression" => Access::Lends,
        Some(">>") if name.is_field("right") => Access::Lends,
        _ => Access::Reads,
    }
}

pub(crate) fn function_around(node: Source) -> Option<Source> {
    let kinds = ["function_definition", "method_declaration", "constructor_declaration"];
    std::iter::successors(node.parent(), |outer| outer.parent())
        .find(|outer| kinds.contains(&outer.kind()))
}

/// A declarator's name, with a star for each pointer or array. `None` if it declares a function.
pub(crate) fn name_and_shape(mut declarator: Source<'_>) -> Option<(&str, String)> {
    let mut shape = String::new();
    loop {
        match declarator.kind() {
            "identifier" | "field_identifier" => return Some((declarator.text(), shape)),
            "function_declarator" => return None,
            "pointer_declarator" | "array_declarator" => shape.push('*'),
            _ => {}
        }
        let inner = declarator.field("declarator").or(declarator.field("name"));
        declarator = inner.or(declarator.children().first().copied())?;
    }
}
