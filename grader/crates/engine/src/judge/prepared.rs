//! A case that has been checked and is ready to judge with.

use bytes::Bytes;

use super::diff::diff;
use super::pattern::PreparedPattern;
use super::plain::TokenJudge;
use super::values::ValuesPattern;
use crate::calls::CallJudge;
use crate::problem::{Author, Input, Judge, Problem, Scope, Unprompted};
use model::text::{as_utf8, decode, quote};
use model::{Case, Channel, Comparing, Execution, Expect, Invocation, Outcome, Pending, Wait};

/// The sandbox cuts the middle out of a longer stderr.
const LONGEST_STDERR: usize = 64 << 10;

/// A valid input, with what a right program does on it.
pub struct PreparedCase {
    pub input: Input,
    /// The golden output for the main answer. Empty if that is not judged.
    pub golden: Bytes,
    /// Each of its goldens has its bytes.
    pub expect: Expect,
    patterns: Vec<PreparedPattern>,
    values: Option<ValuesPattern>,
}

/// The outcome of a run, and where it differs from a golden output.
pub struct Judged {
    pub outcome: Outcome,
    pub mismatch: Option<Channel>,
}

impl PreparedCase {
    /// Checks a suite's case. If it has no golden output, the problem's oracle gives one.
    pub fn new(problem: &Problem, case: &Case) -> Result<PreparedCase, Pending> {
        Self::check(problem, case).map_err(|pending| Pending {
            message: format!("{}: {}", case.name, pending.message),
            ..pending
        })
    }

    fn check(problem: &Problem, case: &Case) -> Result<PreparedCase, Pending> {
        let input = Input::new(as_given(&case.run));
        let answer_channel = case.run.answer_channel();
        // A case that only looks at, say, the exit status may be about an invalid input.
        if case.answer().is_some()
            && let Some(why) = problem.objection(&input, Scope::Advisory)
        {
            return Err(Pending::fault(format!("the input is not valid: {why}")));
        }
        let lost_line_ends =
            input.run().stdin != as_utf8(&case.run.stdin) || input.run().files != case.run.files;
        let mut expect = case.expect.clone();
        for golden in &mut expect.goldens {
            let bytes = match (&golden.bytes, problem.course) {
                // Beside an input that keeps its line ends, a golden file's CRLF may be meant.
                (Some(bytes), _) if lost_line_ends => with_line_feeds(&as_utf8(bytes)),
                (Some(bytes), _) => as_utf8(bytes),
                (None, Some(_)) if golden.channel == answer_channel => problem.answer(&input)?,
                (None, _) => return Err(Pending::fault("there is no golden file")),
            };
            if golden.channel == Channel::Stderr && bytes.len() > LONGEST_STDERR {
                return Err(Pending::fault("the expected stderr is over the limit of 64 KiB"));
            }
            golden.bytes = Some(bytes);
        }
        let prepared = PreparedCase::of(input, expect)?;
        let is_from_file = case.answer().is_some_and(|golden| golden.bytes.is_some());
        if is_from_file && !prepared.judge_in(problem).runs_a_program() {
            prepared.require_right_golden(problem, &prepared.golden)?;
        }
        Ok(prepared)
    }

    /// An input that is known to be valid, with goldens that are known to be right.
    pub fn of(mut input: Input, expect: Expect) -> Result<PreparedCase, Pending> {
        input.checking.clone_from(&expect.checking);
        let answer = expect.golden(&input.run().answer_channel());
        let values = match &expect.checking.comparing {
            Comparing::Values { pattern, format_share } => {
                Some(ValuesPattern::new(pattern, *format_share)?)
            }
            _ => None,
        };
        Ok(PreparedCase {
            values,
            golden: answer.and_then(|golden| golden.bytes.clone()).unwrap_or_default(),
            patterns: expect.patterns.iter().map(PreparedPattern::new).collect::<Result<_, _>>()?,
            input,
            expect,
        })
    }

