//! The harness's report: what each function did when it was called alone, with right data.

use serde::Deserialize;

use super::lists::{self, Entry};
use super::pictures::{self, Checked};
use super::text::Claim;
use super::{Aspect, Lab, stream};
use crate::model::{FailureKind, Outcome};
use crate::text::{clip, list, one_line};

/// The share of a function's marks that goes to the calling convention.
pub const CONVENTION: f64 = 0.25;
/// The share of each list's marks that goes to the handout's visiting order.
pub const VISITING_ORDER: f64 = 0.5;

#[derive(Deserialize)]
pub struct Report {
    calls: Vec<Call>,
    /// The lists that the handout's pseudocode leaves, on the lab's own heap.
    handout: Lists,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    function: String,
    /// Why it did not return.
    failure: Option<String>,
    is_endless: bool,
    /// The saved registers that it did not restore.
    pub clobbered: Vec<String>,
    /// Each call's arguments and result, or the buffer that it filled.
    pub values: Vec<Vec<i64>>,
    pub stream: String,
    #[serde(flatten)]
    pub lists: Lists,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Lists {
    open: Vec<i64>,
    pub closed: Vec<Entry>,
}

impl Aspect {
    pub fn function(self) -> &'static str {
        match self {
            Aspect::BuildMap => "buildMap",
            Aspect::IsWater => "isWater",
            Aspect::Manhattan => "manhattan",
            Aspect::DrawMap => "drawMap",
            Aspect::DrawSoln => "drawSoln",
            Aspect::Overall | Aspect::OverallReturn => "pathFinder",
            Aspect::Expansions | Aspect::ClosedList | Aspect::OpenList | Aspect::SearchReturn => {
                "aStar"
            }
        }
    }
}

impl Report {
    pub fn read(output: &[u8]) -> Option<Report> {
        serde_json::from_slice(output).ok()
    }

    pub fn call(&self, function: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.function == function)
    }

    pub fn judge(&self, lab: &Lab) -> Outcome {
        let function = lab.aspect.function();
        let Some(call) = self.call(function) else {
            return Outcome::wrong(format!("there is no label {function}"));
        };
        if let Some(failure) = &call.failure {
            let verdict =
                if call.is_endless { FailureKind::TimeLimit } else { FailureKind::Crashed };
            return Outcome::failed(
                verdict,
                one_line(&clip(&format!("{function} {failure}"), 300)),
            );
        }
        if let Err(fault) = call.check(lab) {
            return Outcome::wrong(fault);
        }
        let is_reordered = match lab.aspect {
            Aspect::ClosedList => call.lists.closed != self.handout.closed,
            Aspect::OpenList => call.lists.open != self.handout.open,
            _ => false,
        };
        if is_reordered {
            let fault =
                "the list is one that A* can leave, but not by visiting left, right, top, bottom";
            return Outcome::wrong(fault).with_credit(1.0 - VISITING_ORDER);
        }
        // Each function's convention is marked once, with its main result.
        let is_main = !matches!(
            lab.aspect,
            Aspect::ClosedList | Aspect::OpenList | Aspect::SearchReturn | Aspect::OverallReturn
        );
        if is_main && !call.clobbered.is_empty() {
            let fault =
                format!("{function} works, but does not restore {}", list(&call.clobbered, 6));
            return Outcome::wrong(fault).with_credit(1.0 - CONVENTION);
        }
        Outcome::passed()
    }
}

impl Call {
    fn check(&self, lab: &Lab) -> Checked {
        let (map, strokes) = (&lab.map, || stream::read(self.stream.as_bytes()).strokes);
        let cell = |number: i64| usize::try_from(number).ok().filter(|&cell| cell < lab.cells());
        let is_water = |number| Some(i64::from(map.is_water(cell(number)?)));
        let closed = Some(&self.lists.closed)
            .filter(|closed| closed.len() == lab.cells())
            .ok_or("the closed list is missing");
        match lab.aspect {
            Aspect::BuildMap => self.each(|values| {
                Some((format!("the buffer's element {} is", values.first()?), is_water(values[0])?))
            }),
            Aspect::IsWater => self.each(|values| {
                Some((format!("isWater of cell {} returns", values.first()?), is_water(values[0])?))
            }),
            Aspect::Manhattan => self.each(|values| {
                let (a, b) = (cell(*values.first()?)?, cell(*values.get(1)?)?);
                Some((format!("manhattan({a}, {b}) returns"), map.manhattan(a, b) as i64))
            }),
            Aspect::DrawMap => pictures::first_map(lab, &strokes()),
            Aspect::Expansions => pictures::expansions(lab, &strokes()),
            Aspect::DrawSoln => pictures::solution(lab, &strokes()),
            Aspect::Overall => pictures::overall(lab, &strokes()),
            Aspect::ClosedList => lists::closed(lab, closed?),
            Aspect::OpenList => lists::open(lab, &self.lists.open, closed?),
            Aspect::SearchReturn | Aspect::OverallReturn => match self.values.concat()[..] {
                [returned @ (0 | 1)] => Claim::found_fault(lab, returned == 1).map_or(Ok(()), Err),
                _ => Err(format!(
                    "{} returns {}, not 0 or 1",
                    self.function,
                    list(self.values.concat().iter().map(i64::to_string), 1)
                )),
            },
        }
    }

    /// `expected` gives the words for one call, and what its last value should be.
    fn each(&self, expected: impl Fn(&[i64]) -> Option<(String, i64)>) -> Checked {
        let unreadable = || "the harness's report is damaged".to_owned();
        self.values.first().ok_or_else(unreadable)?;
        self.values.iter().try_for_each(|values| {
            match expected(values).zip(values.last()).ok_or_else(unreadable)? {
                ((words, right), &found) if found != right => {
                    Err(format!("{words} {found}, and should be {right}"))
                }
                _ => Ok(()),
            }
        })
    }
}
