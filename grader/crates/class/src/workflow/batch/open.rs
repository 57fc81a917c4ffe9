//! Gets a batch ready: reads its inputs and its folder, and stores every new attempt.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::folder::{FolderLock, check_holds_no_class, create_store, find_store};
use super::gather::{Gathered, gather, read_class};
use super::migrate::{self, Strictness};
use super::publish::read_results;
use super::run::{Run, read_works};
use super::staleness::EnrolmentInputs;
use super::{Batch, BatchOptions, GradedClass, Settings, marked_class};
use crate::roster::{self, Calendar, Enrolled, Enrolment, Member, Unpacked};
use crate::score::AuthorRule;
use crate::store::{Facts, Kind, Store};
use crate::workflow::doctor;
use crate::workflow::pipeline::Pipeline;
use crate::{Results, marks};
use engine::grade::Grader;
use engine::problem::Catalog;
use engine::suite;
use model::text::{list, quote};
use model::{Rubric, Suite};

/// What a folder knows from earlier batches.
#[derive(Default)]
struct Past {
    settings: Option<Settings>,
    enrolment: Enrolment,
    run: Option<Run>,
}

impl Past {
    fn read(facts: &Facts) -> Result<Past> {
        Ok(Past {
            settings: facts.get(Kind::Start, "")?,
            enrolment: facts.get(Kind::Class, "")?.unwrap_or_default(),
            run: Run::last(facts)?,
        })
    }

    /// The remembered settings, with the paths that their inputs have now.
    fn settings_for(&self, catalog: &Catalog, options: &BatchOptions) -> Result<Settings> {
        // course.toml has all of an assignment's settings.
        let Some(settings) = self.settings.as_ref().filter(|_| options.course.is_none()) else {
            return Ok(Settings::default());
        };
        ensure!(
            settings.assignment == suite::name(catalog, &options.suite)?,
            "{} holds the grades for {}; give --out another folder",
            options.out.display(),
            settings.assignment
        );
        settings.at(&options.out)
    }
}

impl Batch {
    /// Reads the suite and the class, locks the output folder, and stores every new attempt.
    pub fn open(catalog: &'static Catalog, options: BatchOptions) -> Result<Batch> {
        let out = &options.out;
        let found = match &options.course {
            Some(course) => Some(course.store.clone()),
            None => find_own_store(catalog, out)?.map(Arc::new),
        };
        // A course's server takes the lock now and then, and soon lets go of it.
        let take = if options.course.is_some() { FolderLock::wait } else { FolderLock::take };
        let lock = found.as_ref().map(|_| take(out)).transpose()?;
        let past =
            found.as_ref().map(|store| store.read(Past::read)).transpose()?.unwrap_or_default();
        let Gathered { mut settings, suite, tables, remembered, copies } =
            gather(catalog, &options, past.settings_for(catalog, &options)?, found.as_deref())?;
        let class = options.class.as_deref();
        let enrolled = read_class(&suite, class, &tables, out, &past.enrolment)?;
        let mut wanted = wanted_ids(&options, &enrolled)?;
        let enrolment_inputs = Some(EnrolmentInputs::read(&tables, &suite.late));

        // Nothing is made or remembered until every input has been read.
        let store = found.map_or_else(|| create_store(out, class).map(Arc::new), Ok)?;
        let lock = lock.map_or_else(|| FolderLock::take(out), Ok)?;
        check_holds_no_class(out, class)?;
        settings.folder = fs::canonicalize(out)?;
        let mut pipeline = new_pipeline(catalog, suite, &settings, &options, wanted.len())?;
        let is_proven = past.run.as_ref().is_some_and(|it| it.suite_hash == pipeline.suite_hash);
        if options.course.as_ref().is_some_and(|it| it.proves_suite) && !is_proven {
            doctor::check_suite(&pipeline.grader)?;
        }
        let last_class = || GradedClass::read(catalog, store.clone()).ok();
        let before =
            read_results(out).ok().or_else(|| last_results(&last_class()?)).unwrap_or_default();
        // The records of those whom `--only` leaves out must stay under the hash that they have.
        let keeps_suite = !options.only.is_empty()
            && last_class().is_some_and(|last| has_suite(&last, &pipeline));
        let same_suite = past.run.as_ref().filter(|_| keeps_suite);
        if let Some(last) = same_suite {
            pipeline.suite_hash.clone_from(&last.suite_hash);
        }
        store.write(|facts| {
            copies.save(facts).and_then(|()| facts.add(Kind::Start, "", &settings))
        })?;

        let mut works = store.read(read_works)?;
        let keep = |new: &[Unpacked]| {
            store.write(|facts| new.iter().try_for_each(|(work, it)| work.save(&it.work, facts)))
        };
        let (suite, is_wanted) = (&pipeline.grader.suite, |id: &str| wanted.contains(id));
        let enrolment =
            roster::add_attempts(enrolled, suite, &past.enrolment, &mut works, is_wanted, keep)?;
        store.write(|facts| facts.add(Kind::Class, "", &enrolment))?;
        // Records go by id, and a student whose work has left the download may get another.
        let is_renamed =
            |it: &&Member| !it.is_in_download && past.enrolment.member(&it.id).is_none();
        wanted.extend(enrolment.members.iter().filter(is_renamed).map(|it| it.id.clone()));
        let mut run = Run {
            settings,
            enrolment,
            calendar: Calendar::of(&suite.late).filter(|_| options.course.is_some()),
            enrolment_inputs,
            shard: options.shard,
            ..next_run(&pipeline, past.run.as_ref())?
        };
        run.merged = past.run.iter().flat_map(|last| last.merged_folders(out)).collect();
        run.left_out = left_out(&run, &wanted, same_suite);
        let class = store.read(|facts| {
            let hand_ins = run.hand_ins(facts)?;
            // A server may have received more since the works were read.
            let works = if hand_ins.has_receipts() { read_works(facts)? } else { works };
            Ok(marked_class(&run, &hand_ins, works))
        })?;
        Ok(Batch {
            catalog,
            options,
            pipeline,
            run,
            class,
            wanted,
            before,
            remembered,
            store,
            lock,
        })
    }
}

