//! Checks that nothing private reaches a student's report.

use serde_json::{Value, json};

use super::{StudentView, result_for_students};
use crate::Results;
use crate::platform::upload::{self, Format, UploadOptions};
use crate::report::html;
use crate::report::terminal::{self, StaffNotes, Verbosity};
use model::{Hints, SubmissionResult};

/// A failed case whose every text starts with `mark`.
fn marked_case(part: &str, mark: &str) -> Value {
    json!({
        "part": part,
        "hidden": part == "Hidden",
        "verdict": "wrong_answer",
        "name": format!("{mark}-name"),
        "message": format!("{mark}-message"),
        "diff": format!("{mark}-diff"),
        "stderr": format!("{mark}-stderr"),
        "details": format!("{mark}-details"),
        "input": format!("{mark}-input"),
        "command": format!("{mark}-command"),
        "judge_message": "SECRET-judge-message",
    })
}

/// Has `SECRET` in every text that is for staff or hidden, and `PUBLIC` in a visible case.
fn marked_result() -> SubmissionResult {
    let mut voided = marked_case("Hidden", "SECRET-voided");
    voided["voided"] = json!("SECRET-why-voided");
    let result = json!({
        "id": "student",
        "platform_id": "SECRET-platform-id",
        "student_id": "SECRET-student-id",
        "login": "SECRET-login",
        "email": "SECRET-email",
        "return_prefix": "SECRET-prefix",
        "submitted": "SECRET-time",
        "partners": ["SECRET-partner"],
        "flags": ["SECRET-flag"],
        "evidence": ["SECRET-evidence"],
        "sources": ["SECRET-source"],
        "version": "SECRET-version",
        "sandbox": ["SECRET-layer"],
        "repair": { "file": "sum.c", "line": 1, "before": "", "after": "SECRET-edit", "score": 10 },
        "score": 0,
        "pending": 0,
        "max_score": 10,
        "notes": [],
        "parts": [
            { "name": "Hidden", "max_score": 5, "hidden": true },
            { "name": "Visible", "max_score": 5 },
        ],
        "cases": [marked_case("Hidden", "SECRET"), voided, marked_case("Visible", "PUBLIC")],
        "explanation": {
            "about": "input", "input": "1\n", "args": [], "command": "./sum",
            "verdict": "wrong_answer", "message": "", "output": "2", "expected": "1",
            "needs_size": false, "mistake": { "name": "SECRET-mistake", "hint": "Add again." },
        },
    });
    serde_json::from_value(result).unwrap()
}

fn on_terminal(view: &StudentView, verbosity: Verbosity) -> String {
    terminal::submission(view, &StaffNotes::default(), verbosity, "save").to_string()
}

fn exported(format: &str, result: &SubmissionResult) -> String {
    let format = <Format as clap::ValueEnum>::from_str(format, false).unwrap();
    let results = Results { submissions: vec![result.clone()], ..Results::default() };
    let upload = upload::write(format, &results, None, &UploadOptions::default()).unwrap();
    String::from_utf8(upload.bytes).unwrap()
}

#[test]
fn no_report_for_students_shows_a_hidden_or_staff_only_field() {
    // A terminal shows a case's diff only where there is no explanation.
    let unexplained = SubmissionResult { explanation: None, ..marked_result() };
    for result in [marked_result(), unexplained] {
        let view = StudentView::new(&result);
        let reports = [
            html::feedback(&html::Site::of_files("sum"), &view).unwrap(),
            on_terminal(&view, Verbosity::Normal),
            on_terminal(&view, Verbosity::Verbose),
            exported("gradescope", &result),
            exported("junit", &result),
            serde_json::to_string(&view.cases).unwrap(),
        ];
        for report in reports {
            assert!(!report.contains("SECRET"), "{report}");
            assert!(report.contains("PUBLIC-message"), "{report}");
            assert!(report.contains("hidden case 1"), "{report}");
        }
    }
}

#[test]
fn the_json_for_students_has_only_the_listed_fields() {
    let json = serde_json::to_string(&result_for_students(&marked_result())).unwrap();
    let mut marked: Vec<_> = json.split('"').filter_map(|it| it.strip_prefix("SECRET-")).collect();
    marked.sort_unstable();
    assert_eq!(marked, ["evidence", "flag", "layer", "mistake", "source", "version"]);
}

#[test]
fn without_hints_a_student_sees_no_input() {
    let view = StudentView::new(&SubmissionResult { hints: Hints::None, ..marked_result() });
    let json = serde_json::to_string(&*view).unwrap();
    assert!(view.explanation.is_none() && json.contains("PUBLIC-diff"), "{json}");
    assert!(!json.contains("PUBLIC-input") && !json.contains("PUBLIC-command"), "{json}");
}

#[test]
fn staff_can_ask_for_the_hidden_cases() {
    let view = StudentView::showing_hidden_cases(&marked_result());
    let report = on_terminal(&view, Verbosity::Verbose);
    for text in ["SECRET-name", "SECRET-message", "SECRET-diff", "SECRET-stderr"] {
        assert!(report.contains(text), "no {text} in {report}");
    }
}
