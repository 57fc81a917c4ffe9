//! Unpack, grade, hunt, score: the path that every submission takes, whichever command started it.

use crate::panics::{failed_submission, without_panic};
use crate::score;
use engine::build::CannotRun;
use engine::grade::{Grader, Runner};
use engine::suite;
use explain::locate::{self, Context, Effort};
use explain::{Hunt, Hunted, OwnPrograms};
use model::{
    Feedback, HuntRecord, HuntResult, Pending, Progress, Record, Rubric, Submission,
    SubmissionResult,
};

/// Where to look for a smallest failing input.
#[derive(Clone, Copy)]
pub enum HuntPlan {
    Nowhere,
    /// Only in the parts that lost points.
    FailedParts,
    /// The same, for a record without its hidden results. Nothing that it finds depends on those.
    VisibleFailures,
    /// In every part, even if all its cases passed. The effort is that of the search for lines.
    EveryPart(Hunt, Effort),
}

/// Takes submissions through the stages. A panic in a stage affects only that one submission.
pub struct Pipeline {
    pub grader: Grader,
    pub suite_hash: String,
    pub own_programs: OwnPrograms,
    sources_hash: String,
}

/// A submission's record, and how it was made.
pub struct Graded {
    pub record: Record,
    /// `None` if the grader itself failed on it.
    pub submission: Option<Submission>,
    /// False if every outcome came from the saved record.
    pub was_run: bool,
}

impl Pipeline {
    /// A pipeline for the grader's suite.
    pub fn new(grader: Grader) -> Pipeline {
        Pipeline {
            suite_hash: suite::hash(&grader.whole().suite),
            sources_hash: explain::sources_hash(&grader.suite),
            own_programs: OwnPrograms::new(&grader),
            grader,
        }
    }

    /// Unpacks, grades and hunts. `progress` hears of each check.
    pub fn run(
        &self,
        id: &str,
        unpack: impl FnOnce() -> Submission,
        plan: HuntPlan,
        progress: &dyn Progress,
    ) -> Record {
        progress.begin("testing", self.grader.tasks().len());
        let Graded { mut record, submission, .. } =
            self.grade(id, unpack, None, &|| progress.advance());
        progress.end();
        if let Some(submission) = submission {
            progress.begin("hunting", 1);
            self.hunt(|| submission, &mut record, plan);
            progress.end();
        }
        record
    }

    /// Unpacks and grades. Outcomes that `saved` already holds are not run again.
    pub fn grade(
        &self,
        id: &str,
        unpack: impl FnOnce() -> Submission,
        saved: Option<&Record>,
        on_check: &(dyn Fn() + Sync),
    ) -> Graded {
        let graded = without_panic(|| {
            let submission = unpack();
            let runner = Runner::new(&self.grader, &submission);
            let record = self.grader.grade(&runner, saved, on_check);
            let was_run = runner.was_used();
            Graded { record, submission: Some(submission), was_run }
        });
        graded.unwrap_or_else(|reason| {
            let failed = failed_submission(id, reason);
            let record = self.grader.grade(&Runner::new(&self.grader, &failed), None, &|| ());
            Graded { record, submission: None, was_run: true }
        })
    }

    /// Whether `record` lost points that a hunt could explain, and no hunt has finished for it.
    pub fn needs_hunt(&self, record: &Record) -> bool {
        let is_hunted = record.hunt.as_ref().is_some_and(|hunt| {
            hunt.suite_hash == self.suite_hash
                && hunt.sources_hash == self.sources_hash
                && !matches!(hunt.result, HuntResult::Failed(_))
        });
        !is_hunted && explain::is_worthwhile(&self.grader.suite, record)
    }

    /// Looks for the smallest failing inputs and their lines, and notes in `record` how that ended.
    pub fn hunt(&self, unpack: impl FnOnce() -> Submission, record: &mut Record, plan: HuntPlan) {
        let explained = without_panic(|| self.explain(&unpack(), record, plan));
        let mut faults = Vec::new();
        let mut feedback = Feedback::default();
        let result = match explained {
            Ok(Ok((hunted, found_lines))) => {
                faults = hunted.faults;
                feedback = found_lines;
                match hunted.failures.into_iter().next() {
                    Some(found) => HuntResult::Found(Box::new(found.explanation)),
                    None => HuntResult::NothingFound,
                }
            }
            Ok(Err(pending)) => HuntResult::Failed(pending.message),
            Err(reason) => HuntResult::Failed(reason),
        };
        let id = record.id.escape_debug();
        match &result {
            HuntResult::Found(found) => log::info!("{id}: the hunt found a {}", found.about),
            HuntResult::NothingFound => log::info!("{id}: the hunt found nothing"),
            HuntResult::Failed(reason) => log::error!("{id}: the hunt failed: {reason}"),
        }
        record.hunt = Some(HuntRecord {
            suite_hash: self.suite_hash.clone(),
            sources_hash: self.sources_hash.clone(),
            result,
            faults,
            feedback,
        });
    }

    fn explain(
        &self,
        submission: &Submission,
        record: &Record,
        plan: HuntPlan,
    ) -> Result<(Hunted, Feedback), Pending> {
        let runner = &Runner::new(&self.grader, submission);
        let own = &self.own_programs;
        let (hunt, effort, hunted) = match plan {
            HuntPlan::Nowhere => return Ok(Default::default()),
            HuntPlan::FailedParts | HuntPlan::VisibleFailures => {
                let hunt = Hunt::default();
                (hunt, Effort::Full, hunt.in_failed_parts(runner, own, record))
            }
            HuntPlan::EveryPart(hunt, effort) => (hunt, effort, hunt.in_every_part(runner, own)),
        };
        let mut hunted = match hunted {
            Ok(hunted) => hunted,
            // The record has the failed build, and there is no program to hunt in.
            Err(CannotRun::BuildFailed(_)) => Hunted::default(),
            Err(CannotRun::Pending(pending)) => return Err(pending),
        };
        let context = Context {
            runner,
            own,
            hunt,
            record: Some(record),
            effort,
            uses_hidden_cases: !matches!(plan, HuntPlan::VisibleFailures),
            points: crate::score::points,
        };
        let feedback = locate::locate(context, &mut hunted.failures);
        Ok((hunted, feedback))
    }

    /// A record's points, before anyone has marked it.
    pub fn score(&self, record: &Record) -> SubmissionResult {
        let rubric = Rubric::from(&self.grader.suite);
        score::unmarked(&rubric, record)
    }
}
