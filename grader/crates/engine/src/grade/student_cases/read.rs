//! Finds the student's cases among their files.

use std::collections::BTreeSet;

use bytes::Bytes;
use globset::GlobBuilder;
use model::text::{as_utf8, clip, decode, one_line, pattern, quote, size, with_line_feeds};
use model::{KIT, Pending, StudentCases, Tree, Value, extension, file_name};
use source::call::{self, Expression, Statement};

use crate::calls::{doctest, steps_of, tidy};
use crate::judge::PreparedCase;
use crate::problem::Problem;

pub const MOST_CASES: usize = 100;
/// The most bytes in one file of cases, or of answers.
const LARGEST_FILE: usize = 64 << 10;

/// One case, as the student wrote it.
pub struct Written {
    /// Its file, and for one of several calls the call too.
    pub name: String,
    /// The error says why it cannot be run.
    pub input: Result<Bytes, String>,
    pub expected: Option<Expected>,
}

/// The answer that a student expects.
pub enum Expected {
    Output(Bytes),
    /// For each statement of a call, what Python would show. `None` where the student does not say.
    Values(Vec<Option<String>>),
}

/// Whether `files` hold any case for the part.
pub fn has_files(files: &Tree, spec: &StudentCases) -> bool {
    !matching(files, &spec.pattern).is_empty()
}

/// The cases in `files`. With `functions` they are calls, which may use only those.
pub fn cases(
    files: &Tree,
    spec: &StudentCases,
    functions: Option<&BTreeSet<String>>,
) -> Vec<Written> {
    let mut cases = Vec::new();
    for path in matching(files, &spec.pattern) {
        let bytes = files.get(path).cloned().unwrap_or_default();
        let answer = answer_beside(files, path);
        let name = quote(path);
        if bytes.len().max(answer.map_or(0, Bytes::len)) > LARGEST_FILE {
            let why =
                format!("it or its answer is over the limit of {}", size(LARGEST_FILE as u64));
            cases.push(Written { name, input: Err(why), expected: None });
        } else if let Some(functions) = functions {
            match calls_in(&with_line_feeds(&decode(&bytes)), answer.map(|it| decode(it))) {
                Ok(calls) => {
                    cases.extend(calls.into_iter().map(|call| call.written(&name, functions)))
                }
                Err(why) => cases.push(Written { name, input: Err(why), expected: None }),
            }
        } else {
            // An editor may leave out the last line end, and a program may rely on it.
            let mut input = as_utf8(&bytes).to_vec();
            input.extend(
                (spec.ends_lines && input.last().is_some_and(|it| *it != b'\n')).then_some(b'\n'),
            );
            let expected = answer.map(|it| Expected::Output(with_line_feeds(&decode(it)).into()));
            cases.push(Written { name, input: Ok(input.into()), expected });
        }
        if cases.len() > MOST_CASES {
            break;
        }
    }
    cases
}

/// An upload may put the files in another folder, or lose their folder.
fn matching<'t>(files: &'t Tree, pattern: &str) -> Vec<&'t str> {
    let own = || {
        files.paths().filter(|path| {
            !path.split('/').any(|it| it == KIT || it.starts_with('.'))
                && answer_stem(path).is_none()
        })
    };
    // Notepad adds `.txt` to a name.
    let patterns = [pattern, file_name(pattern)].map(|it| format!("{it}{{,.txt}}"));
    let matches = patterns.into_iter().filter_map(|pattern| {
        let glob = GlobBuilder::new(&format!("**/{pattern}"))
            .literal_separator(true)
            .case_insensitive(true)
            .empty_alternates(true)
            .build();
        let glob = glob.ok()?.compile_matcher();
        Some(Vec::from_iter(own().filter(|path| glob.is_match(path))))
    });
    matches.into_iter().find(|paths| !paths.is_empty()).unwrap_or_default()
}

/// An empty file is taken for one that the student has not filled in.
fn answer_beside<'t>(files: &'t Tree, input: &str) -> Option<&'t Bytes> {
    let name = input.strip_suffix(".txt").filter(|it| !extension(it).is_empty()).unwrap_or(input);
    let stem = name[..name.len() - extension(name).len()].trim_end_matches('.');
    let mut answers = files
        .files()
        .filter(|(own, _)| answer_stem(own).is_some_and(|it| it.eq_ignore_ascii_case(stem)));
    answers.find(|(_, bytes)| !decode(bytes).trim().is_empty()).map(|it| it.1)
}

/// The path of an answer, without its ending. `None` for any other file.
fn answer_stem(path: &str) -> Option<&str> {
    let (stem, ending) = path.trim_end_matches(".txt").rsplit_once('.')?;
    ["out", "ans"].iter().any(|it| ending.eq_ignore_ascii_case(it)).then_some(stem)
}

/// Some statements that run together, each with the value that the student expects.
struct Call(Vec<(String, Option<String>)>);

