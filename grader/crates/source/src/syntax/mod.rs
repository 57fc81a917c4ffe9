//! Facts about a student's source, from a real parse. A comment or a string holds none.

mod c_family;
mod java;
pub(crate) mod node;
pub mod normal;
pub(crate) mod python;
mod scopes;
pub mod sites;
pub mod tokens;
pub mod variables;
pub mod watch;

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use node::{Inside, Source};
pub use scopes::{Binding, Reach};
use tree_sitter::Parser;

use model::Language;

/// A larger file is not parsed.
const LARGEST_SOURCE: usize = 1 << 20;

/// What one file defines, calls and includes.
#[derive(Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    pub macros: Vec<Function>,
    /// Each macro that declares a variable named by an argument, with that argument's place.
    declaring_macros: Vec<(String, usize)>,
    /// The variables that get a value outside every function, and so may hold one.
    pub initialisers: Vec<Function>,
    pub bindings: Vec<Binding>,
    /// The names that it gives to attributes of Python objects.
    pub attributes: HashSet<String>,
    /// The names of the functions whose prototypes give default arguments.
    pub with_default_arguments: Vec<String>,
    /// The names of its classes, structs and namespaces.
    pub types: Vec<String>,
    pub calls: Vec<Call>,
    pub includes: Vec<Include>,
    /// The packages, classes and modules from which every name is imported.
    pub wildcards: Vec<String>,
    /// Each class that a name would be, if it came from one of the `wildcards`.
    pub possible_includes: Vec<Include>,
    /// The name of each variable's type, where it is declared with one.
    pub variables: HashMap<String, String>,
    /// What each imported name stands for, with dots between its parts.
    pub aliases: HashMap<String, String>,
}

/// A definition of a function or a method.
pub struct Function {
    pub name: String,
    /// Whether it belongs to a class.
    pub is_method: bool,
    /// How many arguments it can take. `None` in a language that has no overloading.
    pub arity: Option<RangeInclusive<usize>>,
    /// Where it is, in bytes.
    pub span: Range<usize>,
}

impl Function {
    /// A macro, or a variable with its first value.
    fn without_arity(name: &str, span: Range<usize>) -> Function {
        Function { name: name.to_owned(), is_method: false, arity: None, span }
    }
}

/// A call of a function or a method, or a name used as a value, which may be one.
pub struct Call {
    pub name: String,
    /// The object, class, module or namespace before the name, with dots between its parts.
    pub receiver: Option<String>,
    /// `None` where it is only named.
    pub arguments: Option<usize>,
    pub line: u32,
    /// Where it starts, in bytes.
    pub offset: usize,
}

/// A header, module, package or class that the file uses.
pub struct Include {
    pub name: String,
    pub line: u32,
}

/// The outline of `source`. `None` if it is too large, or the language has no parser here.
pub fn outline(language: Language, source: &str) -> Option<Outline> {
    let tree = parse(language, source)?;
    let mut outline = Outline::default();
    // A loop, because a student's nesting could overflow the stack of a recursive walk.
    let root = Source::root(&tree, source);
    let mut unvisited = vec![root];
    while let Some(node) = unvisited.pop() {
        let Inside { children, scope } = match language {
            Language::Java => java::visit(node, &mut outline),
            Language::Python => python::visit(node, &mut outline),
            _ => c_family::visit(node, &mut outline, language),
        };
        unvisited.extend(children.into_iter().rev().map(|child| Source { scope, ..child }));
    }
    scopes::add(root, language, &mut outline);
    Some(outline)
}

pub(crate) fn parse(language: Language, source: &str) -> Option<tree_sitter::Tree> {
    if source.len() > LARGEST_SOURCE {
        return None;
    }
    parser(language)?.parse(source, None)
}

pub(crate) fn parser(language: Language) -> Option<Parser> {
    let grammar = match language {
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Cpp => tree_sitter_cpp::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        _ => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    Some(parser)
}
