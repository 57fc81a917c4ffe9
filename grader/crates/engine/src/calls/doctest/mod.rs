//! Reads the examples in a doctest, as Python's `doctest` module does.
//!
//! A case's input is its examples without their answers, after the earlier ones that it needs.
//! Its golden output is its own examples with their answers.

mod blocks;
mod judge;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::reply::{Reply, ended_after};
pub use blocks::{Block, blocks};
pub(super) use judge::judge;
use model::text::{pattern, with_line_feeds};
use model::{Ending, Execution, Signatures};
use regex::Regex;
use source::call::{self, NameUses};

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)#\s*doctest:\s*([^\n'"]*)$"#));
const OPTIONS: [&str; 6] = [
    "ELLIPSIS",
    "NORMALIZE_WHITESPACE",
    "IGNORE_EXCEPTION_DETAIL",
    "SKIP",
    "DONT_ACCEPT_TRUE_FOR_1",
    "DONT_ACCEPT_BLANKLINE",
];

/// The end of the message for a block that passes by itself.
pub const ONLY_AFTER_OTHERS: &str = "it passes alone, so the earlier examples left something \
    behind, as in a global, a class's own variable or a default argument";

/// One `>>>` statement, and what it should show.
#[derive(Clone, Debug)]
pub struct Example {
    pub source: String,
    /// Each of its lines has a line end.
    pub want: String,
    /// Counted from 1.
    pub line: usize,
    /// Whether a blank line, or any other text, is between it and the one before.
    starts_block: bool,
}

impl Example {
    fn options(&self) -> impl Iterator<Item = &str> {
        let lists = DIRECTIVE.captures_iter(&self.source).filter_map(|found| found.get(1));
        lists.flat_map(|list| list.as_str().split([',', ' '])).filter(|option| !option.is_empty())
    }

    fn has_option(&self, name: &str) -> bool {
        self.options().any(|option| option.strip_prefix('+') == Some(name))
    }

    /// The function or the method that it calls last, if it only makes a call.
    fn called(&self) -> Option<String> {
        let statements = call::parse(&self.source).ok()?;
        let [only] = &statements[..] else { return None };
        Some(only.call().filter(|_| only.is_shown)?.name.clone())
    }

    /// Whether it expects output, and not silence or an exception.
    fn wants_output(&self) -> bool {
        !self.want.is_empty() && !self.want.trim_start().starts_with("Traceback (")
    }

    /// Whether it checks that a function which prints elsewhere prints nothing here.
    fn wants_silence(&self, printing: &BTreeSet<String>) -> bool {
        self.want.is_empty() && self.called().is_some_and(|name| printing.contains(&name))
    }

    /// Its source, with the prompts.
    fn prompted(&self) -> String {
        let lines = self.source.split('\n').enumerate();
        lines
            .map(|(place, line)| format!("{} {line}\n", if place == 0 { ">>>" } else { "..." }))
            .collect()
    }

    fn with_answer(&self) -> String {
        self.prompted() + &self.want
    }
}

/// The examples in `text`. The error has its line.
pub fn examples(text: &str) -> Result<Vec<Example>, (usize, String)> {
    let text = with_line_feeds(text);
    let mut lines = (1..).zip(text.lines().map(|it| without_tabs(it.trim_end()))).peekable();
    let mut examples = Vec::new();
    let mut starts_block = true;
    while let Some((line, first)) = lines.next() {
        let indent = first.len() - first.trim_start_matches(' ').len();
        if !first[indent..].starts_with(">>>") {
            starts_block = true;
            continue;
        }
        let after_prompt = |number, text: &str| match &text.trim_start_matches(' ')[3..] {
            "" => Ok(String::new()),
            rest => rest
                .strip_prefix(' ')
                .map(String::from)
                .ok_or((number, "the prompt needs a space after it".to_owned())),
        };
        let mut source = after_prompt(line, &first)?;
        while let Some((number, next)) = lines.next_if(|(_, it)| it.trim_start().starts_with("..."))
        {
            source = format!("{source}\n{}", after_prompt(number, &next)?);
        }
        let mut want = String::new();
        let is_answer = |line: &str| !line.is_empty() && !line.starts_with(">>>") && line != "```";
        while let Some((number, next)) = lines.next_if(|(_, it)| is_answer(it.trim())) {
            let own = next.strip_prefix(&first[..indent]);
            want +=
                own.ok_or((number, "this answer is indented less than its `>>>`".to_owned()))?;
            want.push('\n');
        }
        let example = Example { source: source.trim_end().to_owned(), want, line, starts_block };
        let is_known = |option: &&str| {
            option.get(1..).is_some_and(|it| {
                OPTIONS.contains(&it) || it.starts_with("REPORT_") || it == "FAIL_FAST"
            })
        };
        if let Some(option) = example.options().find(|option| !is_known(option)) {
            return Err((line, format!("doctest has no option {option:?}")));
        }
        let has_code =
            example.source.lines().any(|it| !it.trim().is_empty() && !it.trim().starts_with('#'));
        if has_code && !example.has_option("SKIP") {
            examples.push(example);
            starts_block = false;
        }
    }
    Ok(examples)
}

fn without_tabs(line: &str) -> String {
    let mut spaced = String::new();
    for (place, piece) in line.split('\t').enumerate() {
        let width = if place == 0 { 0 } else { 8 - spaced.chars().count() % 8 };
        spaced = format!("{spaced}{}{piece}", " ".repeat(width));
    }
    spaced
}

/// The examples again, with a blank line between blocks and no other text.
pub fn written(examples: &[Example]) -> String {
    examples
        .iter()
        .map(|it| format!("{}{}", if it.starts_block { "\n" } else { "" }, it.with_answer()))
        .collect()
}

/// An input that runs all of `examples`.
pub fn input_of(examples: &[Example]) -> String {
    examples.iter().map(Example::prompted).collect()
}

/// The functions that `examples` call which print: in the reference, or else by their answers.
pub fn printing(examples: &[Example], signatures: &Signatures) -> BTreeSet<String> {
    let prints = |example: &Example, name: &String| match &signatures.printers {
        Some(printers) => printers.contains(name),
        None => {
            let want = example.want.trim();
            let is_shown =
                want.starts_with(['<', '[', '(', '{']) || call::parse_value(want).is_some();
            example.wants_output() && !is_shown
        }
    };
    examples.iter().filter_map(|it| it.called().filter(|name| prints(it, name))).collect()
}

/// A run of many examples, as if there were only the first `count`.
/// If it did not get through them, the error has the place of the one that it stopped in.
pub fn up_to(count: usize, run: &Execution) -> Result<Execution, Option<usize>> {
    let stdout = ended_after(&run.stdout, count)
        .ok_or_else(|| Reply::read(&run.stdout, count).stopped_in())?;
    Ok(Execution { stdout: stdout.into(), ending: Ending::Exited(0), ..run.clone() })
}

/// The source of each example in a case's input.
pub fn sources(input: &str) -> Vec<String> {
    examples(input).unwrap_or_default().into_iter().map(|example| example.source).collect()
}

/// The names that a student's file may have to define for `code`.
pub fn names_needed(code: &str) -> BTreeSet<String> {
    let uses = NameUses::of(code);
    &(&(&uses.used - &uses.assigned) - &uses.defined) | &uses.imported
}
