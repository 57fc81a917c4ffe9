//! A node of a parse tree, with what is needed to read it.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::{Call, Include};

/// The nodes to visit next, and the scope that they are in.
pub struct Inside<'a> {
    pub children: Vec<Source<'a>>,
    pub scope: Scope,
}

/// The innermost definition around a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    File,
    Class,
    Function,
}

/// A node, with the text of its file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub node: Node<'a>,
    pub file: &'a str,
    pub scope: Scope,
}

impl<'a> Source<'a> {
    /// The top of `tree`, which is the parse of `file`.
    pub fn root(tree: &'a Tree, file: &'a str) -> Source<'a> {
        Source { node: tree.root_node(), file, scope: Scope::File }
    }

    /// The name of its rule in the grammar.
    pub fn kind(self) -> &'static str {
        self.node.kind()
    }

    /// Its text, as written.
    pub fn text(self) -> &'a str {
        self.file.get(self.node.byte_range()).unwrap_or_default()
    }

    /// Its text with no spaces, and with dots for `::` and `->`.
    pub fn dotted(self) -> String {
        // The receiver of a long chain of calls is all of the chain before it.
        let start: String = self.text().chars().take(200).filter(|c| !c.is_whitespace()).collect();
        start.replace("::", ".").replace("->", ".")
    }

    /// `List`, for the type `List<Node>`.
    pub fn outer_type(self) -> String {
        self.dotted().split('<').next().unwrap_or_default().to_owned()
    }

    /// Its first line, counted from 1.
    pub fn line(self) -> u32 {
        self.node.start_position().row as u32 + 1
    }

    /// Its last line, counted from 1.
    pub fn last_line(self) -> u32 {
        self.line() + self.text().trim_end().matches('\n').count() as u32
    }

    /// Where it is, in bytes.
    pub fn span(self) -> Range<usize> {
        self.node.byte_range()
    }

    /// The node that it is a child of.
    pub fn parent(self) -> Option<Source<'a>> {
        Some(Source { node: self.node.parent()?, ..self })
    }

    /// Whether it is the child that the grammar calls `name`.
    pub fn is_field(self, name: &str) -> bool {
        self.parent().and_then(|parent| parent.field(name)).is_some_and(|it| it.node == self.node)
    }

    /// Itself and every named node inside it, in the order of the text.
    pub fn descendants(self) -> Vec<Source<'a>> {
        let mut found = Vec::new();
        let mut unvisited = vec![self];
        while let Some(node) = unvisited.pop() {
            found.push(node);
            unvisited.extend(node.children().into_iter().rev());
        }
        found
    }

    /// The child that the grammar calls `name`.
    pub fn field(self, name: &str) -> Option<Source<'a>> {
        Some(Source { node: self.node.child_by_field_name(name)?, ..self })
    }

    /// Every child that the grammar calls `name`.
    pub fn fields(self, name: &str) -> Vec<Source<'a>> {
        let mut cursor = self.node.walk();
        self.node
            .children_by_field_name(name, &mut cursor)
            .map(|node| Source { node, ..self })
            .collect()
    }

    /// Its named children, without the comments.
    pub fn children(self) -> Vec<Source<'a>> {
        let mut cursor = self.node.walk();
        let named =
            self.node.named_children(&mut cursor).filter(|node| !node.kind().ends_with("comment"));
        named.map(|node| Source { node, ..self }).collect()
    }

    /// Its children, to be visited in `scope`.
    pub fn inside(self, scope: Scope) -> Inside<'a> {
        Inside { children: self.children(), scope }
    }

    /// A call of the function that this node names.
    pub fn call(self, receiver: Option<String>, arguments: Option<Source>) -> Call {
        Call {
            name: self.text().to_owned(),
            receiver,
            arguments: arguments.map(|list| list.children().len()),
            line: self.line(),
            offset: self.node.start_byte(),
        }
    }

    /// A use of `name`, on this node's line.
    pub fn include(self, name: impl Into<String>) -> Include {
        Include { name: name.into(), line: self.line() }
    }
}
