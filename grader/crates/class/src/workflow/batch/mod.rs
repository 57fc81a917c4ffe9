//! Grades a class into a folder, and does only the work that the folder does not already hold.

mod export;
mod graded;
mod manifest;
mod merge;
mod migrate;
mod patches;
mod publish;
mod refresh;
mod replay;
mod store;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::pipeline::{Graded, HuntPlan, Pipeline};
use crate::platform::{Platform, recognise_download};
use crate::roster::{Enrolment, Shard};
use crate::score::AuthorRule;
use crate::{Summary, roster};
use engine::grade::Grader;
use engine::intake::{self, Class, Entry};
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides};
#[cfg(feature = "canvas")]
pub use export::check_can_be_exported;
pub use export::{ExportRequest, export};
pub use graded::GradedClass;
pub use manifest::BatchManifest;
use manifest::FinishedRun;
pub use merge::merge;
use model::text::{list, quote};
use model::{HuntRecord, HuntResult, Progress, Record, Rubric, Suite};
use publish::publish;
pub use publish::read_results;
use refresh::EnrolmentInputs;
pub use refresh::refresh;
pub use replay::{Replay, replay};
use store::{Store, read_record_for_suite, stored_submission};
pub use store::{StoredFile, sources_path};

/// A failing input that is longer than this is not kept in the results.
const LONGEST_KEPT_INPUT: usize = 64 << 10;

/// A rerun that lacks one of these is refused. Scripts may rely on dropping any other flag.
const LATE_FLAGS: [&str; 4] = ["--penalty", "--grace", "--extensions", "--last-commit"];

/// What the user asked `batch` to do.
pub struct BatchOptions {
    pub suite: PathBuf,
    pub overrides: SuiteOverrides,
    pub class: PathBuf,
    pub out: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    pub shard: Option<Shard>,
    /// Regrades these students, and leaves the others as they are.
    pub only: Vec<String>,
    /// Regrades everyone.
    pub fresh: bool,
    /// Gives every case its full time limit, even one that cannot change the score.
    pub full_limits: bool,
    pub hunts: bool,
    pub allow_unsandboxed: bool,
}

impl BatchOptions {
    /// Whether this run may change a student's record.
    fn includes(&self, id: &String) -> bool {
        self.only.is_empty() || self.only.contains(id)
    }
}

/// A class that is ready to be graded.
pub struct Batch {
    options: BatchOptions,
    pipeline: Pipeline,
    class: Class,
    enrolment: Enrolment,
    enrolment_inputs: EnrolmentInputs,
    /// The students whom `--only` leaves out, and who are not graded with this suite.
    outdated: Vec<String>,
    /// The hash that the saved records have for this suite. Another release's differs from ours.
    saved_suite_hash: String,
    /// Flags that the last run into this folder had, and this one does not.
    dropped_flags: Vec<&'static str>,
    store: Store,
}

impl Batch {
    /// Reads the suite and the class, and locks the output folder.
    pub fn open(catalog: &'static Catalog, options: BatchOptions) -> Result<Batch> {
        let suite = suite::load(catalog, &options.suite, &options.overrides)?;
        let (roster, groups) = (options.roster.as_deref(), options.groups.as_deref());
        let (mut class, enrolment) =
            read_class(&suite, &options.class, roster, groups, &options.out)?;
        let share: HashSet<_> = enrolment.share(options.shard).map(|member| &member.id).collect();
        class.entries.retain(|entry| share.contains(&entry.id));
        check_ids(&options.only, &class)?;

        let manifest = BatchManifest::new(catalog, &options, &suite.name)?;
        let enrolment_inputs = EnrolmentInputs::read(&manifest, &suite.late);
        let last_manifest = BatchManifest::read(&options.out);
        let dropped_flags =
            last_manifest.map(|last| last.flags_missing_from(&manifest)).unwrap_or_default();
        let dropped_rules: Vec<_> =
            LATE_FLAGS.iter().filter(|it| dropped_flags.contains(it)).collect();
        ensure!(
            dropped_rules.is_empty() || options.fresh,
            "the last run had {}, and scores could change without that. Give the same late rules \
             again, or add --fresh to drop them",
            list(&dropped_rules, LATE_FLAGS.len())
        );
        let last_run = last_run_with(catalog, &suite, &options);
        let store = Store::claim(&options.out, &manifest)?;

        let mut grader = Grader::new(catalog, suite, manifest.secrets(&options.out))?
            .with_grader_hash()?
            .with_lanes_for(class.entries.len());
        grader.has_full_limits = options.full_limits;
        ensure!(
            grader.sandbox.confines_files() || options.allow_unsandboxed,
            "this machine has neither Landlock nor namespaces, so students' code could read and \
             change your files. `grader doctor` says more; --allow-unsandboxed grades anyway"
        );
        let pipeline = Pipeline::new(grader);
        let outdated = outdated_ids(&options, &class, last_run.as_ref());
        let saved_suite_hash = last_run.map_or(pipeline.suite_hash.clone(), |run| run.suite_hash);
        Ok(Batch {
            options,
            pipeline,
            class,
            enrolment,
            enrolment_inputs,
            outdated,
            saved_suite_hash,
            dropped_flags,
            store,
        })
    }

