//! Tells a reference that has new answers from one that did not really run.
//!
//! Each refusal can be overruled on the disk: a golden file that is deleted is written anew, and
//! one that is already empty may stay so.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use bytes::Bytes;
use regex::Regex;

use engine::grade::{Grader, ReferenceSolution};
use engine::judge::PreparedCase;
use engine::problem::Author;
use model::text::{decode, excerpt, pattern, same_words};
use model::{
    Case, Channel, ContentDigest, Ending, Execution, Golden, Language, Outcome, Part, Suite,
};

static CANNOT_OPEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)no such file|file not found|(can ?not|can't|could ?not|couldn't|unable to|failed to|error) (open|read)",
    )
});

/// One run of the reference.
pub struct ReferenceRun<'a> {
    /// The part and the case, in words.
    pub place: String,
    pub part: &'a Part,
    /// The case, with the answers that are on disk.
    pub case: &'a Case,
    pub execution: Execution,
    /// Whether the suite has a harness, and the reference ran as a whole program.
    pub lacks_harness: bool,
}

/// Fails if the runs should not be trusted with the golden files. Returns warnings.
pub fn check(runs: &[ReferenceRun]) -> Result<Vec<String>> {
    let is_silent = runs.iter().all(ReferenceRun::is_blank);
    let mut warnings = Vec::new();
    for run in runs {
        let ReferenceRun { place, execution, .. } = run;
        let said = excerpt(decode(&execution.stderr).trim(), 3);
        let said = if said.is_empty() { said } else { format!("\nIt said: {said}") };
        if let Some(replaced) = run.replaced().next()
            && let Some(sign) = run.sign_of_trouble(runs)
        {
            let path = replaced.path.clone().unwrap_or_default();
            bail!(
                "{place}: the reference {sign}, so it may not have really run. If its new answer \
                 is right, put it in {} yourself, or delete that file and bless again{said}",
                path.display()
            );
        }
        let status = run.unexpected_status();
        let is_new = run.in_files().all(|golden| golden.bytes.is_none());
        if is_new && run.is_blank() && (is_silent || status.is_some()) {
            let ending = status.map(|status| format!(", and exited with status {status}"));
            bail!(
                "{place}: the reference printed nothing{}. If that is right, make the empty golden \
                 file yourself{said}",
                ending.unwrap_or_default()
            );
        }
        if let Some(status) = status {
            warnings.push(format!("{place}: the reference exited with status {status}{said}"));
        }
    }
    Ok(warnings)
}

/// Fails if a part's calls check nothing. Returns warnings. `files` has the new answers.
pub fn about_calls(suite: &Suite, files: &super::Files) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for part in suite.parts.iter().filter(|part| part.calls_functions()) {
        let mut cases = part.cases().to_vec();
        for golden in cases.iter_mut().flat_map(|case| &mut case.expect.goldens) {
            golden.bytes = golden.path.as_ref().and_then(|path| files.get(path)).cloned();
        }
        let in_part = |text: String| format!("part {:?}: {text}", part.name);
        match engine::calls::doubts_about(&cases) {
            Ok(doubts) => warnings.extend(doubts.into_iter().map(in_part)),
            Err(why) => bail!(in_part(why)),
        }
    }
    for name in engine::calls::helpers_in(suite) {
        warnings.push(format!(
            "a call makes an argument with `{name}`, so students must define that too"
        ));
    }
    Ok(warnings)
}

/// Fails if a Python reference answers a call otherwise when something changes that should not matter.
pub fn about_chance(
    grader: &Grader,
    reference: ReferenceSolution,
    part: &Part,
    case: &PreparedCase,
) -> Result<()> {
    if grader.suite.signatures.as_ref().is_none_or(|it| it.language != Language::Python) {
        return Ok(());
    }
    for (name, value, meaning) in engine::calls::VARIATIONS {
        let mut run = case.run().clone();
        run.env.insert(name.to_owned(), value.to_owned());
        // The reference's own tests may ask for input, and never end.
        let Ok(execution) = reference.run_or_crash(part, &run, &case.expect)? else { continue };
        let judged = case.judge_run(&grader.problem, Author::Student, &execution)?;
        if let Outcome::Failed(failure) = judged.outcome {
            bail!("its answer {meaning}. On a second run, {}", failure.message());
        }
    }
    Ok(())
}

