//! Follows the lists that a test file writes out, so that a loop over one can be unrolled.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::scope::{Scope, spelled};
use super::{MOST_STATEMENTS, called};
use crate::call::{literal, parse_value};
use crate::syntax::node::Source;
use model::Value;
use model::text::has_word;

/// An expression, with its items if it is a list that is written out.
pub struct Written {
    pub text: String,
    pub items: Option<Vec<Rc<Written>>>,
    /// Whether it has a variable or a call, and so may not be the same when it is written again.
    has_names: bool,
}

impl Written {
    /// It, once it is stored at `place`, as in `rows[0]`.
    fn stored_at(&self, place: String) -> Rc<Written> {
        let inside = |(at, item): (usize, &Rc<Written>)| match item.has_names {
            true => item.stored_at(format!("{place}[{at}]")),
            false => item.clone(),
        };
        let items = self.items.as_ref().map(|it| it.iter().enumerate().map(inside).collect());
        Rc::new(Written { text: place, items, has_names: true })
    }
}

/// The variables that hold a written list, until a statement may have changed it.
#[derive(Default)]
pub struct Lists {
    known: BTreeMap<String, Rc<Written>>,
    /// In the present test, a loop has had copies of their items. So they lack any change that it made.
    pub copied: BTreeSet<String>,
}

impl Lists {
    pub fn store(&mut self, variable: &str, value: &Written) {
        self.copied.remove(variable);
        if value.items.is_some() {
            self.known.insert(variable.to_owned(), value.stored_at(variable.to_owned()));
        }
    }

    pub fn note_loop_over(&mut self, variable: String) {
        fn has_copy(item: &Rc<Written>) -> bool {
            let may_change = !item.has_names && item.text.contains(['[', '{']);
            may_change || item.items.iter().flatten().any(has_copy)
        }
        if self.known.get(&variable).is_some_and(|it| it.items.iter().flatten().any(has_copy)) {
            self.copied.insert(variable);
        }
    }

    /// Whether `statement` reads a list that may lack a change.
    pub fn is_outdated_in(&self, statement: Source, scope: &Scope) -> bool {
        self.copied.iter().any(|name| {
            let text = spelled(statement, scope);
            has_word(text.strip_prefix(&format!("{name} =")).unwrap_or(&text), name)
        })
    }

    /// Forgets those that `statement` may change. To take an item changes none.
    pub fn forget_any_in(&mut self, statement: &str) {
        self.known.retain(|name, _| {
            !has_word(statement, name)
                || !has_word(&statement.replace(&format!("{name}["), ""), name)
        });
    }

    pub fn written(&self, node: Source, scope: &Scope) -> Rc<Written> {
        if let ("param", Some(list)) = (called(node), node.field("arguments")) {
            let values = literal::arguments(list).filter(|it| it.0.is_empty());
            let mut items = Vec::from_iter(values.map(|it| self.written(it.1, scope)));
            let text = spelled(node, scope);
            return if items.len() == 1 {
                items.remove(0)
            } else {
                Rc::new(Written { text, items: Some(items), has_names: true })
            };
        }
        let text = spelled(node, scope);
        let items = match node.kind() {
            "list" | "tuple" | "expression_list" => {
                Some(node.children().into_iter().map(|it| self.written(it, scope)).collect())
            }
            _ => None,
        };
        // A list inside a list is not followed, since lists of lists of lists would grow without end.
        let named = || self.known.get(&text).filter(|_| !is_item(node))?.items.clone();
        Rc::new(Written { items: items.or_else(named), has_names: has_names(node), text })
    }

    /// What a loop over `node` goes through.
    pub fn items(&self, node: Source, scope: &Scope) -> Option<Vec<Rc<Written>>> {
        if called(node) != "range" {
            return self.written(node, scope).items.clone();
        }
        let ends = node.field("arguments")?.children().into_iter();
        let ends = ends.map(|it| Some((String::new(), parse_value(it.text())?)));
        let numbers = literal::range(&ends.collect::<Option<Vec<_>>>()?, MOST_STATEMENTS)?;
        Some(numbers.iter().map(Value::to_string).map(plain).collect())
    }
}

pub fn plain(text: String) -> Rc<Written> {
    Rc::new(Written { text, items: None, has_names: true })
}

fn is_item(node: Source) -> bool {
    node.parent().is_some_and(|it| ["list", "tuple", "expression_list"].contains(&it.kind()))
}

pub fn has_names(node: Source) -> bool {
    node.descendants().iter().any(|it| it.kind() == "identifier")
}