    /// Grades everyone and writes the reports. Then it hunts, and writes them again.
    ///
    /// Each record is saved as soon as it is complete, so an interrupted run loses little.
    pub fn run(&self, progress: &dyn Progress) -> Result<Summary> {
        self.store.mark_unfinished()?;
        let graded = self.grade_all(progress)?;
        let regraded = graded.iter().filter(|graded| graded.was_run).count();
        let mut records: Vec<_> = graded.into_iter().map(|graded| graded.record).collect();
        records.sort_by(|a, b| a.id.cmp(&b.id));
        patches::grade_missing(&self.pipeline, &self.store.root, &records)?;
        let mut summary = Summary { regraded, ..self.publish(&records)? };
        for flag in &self.dropped_flags {
            summary.warnings.push(format!("the last run had {flag}, and this one does not"));
        }
        if !self.outdated.is_empty() {
            summary.warnings.push(format!(
                "--only left out {}, who may not be graded with this suite. `grader export` \
                 refuses their grades until a batch runs without --only",
                list(&self.outdated, 3)
            ));
        }
        if records.iter().any(|record| self.needs_hunt(record)) {
            self.hunt_all(&mut records, progress)?;
            summary.results = self.publish(&records)?.results;
        }
        summary.students_cpu = self.pipeline.grader.sandbox.cpu_used();
        Ok(summary)
    }

    fn grade_all(&self, progress: &dyn Progress) -> Result<Vec<Graded>> {
        progress.begin("grading", self.class.entries.len());
        let each = self.class.entries.iter().par_bridge().filter_map(|entry| {
            let graded = self.grade_one(entry);
            progress.advance();
            graded.transpose()
        });
        let graded = each.collect();
        progress.end();
        graded
    }

    /// `None` for a student whom this run leaves out, and who has no saved record.
    fn grade_one(&self, entry: &Entry) -> Result<Option<Graded>> {
        // A student whose record cannot be read is graded again.
        let saved = read_record_for_suite(&self.store.root, &entry.id, &self.saved_suite_hash).ok();
        if !self.options.includes(&entry.id) {
            return saved.map(|record| self.keep(record)).transpose();
        }
        let is_regrade = self.options.fresh || !self.options.only.is_empty();
        let reusable = if is_regrade { None } else { saved.as_ref() };
        let mut unopened_hash = String::new();
        let unpack = || {
            let mut submission = entry.load(&self.pipeline.grader.suite.build);
            unopened_hash = migrate::keep_version(&mut submission, saved.as_ref());
            submission
        };
        let mut graded = self.pipeline.grade(&entry.id, unpack, reusable, &|| ());
        graded.record.unopened_hash = unopened_hash;
        // The files are dropped here, because a large class does not fit in memory.
        if let Some(submission) = graded.submission.take() {
            self.store.save_graded(&graded.record, &submission.work, saved.as_ref())?;
        }
        Ok(Some(graded))
    }

    /// Keeps the record of a student whom `--only` leaves out, with its hunt.
    fn keep(&self, mut record: Record) -> Result<Graded> {
        if let Some(hunt) = &mut record.hunt {
            hunt.suite_hash.clone_from(&self.pipeline.suite_hash);
            self.store.save(&record)?;
        }
        Ok(Graded { record, submission: None, was_run: false })
    }

    fn needs_hunt(&self, record: &Record) -> bool {
        self.options.hunts && self.options.includes(&record.id) && self.pipeline.needs_hunt(record)
    }

    fn hunt_all(&self, records: &mut [Record], progress: &dyn Progress) -> Result<()> {
        let due: Vec<_> = records.iter_mut().filter(|record| self.needs_hunt(record)).collect();
        progress.begin("grades are written; explaining", due.len());
        let hunted = due.into_iter().par_bridge().try_for_each(|record| {
            self.hunt_one(record);
            progress.advance();
            self.store.save(record)
        });
        progress.end();
        hunted
    }

