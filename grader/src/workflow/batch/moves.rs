//! Which scores moved between two runs, and why.

use std::collections::HashMap;

use crate::model::{CaseResult, Move, PartResult, Results, SubmissionResult};
use crate::text::list;

pub fn between(before: &Results, now: &Results) -> Vec<Move> {
    let mut old: HashMap<_, _> = before.submissions.iter().map(|old| (&old.id, old)).collect();
    let suite_changed = before.suite != now.suite;
    let mut moves = Vec::new();
    for new in &now.submissions {
        if let Some(old) = old.remove(&new.id).filter(|old| old.score != new.score) {
            let why = reasons(old, new, suite_changed).join("; ");
            moves.push(Move { id: new.id.clone(), old: old.score, new: Some(new.score), why });
        }
    }
    for gone in before.submissions.iter().filter(|gone| old.contains_key(&gone.id)) {
        let why = "no longer in the class".to_owned();
        moves.push(Move { id: gone.id.clone(), old: gone.score, new: None, why });
    }
    moves
}

fn reasons(old: &SubmissionResult, new: &SubmissionResult, suite_changed: bool) -> Vec<String> {
    let mut reasons = Vec::new();
    let cases_where = |differ: fn(&CaseResult, &CaseResult) -> bool| {
        let changed = new.cases.iter().filter(|case| {
            let earlier = old.cases.iter().find(|it| it.name == case.name && it.part == case.part);
            !case.advisory && earlier.is_some_and(|earlier| differ(earlier, case))
        });
        Some(list(changed.map(|case| &case.name), 3)).filter(|names| !names.is_empty())
    };
    match cases_where(|a, b| (a.verdict, a.credit) != (b.verdict, b.credit)) {
        _ if old.partners != new.partners => reasons.push("the group changed".to_owned()),
        _ if old.version != new.version => reasons.push("a new hand-in".to_owned()),
        Some(names) if suite_changed => {
            reasons.push(format!("the suite changed, and so did {names}"))
        }
        Some(names) => reasons.push(format!("a new verdict on {names}")),
        None => {}
    }
    reasons.extend(
        cases_where(|a, b| a.voided != b.voided)
            .map(|names| format!("void.csv changed for {names}")),
    );
    let typed =
        |part: &PartResult| (part.manual || part.override_reason.is_some()).then_some(part.score);
    let marked = new.parts.iter().filter(|part| {
        old.parts.iter().any(|earlier| earlier.name == part.name && typed(earlier) != typed(part))
    });
    let deductions = (old.deductions != new.deductions).then_some("deductions");
    let marked = list(marked.map(|part| part.name.as_str()).chain(deductions), 3);
    reasons.extend((!marked.is_empty()).then(|| format!("marks for {marked}")));
    let lateness = |result: &SubmissionResult| {
        result.late_penalty.as_ref().map(|late| (late.days, late.accepted))
    };
    let is_charged_anew = old.late_penalty != new.late_penalty
        && (reasons.is_empty() || lateness(old) != lateness(new));
    reasons.extend(is_charged_anew.then(|| "the late penalty".to_owned()));
    if reasons.is_empty() {
        reasons.push("the suite's cases or points changed".to_owned());
    }
    reasons
}
