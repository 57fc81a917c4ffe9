//! From records and the markers' sheets to results, reports and the scores that moved. It runs
//! nobody's code.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::store::{annotated_files, graded_ids};
use super::{FinishedRun, Store, patches};
use crate::marks::{MarkStore, Revision, retry_on_conflict};
use crate::roster::Enrolment;
use crate::{Move, RESULTS_FORMAT, Results, Summary, report, score};
use engine::files::read_json;
use model::text::list;
use model::{
    Audience, CaseResult, Marks, PartResult, Record, Rubric, ScoreNotice, SubmissionResult,
    sentences,
};

const FIX_THE_MARKS: &str = "everyone is graded and saved, but the marks must be fixed first";

/// A class's results, and whose code they are for.
pub struct ClassScores {
    pub results: Results,
    /// By the id of each student in a group.
    pub authors: BTreeMap<String, String>,
}

/// A class's scores, and the marks that they include.
struct Scored {
    class: ClassScores,
    marks: Marks,
    revision: Revision,
}

/// Scores `records` with the marks in the folder, and writes the results and every report.
pub fn publish(
    store: &Store,
    assignment: &str,
    rubric: &Rubric,
    mut run: FinishedRun,
    records: &[Record],
) -> Result<Summary> {
    let folder = &store.root;
    let records = &mut records.to_vec();
    flag_identical(records, &run.enrolment);
    run.rubric = Some(rubric.clone());
    // Saved first and with no revision, so that an export scores again if the rest fails.
    run.sheets.clear();
    store.save_run(&run)?;
    let mark_store = MarkStore::new(folder, rubric, graded_ids(folder)?);
    let before = read_results(folder).unwrap_or_default();
    let Scored { class, marks, revision } = retry_on_conflict(|| {
        score_and_update_sheets(&mark_store, &run.enrolment, &before, |marks| {
            score_class(folder, assignment, rubric, &run, records, marks)
        })
    })?;
    let ClassScores { results, authors } = class;
    run.authors = authors;
    report::write_all(folder, &results)?;
    // If a marker has saved since, the revisions differ, and the next export scores again.
    run.sheets = revision.to_string();
    store.save_run(&run)?;
    let mut warnings = sentences(&run.enrolment.warnings, Audience::Staff);
    warnings.extend(marks.warnings);
    Ok(Summary { moves: moves_between(&before, &results), results, warnings, ..Summary::default() })
}

/// Scores one snapshot of the marks, and adds the rows and columns that the marker needs.
fn score_and_update_sheets(
    mark_store: &MarkStore,
    enrolment: &Enrolment,
    before: &Results,
    score: impl FnOnce(&Marks) -> Result<ClassScores>,
) -> Result<Scored> {
    let (marks, base) = mark_store.snapshot(enrolment).context(FIX_THE_MARKS)?;
    let class = score(&marks).context(FIX_THE_MARKS)?;
    // This edit changes no mark, so the results also hold for the revision that it gives.
    let revision = mark_store.update_template(before, &class.results, base)?;
    Ok(Scored { class, marks, revision })
}

/// The class's results with these marks. It writes nothing.
pub fn score_class(
    folder: &Path,
    assignment: &str,
    rubric: &Rubric,
    run: &FinishedRun,
    records: &[Record],
    marks: &Marks,
) -> Result<ClassScores> {
    let records = patches::apply(folder, &run.suite_hash, records, marks)?;
    let grades = score::class(rubric, &run.enrolment, &records, marks, run.author_rule)?;
    let mut authors = BTreeMap::new();
    let mut submissions = Vec::new();
    for grade in grades {
        let author = grade.author.clone().unwrap_or_else(|| grade.result.id.clone());
        if grade.author.is_some() && !grade.result.partners.is_empty() {
            authors.insert(grade.result.id.clone(), author.clone());
        }
        let mut result = grade.into_result();
        if let Some(own) = marks.students.get(&result.id) {
            result.annotated = annotated_files(folder, &own.line_comments);
        }
        result.patch = patches::describe(folder, &records, marks, &author);
        submissions.push(result);
    }
    let results = Results {
        format: RESULTS_FORMAT,
        assignment: assignment.to_owned(),
        suite: run.suite_hash.clone(),
        sandbox: run.sandbox.clone(),
        platform: run.enrolment.platform,
        shard: run.shard.map(|shard| shard.to_string()),
        strays: run.enrolment.strays.clone(),
        missing: run.enrolment.missing.clone(),
        submissions,
    };
    Ok(ClassScores { results, authors })
}

