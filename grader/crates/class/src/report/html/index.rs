//! The TA's page: who needs a look, everyone's scores, and what the class found hard.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::{Head, Site, Tab, filters};
use crate::Results;
use crate::report::behaviour::{self, FailureGroup, SharedFailure};
use crate::report::overview::{self, Concern};
use model::text::{clip, count, points, quote};
use model::{CaseResult, PartResult, SubmissionResult, Verdict, fingerprint, is_write_up};

/// The histogram divides the range of scores into at most this many steps.
const MAX_HISTOGRAM_STEPS: f64 = 12.0;

const LOWEST_SCORES: usize = 5;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    assignment: &'a str,
    headline: String,
    max_score: f64,
    shared_failures: Vec<String>,
    suspect_cases: Vec<String>,
    concerns: Vec<Concern<'a>>,
    held: Vec<Concern<'a>>,
    late: Vec<Concern<'a>>,
    unmatched: Vec<String>,
    /// The parts that have a column in the table of students.
    parts: Vec<&'a PartResult>,
    rows: Vec<Row<'a>>,
    histogram: Vec<Bar>,
    /// Each automatic part's name, with a bar for each of its cases.
    pass_rates: Vec<(&'a str, Vec<Bar>)>,
    lowest: Vec<Row<'a>>,
    groups: Vec<FailureGroup<'a>>,
}

struct Row<'a> {
    result: &'a SubmissionResult,
    what_went_wrong: String,
    /// The cases about which the checker wrote a message for the staff.
    judged_cases: Vec<&'a CaseResult>,
    /// The deductions and the late penalty, as a negative number.
    taken_off: String,
    has_write_up: bool,
}

struct Bar {
    label: String,
    count: usize,
    /// The bar's length.
    percent: usize,
}

/// How many students passed and failed one case.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

/// The index page of a graded class.
pub fn index(site: &Site, results: &Results) -> askama::Result<String> {
    let class = &results.submissions;
    let parts = overview::rubric_parts(results);
    let mut concerns = overview::ungraded(results);
    concerns.extend(overview::needing_a_look(results));
    concerns.extend(overview::passing_nothing(results));
    let mut pass_rates = Vec::new();
    for part in parts {
        if !part.manual {
            pass_rates.push((part.name.as_str(), pass_rate_bars(class, part)));
        }
    }
    let page = Page {
        assignment: &results.assignment,
        headline: format!("{}: {}", count(class.len(), "submission"), overview::average(results)),
        max_score: results.max_score(),
        shared_failures: overview::shared_failures(results),
        suspect_cases: behaviour::suspect_cases(results).into_iter().map(|it| it.1).collect(),
        concerns,
        held: overview::held(results),
        late: overview::late(results),
        unmatched: overview::unmatched(results, usize::MAX),
        parts: parts.iter().filter(|part| !part.advisory).collect(),
        rows: class.iter().map(row).collect(),
        histogram: histogram(class),
        pass_rates,
        lowest: overview::lowest_scores(results).into_iter().take(LOWEST_SCORES).map(row).collect(),
        groups: behaviour::failure_groups(results),
    };
    let head = Head {
        title: "the class",
        tab: Some(Tab::Class),
        root: "",
        style: include_str!("../../../templates/index.css"),
        script: include_str!("../../../templates/table.js"),
    };
    site.page(head, &page)
}

/// What allows the page's own script. It depends on every submission, so none of them can hold it.
pub fn script_nonce(results: &Results) -> String {
    fingerprint(&Vec::from_iter(results.submissions.iter().map(|it| (&it.id, &it.version))))
}

fn row(result: &SubmissionResult) -> Row<'_> {
    let late = result.late_penalty.iter().map(|late| late.points);
    let taken_off: f64 = result.deductions.iter().map(|it| it.points).chain(late).sum();
    Row {
        result,
        what_went_wrong: what_went_wrong(result),
        judged_cases: result.cases.iter().filter(|case| !case.judge_message.is_empty()).collect(),
        taken_off: if taken_off > 0.0 { points(-taken_off) } else { String::new() },
        has_write_up: result.sources.iter().any(|path| is_write_up(path)),
    }
}

/// The name of the mistake, or else the failing input, or else the first verdict that cost points.
fn what_went_wrong(result: &SubmissionResult) -> String {
    if let Some(mistake) = result.named_explanation().and_then(|found| found.mistake.as_ref()) {
        return mistake.name.clone();
    }
    if let Some(found) = &result.explanation
        && found.picture.is_none()
        && found.is_short()
    {
        return format!("{} on {}", found.verdict, quote(&clip(&found.input, 24)));
    }
    match result.cases.iter().find(|case| case.costs_points()) {
        Some(case) => case.verdict.to_string(),
        None => String::new(),
    }
}

/// How many students are in each range of scores, the highest range first.
fn histogram(class: &[SubmissionResult]) -> Vec<Bar> {
    let top = class.iter().map(|result| result.max_score.max(result.score)).fold(1.0, f64::max);
    let step = histogram_step(top);
    let mut counts = vec![0; (top / step) as usize + 1];
    for result in class {
        counts[(result.score / step) as usize] += 1;
    }
    let largest_count = counts.iter().copied().fold(1, usize::max);
    let mut bars = Vec::new();
    for (index, count) in counts.into_iter().enumerate().rev() {
        let from = index as f64 * step;
        let label = if from >= top {
            points(from)
        } else {
            format!("{} to under {}", points(from), points(from + step))
        };
        bars.push(Bar { label, count, percent: count * 100 / largest_count });
    }
    bars
}

/// The smallest of 1, 2, 5, 10, 20, 50 and so on that reaches `top` in few enough steps.
fn histogram_step(top: f64) -> f64 {
    for power in 0..7 {
        for digit in [1.0, 2.0, 5.0] {
            let step = digit * 10f64.powi(power);
            if top / step <= MAX_HISTOGRAM_STEPS {
                return step;
            }
        }
    }
    top
}

/// A bar for each of the part's cases that was judged, the hardest first.
fn pass_rate_bars(class: &[SubmissionResult], part: &PartResult) -> Vec<Bar> {
    let mut by_name: BTreeMap<&str, Tally> = BTreeMap::new();
    for result in class {
        for case in result.cases_of(part) {
            if case.verdict == Verdict::Accepted {
                by_name.entry(&case.name).or_default().passed += 1;
            } else if case.verdict.is_failure() {
                by_name.entry(&case.name).or_default().failed += 1;
            }
        }
    }
    let mut tallies: Vec<_> = by_name.into_iter().collect();
    tallies.sort_by_key(|(_, tally)| Reverse(tally.failed));
    let mut bars = Vec::new();
    for (name, Tally { passed, failed }) in tallies {
        let percent = passed * 100 / (passed + failed);
        bars.push(Bar { label: name.to_owned(), count: passed, percent });
    }
    bars
}
