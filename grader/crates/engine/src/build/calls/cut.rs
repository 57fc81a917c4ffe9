//! Cuts what does not compile out of a student's files, so that the other functions can be called.
//!
//! No line changes its number. A function with an error in its body gets a body that reports the
//! error. For any other error, its function or its line is blanked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::build::sources::code;
use model::text::{clip, has_word, one_line, pattern};
use model::{BuildNotice, Failure, FailureKind, Language, SourceSpan, Tree, file_name};
use source::definitions::{Definition, definitions, on_one_line};

/// A build gives up after this many rounds of cutting.
pub const MOST_ROUNDS: usize = 10;

static LOCATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:\S*ld\S*: )?(.+?):(\d+):(?:\d+:|\([^)\n]*\):)? +(?:(?:fatal )?(error): )?(.*)",
    )
});

/// An error, and what was cut out for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cut {
    /// The function's name. Empty for a line outside every function.
    pub name: String,
    pub message: String,
    pub at: SourceSpan,
}

impl Cut {
    pub fn failure(&self) -> Failure {
        let Cut { message, at, .. } = self;
        Failure::new(FailureKind::BuildFailed, format!("{}:{}: error: {message}", at.file, at.line))
            .at(Some(at.clone()))
    }
}

/// The error for a function in the file whose braces do not pair up, if it has one.
pub fn unpaired_brace(files: &Tree, path: &str) -> Option<Cut> {
    let function = functions_in(files, path).into_iter().find(|it| !it.is_balanced)?;
    let message = format!("the braces of `{}` do not pair up", function.name);
    Some(Cut {
        name: function.name,
        message,
        at: SourceSpan { file: path.to_owned(), line: function.line },
    })
}

/// Each error in a compiler's or a linker's `log` that is at a line in one of `files`.
/// For an error inside a library's template, that is the line which uses the template.
pub fn errors(log: &str, files: &Tree) -> Vec<Cut> {
    let mut errors = Vec::new();
    let mut user = None;
    let mut unplaced: Option<String> = None;
    for found in LOCATED.captures_iter(log) {
        let path = found[1].replace(".calls/../", "").replace("/./", "/");
        let is_it = |own: &&str| path == *own || path.ends_with(&format!("/{own}"));
        let file = files.paths().filter(is_it).max_by_key(|own| own.len());
        let file =
            file.filter(|file| !path.starts_with("/usr/") && !file.ends_with("pathgrade_calls.h"));
        let at =
            file.and_then(|it| Some(SourceSpan { file: it.into(), line: found[2].parse().ok()? }));
        let is_error = found.get(3).is_some() || found[4].contains("undefined reference");
        let message = is_error.then(|| one_line(&clip(found[4].trim(), 200)));
        match (message, at) {
            (Some(message), Some(at)) => errors.push(Cut { name: String::new(), message, at }),
            (Some(message), None) => match user.clone() {
                Some(at) => errors.push(Cut { name: String::new(), message, at }),
                None => unplaced = Some(message),
            },
            (None, Some(at)) => match unplaced.take() {
                Some(message) => errors.push(Cut { name: String::new(), message, at }),
                None if found[4].contains("required from") => user = Some(at),
                None => {}
            },
            (None, None) => {}
        }
    }
    errors
}

/// The cuts of one build.
#[derive(Default)]
pub struct Cutter {
    pub cuts: Vec<Cut>,
    /// The file and the line of each function that has lost its body.
    stubs: Vec<(String, u32)>,
}

impl Cutter {
    /// Cuts for the first of `errors`, and for those that cannot follow from it.
    /// Returns whether any file changed.
    pub fn cut(&mut self, files: &mut Tree, errors: &[Cut]) -> bool {
        let before = files.clone();
        let Some(first) = errors.first() else { return false };
        let functions = functions_in(files, &first.at.file);
        if let Some(unbalanced) = functions.iter().find(|function| !function.is_balanced) {
            // The compiler may have noticed it only in a later function.
            let is_inside = unbalanced.span.contains(&line_span(files, &first.at).start);
            let error = unpaired_brace(files, &first.at.file).filter(|_| !is_inside);
            self.cut_function(files, unbalanced, error.as_ref().unwrap_or(first));
            return *files != before;
        }
        let stubs = self.stubs.len();
        for (place, error) in errors.iter().enumerate() {
            let line = line_span(files, &error.at);
            let functions = functions_in(files, &error.at.file);
            let around =
                functions.iter().find(|it| it.span.start < line.end && line.start < it.span.end);
            let is_in_body = around.is_some_and(|it| it.body_start < line.start);
            let is_done =
                |it: &Definition| self.stubs[stubs..].contains(&(error.at.file.clone(), it.line));
            match around {
                Some(function) if is_done(function) => {}
                Some(function) if is_in_body || place == 0 => {
                    self.cut_function(files, function, error)
                }
                None if place == 0 => self.cut_line(files, line, error),
                _ => {}
            }
            if !is_in_body && place == 0 {
                break;
            }
        }
        *files != before
    }