/// The `results.json` in a batch's folder.
pub fn read_results(folder: &Path) -> Result<Results> {
    let path = folder.join(report::RESULTS);
    let results: Results = read_json(&path)?;
    ensure!(results.format <= RESULTS_FORMAT, "{} was written by a newer grader", path.display());
    Ok(results)
}

/// Flags each record whose code someone outside its group has, unless most of the class has it.
pub fn flag_identical(records: &mut [Record], enrolment: &Enrolment) {
    let mut holders: HashMap<String, Vec<String>> = HashMap::new();
    for record in records.iter().filter(|record| !record.code_hash.is_empty()) {
        holders.entry(record.code_hash.clone()).or_default().push(record.id.clone());
    }
    let with_code: usize = holders.values().map(Vec::len).sum();
    holders.retain(|_, ids| 2 * ids.len() <= with_code);
    holders.values_mut().for_each(|ids| ids.sort());
    for record in records {
        let (Some(ids), Some(place)) =
            (holders.get(&record.code_hash), enrolment.place_of(&record.id))
        else {
            continue;
        };
        let group = &enrolment.members[place].group;
        if ids.iter().any(|id| *id != record.id && !group.contains(id)) {
            let first = ids.iter().take(MAX_NAMES).cloned().collect();
            record.notices.push(ScoreNotice::IdenticalCode { first, count: ids.len() }.into());
        }
    }
}

/// How many students a flag names, and how many cases or parts the reason for a move names.
const MAX_NAMES: usize = 3;

/// The students whose score differs, and then those who are no longer in the class.
fn moves_between(before: &Results, now: &Results) -> Vec<Move> {
    let is_new_suite = before.suite != now.suite;
    let old_results: HashMap<_, _> = before.submissions.iter().map(|old| (&old.id, old)).collect();
    let mut moves = Vec::new();
    for new in &now.submissions {
        if let Some(old) = old_results.get(&new.id)
            && old.score != new.score
        {
            let why = reasons(old, new, is_new_suite).join("; ");
            moves.push(Move { id: new.id.clone(), old: old.score, new: Some(new.score), why });
        }
    }
    let current_ids: HashSet<_> = now.submissions.iter().map(|new| &new.id).collect();
    for old in &before.submissions {
        if !current_ids.contains(&old.id) {
            let why = "no longer in the class".to_owned();
            moves.push(Move { id: old.id.clone(), old: old.score, new: None, why });
        }
    }
    moves
}

fn reasons(old: &SubmissionResult, new: &SubmissionResult, is_new_suite: bool) -> Vec<String> {
    let mut reasons = Vec::from_iter(grading_reason(old, new, is_new_suite));
    let voided = changed_cases(old, new, |earlier, case| earlier.voided != case.voided);
    if !voided.is_empty() {
        reasons.push(format!("void.csv changed for {}", list(voided, MAX_NAMES)));
    }
    let marked = changed_marks(old, new);
    if !marked.is_empty() {
        reasons.push(format!("marks for {}", list(marked, MAX_NAMES)));
    }
    // A penalty records the score before it, so it also differs after any other change.
    let is_only_change = reasons.is_empty() && old.late_penalty != new.late_penalty;
    if is_only_change || lateness(old) != lateness(new) {
        reasons.push("the late penalty".to_owned());
    }
    if reasons.is_empty() {
        reasons.push("the suite's cases or points changed".to_owned());
    }
    reasons
}

