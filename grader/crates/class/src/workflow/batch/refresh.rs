//! A folder's grades as they are now, and which of them may leave it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::folder::{FolderLock, Stamp};
use super::publish::{publish, read_results};
use super::scores::key_for;
use super::staleness::{self, RUN_AGAIN};
use super::{ClassScores, GradedClass};
use crate::holds::{Doubt, Question};
use crate::marks::log::{Change, LogEntry, Mark};
use crate::marks::{Ledger, MARKS};
use crate::{Move, Results};
use engine::problem::Catalog;
use model::text::{count, list, one_line, quote};
use model::{PendingReason, SubmissionResult, WHOLE_CLASS};

/// How many holds a refusal spells out.
const MOST_HOLDS_SHOWN: usize = 10;

/// Grades that are up to date, with every hold.
pub struct Refreshed {
    pub class: GradedClass,
    pub scores: ClassScores,
    /// The scores that new marks moved. `None` if there were no new marks.
    pub moves: Option<Vec<Move>>,
    /// None of these bears on a grade.
    pub notes: Vec<String>,
    /// The ids of those whom a course excuses, and of its staff. Their grades never leave.
    pub excused: HashSet<String>,
    /// Each student's id here, by their id in a course's gradebook.
    pub ids_in_class: HashMap<String, String>,
    /// The title that a course gives its column on the platform.
    pub column: Option<String>,
    /// Whether a course has not released it yet, so that no marks or verdicts may leave.
    pub is_unreleased: bool,
    /// The ids of those whom its release still waits for, since their extension has not run out.
    pub with_time_left: Vec<String>,
    pub ledger: Ledger,
    /// The doubts that come from comparing the class with its inputs.
    outdated: Vec<Doubt>,
}

/// How much is done to bring grades up to date.
#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    /// Work that lacks a record is graded, and the folder's reports are written.
    Whole,
    /// Neither. A server has a queue for the one, and makes its pages as they are asked for.
    ScoresOnly,
}

/// Which grades were asked for.
#[derive(Default)]
pub struct Release {
    /// The ids of the students. Empty means everyone.
    pub only: Vec<String>,
    /// Whether to send the points earned so far, though some are pending.
    pub allow_pending: bool,
    /// Whether to leave out the grades that are not final, and send the others.
    pub final_only: bool,
}

/// The grades that may leave.
pub struct Released {
    pub results: Results,
    /// Those that `--final-only` left out.
    pub withheld: Vec<SubmissionResult>,
}

/// Takes in any new marks, grades what they call for, and compares the class with its inputs.
pub fn refresh(catalog: &'static Catalog, folder: &Path) -> Result<Refreshed> {
    refresh_class(GradedClass::open(catalog, folder)?, Upkeep::Whole)
}

/// [`refresh`] for a class that is open.
pub fn refresh_class(class: GradedClass, upkeep: Upkeep) -> Result<Refreshed> {
    let mut ledger = class.ledger()?;
    ledger.check_sheets().context("the marks must be fixed first")?;
    let outdated = staleness::doubts(&class, &ledger)?;
    let (class, mut notes) = match upkeep {
        Upkeep::Whole => grade_what_is_missing(class, &ledger)?,
        Upkeep::ScoresOnly => (class, Vec::new()),
    };
    if class.run.is_from_another_release()? {
        notes.push(class.in_own_words(format!(
            "another release of the grader graded {}, and its automatic scores are kept. To grade \
             with this release, {RUN_AGAIN}",
            class.folder().display()
        )));
    }
    let moves = if upkeep == Upkeep::Whole { update_reports(&class, &mut ledger)? } else { None };
    notes.extend(ledger.notes());
    Ok(Refreshed {
        scores: class.score(&ledger, outdated.clone())?,
        class,
        moves,
        notes,
        excused: HashSet::new(),
        ids_in_class: HashMap::new(),
        column: None,
        is_unreleased: false,
        with_time_left: Vec::new(),
        ledger,
        outdated,
    })
}