    /// A class's first line cannot go alone. If the class only lacks a method, it gets a stub of it.
    fn cut_line(&mut self, files: &mut Tree, line: Range<usize>, error: &Cut) {
        let path = &error.at.file;
        let mut classes = definitions(path, &code(files, path).bytes).into_iter();
        let class = classes
            .find(|it| !it.is_function && it.span.start < line.end && line.start <= it.body_start);
        let name = match (class, abstract_method(files, &error.message)) {
            (Some(class), Some((name, header))) => {
                let stub = format!("{{ public {header} {}", stub(path, self.cuts.len()));
                replace(files, path, class.body_start..class.body_start + 1, &stub);
                name
            }
            (Some(class), None) => {
                replace(files, path, class.span, "");
                class.name
            }
            (None, _) => {
                replace(files, path, line, "");
                String::new()
            }
        };
        self.cuts.push(Cut { name, ..error.clone() });
    }

    fn cut_function(&mut self, files: &mut Tree, function: &Definition, error: &Cut) {
        let path = &error.at.file;
        // A function that calls a blanked one fails for that one's reason.
        let cause =
            self.cuts.iter().find(|it| !it.name.is_empty() && has_word(&error.message, &it.name));
        let cut = Cut { name: function.name.clone(), ..cause.unwrap_or(error).clone() };
        let number = self.cuts.len();
        if self.stubs.contains(&(path.clone(), function.line)) {
            return replace(files, path, function.span.clone(), "");
        }
        replace(files, path, function.body_start..function.span.end, &stub(path, number));
        self.stubs.push((path.clone(), function.line));
        self.cuts.push(cut);
    }

    /// Tells the student and the marker what was cut, if anything was.
    pub fn notice(&self) -> Option<BuildNotice> {
        let describe = |Cut { name, at, .. }: &Cut| match name.as_str() {
            "" => format!("line {} of {}", at.line, file_name(&at.file)),
            _ => name.clone(),
        };
        (!self.cuts.is_empty())
            .then(|| BuildNotice::CutOut(self.cuts.iter().map(describe).collect()))
    }
}

/// A body that reports the cut with this number.
fn stub(path: &str, number: usize) -> String {
    match Language::of(path) {
        Some(Language::Java) => {
            format!("{{ throw new java.lang.Error(\"pathgrade-broken {number}\"); }}")
        }
        _ => format!("{{ pathgrade_stop(\"broken\", \"{number}\"); }}"),
    }
}

/// The name and the declaration of the method that javac's `message` says a class lacks.
fn abstract_method(files: &Tree, message: &str) -> Option<(String, String)> {
    let name = message.split_once("does not override abstract method ")?.1.split('(').next()?;
    let result = r"[;{}]\s*(?:(?:public|protected|abstract)\s+)*([\w<>\[\]][\w<>\[\],. ]*?";
    let declared = pattern(&format!(r"{result} +{}\s*\([^()]*\))[\w\s,.]*;", regex::escape(name)));
    let header = files.paths().filter(|path| !path.starts_with(super::FOLDER)).find_map(|path| {
        let code = code(files, path);
        let mut found = declared.captures_iter(&code.bare).map(|it| on_one_line(&it[1]));
        found.find(|header| !header.starts_with("return "))
    });
    Some((name.to_owned(), header?))
}

fn functions_in(files: &Tree, path: &str) -> Vec<Definition> {
    let mut found = files.get(path).map(|text| definitions(path, text)).unwrap_or_default();
    found.retain(|definition| definition.is_function);
    found
}

fn line_span(files: &Tree, at: &SourceSpan) -> Range<usize> {
    let code = code(files, &at.file);
    let mut lengths = code.bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::len);
    let start = lengths.by_ref().take((at.line as usize).saturating_sub(1)).sum();
    start..start + lengths.next().unwrap_or_default()
}

/// Puts `with` in the place of `span`, and keeps its line ends.
pub fn replace(files: &mut Tree, path: &str, span: Range<usize>, with: &str) {
    let mut text = code(files, path).bytes.to_vec();
    let span = span.start.min(text.len())..span.end.min(text.len());
    let line_ends = text[span.clone()].iter().filter(|&&byte| byte == b'\n').count();
    text.splice(span, (with.to_owned() + &"\n".repeat(line_ends)).bytes());
    files.insert(path, text);
}