    /// A case in which an interactor judges stdout. Its golden output is only for the interactor.
    pub fn interactive(problem: &Problem, case: &Case) -> Result<PreparedCase, Pending> {
        let mut rest = case.clone();
        rest.expect.goldens.retain(|golden| golden.channel != Channel::Stdout);
        let answer = case.answer().and_then(|golden| golden.bytes.as_ref());
        let golden = answer.map(case_input).unwrap_or_default();
        Ok(PreparedCase { golden, ..PreparedCase::new(problem, &rest)? })
    }

    /// Whether it calls the student's functions, and has no program's output to judge.
    pub fn is_call(&self) -> bool {
        matches!(self.expect.checking.comparing, Comparing::Call(_) | Comparing::Doctest { .. })
    }

    fn judge_in<'a>(&self, problem: &'a Problem) -> &'a dyn Judge {
        if self.is_call() { &CallJudge } else { &*problem.judge }
    }

    /// An error unless the judge accepts a golden output. Students may read the error.
    fn require_right_golden(&self, problem: &Problem, golden: &[u8]) -> Result<(), Pending> {
        let outcome = self.judge_in(problem).judge_golden(&self.input, golden)?;
        if outcome.is_passed() { Ok(()) } else { Err(wrong_golden(problem, &outcome)) }
    }

    /// An error unless the judge accepts the golden output. The error is only for the staff.
    pub fn prove_golden(&self, problem: &Problem) -> Result<(), Pending> {
        if self.expect.golden(&self.run().answer_channel()).is_none() {
            return Ok(());
        }
        match self.judge_in(problem).judge_golden(&self.input, &self.golden)? {
            Outcome::Failed(failure) => {
                let staff_message = failure.staff_message.clone();
                Err(wrong_golden(problem, &failure.noting(&staff_message).into()))
            }
            _ => Ok(()),
        }
    }

    /// A valid input, with the answer of the problem's oracle.
    pub fn answered(problem: &Problem, input: Input) -> Result<PreparedCase, Pending> {
        let expect = Expect::answer(input.run(), Some(problem.answer(&input)?));
        PreparedCase::of(input, expect)
    }

    /// How a program is run on this case.
    pub fn run(&self) -> &Invocation {
        self.input.run()
    }

    /// The same input and goldens, as a case with no name.
    pub fn as_case(&self) -> Case {
        Case { expect: self.expect.clone(), ..Case::new(String::new(), self.run().clone(), None) }
    }

    /// The main answer that a run gave: its stdout, or its `{output}` file.
    pub fn answer_in(&self, execution: &Execution) -> Bytes {
        self.run().answer_channel().of(execution).unwrap_or_default()
    }

    /// Judges a main answer alone.
    pub fn judge(&self, problem: &Problem, output: &[u8]) -> Result<Outcome, Pending> {
        match self.run().answer_channel() {
            Channel::Stdout => {
                self.judge_stdout(problem, Author::Student, output, None, &self.golden)
            }
            _ => self.compare(problem, Author::Student, output, &self.golden),
        }
    }

    /// `stdout` and its golden output without their prompts. `None` if the suite has no such rule.
    pub fn without_prompts(
        &self,
        problem: &Problem,
        stdout: &[u8],
        waits: Option<&[Wait]>,
    ) -> Option<Unprompted> {
        let golden = self.expect.golden(&Channel::Stdout)?.bytes.as_deref().unwrap_or_default();
        self.judge_in(problem).without_prompts(&self.input, stdout, waits, golden)
    }

    /// Whether `stdout` is wrong unless some of it is a prompt. Only another run can tell that.
    pub fn needs_waits(&self, problem: &Problem, stdout: &[u8]) -> bool {
        self.without_prompts(problem, stdout, Some(&[])).is_some_and(|texts| {
            let outcome = self.judge_in(problem).judge(&self.input, &texts.output, &texts.golden);
            outcome.is_ok_and(|outcome| outcome.is_failure())
        })
    }

    /// Judges everything that the case names. The first failure that earns least is the outcome.
    pub fn judge_run(
        &self,
        problem: &Problem,
        author: Author,
        execution: &Execution,
    ) -> Result<Judged, Pending> {
        let mut all = Vec::new();
        for golden in &self.expect.goldens {
            let wanted = golden.bytes.as_deref().unwrap_or_default();
            let found = golden.channel.of(execution);
            let outcome = match &golden.channel {
                Channel::Stdout => {
                    let waits = execution.waits.as_deref();
                    self.judge_stdout(problem, author, &execution.stdout, waits, wanted)?
                }
                other => self.judge_channel(problem, author, other, found.as_deref(), wanted)?,
            };
            let has_diff =
                outcome.is_failure() && found.is_some() && golden.channel != Channel::ExitStatus;
            all.push(Judged { outcome, mismatch: has_diff.then(|| golden.channel.clone()) });
        }
        for pattern in &self.patterns {
            all.push(Judged { outcome: pattern.judge(execution), mismatch: None });
        }
        let worst =
            all.into_iter().min_by(|a, b| a.outcome.credit().total_cmp(&b.outcome.credit()));
        Ok(worst.unwrap_or(Judged { outcome: Outcome::passed(), mismatch: None }))
    }

    fn judge_stdout(
        &self,
        problem: &Problem,
        author: Author,
        stdout: &[u8],
        waits: Option<&[Wait]>,
        golden: &[u8],
    ) -> Result<Outcome, Pending> {
        let Some(texts) =
            self.judge_in(problem).without_prompts(&self.input, stdout, waits, golden)
        else {
            return self.compare(problem, author, stdout, golden);
        };
        let outcome = self.compare(problem, author, &texts.output, &texts.golden)?;
        let first = texts.removed.first().filter(|_| waits.is_none() && outcome.is_passed());
        let Some(prompt) = first.map(|span| decode(&as_utf8(stdout)[span.clone()])) else {
            return Ok(outcome);
        };
        Ok(outcome.noting(&format!("this assumes that a read follows {}", quote(&prompt))))
    }

    fn judge_channel(
        &self,
        problem: &Problem,
        author: Author,
        channel: &Channel,
        found: Option<&[u8]>,
        wanted: &[u8],
    ) -> Result<Outcome, Pending> {
        let Some(found) = found else {
            return Ok(Outcome::wrong(format!("it did not write {channel}")));
        };
        let mut outcome = match channel {
            Channel::ExitStatus => return Ok(judge_status(found, wanted)),
            // A checker or a built-in judge knows only what an answer looks like.
            Channel::Stderr if !self.judge_in(problem).only_compares() => {
                TokenJudge { tolerance: None }.judge(&self.input, found, wanted)?
            }
            _ => self.compare(problem, author, found, wanted)?,
        };
        if let Outcome::Failed(failure) = &mut outcome {
            failure.findings[0].message.insert_str(0, &format!("in {channel}, "));
        }
        Ok(outcome)
    }

    /// A checker that rejects the golden output can fail nobody.
    fn compare(
        &self,
        problem: &Problem,
        author: Author,
        output: &[u8],
        golden: &[u8],
    ) -> Result<Outcome, Pending> {
        let outcome = self.judge_in(problem).judge_from(author, &self.input, output, golden)?;
        if outcome.is_failure() && self.judge_in(problem).runs_a_program() {
            self.require_right_golden(problem, golden)?;
        }
        Ok(match (outcome, &self.values) {
            (Outcome::Failed(failure), Some(values)) => {
                values.soften(&*problem.judge, &self.input, [output, golden], failure)
            }
            (outcome, _) => outcome,
        })
    }

    /// A short diff from a channel's golden output to `output`. Empty if that is not plain text.
    /// `waits` are where the program read, if a run showed that.
    pub fn diff(
        &self,
        problem: &Problem,
        channel: &Channel,
        output: &[u8],
        waits: Option<&[Wait]>,
    ) -> String {
        let golden = self.expect.golden(channel).and_then(|golden| golden.bytes.as_deref());
        let is_stdout = *channel == Channel::Stdout;
        let unprompted = is_stdout.then(|| self.without_prompts(problem, output, waits)).flatten();
        let (output, golden) = match &unprompted {
            Some(texts) => (&texts.output[..], &texts.golden[..]),
            None => (output, golden.unwrap_or_default()),
        };
        if let Some([output, golden]) = self.judge_in(problem).as_compared(output, golden) {
            return diff(&golden, &output);
        }
        self.readable(problem, output).map(|text| diff(golden, &text)).unwrap_or_default()
    }

    /// An output as it is shown beside the golden output. `None` if it has no such form.
    pub fn readable(&self, problem: &Problem, output: &[u8]) -> Option<Bytes> {
        let text = problem.readable(&self.input, output)?;
        // Plain text keeps its bytes, so that those that are not UTF-8 can be told apart.
        Some(if text == decode(output) { as_utf8(output) } else { text.into() })
    }
}

