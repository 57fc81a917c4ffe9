//! A small rubric and its records, for the tests of scoring and of marks.

use model::{CheckResult, Deduction, Outcome, Record, Rubric, RubricPart};

/// 80 automatic points, a bonus of 20, 20 manual points and one deduction.
pub fn rubric() -> Rubric {
    let mazes = (1..=20).map(|number| format!("maze{number}")).collect();
    let parts = vec![
        RubricPart { checks: vec!["add-edge".to_owned()], ..part("Graph ADT", 40.0) },
        RubricPart { checks: mazes, ..part("BFS", 40.0) },
        RubricPart { checks: vec!["room".to_owned()], bonus: true, ..part("A*", 20.0) },
        RubricPart { manual: true, ..part("Style", 20.0) },
    ];
    Rubric { parts, deductions: vec![Deduction { name: "Special handling".to_owned(), max: 10.0 }] }
}

fn part(name: &str, points: f64) -> RubricPart {
    RubricPart { name: name.to_owned(), points, ..RubricPart::default() }
}

/// A record that passes every check of [`rubric`], except those in `exceptions`.
pub fn record(id: &str, exceptions: &[(&str, Outcome)]) -> Record {
    let mut record = Record { id: id.to_owned(), ..Record::default() };
    record.cache_key.submission = "0123456789".to_owned();
    for part in rubric().parts {
        for name in &part.checks {
            let outcome = match exceptions.iter().find(|(check, _)| check == name) {
                Some((_, outcome)) => outcome.clone(),
                None => Outcome::passed(),
            };
            record.cases.push(CheckResult::without_run(outcome).named(&part.name, name));
        }
    }
    record
}
