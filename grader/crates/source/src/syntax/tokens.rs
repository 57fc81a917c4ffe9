//! Splits a source file into tokens: by its parse where there is one, and else by a plain pattern.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, ParseOptions, ParseState, Tree};

use super::{LARGEST_SOURCE, parser};
use model::text::pattern;
use model::{Language, is_header};

/// The parser reports once in a hundred steps. Recovering from errors can take far more than this.
const BYTES_FOR_EACH_REPORT: usize = 10;

/// One word or symbol of a program.
pub struct Token {
    pub kind: TokenKind,
    /// Where it is, in bytes.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Keyword,
    /// A type that the language has built in.
    Type,
    Name,
    Number,
    /// A string or a character.
    Text,
    Comment,
    Symbol,
}

/// The tokens of the file at `path`, in order.
pub fn of_file(path: &str, source: &str) -> Vec<Token> {
    let language = language_of(path);
    match language.and_then(|language| parse(language, source)) {
        Some(tree) => of_tree(&tree, source),
        None => plain(language, source, 0..source.len()).collect(),
    }
}

/// A header is read as C++, which has nearly all of C.
pub fn language_of(path: &str) -> Option<Language> {
    if is_header(path) { Some(Language::Cpp) } else { Language::of(path) }
}

/// `None` if the language has no parser here, or the text is too much work to parse.
pub fn parse(language: Language, source: &str) -> Option<Tree> {
    let mut parser = parser(language).filter(|_| source.len() <= LARGEST_SOURCE)?;
    let mut reports = 0;
    let mut gives_up = |_: &ParseState| {
        reports += 1;
        reports > source.len() / BYTES_FOR_EACH_REPORT + 100
    };
    let options = ParseOptions::new().progress_callback(&mut gives_up);
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// The tokens of a parsed file.
pub(crate) fn of_tree(tree: &Tree, source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if node.kind() == "preproc_arg" {
            tokens.extend(plain(Some(Language::C), source, node.byte_range()));
        } else if let Some(kind) = kind_of(node) {
            tokens.push(Token { kind, span: node.byte_range() });
        } else if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                tokens.retain(|it| source.get(it.span.clone()).is_some_and(|it| !it.is_empty()));
                return tokens;
            }
        }
    }
}

/// `None` for a node that is made of several tokens.
pub fn kind_of(node: Node) -> Option<TokenKind> {
    let name = node.kind();
    let kind = match name {
        _ if !node.is_named() => {
            let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '#');
            if is_word { TokenKind::Keyword } else { TokenKind::Symbol }
        }
        "comment" | "line_comment" | "block_comment" => TokenKind::Comment,
        "string" | "string_literal" | "raw_string_literal" | "system_lib_string"
        | "char_literal" | "character_literal" => TokenKind::Text,
        "primitive_type"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type"
        | "void_type" => TokenKind::Type,
        _ if node.child_count() > 0 => return None,
        "integer" | "float" => TokenKind::Number,
        "true" | "false" | "null_literal" | "none" | "this" | "auto" => TokenKind::Keyword,
        _ if name.ends_with("_literal") => TokenKind::Number,
        _ => TokenKind::Name,
    };
    Some(kind)
}

/// The tokens in `span`, for text that is not parsed.
pub fn plain(
    language: Option<Language>,
    source: &str,
    span: Range<usize>,
) -> impl Iterator<Item = Token> {
    const REST: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\w+|\S"#;
    static SLASHES: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"//.*|/\*(?s:.*?)(?:\*/|\z)|{REST}")));
    static HASHES: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("#.*|{REST}")));

    let has_slashes = language.is_some_and(|language| language.spec().line_comment == "//");
    let lexer = if has_slashes { &SLASHES } else { &HASHES };
    lexer.find_iter(source.get(span.clone()).unwrap_or_default()).map(move |found| {
        let kind = match found.as_str().as_bytes() {
            [b'/', b'/' | b'*', ..] => TokenKind::Comment,
            [b'#', ..] if !has_slashes => TokenKind::Comment,
            [b'"' | b'\'', _, ..] => TokenKind::Text,
            [b'0'..=b'9', ..] => TokenKind::Number,
            [first] if *first != b'_' && first.is_ascii_punctuation() => TokenKind::Symbol,
            _ => TokenKind::Name,
        };
        Token { kind, span: span.start + found.start()..span.start + found.end() }
    })
}