/// What a program is given for `run`: its text has LF line ends, however the suite was saved.
pub fn as_given(run: &Invocation) -> Invocation {
    let mut given = Invocation { stdin: case_input(&run.stdin), ..run.clone() };
    for (path, bytes) in run.files.files() {
        given.files.insert(path, case_input(bytes));
    }
    given
}

fn judge_status(found: &[u8], wanted: &[u8]) -> Outcome {
    let [found, wanted] = [found, wanted].map(|status| decode(status.trim_ascii()));
    if found == wanted {
        return Outcome::passed();
    }
    Outcome::wrong(format!("the exit status is {found}, but should be {wanted}"))
}

fn wrong_golden(problem: &Problem, outcome: &Outcome) -> Pending {
    let why = outcome.message();
    Pending::fault(if problem.judge.runs_a_program() {
        format!("the suite's checker rejects the golden file, so fix one of the two: {why}")
    } else {
        format!("the suite's golden file is wrong: {why}")
    })
}

/// A case's input as programs get it: text in UTF-8 with LF line ends, and binary data unchanged.
/// This undoes what a Windows editor does to a case's files.
fn case_input(bytes: &Bytes) -> Bytes {
    let text = as_utf8(bytes);
    if is_binary(&text) { bytes.clone() } else { with_line_feeds(&text) }
}

