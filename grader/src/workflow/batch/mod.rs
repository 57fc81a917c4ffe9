//! Grades a class into a folder, doing only the work that the folder does not already hold.

mod export;
mod merge;
mod moves;
mod publish;
mod replay;
mod store;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::explain::{self, Hunt};
use crate::grade::{Attempt, Grader};
use crate::intake::{self, Class, Entry};
use crate::model::{Enrolment, Pending, Progress, Record, Shard, Summary, Work, fingerprint};
use crate::suite;
use crate::text::{list, quote};
pub use export::{Request, export};
pub use merge::merge;
use publish::{Run, publish};
pub use publish::{read_results, refresh};
pub use replay::{Replay, replay};
pub use store::{BatchManifest, Store};

const LONGEST_KEPT_INPUT: usize = 64 << 10;

pub struct BatchOptions {
    pub suite: PathBuf,
    pub given: suite::SuiteOverrides,
    pub class: PathBuf,
    pub out: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    pub shard: Option<Shard>,
    /// Regrades these students, and leaves the others as they are.
    pub only: Vec<String>,
    pub fresh: bool,
    pub explains: bool,
    pub allow_unsandboxed: bool,
}

pub struct Batch {
    order: BatchOptions,
    grader: Grader,
    class: Class,
    register: Enrolment,
    /// Flags that the last run into this folder had, and this one lacks.
    dropped: Vec<&'static str>,
    store: Store,
    /// Fingerprint of the suite.
    edition: String,
}

impl Batch {
    pub fn open(order: BatchOptions) -> Result<Batch> {
        let suite = suite::load(crate::courses::catalog(), &order.suite, &order.given)?;
        let mut class = intake::class(&order.class, &suite.build, &order.out)?;
        ensure!(
            !class.entries.is_empty(),
            "{} holds no submissions: no folder, archive or source file",
            order.class.display()
        );
        let roster = order.roster.as_deref().map(crate::roster::read_roster).transpose()?;
        let groups = order.groups.as_deref().map(crate::roster::read_groups).transpose()?;
        let register =
            crate::roster::enrol(&mut class, roster.as_ref(), groups.as_ref(), &suite.late)?;
        let share: HashSet<_> = register.share(order.shard).map(|member| &member.id).collect();
        class.entries.retain(|entry| share.contains(&entry.id));
        for id in &order.only {
            let ids = || class.entries.iter().map(|entry| &entry.id);
            ensure!(
                ids().any(|known| known == id),
                "the class has no {}; it has {}",
                quote(id),
                list(ids(), 5)
            );
        }
        let origin = BatchManifest::new(&order, &suite.name)?;
        let dropped =
            BatchManifest::read(&order.out).map(|last| last.dropped(&origin)).unwrap_or_default();
        let store = Store::claim(&order.out, &origin)?;
        let secrets =
            [&order.class, &order.out].into_iter().chain(&order.roster).chain(&order.groups);
        let grader =
            Grader::new(suite, secrets.cloned())?.signed()?.spread_for(class.entries.len());
        ensure!(
            grader.sandbox.confines_files() || order.allow_unsandboxed,
            "this machine has neither Landlock nor namespaces, so students' code could read and \
             change your files. `grader doctor` says more; --allow-unsandboxed grades anyway"
        );
        Ok(Batch {
            edition: suite::hash(&grader.suite),
            order,
            grader,
            class,
            register,
            dropped,
            store,
        })
    }

