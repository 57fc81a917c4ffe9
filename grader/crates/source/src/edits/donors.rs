//! What right programs lend to edits: their constants, and their short statements.

use crate::syntax::node::Source;
use crate::syntax::variables::{Variables, is_member};
use model::Language;

/// How many of each kind are kept.
const MOST_OF_EACH: usize = 10;
const LONGEST_PIECE: usize = 200;
/// Stands for the one variable of a statement.
pub(super) const HOLE: &str = "\0";

/// Pieces of right programs. An edit that holds one is only for the staff.
#[derive(Clone, Default)]
pub struct Donors {
    pub(super) numbers: Vec<String>,
    /// Each with its quotes.
    pub(super) characters: Vec<String>,
    /// Each without its quotes.
    pub(super) strings: Vec<String>,
    /// Calls and returns that name at most one variable.
    pub(super) statements: Vec<(Language, String)>,
}

impl Donors {
    /// Adds the pieces of one file.
    pub fn add(&mut self, language: Language, source: &str) {
        let Some(tree) = crate::syntax::parse(language, source) else { return };
        let root = Source::root(&tree, source);
        *self = self.with_literals_of(root);
        let variables = Variables::of(language, root);
        // The statements that give the answer are near the end.
        for node in root.descendants().into_iter().rev() {
            if let Some(text) = with_hole(node, &variables) {
                keep(&mut self.statements, (language, text));
            }
        }
    }

    /// The numbers other than 0 and 1.
    pub fn numbers(&self) -> &[String] {
        &self.numbers
    }

    /// Adds the characters of an input, since a program may lack a case for one of them.
    pub fn add_input(&mut self, input: &str) {
        for character in input.chars().filter(char::is_ascii).take(LONGEST_PIECE) {
            let spelled = match character {
                '\n' | '\t' | '\'' | '\\' => character.escape_default().to_string(),
                _ if character.is_ascii_control() => continue,
                _ => character.to_string(),
            };
            keep(&mut self.characters, format!("'{spelled}'"));
        }
    }

    pub(super) fn with_literals_of(&self, root: Source) -> Donors {
        let mut all = self.clone();
        for node in root.descendants().into_iter().filter(|it| it.span().len() <= LONGEST_PIECE) {
            let text = node.text().trim().to_owned();
            if is_number(node) || (node.kind() == "preproc_arg" && text.parse::<f64>().is_ok()) {
                if !["0", "1"].contains(&text.as_str()) {
                    keep(&mut all.numbers, text);
                }
            } else if is_character(node) {
                keep(&mut all.characters, text);
            } else if let Some(content) = string_content(node) {
                keep(&mut all.strings, content.to_owned());
            }
        }
        all
    }
}

fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_OF_EACH && !list.contains(&item) {
        list.push(item);
    }
}

/// A call or a `return`, with a [`HOLE`] for its variable. `None` if it has two.
fn with_hole(statement: Source, variables: &Variables) -> Option<String> {
    let is_call = statement.kind() == "expression_statement"
        && statement.children().first().is_some_and(|it| {
            ["call", "call_expression", "method_invocation"].contains(&it.kind())
                || it.text().contains("cout")
        });
    let is_short = statement.span().len() <= LONGEST_PIECE && !statement.text().contains('\n');
    if !(is_call || statement.kind() == "return_statement") || !is_short {
        return None;
    }
    let mut names = statement.descendants();
    names
        .retain(|it| it.kind() == "identifier" && !is_member(*it) && variables.find(*it).is_some());
    let mut text = statement.text().to_owned();
    for name in names.iter().rev() {
        let start = name.span().start - statement.span().start;
        text.replace_range(start..start + name.span().len(), HOLE);
    }
    let reads_input = ["scanf", "gets"].iter().any(|word| text.contains(word));
    (!reads_input && names.iter().all(|it| it.text() == names[0].text())).then_some(text)
}

pub(super) fn is_number(node: Source) -> bool {
    let kinds = ["number_literal", "decimal_integer_literal", "decimal_floating_point_literal"];
    kinds.contains(&node.kind()) || matches!(node.kind(), "integer" | "float")
}

pub(super) fn is_character(node: Source) -> bool {
    matches!(node.kind(), "char_literal" | "character_literal")
}

/// The text between the quotes of a plain string on one line.
pub(super) fn string_content(node: Source<'_>) -> Option<&str> {
    if !matches!(node.kind(), "string_literal" | "string") {
        return None;
    }
    let is_path = node.parent().is_some_and(|parent| parent.kind() == "preproc_include");
    let content = node.text().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    (!is_path && !content.contains('\n') && !content.starts_with(['"', '\''])).then_some(content)
}
