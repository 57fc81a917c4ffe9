//! Finds the functions and classes in a file, even if it does not compile.
//!
//! A parser loses its way after a missing brace, and that is just when a broken function has to
//! be told from its neighbours. So this goes by brackets, and by indentation where those fail.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::code::Code;
use model::Language;
use model::text::{decode, pattern};

/// A function's name and parameters, up to the brace of its body.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?: (\w+) \s* (?: <[^<>;{}()]*> )? \s* :: \s* )?
        ( operator \s* (?: \(\) | [^\s\w(]+ ) | ~? \w+ ) \s*
        \( ( (?: [^(){};] | \{\} | \( [^(){};]* \) )* ) \)
        (?: \s* (?: const | noexcept | override | final ) | \s* throws [\w\s,.]+ | \s* -> [^;{}]+
          | \s* : (?: \s* [\w:<>]+ \s* (?: \( [^;{}]* \) | \{ [^;{}]* \} ) \s* ,? )+ )*
        \s* \{",
    )
});
static CLASS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:class|struct|interface|enum|record)\s+(\w+)\b\s*(?:[\w:<][^;{}()=]*|\([^;{}]*)?\{",
    )
});
static TYPEDEF: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\btypedef\s+struct\s*\w*\s*(?:\{[^{}]*\})?\s*(\w+)\s*;"));
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^([ \t]*)(?:(?:async +)?(def|class) +(\w+)[ \t]*(\([^()]*\))?|(\w+) *=[^=])")
});
/// The work grows with the square of their number. A loop or an `if` counts too.
const MOST_DEFINITIONS: usize = 5000;
const KEYWORDS: [&str; 9] =
    ["if", "for", "while", "switch", "catch", "synchronized", "try", "return", "sizeof"];

/// One function, method or class. In Python, also a variable at the top of the file.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// The class that it is in. Empty if there is none.
    pub class: String,
    pub is_function: bool,
    /// Whether it is inside a Python function, where no call can reach it.
    pub is_local: bool,
    /// Its declaration, on one line.
    pub header: String,
    /// The text between its brackets.
    pub parameters: String,
    pub line: u32,
    /// Where the whole of it is, in bytes. Empty in Python.
    pub span: Range<usize>,
    /// Where a function's body starts, at its brace.
    pub body_start: usize,
    /// Whether each brace in it has its partner.
    pub is_balanced: bool,
}

/// The definitions in the file at `path`, in the order of the text.
pub fn definitions(path: &str, bytes: &[u8]) -> Vec<Definition> {
    if Language::of(path) == Some(Language::Python) {
        return in_python(&decode(bytes));
    }
    let code = Code::of(path, bytes);
    let text = without_directives(&code.bare);
    let mut found = functions(&text);
    let mut classes = Vec::new();
    for class in
        CLASS.captures_iter(&text).chain(TYPEDEF.captures_iter(&text)).take(MOST_DEFINITIONS)
    {
        let whole = class.get_match().range();
        if found
            .iter()
            .all(|function| !(function.body_start..function.span.end).contains(&whole.start))
        {
            let end = closing_brace(&text, whole.end - 1).unwrap_or(text.len());
            let end = if text[whole.clone()].ends_with(';') { whole.end } else { end };
            classes.push(Definition::at(&text, &class[1], whole.start..end, whole.end - 1));
        }
    }
    for function in found.iter_mut().filter(|function| function.class.is_empty()) {
        let around = classes.iter().rfind(|class| class.span.contains(&function.body_start));
        function.class = around.map(|class| class.name.clone()).unwrap_or_default();
    }
    found.append(&mut classes);
    found.sort_by_key(|definition| definition.span.start);
    found
}

impl Definition {
    fn at(text: &str, name: &str, span: Range<usize>, body_start: usize) -> Definition {
        Definition {
            name: name.to_owned(),
            class: String::new(),
            is_function: false,
            is_local: false,
            header: on_one_line(&text[span.start..body_start]),
            parameters: String::new(),
            line: text[..span.start].matches('\n').count() as u32 + 1,
            span,
            body_start,
            is_balanced: true,
        }
    }
}

pub fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The text with spaces in place of its `#` lines.
fn without_directives(bare: &str) -> String {
    let mut is_continued = false;
    let lines = bare.split_inclusive('\n').map(|line| {
        let is_directive = is_continued || line.trim_start().starts_with('#');
        is_continued = is_directive && line.trim_end().ends_with('\\');
        if is_directive { " ".repeat(line.len() - 1) + "\n" } else { line.to_owned() }
    });
    lines.collect()
}

fn functions(text: &str) -> Vec<Definition> {
    let mut headers = Vec::new();
    for header in FUNCTION.captures_iter(text).take(MOST_DEFINITIONS) {
        let whole = header.get_match().range();
        let start = declaration_start(text, whole.start);
        let words: Vec<_> = text[start..whole.start].split_whitespace().collect();
        let is_other = words.iter().any(|word| ["new", "record", "else"].contains(word));
        if !KEYWORDS.contains(&&header[2]) && !is_other {
            let class = header.get(1).map_or("", |class| class.as_str()).to_owned();
            let found = Definition::at(text, &header[2], start..whole.end, whole.end - 1);
            let parameters = on_one_line(&header[3]);
            headers.push(Definition { class, parameters, is_function: true, ..found });
        }
    }
    let is_balanced = text.matches('{').count() == text.matches('}').count();
    let mut found: Vec<Definition> = Vec::new();
    for (place, header) in headers.iter().enumerate() {
        if found.last().is_some_and(|last| header.body_start < last.span.end) {
            continue;
        }
        let end = match closing_brace(text, header.body_start) {
            Some(end) if is_balanced => end,
            _ => end_by_indentation(text, header, &headers[place + 1..]),
        };
        let is_balanced = closing_brace(text, header.body_start) == Some(end);
        found.push(Definition { span: header.span.start..end, is_balanced, ..header.clone() });
    }
    found
}