/// An extension, a choice or another marker's patch may need work that no batch has graded.
///
/// Also returns why it could not be graded, which leaves its student held.
pub(super) fn grade_what_is_missing(
    mut class: GradedClass,
    ledger: &Ledger,
) -> Result<(GradedClass, Vec<String>)> {
    loop {
        let mut ungraded = class.score(ledger, Vec::new())?.ungraded;
        ungraded.retain(|work| !class.run.left_out.contains(&work.student));
        ungraded.sort_by_key(|work| work.key());
        ungraded.dedup();
        if ungraded.is_empty() {
            return Ok((class, Vec::new()));
        }
        let advice = "`grader batch --allow-unsandboxed` grades anyway";
        if let Err(error) = class.check_sandbox(advice).and_then(|()| class.grade(&ungraded)) {
            return Ok((class, vec![format!("some work could not be graded: {error:#}")]));
        }
        class = class.newer()?.context("the new records were not saved")?;
    }
}

/// Returns the scores that new marks moved, if there are new marks.
fn update_reports(class: &GradedClass, ledger: &mut Ledger) -> Result<Option<Vec<Move>>> {
    // A batch that holds the lock will write them, and a folder that cannot be written needs none.
    let Ok(lock) = FolderLock::take(class.folder()) else { return Ok(None) };
    if class.newer()?.is_some_and(|newer| newer.run.enrolment != class.run.enrolment) {
        bail!(
            "{} changed while it was being read: run the command again",
            class.folder().display()
        );
    }
    let last_action = Stamp::read(class.folder()).last_action;
    let before = read_results(class.folder()).unwrap_or_default();
    let moves = publish(class, ledger, &before, &lock)?.moves;
    let is_migration = last_action.is_none() && class.run.migrated.is_some();
    let has_new_marks = !is_migration && ledger.log.last_id() != last_action.as_ref();
    Ok((has_new_marks || !moves.is_empty()).then_some(moves))
}

impl Refreshed {
    /// Adds doubts that only this command knows of.
    pub fn add_doubts(&mut self, doubts: Vec<Doubt>) -> Result<()> {
        if !doubts.is_empty() {
            self.outdated.extend(doubts);
            self.scores = self.class.score(&self.ledger, self.outdated.clone())?;
        }
        Ok(())
    }

    /// The id here of the student whom the user calls `id`.
    pub fn own_id(&self, id: &str) -> String {
        let other = self.ids_in_class.get(id).filter(|_| self.class.member(id).is_err());
        other.map_or(id, String::as_str).to_owned()
    }

    /// The grades that `asked` for. It fails if one is held or pending, unless it may be left out.
    pub fn release(&self, asked: &Release) -> Result<Released> {
        let mut results = self.scores.results.clone();
        let folder = self.class.folder();
        if let Some(shard) = &results.shard {
            bail!(
                "{} holds only shard {shard}: join the shards with `grader merge` first",
                folder.display()
            );
        }
        let only = Vec::from_iter(asked.only.iter().map(|id| self.own_id(id)));
        for id in &only {
            let has_grade = results.submissions.iter().any(|result| result.id == *id);
            self.class.member(id)?;
            ensure!(has_grade, "{} has no grade for {}", folder.display(), quote(id));
        }
        let is_asked =
            |id: &String| (only.is_empty() || only.contains(id)) && !self.excused.contains(id);
        results.submissions.retain(|result| is_asked(&result.id));
        let is_pending = |result: &SubmissionResult| result.pending > 0.0 && !asked.allow_pending;
        if !asked.final_only {
            let questions = self.scores.questions.iter();
            let open = questions
                .filter(|it| it.doubts.iter().any(|doubt| doubt.students.iter().any(is_asked)));
            check_none_held(&open.collect::<Vec<_>>(), folder)?;
            check_none_pending(
                &Vec::from_iter(results.submissions.iter().filter(|it| is_pending(it))),
                folder,
            )?;
        }
        let withheld = results
            .submissions
            .extract_if(.., |it| is_pending(it) || !it.holds.is_empty())
            .collect();
        Ok(Released { results, withheld })
    }

    /// Keeps `what`, which has marks and the verdicts of hidden cases, to those who may see them.
    /// It fails if nobody may. Returns a sentence on who is left out.
    pub fn keep_to_released(&mut self, what: &str) -> Result<Option<String>> {
        ensure!(
            !self.is_unreleased,
            "{what} has the students' feedback, and {} is not released: run `grader course \
             release` first",
            quote(&self.class.settings.assignment)
        );
        self.excused.extend(self.with_time_left.iter().cloned());
        let ids = one_line(&list(&self.with_time_left, 20));
        Ok((!ids.is_empty()).then(|| format!("Left out, until their extension runs out: {ids}.")))
    }