    /// Each record is saved as soon as it is complete, so an interrupted run loses little.
    pub fn grade(&self, progress: &dyn Progress) -> Result<Summary> {
        self.store.forget_run()?;
        progress.begin("grading", self.class.entries.len());
        let each = self.class.entries.iter().par_bridge().map(|entry| {
            let graded = self.grade_one(entry);
            progress.advance();
            graded
        });
        let graded: Result<Vec<_>> = each.collect();
        progress.end();
        let (mut records, regraded): (Vec<_>, Vec<_>) = graded?.into_iter().flatten().unzip();
        records.sort_by(|a, b| a.id.cmp(&b.id));
        let mut summary = self.publish(&records)?;
        summary.regraded = regraded.into_iter().filter(|&ran| ran).count();
        summary.warnings.extend(
            self.dropped
                .iter()
                .map(|flag| format!("the last run had {flag}, and this one does not")),
        );
        if self.order.explains && self.explain(&mut records, progress)? {
            summary.results = self.publish(&records)?.results;
        }
        summary.students_cpu = self.grader.sandbox.cpu_used();
        Ok(summary)
    }

    fn publish(&self, records: &[Record]) -> Result<Summary> {
        let run = Run {
            edition: self.edition.clone(),
            sandbox: self.grader.sandbox.layers().iter().map(|layer| layer.name()).collect(),
            register: self.register.clone(),
            shard: self.order.shard,
            sheets: String::new(),
        };
        self.store.save_run(&run)?;
        publish(&self.store, &self.grader.suite, run, records)
    }

    /// Hunts for each student who needs it, once the grades are safe. Returns whether any did.
    fn explain(&self, records: &mut [Record], progress: &dyn Progress) -> Result<bool> {
        let is_due = |record: &&mut Record| {
            let is_wanted = self.order.only.is_empty() || self.order.only.contains(&record.id);
            is_wanted
                && record.hunted.as_ref() != Some(&self.edition)
                && explain::is_worthwhile(&self.grader.suite, record)
        };
        let due: Vec<_> = records.iter_mut().filter(is_due).collect();
        let any = !due.is_empty();
        progress.begin("grades are written; explaining", due.len());
        let hunted = due.into_iter().par_bridge().try_for_each(|record| {
            let place = self.class.entries.binary_search_by(|entry| entry.id.cmp(&record.id));
            let found = catch_unwind(AssertUnwindSafe(|| {
                let submission = self.class.entries[place.ok()?].load(&self.grader.suite.build);
                Hunt::default().after(&Attempt::new(&self.grader, &submission), record)
            }));
            record.explanation = found.ok().flatten();
            if let Some(found) =
                record.explanation.as_mut().filter(|found| found.input.len() > LONGEST_KEPT_INPUT)
            {
                found.input.clear();
            }
            record.hunted = Some(self.edition.clone());
            progress.advance();
            self.store.save(record)
        });
        progress.end();
        hunted.map(|()| any)
    }

    /// The student's record, and whether anything had to be run for it.
    fn grade_one(&self, entry: &Entry) -> Result<Option<(Record, bool)>> {
        let saved = self.store.record(&entry.id, &self.edition);
        let is_named = self.order.only.contains(&entry.id);
        if !self.order.only.is_empty() && !is_named {
            return Ok(saved.map(|saved| (saved, false)));
        }
        let reusable = saved.as_ref().filter(|_| !self.order.fresh && !is_named);
        let graded = catch_unwind(AssertUnwindSafe(|| {
            let submission = entry.load(&self.grader.suite.build);
            let attempt = Attempt::new(&self.grader, &submission);
            let record = self.grader.grade(&attempt, reusable);
            let ran = attempt.is_built();
            (record, ran, submission)
        }));
        let Ok((record, ran, submission)) = graded else {
            let hold = Pending::fault("the grader itself failed on this submission");
            return Ok(Some((self.grader.hold(&entry.id, &hold), true)));
        };
        let files =
            if let Work::Sources(files) = &submission.work { files } else { &Default::default() };
        let is_new =
            saved.as_ref().is_none_or(|saved| saved.basis.submission != record.basis.submission);
        self.store.keep_sources(&entry.id, files, is_new)?;
        if saved.as_ref() != Some(&record) {
            self.store.save(&record)?;
        }
        Ok(Some((record, ran)))
    }
}
