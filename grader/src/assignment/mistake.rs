//! Models of common mistakes, and how one run of a program bears on each.

use super::Problem;
use crate::model::Verdict;

/// One way of making a mistake. Several models may share a [`Mistake`].
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub mistake: &'static Mistake,
    pub fit: Fit,
}

#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub name: &'static str,
    /// What to look at. It gives no code away.
    pub hint: &'static str,
    pub precision: Precision,
}

/// How much a model claims. Where several fit, the most precise one is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// It says what kind of wrong output to expect, but not why.
    Symptom,
    /// It says which inputs fail. Only inputs drawn independently can show that.
    Condition,
    /// It says what is printed.
    Exact,
}

impl Mistake {
    pub const fn exact(name: &'static str, hint: &'static str) -> Mistake {
        Mistake { name, hint, precision: Precision::Exact }
    }

    pub const fn condition(name: &'static str, hint: &'static str) -> Mistake {
        Mistake { name, hint, precision: Precision::Condition }
    }

    pub const fn symptom(name: &'static str, hint: &'static str) -> Mistake {
        Mistake { name, hint, precision: Precision::Symptom }
    }

    pub fn fits(&'static self, fit: Fit) -> Model {
        Model { mistake: self, fit }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// The program failed, in just the way that the model says.
    Predicts,
    /// The program failed where the model says it must, but the model cannot say how.
    Expects,
    Silent,
    Contradicts,
}

/// What a program did on one input.
#[derive(Clone, Copy)]
pub struct Behaviour<'a> {
    pub printed: &'a [u8],
    pub verdict: Verdict,
}

impl<'a> Behaviour<'a> {
    pub fn passed(&self) -> bool {
        !self.verdict.is_failure()
    }

    /// `None` if it crashed or broke a limit.
    pub fn output(&self) -> Option<&'a [u8]> {
        matches!(self.verdict, Verdict::Accepted | Verdict::WrongAnswer).then_some(self.printed)
    }

    /// For a model under which only inputs that meet a condition fail. A `weak` input meets other
    /// conditions too, and so is no evidence for this one.
    pub fn only_when(&self, is_met: bool, is_weak: bool) -> Fit {
        match self.if_failed(is_met) {
            Fit::Predicts if is_weak => Fit::Expects,
            fit => fit,
        }
    }

    /// For a model that says what is printed, given whether that was.
    pub fn fit(&self, is_as_predicted: bool) -> Fit {
        match (is_as_predicted, self.passed()) {
            (true, false) => Fit::Predicts,
            (true, true) => Fit::Silent,
            (false, _) => Fit::Contradicts,
        }
    }

    /// For a model under which this input cannot be answered.
    pub fn must_fail(&self) -> Fit {
        if self.passed() { Fit::Contradicts } else { Fit::Expects }
    }

    /// For a model that speaks only of failures, given whether this one is of its kind.
    pub fn if_failed(&self, is_of_the_kind: bool) -> Fit {
        if self.passed() { Fit::Silent } else { self.fit(is_of_the_kind) }
    }

    /// The models that fit any assignment.
    pub fn common(&self, problem: &dyn Problem) -> [Model; 3] {
        let is_right = |output: &[u8]| !problem.judge(output, None).verdict.is_failure();
        [
            self.extra_output(is_right),
            LATE_CRASH
                .fits(self.if_failed(self.verdict == Verdict::Crashed && is_right(self.printed))),
            SILENT
                .fits(self.fit(self.output().is_some_and(|output| output.trim_ascii().is_empty()))),
        ]
    }

    /// Whether the output is right once words, or a line at either end, are taken out.
    fn extra_output(&self, is_right: impl Fn(&[u8]) -> bool) -> Model {
        let text = crate::model::text::decode(self.output().unwrap_or_default());
        let lines: Vec<_> = text.lines().collect();
        let is_numeric =
            |line: &&str| line.split_whitespace().all(|word| word.parse::<i128>().is_ok());
        let numeric: Vec<_> = lines.iter().copied().filter(is_numeric).collect();
        let has_words = numeric.len() < lines.len();
        let digits = text.replace(|c: char| !c.is_ascii_digit(), " ");
        let trimmed = [lines.get(1..), lines.get(..lines.len().saturating_sub(1))]
            .map(|lines| lines.unwrap_or_default().join("\n"));
        let mut mended = [numeric.join("\n"), digits].into_iter().chain(trimmed);
        EXTRA_OUTPUT.fits(self.if_failed(has_words && mended.any(|text| is_right(text.as_bytes()))))
    }
}

static EXTRA_OUTPUT: Mistake = Mistake::exact(
    "extra-output",
    "Your answer is right, but other text is printed with it. Send prompts, labels and debugging lines to stderr.",
);
static LATE_CRASH: Mistake = Mistake::symptom(
    "crash-after-answer",
    "Your answer is right, and then the program crashes. Look at what it frees, and whether it frees anything twice.",
);
static SILENT: Mistake = Mistake::symptom(
    "prints-nothing",
    "Your program ends without printing anything on stdout, whatever the input.",
);
