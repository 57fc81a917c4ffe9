//! The TA's page: who needs a look, everyone's scores, and what the class found hard.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::filters;
use crate::model::{Diagnosis, PartResult, Results, SubmissionResult, Verdict, is_write_up};
use crate::report::overview::{self, Students};
use crate::report::rubric;
use crate::text::{count, points};

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    results: &'a Results,
    headline: String,
    concerns: Vec<(String, Students<'a>)>,
    loose_ends: Vec<String>,
    parts: Vec<&'a PartResult>,
    rows: Vec<Row<'a>>,
    spread: Vec<Bar>,
    cases: Vec<(&'a str, Vec<Bar>)>,
    mistakes: Vec<(&'a Diagnosis, Students<'a>)>,
}

struct Row<'a> {
    result: &'a SubmissionResult,
    scores: Vec<(String, &'static str)>,
    trouble: String,
    /// Its place among the hand-in's files.
    write_up: Option<usize>,
}

struct Bar {
    label: String,
    count: usize,
    percent: usize,
}

pub fn index(results: &Results) -> askama::Result<String> {
    let all = &results.submissions;
    let parts = || all.first().into_iter().flat_map(|first| &first.parts);
    let page = Page {
        results,
        headline: format!("{}: {}", count(all.len(), "submission"), overview::average(results)),
        concerns: [overview::holds(results), overview::flags(results), overview::unbuilt(results)]
            .concat(),
        loose_ends: overview::loose_ends(results, usize::MAX),
        parts: parts().filter(|part| !part.advisory).collect(),
        rows: all.iter().map(row).collect(),
        spread: spread(all),
        cases: parts()
            .filter(|part| !part.manual)
            .map(|part| (part.name.as_str(), pass_rates(all, part)))
            .collect(),
        mistakes: overview::mistakes(results),
    };
    page.render()
}

fn row(result: &SubmissionResult) -> Row<'_> {
    let score = |part: &PartResult| {
        let is_short = part.score + part.pending < part.max_score;
        (rubric::earned(part).unwrap_or_default(), if is_short { "bad" } else { "" })
    };
    let mistake =
        result.explanation.as_ref().and_then(|found| Some(found.mistake.as_ref()?.name.clone()));
    let verdict = || {
        result.cases.iter().find(|case| case.costs_points()).map(|case| case.verdict.to_string())
    };
    Row {
        result,
        scores: result.parts.iter().filter(|part| !part.advisory).map(score).collect(),
        trouble: mistake.or_else(verdict).unwrap_or_default(),
        write_up: result.sources.iter().position(|path| is_write_up(path)),
    }
}

fn spread(all: &[SubmissionResult]) -> Vec<Bar> {
    let top = all.iter().map(|result| result.max_score.max(result.score)).fold(1.0, f64::max);
    let steps = (0..7).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let step = steps.into_iter().find(|step| top / step <= 12.0).unwrap_or(top);
    let mut counts = vec![0; (top / step) as usize + 1];
    all.iter().for_each(|result| counts[(result.score / step) as usize] += 1);
    let most = counts.iter().copied().fold(1, usize::max);
    let bar = |(bin, count): (usize, usize)| {
        let from = bin as f64 * step;
        let label = if from >= top {
            points(from)
        } else {
            format!("{} to under {}", points(from), points(from + step))
        };
        Bar { label, count, percent: count * 100 / most }
    };
    counts.into_iter().enumerate().rev().map(bar).collect()
}

/// The hardest first.
fn pass_rates(all: &[SubmissionResult], part: &PartResult) -> Vec<Bar> {
    let mut tally: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for case in
        all.iter().flat_map(|result| result.cases.iter()).filter(|case| case.part == part.name)
    {
        let (passed, failed) = tally.entry(&case.name).or_default();
        *passed += usize::from(case.verdict == Verdict::Accepted);
        *failed += usize::from(case.verdict.is_failure());
    }
    let mut tally: Vec<_> =
        tally.into_iter().filter(|(_, (passed, failed))| passed + failed > 0).collect();
    tally.sort_by_key(|&(_, (_, failed))| Reverse(failed));
    let bar = |(name, (passed, failed)): (&str, _)| Bar {
        label: name.to_owned(),
        count: passed,
        percent: passed * 100 / (passed + failed),
    };
    tally.into_iter().map(bar).collect()
}