impl ReferenceRun<'_> {
    /// The goldens that `bless` writes.
    fn in_files(&self) -> impl Iterator<Item = &Golden> {
        self.case.expect.goldens.iter().filter(|golden| golden.path.is_some())
    }

    fn output(&self, golden: &Golden) -> Bytes {
        golden.channel.of(&self.execution).unwrap_or_default()
    }

    /// The goldens on disk that this run would replace with other words.
    fn replaced(&self) -> impl Iterator<Item = &Golden> {
        self.in_files().filter(|golden| {
            golden.bytes.as_ref().is_some_and(|old| !same_words(old, &self.output(golden)))
        })
    }

    /// Whether it left nothing on the case's channels, but for an exit status of 0.
    fn is_blank(&self) -> bool {
        self.case.expect.goldens.iter().all(|golden| match golden.channel {
            Channel::ExitStatus => self.execution.ending == Ending::Exited(0),
            _ => is_blank(&self.output(golden)),
        })
    }

    /// Whether it gives an answer that is on disk, which shows that it really ran.
    fn is_confirmed(&self) -> bool {
        let has_answer = |golden: &Golden| {
            golden.channel != Channel::ExitStatus
                && golden.bytes.as_ref().is_some_and(|old| !is_blank(old))
        };
        self.in_files().any(has_answer) && self.replaced().next().is_none()
    }

    /// An exit status other than 0, in a case that is not about an error.
    fn unexpected_status(&self) -> Option<i32> {
        let Ending::Exited(status @ 1..) = self.execution.ending else { return None };
        let expects_error = self.case.expect.golden(&Channel::ExitStatus).is_some_and(|golden| {
            golden.bytes.as_ref().is_none_or(|bytes| bytes.trim_ascii() != b"0")
        });
        (!expects_error).then_some(status)
    }

    fn complains(&self) -> bool {
        let stderr = self.case.expect.golden(&Channel::Stderr);
        let is_expected = stderr.and_then(|it| it.bytes.as_ref()).is_some_and(|it| !is_blank(it));
        !is_expected && !is_blank(&self.execution.stderr)
    }

    /// What suggests that it did not really run. `all` are the runs on every case.
    fn sign_of_trouble(&self, all: &[ReferenceRun]) -> Option<String> {
        if let Some(status) = self.unexpected_status() {
            return Some(format!("exited with status {status}"));
        }
        for golden in self.replaced().filter(|golden| golden.channel != Channel::Stderr) {
            if is_blank(&self.output(golden)) {
                return Some(format!("left {} empty", golden.channel));
            }
        }
        let says = |bytes: &[u8]| CANNOT_OPEN.is_match(&decode(bytes));
        let is_expected =
            self.case.expect.goldens.iter().flat_map(|it| &it.bytes).any(|it| says(it));
        if !is_expected && (says(&self.execution.stdout) || says(&self.execution.stderr)) {
            return Some("could not open a file".to_owned());
        }
        let confirmed = || all.iter().filter(|run| run.is_confirmed());
        if self.lacks_harness && confirmed().next().is_none() {
            return Some("works only without the suite's harness".to_owned());
        }
        if self.complains() && !confirmed().any(ReferenceRun::complains) {
            return Some("wrote to stderr".to_owned());
        }
        self.ignores_its_input(all).then(|| "gave every case the same answer".to_owned())
    }

    /// Whether the part's answers differ on disk, and would now all be the same.
    fn ignores_its_input(&self, all: &[ReferenceRun]) -> bool {
        let (mut old, mut new) = (BTreeSet::new(), BTreeSet::new());
        for run in all.iter().filter(|run| run.part.name == self.part.name) {
            if let Some(golden) = run.case.answer() {
                old.extend(golden.bytes.iter().map(|bytes| ContentDigest::of(bytes)));
                new.insert(ContentDigest::of(&run.output(golden)));
            }
        }
        old.len() > 1 && new.len() == 1
    }
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii().is_empty()
}
