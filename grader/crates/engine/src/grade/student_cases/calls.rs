//! Reads a file of calls, as students write them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use model::text::{has_word, pattern};
use regex::Regex;
use source::call::{self, Claim, Known, TestLine};

use super::answers::value_of;
use super::read::{LARGEST_FILE, MOST_CASES};
use super::script::Line;
use super::vocabulary::{CALLED, Vocabulary};

/// How many lines one statement or one value may have.
pub const MOST_LINES: usize = 60;

static NO_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(#|//|/\*|\*|import\s|from\s|class\s|def\s.*[:,(]\s*(#.*)?$|if\s+__name__)")
});
static NEGATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(assert\w*\s*\(\s*)!"));
static SETS_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\w+)\s*=[^=]"));
static EXPECTS_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^with\s+[\w.]*(?:raises|assertRaises)\(([\w.]+).*:\s*(#.*)?$"));
/// A line that decides whether, or how often, the lines below it run. Prose may start in the same way.
static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(for\s[\w, ()]+\sin\s|(for|while|if)\s*\(|(while|if|elif|with)\s.*[(=<>].*:|(try|else|finally)\s*[:{]|except\b)",
    )
});

/// What the student writes beside a statement.
#[derive(Clone)]
enum Answer {
    Shown(String),
    Error(String),
    NoError,
}

struct Reader<'a> {
    vocabulary: &'a Vocabulary,
    rest: &'a [&'a str],
    lines: Vec<Line>,
    variables: BTreeSet<String>,
    known: Known,
    /// How many more items the values may have.
    room: usize,
    faults: usize,
}

/// The lines of each case in `text`. `answers` is the text of the file of answers beside it.
pub fn cases(vocabulary: &Vocabulary, text: &str, answers: &str) -> Result<Vec<Vec<Line>>, String> {
    let is_tested = |name: &str| vocabulary.has(name);
    let python = vocabulary.is_python.then(|| call::test_lines(text, &is_tested)).flatten();
    // What is left of a Python file is its doctests.
    let docstrings = python.as_ref().map(|_| call::docstrings(text));
    let text = docstrings.as_deref().map_or(text, |it| if it.contains(">>>") { it } else { "" });
    let rest = &Vec::from_iter(text.lines());
    let (lines, variables) = Default::default();
    let known = Known { classes: vocabulary.python_names(), ..Known::default() };
    let mut reader =
        Reader { vocabulary, rest, lines, variables, known, room: LARGEST_FILE, faults: 0 };
    for line in python.into_iter().flatten() {
        reader.take(line)?;
    }
    while !reader.rest.is_empty() && reader.faults <= MOST_CASES {
        reader.read_line()?;
    }
    let answers = Vec::from_iter(
        answers.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(">>>")),
    );
    let shown = Vec::from_iter(reader.lines.iter_mut().filter(|it| it.target.is_none()));
    if !answers.is_empty() && answers.len() != shown.len() {
        return Err("its .out file should have one line for each call".to_owned());
    }
    for (line, answer) in shown.into_iter().zip(answers) {
        line.claim = Some(Claim::Shows(answer.to_owned()));
    }
    // A call that is printed, and also asserted, must not count when its answer is wrong.
    let answered = reader.lines.iter().filter(|it| it.has_answer() && !vocabulary.has_state);
    let mut answered = BTreeSet::from_iter(answered.map(|it| it.text.clone()));
    answered.retain(|text| !reader.variables.iter().any(|it| has_word(text, it)));
    reader.lines.retain(|it| it.has_answer() || !answered.contains(&it.text));
    // Each call is a case, unless the calls may depend on each other.
    let is_one = vocabulary.has_state || !reader.variables.is_empty();
    Ok(reader.lines.chunks(if is_one { usize::MAX } else { 1 }).map(Vec::from).collect())
}

