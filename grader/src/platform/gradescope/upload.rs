//! Gradescope's `results.json`. Its default format is HTML, so everything is marked as text.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::model::{PartResult, Results, SubmissionResult, Verdict};
use crate::report::terminal::{self, Screen};
use crate::report::{rubric, without_hidden};
use crate::text::{excerpt, one_line};

/// One student's file or, for several, an object that holds each under its id.
pub fn document(results: &Results, is_alone: bool) -> Result<Vec<u8>> {
    let value = match &results.submissions[..] {
        [only] if is_alone => submission(only),
        all => all
            .iter()
            .map(|result| (result.id.clone(), submission(result)))
            .collect::<Map<_, _>>()
            .into(),
    };
    Ok((serde_json::to_string_pretty(&value)? + "\n").into())
}

pub fn submission(result: &SubmissionResult) -> Value {
    let result = &without_hidden(result);
    let is_shown = |part: &&PartResult| !(part.skipped || (part.manual && part.pending > 0.0));
    let mut tests: Vec<_> =
        result.parts.iter().filter(is_shown).map(|part| test(result, part)).collect();
    // A penalty can be the whole score, which would give the hidden parts' points away.
    let visibility = visibility(result.parts.iter().any(|part| part.hidden));
    tests.extend(rubric::adjustments(result).map(|(line, points)| {
        json!({ "name": one_line(&line.name), "score": 0.0 - points, "max_score": 0, "output": line.state, "visibility": visibility })
    }));
    json!({
        "score": result.score,
        "output": overview(result),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
    })
}

fn visibility(is_hidden: bool) -> &'static str {
    if is_hidden { "hidden" } else { "visible" }
}

fn test(result: &SubmissionResult, part: &PartResult) -> Value {
    let mut lines = vec![one_line(&rubric::line(result, part).state)];
    let unsettled = result.cases_of(part).filter(|case| case.verdict != Verdict::Accepted);
    for (number, case) in unsettled.take(10).enumerate() {
        lines.push(one_line(&format!("{}: {}", case.name, case.outcome())));
        lines.extend((number == 0 && !case.diff.is_empty()).then(|| excerpt(&case.diff, 12)));
    }
    let mut test = json!({ "name": one_line(&part.name), "output": lines.join("\n"), "visibility": visibility(part.hidden) });
    if !part.advisory {
        test["score"] = part.score.into();
        test["max_score"] = if part.bonus { 0.0 } else { part.max_score }.into();
        test["status"] = if part.score >= part.max_score { "passed" } else { "failed" }.into();
    }
    test
}

fn overview(result: &SubmissionResult) -> String {
    let mut screen = Screen::default();
    if let Some(found) = &result.explanation {
        terminal::explanation(&mut screen, found, "grader hunt pathgrade-kit --save failing.in");
        screen.gap();
    }
    if result.cases.iter().any(|case| case.verdict == Verdict::BuildFailed) {
        screen.block(0, &excerpt(&result.build_log, 30));
    }
    screen.block(0, &[&result.notes.join("\n"), result.comment.as_str()].join("\n"));
    anstream::adapter::strip_str(&screen.to_string()).to_string().trim().to_owned()
}