    fn hunt_one(&self, record: &mut Record) {
        let entries = &self.class.entries;
        let place = entries.binary_search_by(|entry| entry.id.cmp(&record.id));
        let entry = &entries[place.expect("each record was made from an entry")];
        // The stored sources may have been edited, or be on a disk that ignores letter case.
        let stored = stored_submission(&self.store.root, record).ok();
        let stored = stored.filter(|it| it.work.version() == record.cache_key.submission);
        let files = || stored.unwrap_or_else(|| entry.load(&self.pipeline.grader.suite.build));
        self.pipeline.hunt(files, record, HuntPlan::FailedParts);
        if let Some(HuntRecord { result: HuntResult::Found(first), feedback, .. }) =
            &mut record.hunt
        {
            for found in feedback.other_failures.iter_mut().chain([&mut **first]) {
                if found.input.len() > LONGEST_KEPT_INPUT {
                    found.input.clear();
                    found.needs_size = true;
                }
            }
        }
    }

    fn publish(&self, records: &[Record]) -> Result<Summary> {
        let grader = &self.pipeline.grader;
        let run = FinishedRun {
            suite_hash: self.pipeline.suite_hash.clone(),
            grader_hash: grader.grader_hash().to_owned(),
            sandbox: grader.sandbox.layers().iter().map(|layer| layer.name()).collect(),
            enrolment: self.enrolment.clone(),
            shard: self.options.shard,
            enrolment_inputs: Some(self.enrolment_inputs.clone()),
            author_rule: AuthorRule::AfterPenalty,
            outdated: self.outdated.clone(),
            ..FinishedRun::default()
        };
        publish(&self.store, &grader.suite.name, &Rubric::from(&grader.suite), run, records)
    }
}

/// Lists the submissions in `class`, and enrols their students. `out` is the batch's folder.
fn read_class(
    suite: &Suite,
    class: &Path,
    roster: Option<&Path>,
    groups: Option<&Path>,
    out: &Path,
) -> Result<(Class, Enrolment)> {
    let mut listed = intake::class(class, &suite.build, out, recognise_download)?;
    ensure!(
        !listed.entries.is_empty(),
        "{} holds no submissions: no folder, archive or source file",
        class.display()
    );
    let roster = roster.map(roster::read_roster).transpose()?;
    if let Some(platform) = Platform::of(&listed) {
        let own_roster = roster.as_ref().filter(|roster| roster.platform == Some(platform));
        platform.adapter().fit_to_roster(&mut listed, own_roster);
    }
    if suite.late.takes_last_commit {
        intake::use_commits(&mut listed)?;
    }
    let groups = groups.map(roster::read_groups).transpose()?;
    let enrolment = roster::enrol(&mut listed, roster.as_ref(), groups.as_ref(), &suite.late)?;
    Ok((listed, enrolment))
}

/// For `--only`, the folder's last run, if it had this suite.
fn last_run_with(
    catalog: &'static Catalog,
    suite: &Suite,
    options: &BatchOptions,
) -> Option<FinishedRun> {
    if options.only.is_empty() {
        return None;
    }
    let run = FinishedRun::read(&options.out).ok()?;
    let hash = suite::hash(suite);
    if run.suite_hash == hash {
        return Some(run);
    }
    let last_suite =
        run.suite(catalog, &options.out, &BatchManifest::read(&options.out).ok()?).ok()?;
    (suite::hash(&last_suite) == hash).then_some(run)
}

/// The students whom `--only` leaves out, unless the `last` run with this suite graded them.
fn outdated_ids(options: &BatchOptions, class: &Class, last: Option<&FinishedRun>) -> Vec<String> {
    let mut up_to_date = HashSet::new();
    if let Some(last) = last {
        up_to_date.extend(last.enrolment.share(last.shard).map(|member| member.id.clone()));
        up_to_date.retain(|id| !last.outdated.contains(id));
    }
    let ids = class.entries.iter().map(|entry| &entry.id);
    ids.filter(|id| !options.includes(id) && !up_to_date.contains(*id)).cloned().collect()
}

fn check_ids(ids: &[String], class: &Class) -> Result<()> {
    let known: Vec<_> = class.entries.iter().map(|entry| &entry.id).collect();
    for id in ids {
        ensure!(known.contains(&id), "the class has no {}; it has {}", quote(id), list(&known, 5));
    }
    Ok(())
}