impl<'a> Reader<'a> {
    /// Takes the next lines, while they are `wanted`.
    fn take_while(&mut self, wanted: impl Fn(&str) -> bool) -> &'a [&'a str] {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|it| wanted(it)).count());
        taken
    }

    fn take(&mut self, line: TestLine) -> Result<(), String> {
        match line {
            _ if self.faults > MOST_CASES => {}
            TestLine::Plain(text) if is_answer(&text) => self.answer_last(&text),
            TestLine::Plain(text) if self.is_test(&text) => self.add(&[text], None)?,
            TestLine::Returns(text) if self.is_test(&text) => {
                self.add(&[text], Some(Answer::NoError))?
            }
            TestLine::Plain(_) | TestLine::Returns(_) => {}
            TestLine::Ambiguous(text) => {
                self.refuse(text, "the file has two functions of that name")
            }
            TestLine::Raises { text, error, block, is_last } => {
                let raising = Some(Answer::Error(error));
                let answer = if is_last { raising.clone() } else { Some(Answer::NoError) };
                self.add(std::slice::from_ref(&text), answer)?;
                let block = Some(block);
                let second = (!is_last).then(|| Line { block, ..self.line(&text, raising) }.into());
                let line = self.lines.last_mut().expect("it was just added");
                (line.block, line.second_reading) = (block, second);
            }
            TestLine::Unread(text) => self.add_unread(text),
        }
        Ok(())
    }

    fn read_line(&mut self) -> Result<(), String> {
        let Some((&line, rest)) = self.rest.split_first() else { return Ok(()) };
        self.rest = rest;
        let text = line.trim();
        let is_in_body = |it: &str| {
            !it.trim().starts_with(">>>") && (it.trim().is_empty() || indent(it) > indent(line))
        };
        if let Some(first) = text.strip_prefix(">>>") {
            let more = self.take_while(|it| it.trim().starts_with("..."));
            let more = more.iter().map(|it| it.trim().trim_start_matches("..."));
            let text = Vec::from_iter([first.trim()].into_iter().chain(more)).join("\n");
            if !text.is_empty() && !NO_TEST.is_match(&text) {
                let statements = self.statements(&text);
                let answer = self.answer_to_prompt().map(|it| match it.starts_with("Traceback") {
                    true => Answer::Error(it),
                    false => Answer::Shown(it),
                });
                self.add(&statements, answer)?;
            }
        } else if let Some(error) = EXPECTS_ERROR.captures(text) {
            let body =
                Vec::from_iter(self.take_while(is_in_body).iter().map(|it| it.trim())).join("\n");
            let statements = self.statements(&body);
            self.add(&statements, Some(Answer::Error(error[1].to_owned())))?;
        } else if CONTROL.is_match(text) {
            // Without this line, those below it would be another test.
            let body = self.take_while(is_in_body).iter().map(|it| format!("\n    {}", it.trim()));
            let whole = text.to_owned() + &String::from_iter(body);
            self.add_unread(whole);
        } else if is_answer(text) {
            self.answer_last(text);
        } else if !NO_TEST.is_match(text) && self.is_test(text) {
            let statements = self.statements(text);
            self.add(&statements, None)?;
        }
        Ok(())
    }

    /// Whether a line with no prompt is meant to be run. The rest is prose, or a test file's frame.
    fn is_test(&self, line: &str) -> bool {
        if self.vocabulary.is_called_in(line)
            || line.trim_start_matches("self.").starts_with("assert")
            || SETS_VARIABLE.is_match(line)
        {
            return true;
        }
        // A function's name may be misspelt.
        let has_call =
            CALLED.captures_iter(line).any(|it| &it[1] != "print" && it.get(2).is_none());
        call::split(line).is_some()
            && (has_call || !call::NameUses::of(line).used.is_disjoint(&self.variables))
    }

    /// The statements that start with `first`, and take as many more lines as their brackets need.
    fn statements(&mut self, first: &str) -> Vec<String> {
        let mut text = NEGATION.replace(first, "${1}not ").into_owned();
        for taken in 0..MOST_LINES {
            // In C and Java `//` or `/*` starts a comment, unless it is in a string.
            let comments = text.match_indices("//").chain(text.match_indices("/*"));
            let comments = comments.map(|it| it.0).filter(|_| !self.vocabulary.is_python);
            for end in comments.take(3).chain([text.len()]) {
                if let Some(all) = call::split(&text[..end]) {
                    self.rest = &self.rest[taken..];
                    return all.into_iter().map(String::from).collect();
                }
            }
            let Some(next) = self.rest.get(taken).filter(|it| !it.trim().starts_with(">>>")) else {
                break;
            };
            text = format!("{text}\n{next}");
        }
        vec![first.to_owned()]
    }

    /// The lines after a `>>>`, up to an empty one or the next call. They may end in prose.
    fn answer_to_prompt(&mut self) -> Option<String> {
        let (vocabulary, first) = (self.vocabulary, self.rest.first()?.trim());
        let ends = |line: &str| {
            // `Point(1, 2)` is a value.
            let is_call = !line.starts_with(char::is_uppercase)
                && vocabulary.is_called_in(line)
                && call::split(line).is_some();
            line.is_empty()
                || line.starts_with(">>>")
                || ["```", "\"\"\"", "'''"].contains(&line)
                || (is_call && !first.starts_with("Traceback"))
        };
        let lines =
            Vec::from_iter(self.take_while(|it| !ends(it.trim())).iter().map(|it| it.trim()));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn answer_last(&mut self, answer: &str) {
        let last = self.lines.last_mut().filter(|it| it.target.is_none() && it.claim.is_none());
        last.into_iter().for_each(|line| line.claim = Some(Claim::Shows(answer.to_owned())));
    }

    /// `answer` is that of the last statement.
    fn add(&mut self, statements: &[String], answer: Option<Answer>) -> Result<(), String> {
        for (place, statement) in statements.iter().enumerate() {
            if !call::fits_in(statement, &mut self.room) {
                return Err(format!("its values have over {LARGEST_FILE} items"));
            }
            let answer = answer.clone().filter(|_| place + 1 == statements.len());
            self.push(self.line(statement, answer));
        }
        Ok(())
    }

    fn add_unread(&mut self, text: String) {
        if self.bears_on_tests(&text) {
            self.refuse(text, "only plain statements are run, and this is more");
        }
    }

    fn refuse(&mut self, text: String, why: &str) {
        self.push(Line {
            text,
            fault: Some(why.to_owned()),
            is_beyond_us: true,
            ..Line::default()
        });
    }

    fn bears_on_tests(&self, text: &str) -> bool {
        self.vocabulary.is_named_in(text) || self.variables.iter().any(|it| has_word(text, it))
    }

    fn push(&mut self, line: Line) {
        self.faults += usize::from(line.fault.is_some());
        self.known.constants.retain(|name, _| match line.fault {
            Some(_) => !has_word(&line.text, name),
            None => line.target.as_ref() != Some(name),
        });
        self.known.constants.extend(line.target.clone().zip(line.constant()));
        self.variables.extend(line.target.clone());
        self.lines.push(line);
    }

    fn line(&self, statement: &str, answer: Option<Answer>) -> Line {
        let Reader { vocabulary, variables, .. } = self;
        let is_function = |name: &str| vocabulary.has(name);
        let whole =
            call::respelled(statement, is_function, |it| is_function(it) || variables.contains(it));
        let expects_error = matches!(answer, Some(Answer::Error(_)));
        let (text, claim) = match (call::call_and_claim(&whole, &self.known), answer) {
            // After an error, nothing is compared and no variable is set.
            ((text, _), Some(Answer::Error(error))) => {
                let value = text.split_once('=').filter(|_| SETS_VARIABLE.is_match(&text));
                (value.map_or(&*text, |it| it.1.trim()).to_owned(), Some(Claim::Shows(error)))
            }
            // An assignment that raises is refused anyway.
            ((text, None), Some(Answer::NoError)) if !SETS_VARIABLE.is_match(&text) => {
                (text, Some(Claim::Returns))
            }
            ((text, None), Some(Answer::Shown(answer))) => (text, Some(Claim::Shows(answer))),
            // The comparison itself is what the answer is about.
            (_, Some(Answer::Shown(answer))) if answer.to_lowercase().starts_with("false") => {
                (whole, Some(Claim::Shows(answer)))
            }
            (both, _) => both,
        };
        let target = SETS_VARIABLE.captures(&text).map(|it| it[1].to_owned());
        let fault = vocabulary.objection(&text, variables);
        // In Python, a syntax error is the student's. In another language it may be right.
        let may_be_right = || !vocabulary.is_python || call::split(&text).is_some();
        let is_beyond_us = fault.is_some() && may_be_right() && self.bears_on_tests(&text);
        let line =
            Line { text, claim, target, fault, is_beyond_us, expects_error, ..Line::default() };
        // An object has no value to compare, but may have a text.
        let is_printed =
            statement.starts_with("print(") && !matches!(line.claim, Some(Claim::Compares(..)));
        if !is_printed {
            return line;
        }
        let mut printing = ["print", "str"].into_iter().map(|it| format!("{it}({})", line.text));
        let text = printing.find(|it| vocabulary.objection(it, variables).is_none());
        Line { second_reading: text.map(|text| Line { text, ..line.clone() }.into()), ..line }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a line by itself is a value, or the name of an error.
fn is_answer(line: &str) -> bool {
    let is_error = line.ends_with("Error") && line.chars().all(char::is_alphanumeric);
    is_error || value_of(line).is_some_and(|it| !it.has_object())
}
