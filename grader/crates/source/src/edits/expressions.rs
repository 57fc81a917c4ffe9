//! Edits of one operator or name, and of the order of two operands.

use super::donors::is_character;
use super::{EditKind, Editor};
use crate::syntax::node::Source;
use crate::syntax::sites::Role;
use crate::syntax::variables::is_member;
use model::Language;

pub(super) const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// Each operator, with those that it is mistaken for.
const OPERATORS: [(&str, &[&str]); 18] = [
    ("+", &["-", "*"]),
    ("-", &["+"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("//", &["/", "%"]),
    ("%", &["/", "*"]),
    ("&", &["%"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("=", &["+="]),
    ("+=", &["=", "-="]),
    ("-=", &["=", "+="]),
    ("*=", &["=", "+="]),
    ("/=", &["%="]),
    ("++", &["--"]),
    ("--", &["++"]),
];
/// How many macros are tried in the place of one.
const MOST_MACROS: usize = 6;
/// Names that are mistaken for each other.
const OPPOSITES: [[&str; 2]; 5] =
    [["first", "second"], ["min", "max"], ["front", "back"], ["true", "false"], ["True", "False"]];

impl Editor<'_> {
    /// The edits at one node of a site.
    pub(super) fn expression(&mut self, node: Source, role: &Role) {
        self.operator(node, role);
        self.name(node);
        self.order(node);
    }

    fn operator(&mut self, node: Source, role: &Role) {
        if node.kind() == "pointer_expression" {
            return;
        }
        if let Some(operand) = negated(node) {
            return self.add(node, operand.text(), EditKind::Operator);
        }
        for operator in operators_of(node) {
            let text = operator.text();
            if COMPARISONS.contains(&text) {
                // Signs and spaces have an order, but nobody means it.
                let is_sign = |it: &Source| {
                    is_character(*it) && !it.text()[1..].starts_with(char::is_alphanumeric)
                };
                let has_no_order =
                    ["==", "!="].contains(&text) && node.children().iter().any(is_sign);
                for other in if has_no_order { &["==", "!="][..] } else { &COMPARISONS } {
                    self.add(operator, *other, EditKind::Comparison);
                }
            }
            if text == "=" && *role == Role::Condition {
                for other in ["==", "<=", ">=", "!="] {
                    self.add(operator, other, EditKind::Comparison);
                }
            }
            if let (Language::Java, "==" | "!=", [left, right]) =
                (self.language, text, &node.children()[..])
                && self
                    .variables
                    .find(*left)
                    .or(self.variables.find(*right))
                    .is_some_and(|it| !it.is_number)
            {
                let not = if text == "!=" { "!" } else { "" };
                self.add(
                    node,
                    format!("{not}{}.equals({})", left.text(), right.text()),
                    EditKind::Comparison,
                );
            }
            if text == "==" && *role == Role::Statement {
                self.add(operator, "=", EditKind::Comparison);
            }
            if text == "/" && self.language == Language::Python {
                self.add(operator, "//", EditKind::Operator);
            } else if text == "/" {
                self.add(operator, "* 1.0 /", EditKind::Operator);
            }
            let others = OPERATORS.iter().find(|(known, _)| *known == text);
            for other in others.map_or(&[][..], |(_, others)| others) {
                self.add(operator, *other, EditKind::Operator);
            }
        }
    }

    fn name(&mut self, node: Source) {
        if !matches!(node.kind(), "identifier" | "field_identifier" | "true" | "false") {
            return;
        }
        if self.variables.find(node).is_none() {
            let pair = OPPOSITES.iter().find(|pair| pair.contains(&node.text()));
            for other in pair.into_iter().flatten() {
                self.add(node, *other, EditKind::Constant);
            }
            return self.unknown_name(node);
        }
        for other in self.variables.alternatives(node) {
            self.add(node, other, EditKind::Variable);
        }
        let value = if is_member(node) { node.parent().unwrap_or(node) } else { node };
        if self.variables.find(node).is_some_and(|it| it.is_number) && is_only_read(value) {
            for sign in ['-', '+'] {
                self.add(value, format!("({} {sign} 1)", value.text()), EditKind::OffByOne);
            }
            self.add(value, "0", EditKind::OffByOne);
        }
    }

    /// A macro, or in Python a misspelled name, where a variable or another macro was meant.
    fn unknown_name(&mut self, node: Source) {
        let is_value = !is_member(node) && !node.is_field("function") && !node.is_field("name");
        if node.kind() != "identifier" || !is_value {
            return;
        }
        if self.macros.contains(&node.text()) {
            for other in self.macros.clone().into_iter().take(MOST_MACROS) {
                self.add(node, other, EditKind::Variable);
            }
        }
        if self.language == Language::Python {
            for other in self.names_at(node) {
                self.add(node, other, EditKind::Variable);
            }
        }
    }

    /// Exchanges two operands, or two arguments.
    fn order(&mut self, node: Source) {
        let is_ordered = operators_of(node).iter().any(|it| ["-", "/", "%"].contains(&it.text()));
        if !is_ordered && node.kind() != "argument_list" {
            return;
        }
        for pair in node.children().windows(2) {
            let [left, right] = [pair[0], pair[1]];
            let has_text = pair.iter().any(|item| item.kind().contains("string"));
            if !has_text && left.text() != right.text() {
                let swapped =
                    [(left.span(), right.text().into()), (right.span(), left.text().into())];
                self.add_splices(left, swapped.into(), EditKind::Variable);
            }
        }
    }

    pub(super) fn removal(&mut self, site: Source, role: &Role) {
        if matches!(role, Role::Statement | Role::Print) && self.can_remove(site) {
            self.add(site, self.words().nothing, EditKind::Removal);
        }
    }

    /// Without the others, the compiler would report an error on some other line.
    fn can_remove(&self, statement: Source) -> bool {
        let first = statement.children().first().copied();
        let sets_variable = first.is_some_and(|first| {
            operators_of(first).iter().any(|operator| operator.text() == "=")
                && first.field("left").is_some_and(|left| left.kind() == "identifier")
        });
        match (self.language, statement.kind()) {
            (Language::Python, _) => true,
            (_, "return_statement") => false,
            (Language::Java, kind) => kind == "expression_statement" && !sets_variable,
            _ => true,
        }
    }
}

/// The operators of an expression. Those with no field in the grammar are its unnamed children.
pub(super) fn operators_of(node: Source) -> Vec<Source> {
    if matches!(node.kind(), "assignment" | "update_expression") {
        let mut cursor = node.node.walk();
        let unnamed = node.node.children(&mut cursor).filter(|child| !child.is_named());
        return unnamed.map(|child| Source { node: child, ..node }).collect();
    }
    [node.fields("operator"), node.fields("operators")].concat()
}

/// What a `!` or a `not` applies to.
fn negated(node: Source) -> Option<Source> {
    let is_negation = node.kind() == "not_operator"
        || node.field("operator").is_some_and(|operator| operator.text() == "!");
    if is_negation { node.children().first().copied() } else { None }
}

/// Whether any other value could be written in the place of this one.
fn is_only_read(value: Source) -> bool {
    let Some(parent) = value.parent() else { return false };
    let is_target = parent.kind().contains("assignment") && value.is_field("left");
    let is_input = parent.field("operator").is_some_and(|operator| operator.text() == ">>");
    let is_used_whole = ["value", "object", "function"].iter().any(|name| value.is_field(name))
        && parent.kind() != "init_declarator"
        && parent.kind() != "variable_declarator";
    let is_changed = matches!(parent.kind(), "update_expression" | "pointer_expression")
        || parent.kind().contains("pattern");
    !is_target && !is_input && !is_used_whole && !is_changed
}
