//! `only_own_files`: scores the instructor's own cases, and makes every other case advisory.

use anyhow::{Result, bail, ensure};

use model::{Case, Check, Part, ScoringSetting};

/// A part, and those of its cases that came from `inputs` and `outputs`.
pub struct PartWithOwnCases {
    pub part: Part,
    /// These are also the first of the part's cases.
    pub own_cases: Vec<Case>,
}

/// Rearranges the rubric so that only the instructor's own cases earn points. The total is kept.
///
/// Each scored part with cases is split in two: its own cases stay, and the others move to a new
/// advisory part. A valgrind part with no own cases uses those of the first part that has some.
/// Any other part with none is removed, and the parts that have some share its points equally.
pub fn score_only(parts: Vec<PartWithOwnCases>) -> Result<Vec<Part>> {
    let Some(first) = parts.iter().find(|read| !read.own_cases.is_empty()) else {
        bail!("`only_own_files` needs a part with `inputs` and `outputs`");
    };
    let first_own_cases = first.own_cases.clone();

    let mut kept = Vec::new();
    let mut advisory = Vec::new();
    let mut freed_points = 0.0;
    // The places in `kept` of the parts that share the freed points.
    let mut receivers = Vec::new();
    for PartWithOwnCases { mut part, own_cases } in parts {
        let (cases, valgrind) = match &part.check {
            Check::Output { cases, valgrind } if !part.advisory && !part.calls_functions() => {
                (cases, valgrind.clone())
            }
            _ => {
                kept.push(part);
                continue;
            }
        };
        let other_cases = cases[own_cases.len()..].to_vec();
        if valgrind.is_none() && !own_cases.is_empty() {
            part.scoring = ScoringSetting::Proportional;
            part.cap = None;
            if !part.bonus {
                receivers.push(kept.len());
            }
        }
        if !other_cases.is_empty() {
            let check = Check::Output { cases: other_cases, valgrind: valgrind.clone() };
            advisory.push(advisory_copy(&part, check));
        }

        if !own_cases.is_empty() {
            kept.push(Part { check: Check::Output { cases: own_cases, valgrind }, ..part });
        } else if valgrind.is_some() {
            let cases = first_own_cases.clone();
            kept.push(Part { check: Check::Output { cases, valgrind }, ..part });
        } else if !part.bonus {
            freed_points += part.points;
        }
    }

    ensure!(
        freed_points == 0.0 || !receivers.is_empty(),
        "`only_own_files` needs own files in a scored part"
    );
    for &place in &receivers {
        kept[place].points += freed_points / receivers.len() as f64;
    }
    kept.extend(advisory);
    Ok(kept)
}

fn advisory_copy(part: &Part, check: Check) -> Part {
    Part {
        name: format!("{} (advisory)", part.name),
        points: 0.0,
        bonus: false,
        advisory: true,
        check,
        ..part.clone()
    }
}
