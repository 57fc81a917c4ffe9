//! The names that a few lines of Python use and set.

use std::collections::BTreeSet;

use crate::syntax::node::Source;
use model::Language;

#[derive(Debug, Default)]
pub struct NameUses {
    /// The variables, functions and classes that it reads.
    pub used: BTreeSet<String>,
    /// The names that it reads after a dot.
    pub attributes: BTreeSet<String>,
    /// The variables that it sets.
    pub assigned: BTreeSet<String>,
    /// The names that it imports, or gives to a function or a class. `*` stands for any.
    pub defined: BTreeSet<String>,
    /// The names that it imports from a module, as that module has them.
    pub imported: BTreeSet<String>,
}

impl NameUses {
    pub fn of(code: &str) -> NameUses {
        let mut uses = NameUses::default();
        let Some(tree) = crate::syntax::parse(Language::Python, code) else { return uses };
        let mut unvisited = vec![(Source::root(&tree, code), false)];
        while let Some((node, is_local)) = unvisited.pop() {
            let is_scope = ["function_definition", "class_definition"].contains(&node.kind());
            let inside = uses.visit(node, is_local);
            unvisited.extend(inside.into_iter().map(|child| (child, is_local || is_scope)));
        }
        uses
    }

    /// Every name that it reads or imports.
    pub fn mentioned(&self) -> impl Iterator<Item = &String> {
        self.used.iter().chain(&self.attributes).chain(&self.imported)
    }

    /// Returns the nodes to visit next.
    fn visit<'a>(&mut self, node: Source<'a>, is_local: bool) -> Vec<Source<'a>> {
        let mut inside = node.children();
        let mut take = |field| {
            let taken = node.field(field)?;
            inside.retain(|child| child.node != taken.node);
            Some(taken)
        };
        match node.kind() {
            "identifier" => drop(self.used.insert(node.text().to_owned())),
            "attribute" => self.attributes.extend(take("attribute").map(|it| it.text().into())),
            "keyword_argument" => drop(take("name")),
            "function_definition" | "class_definition" => {
                self.defined.extend(take("name").filter(|_| !is_local).map(|it| it.text().into()));
            }
            "import_statement" | "import_from_statement" | "future_import_statement" => {
                self.add_import(node);
                inside.clear();
            }
            "assignment" | "for_statement" | "as_pattern" | "named_expression" if !is_local => {
                let pattern = ["left", "alias", "name"].into_iter().find_map(take);
                for target in pattern.into_iter().flat_map(targets_in) {
                    match target.kind() {
                        "identifier" => drop(self.assigned.insert(target.text().to_owned())),
                        _ => inside.push(target),
                    }
                }
            }
            _ => {}
        }
        inside
    }

    fn add_import(&mut self, node: Source) {
        if node.children().iter().any(|child| child.kind() == "wildcard_import") {
            self.defined.insert("*".to_owned());
        }
        for name in node.fields("name") {
            let bound = name.field("alias").unwrap_or(name).text();
            self.defined.insert(bound.split('.').next().unwrap_or(bound).to_owned());
            if node.kind() == "import_from_statement" {
                self.imported.insert(name.field("name").unwrap_or(name).text().to_owned());
            }
        }
    }
}

/// Each variable, attribute or item that an assignment to `pattern` sets.
pub fn targets_in(pattern: Source<'_>) -> Vec<Source<'_>> {
    let (mut targets, mut unvisited) = (Vec::new(), vec![pattern]);
    while let Some(node) = unvisited.pop() {
        match node.kind() {
            "identifier" | "attribute" | "subscript" => targets.push(node),
            _ => unvisited.extend(node.children()),
        }
    }
    targets
}
