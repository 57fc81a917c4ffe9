//! Gradescope's `results.json`. Its default format is HTML, so everything is marked as text.

use anstream::adapter::strip_str;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::platform::upload::Options;
use crate::report::rubric::{self, Adjustment};
use crate::report::terminal::{self, Screen};
use crate::report::view::StudentView;
use model::text::{excerpt, one_line};
use model::{PartResult, Results, SubmissionResult, Verdict};

const MAX_CASES_PER_PART: usize = 10;
const MAX_DIFF_LINES: usize = 12;
const MAX_BUILD_LOG_LINES: usize = 30;
/// How a student who has the kit saves a failing input that is too long to paste.
const SAVE_COMMAND: &str = "grader hunt pathgrade-kit --save failing.in";

/// Whether Gradescope shows a test to the student.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Visibility {
    Visible,
    Hidden,
}

/// One student's file or, for a class, an object that holds each student's under their id.
pub fn document(results: &Results, options: &Options) -> Result<Vec<u8>> {
    let value = match results.submissions.as_slice() {
        [only] if options.is_alone => submission(only),
        class => {
            let mut by_id = Map::new();
            for result in class {
                by_id.insert(result.id.clone(), submission(result));
            }
            Value::Object(by_id)
        }
    };
    Ok((serde_json::to_string_pretty(&value)? + "\n").into_bytes())
}

/// The contents of one student's file.
pub fn submission(result: &SubmissionResult) -> Value {
    let view = StudentView::new(result);
    json!({
        "score": view.score,
        "output": overview(&view),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests(&view),
    })
}

/// A test for each part that was graded, and for each deduction and late penalty.
fn tests(view: &StudentView) -> Vec<Value> {
    let mut tests = Vec::new();
    for part in &view.parts {
        let waits_for_marker = part.manual && part.pending > 0.0;
        if !part.skipped && !waits_for_marker {
            tests.push(part_test(view, part));
        }
    }
    // A penalty can be the whole score, which would reveal the hidden parts' points.
    let has_hidden_part = view.parts.iter().any(|part| part.hidden);
    let visibility = if has_hidden_part { Visibility::Hidden } else { Visibility::Visible };
    for adjustment in rubric::adjustments(view) {
        tests.push(adjustment_test(&adjustment, visibility));
    }
    tests
}

fn part_test(view: &StudentView, part: &PartResult) -> Value {
    let visibility = if part.hidden { Visibility::Hidden } else { Visibility::Visible };
    let mut test = json!({
        "name": one_line(&part.name),
        "output": part_output(view, part),
        "visibility": visibility,
    });
    if !part.advisory {
        let max_score = if part.bonus { 0.0 } else { part.max_score };
        let status = if part.score >= part.max_score { "passed" } else { "failed" };
        test["score"] = json!(part.score);
        test["max_score"] = json!(max_score);
        test["status"] = json!(status);
    }
    test
}

/// The part's state, and the cases that did not pass. Only the first of them shows its diff.
fn part_output(view: &StudentView, part: &PartResult) -> String {
    let mut lines = vec![one_line(&rubric::line(view, part).state)];
    let not_passed = view.cases_of(part).filter(|case| case.verdict != Verdict::Accepted);
    for (index, case) in not_passed.take(MAX_CASES_PER_PART).enumerate() {
        lines.push(one_line(&format!("{}: {}", case.name, case.outcome())));
        if index == 0 && !case.diff.is_empty() {
            lines.push(excerpt(&case.diff, MAX_DIFF_LINES));
        }
    }
    lines.join("\n")
}

fn adjustment_test(adjustment: &Adjustment, visibility: Visibility) -> Value {
    json!({
        "name": one_line(&adjustment.name),
        // A subtraction, because negating 0 would write -0.
        "score": 0.0 - adjustment.points,
        "max_score": 0,
        "output": adjustment.state,
        "visibility": visibility,
    })
}

/// The text above the tests: the failing inputs and lines, a failed build's log, the notes and the comment.
fn overview(view: &StudentView) -> String {
    let mut screen = Screen::default();
    terminal::explanations(&mut screen, &view.explained(), SAVE_COMMAND);
    screen.gap();
    if view.cases.iter().any(|case| case.verdict == Verdict::BuildFailed) {
        screen.block(0, &excerpt(&view.build_log, MAX_BUILD_LOG_LINES));
    }
    screen.block(0, &format!("{}\n{}", view.notes.join("\n"), view.comment));
    let without_colour = strip_str(&screen.to_string()).to_string();
    without_colour.trim().to_owned()
}
