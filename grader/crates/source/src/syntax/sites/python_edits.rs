//! The slips that only Python lets a beginner make, most of them with lists.

use super::Role;
use super::edits::{EditKind, Editor};
use crate::syntax::node::Source;

const NOTHING: [&str; 5] = ["None", "False", "()", "[]", "0"];

impl Editor<'_> {
    /// The edits at one node of a site.
    pub(super) fn python(&mut self, node: Source) {
        let text = node.text();
        match (node.kind(), &node.children()[..]) {
            ("comparison_operator", [left, right]) => self.comparison(node, *left, *right),
            // An item is added to a list as if it were a list.
            ("augmented_assignment" | "binary_operator", [_, right])
                if node.field("operator").is_some_and(|it| it.text().starts_with('+'))
                    && ["identifier", "subscript", "parenthesized_expression"]
                        .contains(&right.kind()) =>
            {
                self.add(*right, format!("[{}]", right.text()), EditKind::Operator);
                self.add(*right, format!("({},)", right.text()), EditKind::Operator);
            }
            ("attribute", [_, method]) if ["append", "extend"].contains(&method.text()) => {
                self.add(*method, "append", EditKind::Operator);
                self.add(*method, "extend", EditKind::Operator);
            }
            ("attribute", _) if !node.is_field("function") && !node.text().starts_with("self.") => {
                self.add(node, format!("{text}()"), EditKind::Operator);
            }
            ("subscript", [of, index]) if of.kind() == "attribute" => {
                self.add(node, format!("{}({})", of.text(), index.text()), EditKind::Operator);
            }
            // The list may be empty.
            ("list" | "tuple", [first])
                if first.kind() == "subscript" && first.text().ends_with("[0]") =>
            {
                let of = first.text().trim_end_matches("[0]");
                self.add(node, format!("{}({of}[:1])", node.kind()), EditKind::Operator);
            }
            ("return_statement", [value]) => self.returned(*value),
            ("expression_statement", [call]) if call.kind() == "call" => {
                self.add(*call, format!("return {}", call.text()), EditKind::Removal);
                if let (true, Some(list)) =
                    (call.text().starts_with("print("), call.field("arguments"))
                {
                    self.add(*call, format!("return {}", list.text()), EditKind::Operator);
                }
            }
            _ => {}
        }
    }

    /// The edits of a site as a whole.
    pub(super) fn python_site(&mut self, site: Source, role: &Role) {
        let text = site.text();
        if *role == Role::Value
            && ["identifier", "call"].contains(&site.kind())
            && !text.starts_with("range(")
        {
            self.add(site, format!("range({text})"), EditKind::Operator);
            self.add(site, format!("range(len({text}))"), EditKind::Operator);
            self.add(site, format!("enumerate({text})"), EditKind::Operator);
        }
        // Half of the condition is missing: the test for an empty list.
        let indexed = site.descendants().into_iter().filter(|it| it.kind() == "subscript");
        let mut lists =
            Vec::from_iter(indexed.filter_map(|it| it.field("value")).map(Source::text));
        lists.dedup();
        for list in lists.into_iter().take(2).filter(|_| *role == Role::Condition) {
            self.add(site, format!("len({list}) == 0 or {text}"), EditKind::Removal);
            self.add(site, format!("len({list}) > 0 and ({text})"), EditKind::Removal);
        }
    }

    fn comparison(&mut self, node: Source, left: Source, right: Source) {
        let operator = node.file[left.span().end..right.span().start].trim();
        let [left, right] = [left, right].map(Source::text);
        // A list is never equal to a tuple, even if both are empty.
        if NOTHING.contains(&right) && ["==", "!=", "is"].contains(&operator) {
            let operator = if operator == "is" { "==" } else { operator };
            self.add(node, format!("len({left}) {operator} 0"), EditKind::Comparison);
        }
        let others: &[&str] = match operator {
            "==" | "not in" => &["in"],
            "!=" | "in" => &["not in"],
            "is" => &["=="],
            _ => &[],
        };
        for other in others {
            self.add(node, format!("{left} {other} {right}"), EditKind::Operator);
        }
    }

    fn returned(&mut self, value: Source) {
        if NOTHING.contains(&value.text()) || value.kind() == "string" {
            NOTHING.iter().for_each(|other| self.add(value, *other, EditKind::Constant));
        } else if ["identifier", "call"].contains(&value.kind()) {
            self.add(value, format!("list({})", value.text()), EditKind::Removal);
        }
    }
}
