//! The small edits that undo beginners' commonest slips.

use std::ops::Range;

use super::Role;
use super::variables::{Variables, is_member};
use crate::syntax::node::Source;
use model::Language;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// Each operator, with those that it is mistaken for.
const OPERATORS: [(&str, &[&str]); 18] = [
    ("+", &["-", "*"]),
    ("-", &["+"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("//", &["/", "%"]),
    ("%", &["/"]),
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
/// Names that are mistaken for each other.
const OPPOSITES: [[&str; 2]; 5] =
    [["first", "second"], ["min", "max"], ["front", "back"], ["true", "false"], ["True", "False"]];

/// Replaces a piece of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The bytes that it replaces.
    pub span: Range<usize>,
    pub with: String,
    pub line: u32,
    pub kind: EditKind,
}

/// What an edit changes. Where several repair a program, an earlier kind is likelier the slip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EditKind {
    FirstValue,
    Comparison,
    Operator,
    Constant,
    Variable,
    OffByOne,
    Removal,
}

impl Edit {
    /// The bytes `within` of `source`, with this edit made. The edit must be inside them.
    pub fn apply(&self, source: &str, within: &Range<usize>) -> String {
        let before = &source[within.start..self.span.start];
        let after = &source[self.span.end..within.end];
        format!("{before}{}{after}", self.with)
    }
}

/// Every edit inside one site.
pub fn of_site(language: Language, site: Source, role: &Role, variables: &Variables) -> Vec<Edit> {
    let mut editor = Editor { language, variables, edits: Vec::new() };
    for node in site.descendants() {
        editor.operator(node, role);
        editor.constant(node);
        editor.name(node);
        editor.order(node);
        if language == Language::Python {
            editor.python(node);
        }
    }
    if language == Language::Python {
        editor.python_site(site, role);
    }
    editor.removal(site, role);
    editor.edits
}

pub(super) struct Editor<'a> {
    language: Language,
    variables: &'a Variables,
    edits: Vec<Edit>,
}

impl Editor<'_> {
    pub(super) fn add(&mut self, node: Source, with: impl Into<String>, kind: EditKind) {
        let with = with.into();
        if with != node.text() {
            self.edits.push(Edit { span: node.span(), with, line: node.line(), kind });
        }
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
                for other in COMPARISONS {
                    self.add(operator, other, EditKind::Comparison);
                }
            }
            if text == "=" && *role == Role::Condition {
                self.add(operator, "==", EditKind::Comparison);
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

    fn constant(&mut self, node: Source) {
        if !matches!(node.kind(), "number_literal" | "decimal_integer_literal" | "integer") {
            return;
        }
        let Ok(value) = node.text().parse::<i32>().map(i64::from) else { return };
        let mut values = Vec::new();
        for other in [value + 1, value - 1, 0, -value, value * 10, value / 10] {
            if !values.contains(&other) {
                values.push(other);
            }
        }
        for other in values {
            // Two minus signs in a row would be another operator.
            let follows_minus = node.file[..node.span().start].ends_with('-');
            let text = if follows_minus { format!("({other})") } else { other.to_string() };
            if other != value {
                self.add(node, text, EditKind::Constant);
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
            return;
        }
        for other in self.variables.alternatives(node) {
            self.add(node, other, EditKind::Variable);
        }
        let value = if is_member(node) { node.parent().unwrap_or(node) } else { node };
        if self.variables.find(node).is_some_and(|it| it.is_number) && is_only_read(value) {
            for sign in ['-', '+'] {
                self.add(value, format!("({} {sign} 1)", value.text()), EditKind::OffByOne);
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
                let between = &node.file[left.span().end..right.span().start];
                self.edits.push(Edit {
                    span: left.span().start..right.span().end,
                    with: format!("{}{between}{}", right.text(), left.text()),
                    line: left.line(),
                    kind: EditKind::Variable,
                });
            }
        }
    }

    fn removal(&mut self, site: Source, role: &Role) {
        let (nothing, never) = match self.language {
            Language::Python => ("pass", "False"),
            Language::C => (";", "0"),
            _ => (";", "false"),
        };
        let is_statement = matches!(role, Role::Statement | Role::Print);
        if *role == Role::Condition {
            self.add(site, never, EditKind::Removal);
        } else if is_statement && self.can_remove(site) {
            self.add(site, nothing, EditKind::Removal);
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
            (_, "return_statement") => false,
            (Language::Java, kind) => kind == "expression_statement" && !sets_variable,
            _ => true,
        }
    }
}

/// The operators of an expression. Those with no field in the grammar are its unnamed children.
fn operators_of(node: Source) -> Vec<Source> {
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