    /// Accepts a student's grade as it stands, or the holds that the class shares. Returns how many
    /// holds that settles. It fails if there is one that cannot be accepted.
    pub fn accept(&mut self, id: &str, by: &str) -> Result<usize> {
        let id: &str = &self.own_id(id);
        let student = self.class.member(id).ok();
        let questions = self.scores.questions.iter();
        let id = student.map_or(id, |student| &student.id);
        let own: Vec<_> = questions.filter(|it| it.hold.id == id || it.holds(id)).collect();
        if own.is_empty() && id != WHOLE_CLASS {
            self.class.member(id)?;
        }
        let mut changes = Vec::new();
        for question in &own {
            let marks = self.class.acceptances(question, id)?;
            changes.extend(marks.into_iter().map(|mark| Change::new(mark, Vec::new())));
        }
        let settled = own.len();
        if settled > 0 {
            self.class.store.write(|facts| LogEntry::new(by, changes)?.save(facts))?;
            self.ledger.update(&self.class.store)?;
            update_reports(&self.class, &mut self.ledger)?;
            self.scores = self.class.score(&self.ledger, self.outdated.clone())?;
        }
        Ok(settled)
    }
}

impl GradedClass {
    /// The grades and all of their holds. Unlike [`refresh`], it runs no code and writes no report.
    pub fn scores_now(&self) -> Result<ClassScores> {
        let ledger = self.ledger()?;
        self.score(&ledger, staleness::doubts(self, &ledger)?)
    }

    /// The marks that accept a hold, for the student `id` or for [`WHOLE_CLASS`].
    pub fn acceptances(&self, question: &Question, id: &str) -> Result<Vec<Mark>> {
        let Question { hold, doubts } = question;
        let is_for_all = hold.id == WHOLE_CLASS && id == WHOLE_CLASS;
        let group = self.member(id).map_or(vec![id.to_owned()], |it| it.group_ids().to_vec());
        let mut keys = Vec::new();
        for doubt in doubts.iter().filter(|doubt| is_for_all || doubt.holds(id)) {
            let key = doubt.key.as_ref();
            let key = key.with_context(|| format!("this cannot be accepted: {}", hold.message))?;
            if is_for_all {
                keys.push(key.clone());
            } else {
                // Partners share a grade, so they share its acceptance.
                keys.extend(group.iter().map(|id| key_for(key, id)));
            }
        }
        let accepted = |doubt| Mark::Accepted { doubt, value: Some(hold.message.clone()) };
        Ok(keys.into_iter().map(accepted).collect())
    }
}

fn check_none_held(open: &[&Question], folder: &Path) -> Result<()> {
    if open.is_empty() {
        return Ok(());
    }
    let lines = open
        .iter()
        .take(MOST_HOLDS_SHOWN)
        .map(|it| format!("\n  {}: {}", one_line(&it.hold.id), one_line(&it.hold.message)));
    let folder = folder.to_string_lossy();
    let folder = shlex::try_quote(&folder)?;
    bail!(
        "nothing was sent, because of {}:{}\n`grader holds {folder}` lists them all, and --accept ID \
         there accepts a grade. --final-only sends the others",
        count(open.len(), "hold"),
        lines.collect::<String>()
    )
}

fn check_none_pending(waiting: &[&SubmissionResult], folder: &Path) -> Result<()> {
    if waiting.is_empty() {
        return Ok(());
    }
    let advice = if waiting.iter().all(|result| result.waits_for(PendingReason::Manual)) {
        format!("run `grader mark` or fill in {}", folder.join(MARKS).display())
    } else {
        "`grader batch` says what they wait for".to_owned()
    };
    bail!(
        "points are pending for {} ({}): {advice}. --final-only sends the others, and `export \
         --allow-pending` what is earned so far",
        count(waiting.len(), "student"),
        list(waiting.iter().map(|result| &result.id), 3)
    )
}
