//! The variables whose values a run of C, C++ or Java can show.

use std::ops::Range;

use super::node::Source;
use super::variables::{function_around, name_and_shape};
use model::Language;
use model::text::pattern;

/// A variable that can be shown.
pub struct Watched {
    pub name: String,
    /// The type of it or of its items, as written but with no spaces.
    pub item: String,
    pub shape: Shape,
    /// The bytes in which it can be named.
    pub scope: Range<usize>,
    /// Whether it is a local that is declared without a value.
    pub starts_unset: bool,
}

/// How a variable holds its items.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    One,
    Array,
    /// A `string` or a `vector` in C++.
    Container,
}

/// The numbers, strings and flat arrays of `source`. In Java, any local.
pub fn watched(language: Language, source: &str) -> Vec<Watched> {
    let Some(tree) = super::parse(language, source) else { return Vec::new() };
    let root = Source::root(&tree, source);
    let number = r"(?:unsigned|signed|long|short|int|char|float|double|bool|size_t|u?int\d+_t)+";
    let plain = pattern(&format!("^{number}$"));
    let container = pattern(&format!(r"^(?:std\.)?(?:string|vector<({number})>)$"));
    let mut all = Vec::new();
    for node in root.descendants() {
        let is_local = matches!(node.kind(), "declaration" | "local_variable_declaration");
        let is_parameter = matches!(node.kind(), "parameter_declaration" | "formal_parameter");
        let is_item = matches!(node.kind(), "for_range_loop" | "enhanced_for_statement");
        let Some(kind) = node.field("type").filter(|_| is_local || is_parameter || is_item) else {
            continue;
        };
        for declarator in [node.fields("declarator"), node.fields("name")].concat() {
            // The parser takes `vector<int> sums(count);` for a prototype.
            let is_built = is_local
                && declarator.kind() == "function_declarator"
                && function_around(node).is_some();
            let named = declarator
                .field("declarator")
                .filter(|_| is_built && container.is_match(&kind.dotted()));
            let Some((name, stars)) = name_and_shape(named.unwrap_or(declarator)) else { continue };
            let around = if is_parameter { function_around(node) } else { node.parent() };
            let Some(around) = around.map(|it| if is_item { node } else { it }) else { continue };
            let mut item = kind.dotted();
            let is_array = declarator
                .field("declarator")
                .filter(|_| declarator.field("value").is_some())
                .unwrap_or(declarator)
                .kind()
                == "array_declarator";
            let shape = match (stars.len(), container.captures(&item.clone())) {
                _ if language == Language::Java => Shape::One,
                (0, None) if plain.is_match(&item) => Shape::One,
                (1, None) if plain.is_match(&item) && is_array && !is_parameter => Shape::Array,
                (0, Some(found)) if !item.contains("bool") => {
                    item = found.get(1).map_or("char", |it| it.as_str()).to_owned();
                    Shape::Container
                }
                _ => continue,
            };
            let start = if is_item {
                node.field("body").unwrap_or(node).span().start
            } else {
                node.span().end
            };
            let is_kept = ["static", "extern"].iter().any(|word| node.text().starts_with(word));
            all.push(Watched {
                name: name.to_owned(),
                item,
                shape,
                scope: start..around.span().end,
                starts_unset: is_local
                    && !is_kept
                    && shape != Shape::Container
                    && declarator.field("value").is_none()
                    && function_around(node).is_some(),
            });
        }
    }
    all
}
