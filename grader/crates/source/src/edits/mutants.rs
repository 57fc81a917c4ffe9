//! Small wrong versions of a right program: the edits that change one line, and a few slips that
//! would never repair one.

use super::conditions::is_comparison;
use super::donors::is_number;
use super::expressions::operators_of;
use super::{Donors, Edit, EditKind, Editor, with_editor};
use crate::syntax::node::Source;
use crate::syntax::variables::function_around;
use model::Language;

/// Each type, with one that holds less.
const NARROWER: [(&str, &str); 4] =
    [("long long", "int"), ("long", "int"), ("double", "int"), ("float", "int")];

/// The mutants of `source`, in the order of its text. Some may not compile, or may still be right.
pub fn mutants(language: Language, source: &str) -> Vec<Edit> {
    let mut edits = with_editor(language, source, &Donors::default(), |editor, root| {
        editor.repairs(root);
        editor.edits.retain(|edit| {
            !matches!(
                edit.kind,
                EditKind::Addition | EditKind::Guess | EditKind::Text | EditKind::Type
            )
        });
        root.descendants().into_iter().for_each(|node| editor.slip(node));
    });
    edits.retain(|edit| !edit.with.contains('\n') && !source[edit.span.clone()].contains('\n'));
    edits.sort_by_key(|edit| edit.span.start);
    edits
}

/// At most `most` of `items`, evenly spaced.
pub fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let count = items.len();
    let is_taken = |place: usize| (place * most) % count < most;
    items.into_iter().enumerate().filter(|(place, _)| is_taken(*place)).map(|it| it.1).collect()
}

impl Editor<'_> {
    fn slip(&mut self, node: Source) {
        match node.kind() {
            "declaration" | "local_variable_declaration" if function_around(node).is_some() => {
                let Some(kind) = node.field("type") else { return };
                for (_, narrower) in NARROWER.iter().filter(|(wide, _)| *wide == kind.text()) {
                    self.add(kind, *narrower, EditKind::Type);
                }
            }
            // A largest or a smallest value starts at 0.
            "init_declarator" | "variable_declarator" | "assignment" => {
                let value = node.field("value").or(node.field("right"));
                if let Some(value) = value.filter(|it| !is_number(*it) && is_one_value(*it)) {
                    self.add(value, "0", EditKind::Constant);
                }
            }
            "conditional_expression" | "ternary_expression" => self.no_case_for_ties(node),
            _ => {}
        }
    }

    /// `a < b ? x : y` becomes two tests that both miss `a == b`.
    fn no_case_for_ties(&mut self, choice: Source) {
        let (Some(mut test), Some(other)) =
            (choice.field("condition"), choice.field("alternative"))
        else {
            return;
        };
        while let ("parenthesized_expression", [inner]) = (test.kind(), &test.children()[..]) {
            test = *inner;
        }
        let is_order = is_comparison(test) && ["<", ">"].contains(&operators_of(test)[0].text());
        if let (true, [left, right]) = (is_order, &test.children()[..]) {
            let guarded = format!("{} != {} ? {} : 0", left.text(), right.text(), other.text());
            self.add(other, guarded, EditKind::Comparison);
        }
    }
}

/// Whether it is a name or an item, with or without a sign.
fn is_one_value(value: Source) -> bool {
    let kinds =
        ["identifier", "unary_expression", "unary_operator", "field_access", "array_access"];
    kinds.contains(&value.kind()) || value.kind().starts_with("subscript")
}
