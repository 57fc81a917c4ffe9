//! Tells a call that is only data from one that could run any code.

use std::collections::BTreeSet;

use super::{checked_tree, literal};
use crate::syntax::node::Source;
use model::Value;

/// What data may be made of, besides literals and names. None of these reaches a name by itself.
const PLAIN_KINDS: [&str; 20] = [
    "module",
    "expression_statement",
    "list",
    "tuple",
    "set",
    "dictionary",
    "pair",
    "call",
    "argument_list",
    "subscript",
    "slice",
    "parenthesized_expression",
    "conditional_expression",
    "unary_operator",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "not_operator",
    "expression_list",
    "line_continuation",
];

/// Something in a call that is not a plain value, or a variable of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    Name(String),
    /// A name after a dot.
    Attribute(String),
    /// Any other code, such as a loop, by its first word.
    Code(String),
}

impl Need {
    pub fn word(&self) -> &str {
        let (Need::Name(word) | Need::Attribute(word) | Need::Code(word)) = self;
        word
    }
}

/// What `text` needs from outside, in order. `variables` are those that are set already.
pub fn needs(text: &str, variables: &BTreeSet<String>) -> Result<Vec<Need>, String> {
    let tree = checked_tree(text)?;
    let mut walk =
        Walk { bound: variables.iter().map(String::as_str).collect(), needs: Vec::new() };
    walk.visit(Source::root(&tree, text));
    Ok(walk.needs)
}

/// Takes from `room` the items that `text` makes with `*` and `range`. False if there are too many.
/// Ask this before anything else works out a student's values, or a short line could fill our memory.
pub fn fits_in(text: &str, room: &mut usize) -> bool {
    let Ok(tree) = checked_tree(text) else { return true };
    let is_computed = |node: &Source| {
        let name = node.field("operator").or(node.field("function"));
        name.is_some_and(|it| ["*", "list", "tuple"].contains(&it.text()))
    };
    // The inner ones are first, so each is made of parts that fit.
    let computed = Source::root(&tree, text).descendants().into_iter().rev().filter(is_computed);
    computed.filter_map(literal::value).all(|value| {
        let items: usize = value
            .walk()
            .map(|it| if let Value::Text(text) = it { 1 + text.len() } else { 1 })
            .sum();
        room.checked_sub(items).map(|left| *room = left).is_some()
    })
}

struct Walk<'a> {
    bound: Vec<&'a str>,
    needs: Vec<Need>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Source<'a>) {
        if literal::value(node).is_some_and(|it| !it.has_object()) {
            return;
        }
        let is_own_name = |it: &Source| it.kind() == "identifier" && !it.text().starts_with("__");
        let parameters = node.field("parameters").map(Source::children).unwrap_or_default();
        match (node.kind(), &node.children()[..]) {
            ("identifier", _) if self.bound.contains(&node.text()) => {}
            ("identifier", _) => self.needs.push(Need::Name(node.text().to_owned())),
            ("attribute", &[object, name]) => {
                self.visit(object);
                self.needs.push(Need::Attribute(name.text().to_owned()));
            }
            ("keyword_argument", &[_, value]) => self.visit(value),
            ("assignment", &[name, value]) if is_own_name(&name) && value.is_field("right") => {
                self.visit(value);
                self.bound.push(name.text());
            }
            ("lambda", &[.., body]) if parameters.iter().all(is_own_name) => {
                let outer = self.bound.len();
                self.bound.extend(parameters.iter().map(|it| it.text()));
                self.visit(body);
                self.bound.truncate(outer);
            }
            (kind, inside) => {
                if !PLAIN_KINDS.contains(&kind) {
                    let first_word = node.text().split_whitespace().next().unwrap_or_default();
                    self.needs.push(Need::Code(first_word.to_owned()));
                }
                inside.iter().for_each(|&it| self.visit(it));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_from_outside_and_all_other_code_is_a_need() {
        for (text, words) in [
            ("f([0] * 3, key=float('inf'), s={1: (2, -x)})", "f"),
            ("y = f(x[1:])\ny.pop() if not y else y[0] + 1", "f pop"),
            ("f(lambda a, b: a < b + x, a)", "f a"),
            ("[P(1, open)]", "P open"),
            ("open = open", "open"),
            ("open: int\nopen('a')", "open: open int int open"),
            ("f(lambda a=eval: a)", "f lambda a=eval a=eval a eval a"),
            ("x.__class__ = 1", "x.__class__ __class__"),
            ("f'{x}'", "f'{x}' f' {x} '"),
            ("import os", "import os os"),
        ] {
            let needs = needs(text, &BTreeSet::from(["x".to_owned()])).unwrap();
            assert_eq!(Vec::from_iter(needs.iter().map(Need::word)).join(" "), words, "{text}");
        }
    }
}
