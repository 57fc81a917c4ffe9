//! Models of common mistakes, and how one run of a program bears on each.

use crate::model::Verdict;

/// One way of making a mistake. Several models may share a [`Mistake`].
#[derive(Clone, Debug)]
pub struct Model {
    pub mistake: &'static Mistake,
    /// Tells this model from the others of the same mistake. It may be empty for one of them.
    pub variant: String,
    pub fit: Fit,
}

/// What identifies a model on every input: its mistake's name, and its variant.
pub type ModelName = (&'static str, String);

impl Model {
    /// Names one of several models of the same mistake.
    pub fn variant(self, variant: impl Into<String>) -> Model {
        Model { variant: variant.into(), ..self }
    }

    /// The name under which evidence for this model is counted.
    pub fn name(&self) -> ModelName {
        (self.mistake.name, self.variant.clone())
    }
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
        Model { mistake: self, variant: String::new(), fit }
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
}