/// Where the declaration starts whose name is at `name`.
fn declaration_start(text: &str, name: usize) -> usize {
    let mut start = text[..name].rfind([';', '{', '}']).map_or(0, |end| end + 1);
    for label in ["public:", "private:", "protected:"] {
        start += text[start..name].rfind(label).map_or(0, |at| at + label.len());
    }
    name - text[start..name].trim_start().len()
}

/// The end of the block that opens at `open`.
fn closing_brace(text: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    let length = text[open..].bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    length.map(|length| open + length + 1)
}

/// A function ends before the next that is no further indented, or before its class's last brace.
fn end_by_indentation(text: &str, function: &Definition, later: &[Definition]) -> usize {
    let indent = |at: usize| {
        let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..];
        line.len() - line.trim_start_matches([' ', '\t']).len()
    };
    let own = indent(function.span.start);
    let next = later.iter().map(|it| it.span.start).find(|&start| indent(start) <= own);
    let body = function.body_start..next.unwrap_or(text.len());
    let closers = text[body.clone()].match_indices('}').map(|(at, _)| body.start + at);
    let starts_line = |at: usize| text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
    let outer = closers.clone().find(|&at| starts_line(at) && indent(at) < own);
    let end = outer.unwrap_or(body.end);
    // What follows its last brace, such as a field, is not part of it.
    let last = closers.take_while(|&at| at < end).last().filter(|&at| indent(at) == own);
    last.map_or(body.start + text[body.start..end].trim_end().len(), |at| at + 1)
}

fn in_python(text: &str) -> Vec<Definition> {
    let mut found = Vec::new();
    // The indentation of each open definition, its name, and whether it is a function.
    let mut around: Vec<(usize, &str, bool)> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for header in PYTHON.captures_iter(text) {
        let indent = header[1].len();
        let Some(name) = header.get(3).or(header.get(5).filter(|_| indent == 0)) else { continue };
        around.retain(|&(outer, ..)| outer < indent);
        line += text[counted..name.start()].matches('\n').count() as u32;
        counted = name.start();
        let is_function = header.get(2).is_some_and(|word| word.as_str() == "def");
        let parameters = on_one_line(header.get(4).map_or("", |list| list.as_str()));
        found.push(Definition {
            class: around.last().filter(|it| !it.2).map_or("", |it| it.1).to_owned(),
            is_function,
            is_local: around.iter().any(|it| it.2),
            header: format!("{}{parameters}", name.as_str()),
            parameters: parameters.trim_matches(['(', ')']).to_owned(),
            line,
            ..Definition::at("", name.as_str(), 0..0, 0)
        });
        around.extend(header.get(2).map(|_| (indent, name.as_str(), is_function)));
    }
    found
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn functions_in(path: &str, text: &str) -> Vec<(String, bool)> {
        let found = definitions(path, text.as_bytes()).into_iter().filter(|it| it.is_function);
        found.map(|it| (on_one_line(&text[it.span]), it.is_balanced)).collect()
    }

    #[test]
    fn a_missing_or_extra_brace_stays_in_its_function() {
        let text = "class A {\n  int f() {\n    if (x) {\n  }\n  int n;\n  int g() {\n  }\n}\n";
        let both = [("int f() { if (x) { }".into(), false), ("int g() { }".into(), true)];
        assert_eq!(functions_in("A.java", text), both);
        let text = "#define N 3\nint f(void) {\n  }\n  return 1;\n}\nint g(int a[]) { }\n";
        let both =
            [("int f(void) { } return 1; }".into(), false), ("int g(int a[]) { }".into(), true)];
        assert_eq!(functions_in("a.c", text), both);
    }

    #[test]
    fn every_definition_lies_inside_its_file_however_that_is_mangled() {
        let pieces: Vec<_> =
            "class |A|é|f|(|)|{|}|;|\n|  |#if|/*|*/|\"|def |:|::|<|>|typedef struct |=|\\"
                .split('|')
                .collect();
        let mut random = ChaCha8Rng::seed_from_u64(27);
        let mut count = 0;
        for path in ["a.cpp", "A.java", "a.py"].into_iter().cycle().take(3000) {
            let mut text = Vec::from_iter(
                "class A {\n  int f() {\n  }\n}\ndef g(x):\n".split_inclusive([' ', '\n']),
            );
            for _ in 0..random.random_range(0..12) {
                text.insert(
                    random.random_range(0..=text.len()),
                    pieces.choose(&mut random).unwrap(),
                );
            }
            let text = text.concat();
            for found in definitions(path, text.as_bytes()) {
                count += 1;
                let Range { start, end } = found.span.clone();
                assert!(
                    start <= found.body_start
                        && found.body_start <= end
                        && end <= text.len() + "\n".len(),
                    "{text:?}: {found:?}"
                );
            }
        }
        assert!(count > 1000);
    }

    #[test]
    fn a_method_knows_its_class() {
        let text = "template <class T> class A { public: A(int n) : n(n), m{1} {} };\nint B::f() const { for (;;) {} }";
        let found = definitions("a.cpp", text.as_bytes());
        let names = Vec::from_iter(found.iter().map(|it| format!("{}.{}", it.class, it.name)));
        assert_eq!(names, [".A", "A.A", "B.f"]);
    }
}
