//! Finds the prompts in an output, such as `Enter a number: `.
//!
//! A prompt looks just like a label, such as `Total: `. So the golden output decides: what a line
//! of it starts with is a label, and must be there. The exception is text that every golden file
//! has. That cannot depend on the input, so it is the reference's own prompt.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::decode;

/// Words that end in a colon, a question mark or `>`, at the start of a line. Or only `>`.
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:(?:[^:?>]*[^\W\d_][^:?>]*)[:?>]+|>+)\s*").expect("the pattern is valid")
});

/// The prompts that every one of `goldens` has, if it has any text at all.
pub fn shared_by<'a>(goldens: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let mut shared: Option<BTreeSet<String>> = None;
    for golden in goldens.filter(|golden| !golden.trim_ascii().is_empty()) {
        let own = candidates(&decode(golden));
        shared = Some(match shared {
            Some(shared) => &shared & &own,
            None => own,
        });
    }
    shared.into_iter().flatten().collect()
}

/// The output and the golden output without their prompts. `in_goldens` is from [`shared_by`].
pub fn remove(output: &str, golden: &str, in_goldens: &[String]) -> [String; 2] {
    let golden = strip(golden, |prompt| in_goldens.contains(prompt));
    let labels = candidates(&golden);
    [strip(output, |prompt| !labels.contains(prompt)), golden]
}

/// Every text that looks like a prompt, in its simple form.
fn candidates(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for mut line in text.lines() {
        while let Some(prompt) = PROMPT.find(line) {
            found.insert(simple(prompt.as_str()));
            line = &line[prompt.end()..];
        }
    }
    found
}

/// Takes prompts off the start of each line. A line that has nothing else is left out.
fn strip(text: &str, is_prompt: impl Fn(&String) -> bool) -> String {
    let mut kept = String::new();
    for line in text.lines() {
        let mut rest = line;
        while let Some(prompt) = PROMPT.find(rest)
            && is_prompt(&simple(prompt.as_str()))
        {
            rest = &rest[prompt.end()..];
        }
        if rest == line || !rest.is_empty() {
            kept += rest;
            kept.push('\n');
        }
    }
    kept
}

fn simple(prompt: &str) -> String {
    prompt.to_lowercase().split_whitespace().collect()
}