/// What changed in the code that was graded, or else in its verdicts.
fn grading_reason(
    old: &SubmissionResult,
    new: &SubmissionResult,
    is_new_suite: bool,
) -> Option<String> {
    if old.partners != new.partners {
        return Some("the group changed".to_owned());
    }
    if old.version != new.version {
        return Some("a new submission".to_owned());
    }
    let cases = changed_cases(old, new, has_new_verdict);
    if cases.is_empty() {
        return None;
    }
    let cause = if is_new_suite { "the suite changed, and so did" } else { "a new verdict on" };
    Some(format!("{cause} {}", list(cases, MAX_NAMES)))
}

fn has_new_verdict(earlier: &CaseResult, case: &CaseResult) -> bool {
    earlier.verdict != case.verdict || earlier.credit != case.credit
}

/// The names of the scored cases that both results have, and that differ.
fn changed_cases<'a>(
    old: &SubmissionResult,
    new: &'a SubmissionResult,
    differ: fn(&CaseResult, &CaseResult) -> bool,
) -> Vec<&'a str> {
    let mut names = Vec::new();
    for case in &new.cases {
        let earlier =
            old.cases.iter().find(|earlier| earlier.name == case.name && earlier.part == case.part);
        if !case.advisory && earlier.is_some_and(|earlier| differ(earlier, case)) {
            names.push(case.name.as_str());
        }
    }
    names
}

/// The names of the parts whose marks differ, and "deductions" if those do.
fn changed_marks<'a>(old: &SubmissionResult, new: &'a SubmissionResult) -> Vec<&'a str> {
    let mut names = Vec::new();
    for part in &new.parts {
        if let Some(earlier) = old.parts.iter().find(|earlier| earlier.name == part.name)
            && typed_score(earlier) != typed_score(part)
        {
            names.push(part.name.as_str());
        }
    }
    if old.deductions != new.deductions {
        names.push("deductions");
    }
    names
}

/// The part's score, if it comes from a marker.
fn typed_score(part: &PartResult) -> Option<f64> {
    if part.manual || part.override_reason.is_some() { Some(part.score) } else { None }
}

/// The days that a penalty is for, and whether the work was accepted.
fn lateness(result: &SubmissionResult) -> Option<(u32, bool)> {
    result.late_penalty.as_ref().map(|penalty| (penalty.days, penalty.accepted))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::roster::Member;
    use crate::score::samples::{record, rubric};

    #[test]
    fn a_mark_that_is_saved_during_scoring_is_kept_and_counted() {
        let folder = TempDir::new().unwrap();
        let rubric = rubric();
        let mark_store = MarkStore::new(folder.path(), &rubric, vec!["a".to_owned()]);
        let members = vec![Member { id: "a".to_owned(), ..Member::default() }];
        let enrolment = Enrolment { members, ..Enrolment::default() };
        let run = FinishedRun { enrolment, ..FinishedRun::default() };
        let mut attempts = 0;
        let scored = retry_on_conflict(|| {
            attempts += 1;
            score_and_update_sheets(&mark_store, &run.enrolment, &Results::default(), |marks| {
                if attempts == 1 {
                    fs::write(folder.path().join("marks.csv"), "id,Style\na,7\n")?;
                }
                score_class(folder.path(), "maze", &rubric, &run, &[record("a", &[])], marks)
            })
        })
        .unwrap();
        assert_eq!(attempts, 2);
        assert_eq!(scored.class.results.submissions[0].score, 107.0);
        let (marks, revision) = mark_store.snapshot(&run.enrolment).unwrap();
        assert_eq!(marks.students["a"].points["Style"], 7.0);
        assert_eq!(scored.revision, revision);
    }
}
