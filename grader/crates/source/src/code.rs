//! What a build asks of a source file: its imports, macros, classes and `main`.
//!
//! These facts decide how work is built, so they must also hold for a file that the parser cannot
//! make sense of, as macros and mistakes often cause. Such a file is split into plain tokens, and
//! each line that looks like an import or a macro is parsed again by itself.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytes::Bytes;

use crate::syntax::node::Source;
use crate::syntax::tokens::{self, Token, TokenKind, language_of};
use crate::syntax::{Outline, python};
use model::Language;
use model::text::{as_utf8, has_word};

/// A larger file is a library or a table, and is not worth the time to parse whole.
const LARGEST_PARSED: usize = 128 << 10;
/// The cache is emptied when it has this many files, or bytes of source.
const MOST_CACHED_FILES: usize = 512;
const MOST_CACHED_BYTES: usize = 16 << 20;
/// At most this many lines of a file are parsed by themselves.
const MOST_LINES: usize = 5000;
/// A class with a longer name can have no file.
const LONGEST_CLASS_NAME: usize = 255;

/// The facts about one file. Each span is a range of `bare`, which is `bytes` and one more line end.
#[derive(Default)]
pub struct Code {
    /// The file, without a byte-order mark. Bytes that are not UTF-8 are kept.
    pub bytes: Bytes,
    /// Its text, with spaces in place of its comments and strings.
    pub bare: String,
    /// Whether the parser understood all of it.
    pub is_parsed: bool,
    pub comments: Vec<Range<usize>>,
    pub imports: Vec<Import>,
    pub macros: Vec<Macro>,
    /// Each `main` that is followed by a bracket.
    pub mains: Vec<Range<usize>>,
    /// Its Java `package` line.
    pub package: Option<Import>,
    /// Its Java classes, interfaces, enums and records.
    pub classes: Vec<Class>,
    /// Complete only if the file `is_parsed`.
    pub main_methods: Vec<MainMethod>,
}

/// An `#include` or an `import`.
pub struct Import {
    /// Such as `geo/point.h`, `os.path` or `java.util.*`.
    pub name: String,
    /// Whether it is a header in quotes, and not in angle brackets.
    pub is_quoted: bool,
    /// The whole statement.
    pub span: Range<usize>,
}

/// A `#define`.
pub struct Macro {
    pub name: String,
    pub uses_arguments: bool,
    pub span: Range<usize>,
}

/// A type that a Java file declares.
pub struct Class {
    pub name: String,
    pub is_public: bool,
    pub is_nested: bool,
}

/// A Java method at which a program can start.
pub struct MainMethod {
    /// As in a class file's name: `Outer$Inner`. Empty for a method outside every class.
    pub class: String,
    /// Whether it is `public static` and takes arguments, as it must before Java 25.
    pub is_classic: bool,
}

impl Code {
    /// The facts about the file at `path`.
    pub fn of(path: &str, bytes: &[u8]) -> Arc<Code> {
        // Rust has no parser here, and has the commonest kind of comment.
        Code::in_language(language_of(path).unwrap_or(Language::Rust), bytes)
    }

    /// One build asks about each file many times, so recent answers are kept.
    pub(crate) fn in_language(language: Language, bytes: &[u8]) -> Arc<Code> {
        type Cache = HashMap<(Language, Bytes), Arc<Code>>;
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);

