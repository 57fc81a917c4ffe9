//! A file's tokens in a normal form, which the usual ways of disguising a copy do not change.
//!
//! Layout, brackets, imports and modifiers are left out. A `for` loop is written as a `while` loop,
//! `a > b` as `b < a`, and both `i++` and `i = i + 1` as `i += 1`.

use tree_sitter::{Node, TreeCursor};

use super::tokens::{self, Token, TokenKind};
use model::Language;

const LEFT_OUT_SYMBOLS: [&str; 8] = ["(", ")", "{", "}", ",", ";", "::", ":"];

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Counted from 1.
    pub line: u32,
}

/// How a file was read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Parsed,
    /// Its language has no parser here.
    Plain,
    /// The parser could make little of it, so it was split into plain tokens.
    Unparsable,
}

/// What is still to be written, in the order of the normal form.
enum Step<'a> {
    Visit(Node<'a>),
    Write(TokenKind, &'static str),
}

/// The words of the file at `path`, with its comments.
pub fn words<'a>(path: &str, source: &'a str) -> (Vec<Word<'a>>, Reading) {
    let language = tokens::language_of(path);
    let Some(parsed) = language.filter(|&language| super::parser(language).is_some()) else {
        return (plain_words(language, source), Reading::Plain);
    };
    match tokens::parse(parsed, source).filter(|tree| !tree.root_node().is_error()) {
        Some(tree) => (parsed_words(tree.root_node(), source), Reading::Parsed),
        None => (plain_words(language, source), Reading::Unparsable),
    }
}

fn parsed_words<'a>(root: Node, source: &'a str) -> Vec<Word<'a>> {
    let mut words: Vec<Word> = Vec::new();
    let mut cursor = root.walk();
    // A loop, because a student's nesting could overflow the stack of a recursive walk.
    let mut steps = vec![Step::Visit(root)];
    while let Some(step) = steps.pop() {
        let node = match step {
            Step::Visit(node) => node,
            Step::Write(kind, text) => {
                words.push(Word { kind, text, line: words.last().map_or(1, |word| word.line) });
                continue;
            }
        };
        if let Some(kind) = tokens::kind_of(node) {
            let text = text_of(node, source);
            if !text.is_empty() && !LEFT_OUT_SYMBOLS.contains(&text) && text != "std" {
                words.push(Word { kind, text, line: node.start_position().row as u32 + 1 });
            }
        } else {
            let first = steps.len();
            add_inside(node, source, &mut cursor, &mut steps);
            steps[first..].reverse();
        }
    }
    words
}

/// Adds the steps for what is inside `node`, in order.
fn add_inside<'t>(
    node: Node<'t>,
    source: &str,
    cursor: &mut TreeCursor<'t>,
    steps: &mut Vec<Step<'t>>,
) {
    let rewritten = match node.kind() {
        "preproc_include"
        | "import_declaration"
        | "package_declaration"
        | "using_declaration"
        | "import_statement"
        | "import_from_statement"
        | "modifiers"
        | "type_qualifier"
        | "storage_class_specifier" => return,
        "for_statement" => as_while_loop(node, cursor),
        "binary_expression" | "comparison_operator" => as_less_than(node),
        "update_expression" => as_addition(node, source),
        "assignment_expression" | "assignment" => as_compound_assignment(node, source),
        _ => None,
    };
    match rewritten {
        Some(rewritten) => steps.extend(rewritten),
        None => steps.extend(node.children(cursor).map(Step::Visit)),
    }
}

fn as_while_loop<'t>(node: Node<'t>, cursor: &mut TreeCursor<'t>) -> Option<Vec<Step<'t>>> {
    node.child_by_field_name("condition")?;
    let mut steps = Vec::new();
    for field in ["initializer", "init", "condition", "body", "update"] {
        if field == "condition" {
            steps.push(Step::Write(TokenKind::Keyword, "while"));
        }
        steps.extend(node.children_by_field_name(field, cursor).map(Step::Visit));
    }
    Some(steps)
}

fn as_less_than(node: Node) -> Option<Vec<Step>> {
    let flipped = match node.child(1).filter(|_| node.child_count() == 3)?.kind() {
        ">" => "<",
        ">=" => "<=",
        _ => return None,
    };
    let operator = Step::Write(TokenKind::Symbol, flipped);
    Some(vec![Step::Visit(node.child(2)?), operator, Step::Visit(node.child(0)?)])
}

fn as_addition<'t>(node: Node<'t>, source: &str) -> Option<Vec<Step<'t>>> {
    let text = text_of(node, source);
    let operator = if text.starts_with("++") || text.ends_with("++") { "+=" } else { "-=" };
    Some(vec![
        Step::Visit(node.named_child(0)?),
        Step::Write(TokenKind::Symbol, operator),
        Step::Write(TokenKind::Number, "1"),
    ])
}

fn as_compound_assignment<'t>(node: Node<'t>, source: &str) -> Option<Vec<Step<'t>>> {
    let target = node.child_by_field_name("left")?;
    let value = node.child_by_field_name("right")?;
    let operator = match value.child_by_field_name("operator")?.kind() {
        "+" => "+=",
        "-" => "-=",
        "*" => "*=",
        "/" => "/=",
        _ => return None,
    };
    let repeated = value.child_by_field_name("left")?;
    if node.child(1)?.kind() != "=" || text_of(repeated, source) != text_of(target, source) {
        return None;
    }
    let operand = Step::Visit(value.child_by_field_name("right")?);
    Some(vec![Step::Visit(target), Step::Write(TokenKind::Symbol, operator), operand])
}

fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

fn plain_words(language: Option<Language>, source: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    let mut starts_statement = true;
    for Token { mut kind, span } in tokens::plain(language, source, 0..source.len()) {
        let line_feeds = source[counted..span.start].matches('\n').count() as u32;
        line += line_feeds;
        counted = span.start;
        let text = &source[span.clone()];
        // An instruction's name is what a line of assembly does. A label or a register can be renamed.
        if language == Some(Language::Assembly)
            && (starts_statement || line_feeds > 0)
            && kind == TokenKind::Name
            && !source[span.end..].starts_with(':')
        {
            kind = TokenKind::Keyword;
        }
        starts_statement = text == ":";
        if !LEFT_OUT_SYMBOLS.contains(&text) {
            words.push(Word { kind, text, line });
        }
    }
    words
}