/// The store in `out`, unless it is a course's, whose settings no flag may replace.
fn find_own_store(catalog: &'static Catalog, out: &Path) -> Result<Option<Store>> {
    let found = find_store(catalog, out, Strictness::WhatThereIs)?;
    if let Some(store) = &found {
        ensure!(
            !store.is_in_course() && !store.is_whole_course()?,
            "{} is part of a course: run `grader course grade`, or give --out another folder",
            out.display()
        );
    }
    Ok(found)
}

/// What a run has from its suite and its grader, and from the `last` one.
fn next_run(pipeline: &Pipeline, last: Option<&Run>) -> Result<Run> {
    let Grader { suite, sandbox, .. } = &pipeline.grader;
    let mut run = Run {
        suite_hash: pipeline.suite_hash.clone(),
        grader_hash: pipeline.grader.grader_hash().to_owned(),
        sandbox: sandbox.layers().iter().map(|layer| layer.name()).collect(),
        rubric: Rubric::from(suite),
        is_proven: suite.reference.is_some() || suite.assignment().is_some(),
        author_rule: AuthorRule::AfterPenalty,
        ..Run::default()
    };
    if let Some(last) = last {
        run.renames = [last.renames.clone(), marks::renames(&last.rubric, &run.rubric)?].concat();
    }
    Ok(run)
}

fn new_pipeline(
    catalog: &'static Catalog,
    suite: Suite,
    settings: &Settings,
    options: &BatchOptions,
    students: usize,
) -> Result<Pipeline> {
    let mut grader = Grader::new(catalog, suite, settings.secrets())?
        .with_grader_hash()?
        .with_lanes_for(students);
    grader.has_full_limits = options.full_limits;
    ensure!(
        grader.sandbox.confines_files() || options.allow_unsandboxed,
        "this machine has neither Landlock nor namespaces, so students' code could read and \
         change your files. `grader doctor` says more; --allow-unsandboxed grades anyway"
    );
    Ok(Pipeline::new(grader))
}

/// The students of this shard, or those whom `--only` names.
fn wanted_ids(options: &BatchOptions, enrolled: &Enrolled) -> Result<HashSet<String>> {
    let share = enrolled.enrolment.share(options.shard);
    let known: Vec<_> = share.iter().map(|member| &member.id).collect();
    for id in &options.only {
        ensure!(known.contains(&id), "the class has no {}; it has {}", quote(id), list(&known, 5));
    }
    Ok(known
        .into_iter()
        .filter(|id| options.only.is_empty() || options.only.contains(id))
        .cloned()
        .collect())
}

/// What the last run gave, for when its reports are gone.
fn last_results(last: &GradedClass) -> Option<Results> {
    Some(last.score_with(&*last.stored_board().ok()?, Vec::new()).ok()?.results)
}

/// Whether `last` was graded with the suite that `pipeline` has.
fn has_suite(last: &GradedClass, pipeline: &Pipeline) -> bool {
    last.run.suite_hash == pipeline.suite_hash
        || last.suite().is_ok_and(|suite| {
            suite::hash(suite) == pipeline.suite_hash && migrate::check_suite(last, suite).is_ok()
        })
}

/// The students with work who are not `wanted`, unless the `last` run with this suite graded them.
fn left_out(run: &Run, wanted: &HashSet<String>, last: Option<&Run>) -> Vec<String> {
    let mut up_to_date = HashSet::new();
    if let Some(last) = last {
        let graded = last
            .enrolment
            .share(last.shard)
            .into_iter()
            .filter(|it| it.is_in_download || !it.attempts.is_empty());
        up_to_date.extend(graded.map(|member| &member.id).filter(|id| !last.left_out.contains(id)));
    }
    let with_work = run
        .enrolment
        .share(run.shard)
        .into_iter()
        .filter(|it| !it.has_left && (it.is_in_download || !it.attempts.is_empty()));
    with_work
        .map(|member| &member.id)
        .filter(|id| !wanted.contains(*id) && !up_to_date.contains(id))
        .cloned()
        .collect()
}
