//! Finds the names that a file gives to its own variables, and the names that it uses as values.
//!
//! A function that is passed, stored or renamed is used as much as one that is called. To tell it
//! from a variable of the same name, each variable is noted with where it is in scope. Java needs
//! none of this: there, only `::` can name a method without calling it.

use std::ops::Range;

use super::node::Source;
use super::{Outline, c_family, python};
use model::Language;

/// A name that the student's code defines.
pub struct Binding {
    pub name: String,
    /// The bytes of the file in which it is in scope, besides what `reach` adds or takes.
    pub span: Range<usize>,
    pub reach: Reach,
    /// Whether it is defined as a function or a class, or as another name for one.
    pub is_function: bool,
}

/// What kind of scope a binding is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// A function or a block.
    Local,
    /// A file. Functions and other files may use it too.
    Global,
    /// A class. In C++ its methods may use it by its name alone, and in Python they may not.
    Member,
}

/// The innermost scope around a node.
#[derive(Clone, Copy)]
pub struct Block {
    pub start: usize,
    pub end: usize,
    pub reach: Reach,
}

impl Block {
    pub fn of(node: Source, reach: Reach) -> Block {
        Block { start: node.span().start, end: node.span().end, reach }
    }
}

/// The nodes to visit next, each with its scope.
pub type Next<'a> = Vec<(Source<'a>, Block)>;

/// Adds the file's bindings to `outline`, and a call with no arguments for each use as a value.
pub fn add(root: Source, language: Language, outline: &mut Outline) {
    let mut unvisited = vec![(root, Block::of(root, Reach::Global))];
    while let Some((node, block)) = unvisited.pop() {
        unvisited.extend(match language {
            Language::C | Language::Cpp => c_family::visit_scopes(node, block, language, outline),
            Language::Python => python::visit_scopes(node, block, outline),
            _ => return,
        });
    }
}

pub fn within<'a>(nodes: impl IntoIterator<Item = Source<'a>>, block: Block) -> Next<'a> {
    nodes.into_iter().map(|node| (node, block)).collect()
}

/// The children of `node`, but for those in the grammar's fields `names`.
pub fn children_but<'a>(node: Source<'a>, names: &[&str]) -> Vec<Source<'a>> {
    let left_out: Vec<_> = names.iter().flat_map(|name| node.fields(name)).collect();
    let mut children = node.children();
    children.retain(|child| left_out.iter().all(|it| it.node != child.node));
    children
}

/// `nodes` without the plain names, for a place where a function would make no sense.
pub fn unless_names(mut nodes: Vec<Source>) -> Vec<Source> {
    nodes.retain(|node| node.kind() != "identifier");
    nodes
}
