//! Reads a file of calls, as students write them. A line that cannot be read costs only itself.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::sync::LazyLock;

use model::text::{clip, decode, list, one_line, pattern};
use model::{Case, Language, RoutineKind, Signatures, Value};
use regex::Regex;
use source::call::{self, Claim, Need};

use super::answers::Expected;
use super::read::{LARGEST_FILE, MOST_CASES, Written};
use crate::calls::steps_of;

/// A suite's own call may use these to look at a value. In a student's, they could do anything.
const OPEN_DOORS: [&str; 12] = [
    "eval",
    "exec",
    "open",
    "getattr",
    "setattr",
    "vars",
    "globals",
    "locals",
    "compile",
    "format",
    "format_map",
    "attrgetter",
];
/// How many lines one statement may have.
const MOST_LINES: usize = 60;

static NO_TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(#|//|/\*|\*|import\s|from\s|class\s)"));
static TEST_FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^def\s+(\w+)"));
/// The second group is there if the call has no arguments.
static CALLED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s*\((\))?"));
static OPENS_A_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w+\s*=.*[\[({]"));

/// What a student's call may use: whatever the suite's visible calls do. Any other code could read
/// the reference's source, and so tell every wrong program from it.
pub struct Vocabulary {
    names: BTreeSet<Need>,
    is_python: bool,
    /// Whether the functions themselves keep something from one call to the next.
    has_state: bool,
}

/// One statement of a file.
#[derive(Clone)]
struct Line {
    text: String,
    claim: Option<Claim>,
    target: Option<String>,
    is_shown: bool,
    /// Why it cannot be run.
    fault: Option<String>,
}

/// The statements of one test function, or those outside any.
#[derive(Default)]
struct Block {
    function: Option<String>,
    lines: Vec<Line>,
    variables: BTreeSet<String>,
}

impl Vocabulary {
    pub fn of(signatures: &Signatures, visible: &[&Case]) -> Vocabulary {
        let kind_of =
            |name: &str| signatures.routines.iter().find(|it| it.name == name).map(|it| it.kind);
        let mut names = BTreeSet::new();
        for need in visible.iter().flat_map(|it| needs_of(&it.run.stdin)) {
            let (word, kind) = (need.word().to_owned(), kind_of(need.word()));
            if kind == Some(RoutineKind::Function) {
                names.extend([Need::Name(word.clone()), Need::Attribute(word)]);
            } else if !word.starts_with("__")
                && (!OPEN_DOORS.contains(&word.as_str())
                    || (kind.is_some() && matches!(need, Need::Attribute(_))))
            {
                names.insert(need);
            }
        }
        names.retain(|need| !matches!(need, Need::Code(_)));
        let has_state = visible.iter().any(|case| shows_state(case));
        Vocabulary { names, is_python: signatures.language == Language::Python, has_state }
    }

    /// Whether a student could hand in this call.
    pub fn allows(&self, call: &str) -> bool {
        self.objection(call, &BTreeSet::new()).is_none()
    }

    fn objection(&self, call: &str, variables: &BTreeSet<String>) -> Option<String> {
        let needs = match call::needs(call, variables) {
            Ok(needs) => needs,
            Err(why) => return Some(why),
        };
        let foreign = needs.iter().find(|need| !self.names.contains(need))?;
        Some(format!(
            "it has `{}`, and a call may have only plain values, its own variables and {}",
            one_line(&clip(foreign.word(), 30)),
            list(BTreeSet::from_iter(self.names.iter().map(Need::word)), 8)
        ))
    }

    fn is_called_in(&self, text: &str) -> bool {
        CALLED.captures_iter(text).any(|it| self.names.iter().any(|name| *name.word() == it[1]))
    }

    /// The cases in the file `name`. `answers` is the text of the file of answers beside it.
    pub fn cases(&self, name: &str, text: &str, answers: &str) -> Result<Vec<Written>, String> {
        let mut blocks = self.blocks(text)?;
        let answers = Vec::from_iter(
            answers.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(">>>")),
        );
        let shown =
            Vec::from_iter(blocks.iter_mut().flat_map(|it| &mut it.lines).filter(|it| it.is_shown));
        if !answers.is_empty() && answers.len() != shown.len() {
            return Err("its .out file should have one line for each call".to_owned());
        }
        for (line, answer) in shown.into_iter().zip(answers) {
            line.claim = Some(Claim::Shows(answer.to_owned()));
        }
        Ok(blocks.into_iter().flat_map(|block| self.cases_in(name, block)).collect())
    }

    /// Each call is a case, unless the calls may depend on each other.
    fn cases_in(&self, file: &str, block: Block) -> Vec<Written> {
        let name_of = |line: &Line| format!("`{}` in {file}", one_line(&clip(&line.text, 60)));
        let written = |name, lines: &[Line]| {
            let text = String::from_iter(lines.iter().flat_map(|it| [&it.text, "\n"]));
            let input = lines.iter().find_map(|it| it.fault.clone()).map_or(Ok(text.into()), Err);
            let expected =
                Some(Expected::Values(lines.iter().map(|it| it.claim.clone()).collect()));
            Written { name, input, expected }
        };
        let is_one_case = self.has_state || !block.variables.is_empty();
        let (together, alone): (Vec<_>, Vec<_>) =
            block.lines.into_iter().partition(|line| is_one_case && line.fault.is_none());
        let mut cases =
            Vec::from_iter(alone.chunks(1).map(|only| written(name_of(&only[0]), only)));
        if together.iter().any(|line| self.is_called_in(&line.text)) {
            let name = block.function.map_or(file.to_owned(), |it| format!("{it} in {file}"));
            cases.push(written(name, &together));
        }
        cases
    }

    fn blocks(&self, text: &str) -> Result<Vec<Block>, String> {
        let mut room = LARGEST_FILE;
        let (mut blocks, mut block) = (Vec::<Block>::new(), Block::default());
        let (mut lines, mut faults) = (text.lines().map(str::trim).peekable(), 0);
        while let Some(first) = lines.next().filter(|_| faults <= MOST_CASES) {
            if let Some(function) = TEST_FUNCTION.captures(first) {
                blocks.push(block);
                // A test function sees the variables at the top of its file.
                let lines =
                    blocks[0].lines.iter().filter(|it| it.target.is_some()).cloned().collect();
                block = Block {
                    function: Some(function[1].to_owned()),
                    lines,
                    variables: blocks[0].variables.clone(),
                };
                continue;
            }
            let after_prompt = first.strip_prefix(">>>").map(str::trim_start);
            let first = after_prompt.unwrap_or(first);
            if first.is_empty() || NO_TEST.is_match(first) {
                continue;
            }
            if after_prompt.is_none() && is_answer(first) {
                let last = block.lines.last_mut().filter(|it| it.is_shown && it.claim.is_none());
                last.into_iter().for_each(|line| line.claim = Some(Claim::Shows(first.to_owned())));
            } else if after_prompt.is_some() || self.is_test(first, &block.variables) {
                let statements = self.statements(first, &mut lines);
                if !statements.iter().all(|it| call::fits_in(it, &mut room)) {
                    return Err(format!("its values have over {LARGEST_FILE} items"));
                }
                let answer = after_prompt.and_then(|_| self.answer_to_prompt(&mut lines));
                for (place, statement) in statements.iter().enumerate() {
                    let line = self.line(
                        statement,
                        answer.clone().filter(|_| place + 1 == statements.len()),
                        &block.variables,
                    );
                    faults += usize::from(line.fault.is_some());
                    block.variables.extend(line.target.clone());
                    block.lines.push(line);
                }
            }
        }
        blocks.push(block);
        Ok(blocks)
    }

    /// Whether a line with no prompt is meant to be run. The rest is prose, or a test file's frame.
    fn is_test(&self, line: &str, variables: &BTreeSet<String>) -> bool {
        if self.is_called_in(line) || line.starts_with("assert") {
            return true;
        }
        if call::split(line).is_none() {
            return OPENS_A_VALUE.is_match(line);
        }
        let uses = call::NameUses::of(line);
        // A function's name may be misspelt.
        let mut called = CALLED.captures_iter(line);
        called.any(|it| &it[1] != "print" && it.get(2).is_none())
            || !uses.assigned.is_empty()
            || !uses.used.is_disjoint(variables)
    }

    /// The statements that start with `first`, and take as many lines as their brackets need.
    fn statements<'a>(
        &self,
        first: &str,
        rest: &mut Peekable<impl Iterator<Item = &'a str> + Clone>,
    ) -> Vec<String> {
        let (mut text, mut ahead) = (first.to_owned(), rest.clone());
        for _ in 0..MOST_LINES {
            // In C and Java `//` starts a comment, unless it is in a string.
            let comments = text.match_indices("//").map(|it| it.0).filter(|_| !self.is_python);
            for end in comments.chain([text.len()]).take(4) {
                if let Some(all) = call::split(&text[..end]) {
                    *rest = ahead;
                    return all.into_iter().map(String::from).collect();
                }
            }
            let Some(next) = ahead.next_if(|it| !it.starts_with(">>>")) else { break };
            text = format!("{text}\n{}", next.trim_start_matches("..."));
        }
        vec![first.to_owned()]
    }

    /// The lines after a `>>>`, up to an empty one or the next call.
    fn answer_to_prompt<'a>(
        &self,
        rest: &mut Peekable<impl Iterator<Item = &'a str>>,
    ) -> Option<String> {
        let is_traceback = rest.peek().is_some_and(|it| it.starts_with("Traceback"));
        let ends = |line: &str| {
            // `Point(1, 2)` is a value.
            let is_call = !line.starts_with(char::is_uppercase)
                && self.is_called_in(line)
                && call::split(line).is_some();
            line.is_empty()
                || line.starts_with(">>>")
                || ["```", "\"\"\"", "'''"].contains(&line)
                || (!is_traceback && is_call)
        };
        let lines = Vec::from_iter(std::iter::from_fn(|| rest.next_if(|it| !ends(it))));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn line(&self, statement: &str, answer: Option<String>, variables: &BTreeSet<String>) -> Line {
        let has = |name: &str| self.names.contains(&Need::Name(name.to_owned()));
        let whole = call::respelled(statement, has, |name| has(name) || variables.contains(name));
        let (text, claim) = match (call::call_and_claim(&whole), answer) {
            ((text, None), answer) => (text, answer.map(Claim::Shows)),
            ((_, Some(_)), Some(answer)) if !answer.eq_ignore_ascii_case("true") => {
                (whole, Some(Claim::Shows(answer)))
            }
            (both, _) => both,
        };
        let fault = self.objection(&text, variables);
        let parsed = call::parse(&text).ok().and_then(|mut all| all.pop());
        let is_shown = parsed.as_ref().is_none_or(|it| it.is_shown);
        let target = parsed.and_then(|it| it.target).filter(|_| fault.is_none());
        Line { text, claim, target, is_shown, fault }
    }
}

/// The names that one of the suite's calls uses, and any code in it that is more than data.
pub fn needs_of(call: &[u8]) -> BTreeSet<Need> {
    call::needs(&decode(call), &BTreeSet::new()).into_iter().flatten().collect()
}

/// Whether a case with no variable makes one call only for its effect on the next.
fn shows_state(case: &Case) -> bool {
    let statements = call::parse(&decode(&case.run.stdin)).unwrap_or_default();
    let answer =
        case.answer().and_then(|it| steps_of(&decode(it.bytes.as_ref()?))).unwrap_or_default();
    let mut earlier = answer.iter().rev().skip(1);
    statements.iter().all(|it| it.target.is_none())
        && earlier.any(|it| {
            it.value.as_ref().is_none_or(|it| *it == Value::Nothing) && it.printed.is_empty()
        })
}

/// Whether a line by itself is a value, or the name of an error.
fn is_answer(line: &str) -> bool {
    let is_error = line.ends_with("Error") && line.chars().all(char::is_alphanumeric);
    is_error
        || super::answers::value_of(line)
            .is_some_and(|it| !it.walk().any(|it| matches!(it, Value::Object { .. })))
}
