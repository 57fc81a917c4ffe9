//! Gives the variables of all of a file's functions names that can stand side by side.

use std::collections::{BTreeMap, BTreeSet};

use crate::syntax::node::Source;

/// How the names of one function are spelled, so that they are apart from all others in use.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub names: BTreeMap<&'a str, String>,
    pub class: Option<&'a str>,
    /// The class's own variables, which a method reads from `self`.
    pub attributes: BTreeMap<&'a str, String>,
}

impl<'a> Scope<'a> {
    /// The scope of a statement, if it is in a class's body.
    pub fn in_class(&self, statement: Source<'a>) -> Scope<'a> {
        let mut scope = self.clone();
        scope.names.extend(class_variables(statement));
        scope
    }
}

/// The variables of the class whose body has `statement`, each with a name of its own.
pub fn class_variables(statement: Source<'_>) -> BTreeMap<&str, String> {
    let body = statement.parent();
    let Some(class) = body.and_then(|it| it.parent()?.field("name")) else {
        return BTreeMap::new();
    };
    let inside = body.into_iter().flat_map(Source::children).flat_map(Source::children);
    let names = inside.filter(|it| it.kind() == "assignment").filter_map(|it| it.field("left"));
    names.map(|it| (it.text(), format!("{}_{}", class.text(), it.text()))).collect()
}

/// The text of `node`, with the names of `scope`, and `self_x` for `self.x`.
pub fn spelled(node: Source, scope: &Scope) -> String {
    let (mut text, mut done) = (String::new(), node.span().start);
    // What stands after a dot, or before `=` in a call, is no variable.
    let mut labels = BTreeSet::new();
    for inner in node.descendants() {
        let (span, new) = match (inner.kind(), &inner.children()[..]) {
            ("attribute", &[object, name])
                if ["self", "cls"].contains(&object.text())
                    && !name.text().starts_with("assert") =>
            {
                let known = scope.attributes.get(name.text()).cloned();
                (inner.span(), known.unwrap_or_else(|| format!("self_{}", name.text())))
            }
            ("attribute", &[_, label]) | ("keyword_argument", &[label, _]) => {
                labels.insert(label.span().start);
                continue;
            }
            ("identifier", _) if !labels.contains(&inner.span().start) => {
                let Some(new) = scope.names.get(inner.text()) else { continue };
                (inner.span(), new.clone())
            }
            _ => continue,
        };
        if span.start >= done {
            text += &node.file[done..span.start];
            text += &new;
            done = span.end;
        }
    }
    text + &node.file[done..node.span().end]
}
