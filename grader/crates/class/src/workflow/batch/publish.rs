//! From records and the markers' sheets to results and reports. It runs nobody's code.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::store::graded_ids;
use super::{FinishedRun, Store, annotations, identical, moves, patches};
use crate::marks::{MarkStore, Revision, retry_on_conflict};
use crate::roster::Enrolment;
use crate::{RESULTS_FORMAT, Results, Summary};
use crate::{report, score};
use engine::files::read_json;
use model::{Audience, Marks, Record, Rubric, sentences};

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
    let folder = store.root();
    let records = &mut records.to_vec();
    identical::flag(records, &run.enrolment);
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
    Ok(Summary {
        moves: moves::between(&before, &results),
        results,
        warnings,
        ..Summary::default()
    })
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
            result.annotated = annotations::files(folder, &own.line_comments);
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
