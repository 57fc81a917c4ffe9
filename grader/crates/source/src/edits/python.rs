//! The slips that only Python lets a beginner make, most of them with lists.

use super::{EditKind, Editor};
use crate::syntax::node::Source;
use crate::syntax::sites::Role;

pub(super) const NOTHING: [&str; 5] = ["None", "False", "()", "[]", "0"];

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
                if let (Some(left), "augmented_assignment") = (node.field("left"), node.kind()) {
                    let turned = format!("{} += [{}]", right.text(), left.text());
                    self.add(node, turned, EditKind::Guess);
                }
            }
            // A method that changes a list returns None.
            ("assignment", [_, value]) if value.kind() == "call" => {
                self.add(node, value.text(), EditKind::Operator);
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
            ("tuple", _) if text.starts_with('(') => {
                self.add(node, format!("[{}]", &text[1..text.len() - 1]), EditKind::Operator);
            }
            ("return_statement", [value]) => self.returned(*value),
            ("return_statement", []) => {
                for value in self.answers_at(node) {
                    self.add(node, format!("return {value}"), EditKind::Addition);
                }
            }
            ("expression_statement", [call]) if call.kind() == "call" => {
                self.add(*call, format!("return {}", call.text()), EditKind::Addition);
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
            // The loop's body changes the list.
            self.add(site, format!("list({text})"), EditKind::Operator);
        }
        // Half of the condition is missing: the test for an empty list.
        let indexed = site.descendants().into_iter().filter(|it| it.kind() == "subscript");
        let mut lists =
            Vec::from_iter(indexed.filter_map(|it| it.field("value")).map(Source::text));
        lists.dedup();
        for list in lists.into_iter().take(2).filter(|_| *role == Role::Condition) {
            self.add(site, format!("len({list}) == 0 or {text}"), EditKind::Addition);
            self.add(site, format!("len({list}) > 0 and ({text})"), EditKind::Addition);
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
            self.add(value, format!("list({})", value.text()), EditKind::Addition);
        }
        for other in self.answers_at(value) {
            self.add(value, other, EditKind::Guess);
        }
    }

    /// What a function might return at `place`.
    pub(super) fn answers_at(&self, place: Source) -> Vec<String> {
        let names = self.names_at(place);
        let lengths = names.iter().map(|name| format!("len({name})"));
        let constants = NOTHING[1..].iter().chain(&["True", "-1", "''"]).map(|it| it.to_string());
        lengths.chain(names.iter().map(|it| it.to_string())).chain(constants).collect()
    }

    /// A function has no case for an empty list, before the first statement that needs an item.
    pub(super) fn python_function(&mut self, function: Source) {
        let (Some(list), Some(body)) = (function.field("parameters"), function.field("body"))
        else {
            return;
        };
        for name in list.children().into_iter().map(Source::text).filter(|it| *it != "self") {
            let users = body.children().into_iter().filter(|statement| {
                let mut inside = statement.descendants().into_iter();
                inside.any(|it| it.kind() == "identifier" && it.text() == name)
            });
            // The later statement is nearer to the one that fails.
            for user in Vec::from_iter(users.take(3)).into_iter().rev() {
                for value in NOTHING.iter().chain(&["True", "-1", name]) {
                    let guard = format!("if len({name}) == 0: return {value}");
                    self.insert_before(user, &guard, EditKind::Addition);
                }
            }
        }
    }
}
