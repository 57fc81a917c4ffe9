//! Models of common mistakes, and how well one run of a program fits each of them.

use model::Verdict;

/// One way of making a mistake. Several models may share a [`Mistake`].
#[derive(Clone, Debug)]
pub struct Model {
    pub mistake: &'static Mistake,
    /// Tells this model from the others of the same mistake. It may be empty for one of them.
    pub variant: String,
    /// Another mistake that this model makes at the same time.
    pub second: Option<&'static Mistake>,
    /// What one run says about this model.
    pub fit: Fit,
}

/// What identifies a model on every input: its mistake's name, and its variant.
pub type ModelName = (&'static str, String);

/// Chooses among models by their names.
pub type Wanted<'a> = &'a dyn Fn(&ModelName) -> bool;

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

/// A mistake that students make, as it is reported to them.
#[derive(Debug, PartialEq)]
pub struct Mistake {
    /// The name in JSON and in suites, such as `path-reversed`.
    pub name: &'static str,
    /// Tells the student what to check. It does not show the solution.
    pub hint: &'static str,
    pub precision: Precision,
    /// For a condition, the inputs that fail, as in "when there is no path".
    pub when: &'static str,
    /// Whether many programs have separate code for those inputs, which can have its own bug.
    pub is_special_case: bool,
}

/// How much a model claims. Where several fit, the most precise one is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// It says what kind of wrong output to expect, but not why.
    Symptom,
    /// It says which inputs fail. Only independent random inputs are evidence for that.
    Condition,
    /// It says what is printed.
    Exact,
}

impl Mistake {
    /// A mistake whose models say what is printed.
    pub const fn exact(name: &'static str, hint: &'static str) -> Mistake {
        Mistake { name, hint, precision: Precision::Exact, when: "", is_special_case: false }
    }

    /// A mistake whose models say which inputs fail.
    pub const fn condition(name: &'static str, when: &'static str, hint: &'static str) -> Mistake {
        Mistake { precision: Precision::Condition, when, ..Mistake::exact(name, hint) }
    }

    /// Marks a condition as one that many programs have separate code for.
    pub const fn special_case(self) -> Mistake {
        Mistake { is_special_case: true, ..self }
    }

    /// A mistake whose models say what kind of wrong output to expect.
    pub const fn symptom(name: &'static str, hint: &'static str) -> Mistake {
        Mistake { precision: Precision::Symptom, ..Mistake::exact(name, hint) }
    }

    /// A model of this mistake, with no variant.
    pub fn fits(&'static self, fit: Fit) -> Model {
        Model { mistake: self, variant: String::new(), second: None, fit }
    }
}

/// What one run of a program says about a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// The program failed, in exactly the way that the model says.
    Predicts,
    /// The program failed where the model says it must, but the model cannot say how.
    Expects,
    /// The run is not evidence for the model or against it.
    Silent,
    /// A program with only this mistake would not have done this.
    Contradicts,
}

impl Fit {
    /// Whether the run is a failure that the model accounts for.
    pub fn explains(self) -> bool {
        matches!(self, Fit::Predicts | Fit::Expects)
    }
}

/// What a program did on one input.
#[derive(Clone, Copy)]
pub struct Behaviour<'a> {
    /// Its stdout, even if it then crashed or broke a limit.
    pub printed: &'a [u8],
    pub verdict: Verdict,
}

impl<'a> Behaviour<'a> {
    /// Whether the program passed this input.
    pub fn passed(&self) -> bool {
        !self.verdict.is_failure()
    }

    /// What the program printed. `None` if it crashed or broke a limit.
    pub fn output(&self) -> Option<&'a [u8]> {
        match self.verdict {
            Verdict::Accepted | Verdict::WrongAnswer => Some(self.printed),
            _ => None,
        }
    }

    /// The fit of a model which says that only inputs that meet a condition fail.
    ///
    /// `is_weak` means that the input meets other conditions too. A failure on such an input is not
    /// evidence for this condition.
    pub fn only_when(&self, is_met: bool, is_weak: bool) -> Fit {
        let fit = self.if_failed(is_met);
        if fit == Fit::Predicts && is_weak { Fit::Expects } else { fit }
    }

    /// The fit of a model that predicts the output, given whether the output was as predicted.
    pub fn fit(&self, is_as_predicted: bool) -> Fit {
        if !is_as_predicted {
            Fit::Contradicts
        } else if self.passed() {
            Fit::Silent
        } else {
            Fit::Predicts
        }
    }

    /// The fit of a model which says that the program cannot pass this input.
    pub fn must_fail(&self) -> Fit {
        if self.passed() { Fit::Contradicts } else { Fit::Expects }
    }

    /// The fit of a model that describes only failures, given whether it describes this one.
    pub fn if_failed(&self, is_of_the_kind: bool) -> Fit {
        if self.passed() { Fit::Silent } else { self.fit(is_of_the_kind) }
    }
}