        let key = (language, as_utf8(bytes));
        if let Some(code) = cache().get(&key) {
            return code.clone();
        }
        let code = Arc::new(Code::read(key.0, key.1.clone()));
        let mut cache = cache();
        let size: usize = cache.keys().map(|(_, bytes)| bytes.len()).sum();
        if cache.len() >= MOST_CACHED_FILES || size >= MOST_CACHED_BYTES {
            cache.clear();
        }
        cache.insert(key, code.clone());
        code
    }

    /// The full name of one of its classes.
    pub fn in_package(&self, class: &str) -> String {
        self.package
            .as_ref()
            .map_or(class.to_owned(), |package| format!("{}.{class}", package.name))
    }

    /// Its bytes, with spaces in place of `spans`. Every line keeps its number.
    pub fn without<'s>(&self, spans: impl IntoIterator<Item = &'s Range<usize>>) -> Vec<u8> {
        let mut bytes = self.bytes.to_vec();
        for span in spans {
            let part = bytes.iter_mut().take(span.end).skip(span.start);
            part.filter(|byte| !byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
        }
        bytes
    }

    fn read(language: Language, bytes: Bytes) -> Code {
        let text = readable(&bytes);
        let tree = (text.len() <= LARGEST_PARSED).then(|| tokens::parse(language, &text)).flatten();
        let mut code = Code { bytes, ..Code::default() };
        match &tree {
            Some(tree) if !tree.root_node().has_error() => {
                code.is_parsed = true;
                code.add_tokens(&text, tokens::of_tree(tree, &text));
                code.add_main_methods(Source::root(tree, &text));
            }
            _ => code.add_tokens(&text, tokens::plain(Some(language), &text, 0..text.len())),
        }
        // An error can cut a macro short. Python's imports may run over several lines.
        if let Some(tree) = tree.filter(|_| code.is_parsed || language == Language::Python) {
            code.add_statements(language, Source::root(&tree, &text), 0);
        }
        if !code.is_parsed {
            code.add_single_lines(language, &text);
        }
        code
    }

    fn add_tokens(&mut self, text: &str, tokens: impl IntoIterator<Item = Token>) {
        self.bare = text.to_owned();
        let mut previous = 0..0;
        let mut depth = 0_usize;
        let mut is_public = false;
        for Token { kind, span } in tokens {
            if matches!(kind, TokenKind::Comment | TokenKind::Text) {
                self.bare.replace_range(span.clone(), &" ".repeat(span.len()));
            }
            match (&text[previous.clone()], &text[span.clone()]) {
                _ if kind == TokenKind::Comment => {
                    self.comments.push(span);
                    continue;
                }
                ("main", "(") => self.mains.push(previous),
                ("class" | "interface" | "enum" | "record", name) if kind == TokenKind::Name => {
                    self.classes.push(Class { name: name.into(), is_public, is_nested: depth > 0 });
                }
                (_, "public") => is_public = true,
                (_, "{") => (depth, is_public) = (depth + 1, false),
                (_, "}") => (depth, is_public) = (depth.saturating_sub(1), false),
                _ => {}
            }
            previous = span;
        }
    }

    /// `root` is the parse of the text from `offset` on.
    fn add_statements(&mut self, language: Language, root: Source, offset: usize) {
        for node in root.descendants() {
            let span = offset + node.span().start..offset + node.span().end;
            let import = |name: String| Import { name, is_quoted: false, span: span.clone() };
            let java_name = || {
                let mut parts = node.children();
                parts.retain(|part| !part.kind().ends_with("annotation"));
                import(Vec::from_iter(parts.into_iter().map(Source::dotted)).join("."))
            };
            match node.kind() {
                "preproc_include" => {
                    // Any other path is a macro.
                    if let Some(path) = node.field("path").map(Source::text)
                        && path.starts_with(['"', '<'])
                    {
                        let name = path.trim_matches(['"', '<', '>']).replace('\\', "/");
                        self.imports
                            .push(Import { is_quoted: path.starts_with('"'), ..import(name) });
                    }
                }
                "preproc_def" | "preproc_function_def" => self.add_macro(node, offset),
                "package_declaration" => self.package = Some(java_name()),
                "import_declaration" => self.imports.push(java_name()),
                _ if language == Language::Python => {
                    let mut outline = Outline::default();
                    python::visit(node, &mut outline);
                    self.imports.extend(outline.includes.into_iter().map(|it| import(it.name)));
                }
                _ => {}
            }
        }
    }

    fn add_macro(&mut self, node: Source, offset: usize) {
        let Some(name) = node.field("name") else { return };
        let list = node.field("parameters");
        let end = offset + node.span().end;
        let body = self.bare.get(offset + list.unwrap_or(name).span().end..end).unwrap_or_default();
        let mut parameters = list.into_iter().flat_map(Source::children).map(Source::text);
        self.macros.push(Macro {
            name: name.text().to_owned(),
            uses_arguments: parameters.any(|it| has_word(body, it)) || body.contains("__VA_ARGS__"),
            span: offset + node.span().start..end,
        });
    }

    /// A mistake can hide the lines after it from the parser.
    fn add_single_lines(&mut self, language: Language, text: &str) {
        let mut text = text.to_owned();
        for comment in &self.comments {
            text.replace_range(comment.clone(), &" ".repeat(comment.len()));
        }
        // In `"lib\utils.h"`, the parser would find a bad escape.
        let text = text.replace("\\\r\n", "   ").replace("\\\n", "  ").replace('\\', "/");
        let lines = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.trim_start().len(), line.trim_start()))
        });
        let is_wanted = |line: &str| {
            line.starts_with('#') || line.starts_with("package") || line.contains("import")
        };
        for (offset, line) in lines.filter(|(_, line)| is_wanted(line)).take(MOST_LINES) {
            if let Some(tree) = tokens::parse(language, line) {
                self.add_statements(language, Source::root(&tree, line), offset);
            }
        }
    }

    fn add_main_methods(&mut self, root: Source) {
        let mut unvisited = vec![(root, String::new(), false)];
        while let Some((body, class, is_interface)) = unvisited.pop() {
            for member in body.children() {
                let name = member.field("name").map_or("", Source::text);
                match member.kind() {
                    "method_declaration" if name == "main" => {
                        let is_classic = is_classic_main(member, is_interface);
                        let method = |is_classic| MainMethod { class: class.clone(), is_classic };
                        self.main_methods.extend(is_classic.map(method));
                    }
                    "enum_body_declarations" => unvisited.push((member, class.clone(), false)),
                    kind @ ("class_declaration"
                    | "interface_declaration"
                    | "enum_declaration"
                    | "record_declaration")
                        if class.len() < LONGEST_CLASS_NAME =>
                    {
                        let inner =
                            if class.is_empty() { name.into() } else { format!("{class}${name}") };
                        let is_interface = kind == "interface_declaration";
                        unvisited
                            .extend(member.field("body").map(|body| (body, inner, is_interface)));
                    }
                    _ => {}
                }
            }
        }
    }
}

/// `None` if no version of Java can start at the method.
fn is_classic_main(method: Source, is_in_interface: bool) -> Option<bool> {
    let parameters = method.field("parameters")?.children();
    let takes_args = matches!(parameters[..], [only] if has_word(only.text(), "String")
        && only.text().matches('[').count() + only.text().matches("...").count() == 1);
    let modifiers = method.children().into_iter().find(|child| child.kind() == "modifiers");
    let is = |word| modifiers.is_some_and(|modifiers| has_word(modifiers.text(), word));
    let can_start = method.field("type")?.text() == "void" && (takes_args || parameters.is_empty());
    can_start.then(|| takes_args && is("static") && (is("public") || is_in_interface))
}

/// `bytes` as text that the parser can read, with every byte in its place and a last line end.
fn readable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &"?".repeat(chunk.invalid().len());
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    // A comment that never ends would hide the `main` of a file that has only that mistake.
    let (closed, rest) = text.split_at(text.rfind("*/").unwrap_or(0));
    format!("{closed}{}\n", rest.replace("/*", "/ "))
}

#[cfg(test)]
mod tests;
