//! What is worth how many points. It is all that scoring and marking need of a suite.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Deduction, Scoring, Suite};
use crate::text::{list, quote};

/// A suite's parts and deductions, without its cases' files or its way of building.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rubric {
    pub parts: Vec<RubricPart>,
    /// One with the name of a broken rule is taken whole, unless a marker enters another number.
    pub deductions: Vec<Deduction>,
}

/// What scoring and marking need of a part. Batch folders store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RubricPart {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// Earlier parts that must be passed in full, or this one earns nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// Whether a person marks it.
    pub manual: bool,
    /// Whether its points are left out of the maximum.
    pub bonus: bool,
    /// Whether its checks are kept from students.
    pub hidden: bool,
    /// Its checks that are kept from students, although the part is not hidden.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_checks: Vec<String>,
    /// Whether it gives only feedback, and no points.
    pub advisory: bool,
    /// Whether each member of a group has a mark of their own.
    pub each_person: bool,
    /// The name of each automatic check, in order.
    pub checks: Vec<String>,
    /// By check name. A check that is not listed weighs 1.
    pub weights: BTreeMap<String, f64>,
    /// The items that the suite gives a manual part.
    #[serde(default)]
    pub items: Vec<RubricItem>,
}

impl RubricPart {
    /// Whether a check of it is kept from students.
    pub fn hides(&self, check: &str) -> bool {
        self.hidden || self.secret_checks.iter().any(|secret| secret == check)
    }

    /// How much a check counts, compared with the part's other checks.
    pub fn weight(&self, check: &str) -> f64 {
        self.weights.get(check).copied().unwrap_or(1.0)
    }
}

/// A reason to take points from a manual part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RubricItem {
    /// What the student reads.
    pub text: String,
    /// The points that it takes off.
    pub deduct: f64,
}

/// The full name of one automatic check.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CheckId {
    pub part: String,
    pub name: String,
}

impl Rubric {
    /// Whether any check is kept from students.
    pub fn has_hidden_checks(&self) -> bool {
        self.parts.iter().any(|part| part.hidden || !part.secret_checks.is_empty())
    }

    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<&RubricPart> {
        self.parts.iter().find(|part| part.name == name)
    }

    /// The parts that a person gives points for: all of them, or the one called `only`.
    pub fn manual_parts(&self, only: Option<&str>) -> impl Iterator<Item = &RubricPart> {
        let manual = self.parts.iter().filter(|part| part.manual && !part.advisory);
        manual.filter(move |part| only.is_none_or(|name| part.name == name))
    }

    /// The one check that a person means by `name` or `Part/name`.
    pub fn find_check(&self, wanted: &str) -> Result<CheckId, String> {
        let mut found = Vec::new();
        let mut full_names = Vec::new();
        for part in &self.parts {
            for name in &part.checks {
                let full_name = format!("{}/{name}", part.name);
                // Two calls may differ only in the letter case of their text.
                if full_name == wanted {
                    return Ok(CheckId { part: part.name.clone(), name: name.clone() });
                }
                if name.eq_ignore_ascii_case(wanted) || full_name.eq_ignore_ascii_case(wanted) {
                    found.push(CheckId { part: part.name.clone(), name: name.clone() });
                    full_names.push(full_name);
                }
            }
        }
        match found.len() {
            0 => Err(format!("the suite has no case called {}", quote(wanted))),
            1 => Ok(found.remove(0)),
            _ => Err(format!("{} could be any of {}", quote(wanted), list(full_names, 8))),
        }
    }
}

impl From<&Suite> for Rubric {
    fn from(suite: &Suite) -> Rubric {
        let mut deductions = suite.deductions.clone();
        for rule in &suite.rules {
            deductions.extend(rule.deduct.map(|max| Deduction { name: rule.name.clone(), max }));
        }
        Rubric { parts: suite.parts.iter().map(RubricPart::from).collect(), deductions }
    }
}