/// A file has plain calls, or `>>>` examples. Unless it sets a variable, each is a case of its own.
fn calls_in(text: &str, answers: Option<String>) -> Result<Vec<Call>, String> {
    let mut statements = Vec::new();
    if text.lines().any(|line| line.trim_start().starts_with(">>>")) {
        let examples =
            doctest::examples(text).map_err(|(line, why)| format!("line {line}: {why}"))?;
        let want = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        statements.extend(examples.iter().map(|it| (it.source.trim().to_owned(), want(&it.want))));
    } else {
        let text = tidy(text);
        for Statement { span, expression, is_shown, .. } in call::parse(&text)? {
            let source = &text[span];
            let has_call = expression.walk().iter().any(|it| it.as_call().is_some());
            let is_answer =
                is_shown && !has_call && (value_of(source).is_some() || source.ends_with("Error"));
            match statements.last_mut() {
                Some((_, answer @ None)) if is_answer => *answer = Some(source.to_owned()),
                _ => statements.push(without_comparison(source)),
            }
        }
    }
    // The functions are there already.
    statements.retain(|(source, _)| !source.starts_with("import ") && !source.starts_with("from "));
    let answers = answers.unwrap_or_default();
    let answers = Vec::from_iter(
        answers.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(">>>")),
    );
    let is_shown =
        |source: &str| call::parse(source).is_ok_and(|all| all.iter().all(|it| it.is_shown));
    let shown = Vec::from_iter(statements.iter_mut().filter(|(source, _)| is_shown(source)));
    if !answers.is_empty() && answers.len() != shown.len() {
        return Err("its .out file should have one line for each call".to_owned());
    }
    for ((_, expected), answer) in shown.into_iter().zip(answers) {
        *expected = Some(answer.to_owned());
    }
    let sets_variable = |source: &str| {
        call::parse(source).is_ok_and(|all| all.iter().any(|it| it.target.is_some()))
    };
    if statements.iter().any(|(source, _)| sets_variable(source)) {
        return Ok(vec![Call(statements)]);
    }
    Ok(statements.into_iter().map(|statement| Call(vec![statement])).collect())
}

/// The call and the answer in `f(1) == 2` or `f(1) is None`, with or without `assert` and its message.
fn without_comparison(statement: &str) -> (String, Option<String>) {
    let assertion = statement.strip_prefix("assert ");
    let message = pattern(r#",\s*f?("[^"]*"|'[^']*')$"#);
    let test = assertion.map_or(statement.into(), |it| message.replace(it, ""));
    let signs = pattern(r"==|\bis\b");
    let sides =
        signs.find_iter(&test).map(|it| (test[..it.start()].trim(), test[it.end()..].trim()));
    let mut both_ways = sides.flat_map(|(left, right)| [(left, right), (right, left)]);
    let is_call = |text: &str| {
        call::parse(text).is_ok_and(|all| all[0].call().is_some() || value_of(text).is_none())
    };
    let (call, answer) =
        match both_ways.find(|(call, answer)| value_of(answer).is_some() && is_call(call)) {
            Some((call, answer)) => (call, Some(answer)),
            None if assertion.is_none() => (statement, None),
            None => (test.trim_start_matches("not "), None),
        };
    (call.to_owned(), answer.map(String::from))
}

/// A value in Python's spelling, or one of the other languages' words.
fn value_of(text: &str) -> Option<Value> {
    let words = [("true", "True"), ("false", "False"), ("null", "None"), ("NULL", "None")];
    call::parse_value(words.iter().find(|(own, _)| *own == text).map_or(text, |it| it.1))
}

impl Call {
    fn written(self, file: &str, functions: &BTreeSet<String>) -> Written {
        let (sources, values): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        let name = match &sources[..] {
            [only] => format!("`{}` in {file}", one_line(&clip(only, 60))),
            _ => file.to_owned(),
        };
        let text = sources.join("\n") + "\n";
        let input = call::parse(&text).and_then(|statements| {
            let is_plain =
                statements.len() == sources.len() && is_only_data(&statements, functions);
            let names = model::text::list(functions, 8);
            is_plain
                .then(|| text.into())
                .ok_or(format!("write each call as in Python, with only plain values, its own variables and {names}"))
        });
        Written { name, input, expected: Some(Expected::Values(values)) }
    }
}

/// Any other code could read the reference's source, and so tell every wrong program from it.
fn is_only_data(statements: &[Statement], functions: &BTreeSet<String>) -> bool {
    let mut variables = BTreeSet::new();
    for statement in statements {
        let is_allowed = |expression: &Expression| match expression {
            Expression::Literal(..) | Expression::Item(..) | Expression::Slice(..) => true,
            Expression::Name(name) => variables.contains(name),
            Expression::Call(call::Call { name, .. }) | Expression::Field(_, name) => {
                functions.contains(name)
            }
            Expression::Other(_) => false,
        };
        let is_plain_name = statement
            .target
            .as_ref()
            .is_none_or(|it| !it.starts_with('_') && !functions.contains(it));
        if !is_plain_name || !statement.expression.walk().into_iter().all(is_allowed) {
            return false;
        }
        variables.extend(statement.target.clone());
    }
    true
}

impl Expected {
    /// Whether the suite's judge would take it for a right answer to `case`.
    pub fn fits(&self, case: &PreparedCase, problem: &Problem) -> Result<bool, Pending> {
        let values = match self {
            Expected::Output(output) => return Ok(case.judge(problem, output)?.is_passed()),
            Expected::Values(values) => values,
        };
        // The reference's answer, with the student's values in the place of its own.
        let golden = decode(&case.golden);
        let blocks = format!("\n{golden}");
        let blocks = blocks.split("\n>>>").skip(1);
        let mut own = String::new();
        for ((block, value), step) in blocks.zip(values).zip(steps_of(&golden).unwrap_or_default())
        {
            own += &format!(">>>{block}\n");
            let Some(value) = value else { continue };
            let says = |text: &str| text.trim() == value;
            let is_error = step.raised.iter().any(|kind| model::text::has_word(value, kind));
            match value_of(value) {
                _ if is_error || (!step.printed.is_empty() && says(&step.printed)) => {}
                Some(parsed) if step.raised.is_empty() => own += &format!("{parsed}\n"),
                _ => return Ok(false),
            }
        }
        Ok(case.judge(problem, own.as_bytes())?.is_passed())
    }
}