/// Text with LF in place of each CRLF. Binary data is unchanged.
pub fn with_line_feeds(text: &Bytes) -> Bytes {
    if !text.contains(&b'\r') || is_binary(text) {
        return text.clone();
    }
    let mut converted = Vec::with_capacity(text.len());
    for (index, &byte) in text.iter().enumerate() {
        if !text[index..].starts_with(b"\r\n") {
            converted.push(byte);
        }
    }
    converted.into()
}

/// Text in an old encoding is not valid UTF-8 either, but all of its lines end in the same way.
fn is_binary(bytes: &[u8]) -> bool {
    if bytes.iter().any(|&byte| is_never_in_text(byte)) {
        return true;
    }
    if str::from_utf8(bytes).is_ok() {
        return false;
    }
    let pairs = bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    let line_end_bytes = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
    pairs > 0 && line_end_bytes != 2 * pairs
}

/// Text may hold white space, the end-of-file mark of DOS, and a terminal's escape code.
fn is_never_in_text(byte: u8) -> bool {
    byte < b' ' && !b"\t\n\x0b\x0c\r\x1a\x1b".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_crlf_in_any_encoding() {
        assert_eq!(case_input(&Bytes::from("a\r\nb\rc\n")), "a\nb\rc\n");
        assert_eq!(case_input(&Bytes::from_static(b"\xff\xfea\0\r\0\n\0")), "a\n");
        assert_eq!(case_input(&Bytes::from_static(b"caf\xe9\r\n")), &b"caf\xe9\n"[..]);
    }

    #[test]
    fn binary_input_is_unchanged() {
        for bytes in [&b"\0\r\n"[..], b"\x89PNG\r\n\x1a\n", b"\xff\xfe\x01\0\r\n"] {
            assert_eq!(case_input(&Bytes::from_static(bytes)), bytes);
        }
    }
}
