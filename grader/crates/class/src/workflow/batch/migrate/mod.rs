//! Moves a folder of format 1 or 2 into a store, once. Its old files stay where they are.
//!
//! | The folder has | which becomes |
//! |---|---|
//! | `batch.json` | the remembered settings, with a copy of each input that is still there |
//! | `run.json`, `records/`, `sources/`, `patched/` | a run, with the one attempt that counted |
//! | `marking/` and the sheets | the log |
//! | `exported/` | what was exported |
//! | no copy of its suite | one, once [`check_suite`] has shown that it is the same |

mod format_1;
mod logs;
mod old_folder;
mod rubric;
mod same_suite;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rustix::fs::{Access, access};

use super::copies::{Copies, Input, Prefer};
use super::export::Exported;
use super::gather::copy_class;
use super::graded::marked_class;
use super::publish::read_results;
use super::run::{Migrated, Run, read_works, save_record};
use super::settings::Settings;
use super::staleness::RUN_AGAIN;
use crate::marks::Ledger;
use crate::marks::log::Mark;
use crate::platform::Platform;
use crate::roster::{Attempt, Enrolment, Lateness, Member, StoredWork, Timing, Unopened};
use crate::score::record_key;
use crate::store::{Facts, Kind, Store};
use engine::files::{read_json, read_json_or_default};
use engine::intake::safe_id;
use engine::problem::Catalog;
use engine::suite;
pub use logs::take_in_logs;
use model::text::quote;
use model::{EnrolmentNotice, LatePolicy, Notice, Record, Rubric, Student, Submission, Work};
use old_folder::{MANIFEST, OldEnrolment, OldManifest, OldMember, OldRun};
pub use same_suite::{check_suite, is_untouched};

/// What to do about an old folder that is damaged, or whose last batch did not finish.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Refuse it, and leave it as it is.
    Whole,
    /// Keep its marks and whatever else can be read, since a batch is about to grade it again.
    WhatThereIs,
}

/// Whether `folder` is of format 1 or 2.
pub fn is_old(folder: &Path) -> bool {
    folder.join(MANIFEST).exists()
}

/// Makes the store of an old folder.
pub fn folder(catalog: &Catalog, folder: &Path, strictness: Strictness) -> Result<Store> {
    let fill = |store: &Store| {
        match add_run(catalog, store, strictness) {
            Err(error) if strictness == Strictness::WhatThereIs => {
                log::info!("the old run is not kept: {error:#}")
            }
            outcome => outcome?,
        }
        take_in_logs(store)?;
        store.write(|facts| add_exports(folder, facts))
    };
    if access(folder, Access::WRITE_OK).is_ok() {
        Store::create(folder, fill)
    } else {
        Store::frozen(folder, fill)
    }
}

fn add_run(catalog: &Catalog, store: &Store, strictness: Strictness) -> Result<()> {
    let folder = &store.folder;
    let path = folder.join(MANIFEST);
    let manifest =
        read_json(&path).with_context(|| format!("{} is damaged: {RUN_AGAIN}", path.display()))?;
    let mut copies = Copies::new()?;
    let settings = settings(manifest, folder, &mut copies)?;
    store.write(|facts| copies.save(facts).and_then(|()| facts.add(Kind::Start, "", &settings)))?;
    let mut old = old_folder::run(folder).with_context(|| {
        format!("{} holds no finished batch: run `grader batch` into it again", folder.display())
    })?;

    let mut records = BTreeMap::new();
    for id in old_folder::graded_ids(folder) {
        records.extend(old_folder::record(folder, &id).ok().map(|record| (id, record)));
    }
    let mut enrolment = enrolment(&old.enrolment, &records, settings.roster.is_some());
    let graded = enrolment.share(old.shard).into_iter().filter(|member| member.is_in_download);
    let graded: Vec<_> = graded.map(|member| member.id.clone()).collect();
    for id in graded.iter().filter(|id| !records.contains_key(*id)) {
        ensure!(
            strictness == Strictness::WhatThereIs,
            "{} lacks a whole record for {}: {RUN_AGAIN} without --only",
            folder.display(),
            quote(id)
        );
        old.outdated.push(id.clone());
    }
    let current: Vec<_> = graded.iter().filter_map(|id| records.get(id)).collect();
    if old.grader_hash.is_empty() && !format_1::has_one_suite(&current) {
        old.outdated.clone_from(&graded);
    }
    let rubric = old
        .rubric
        .clone()
        .map_or_else(|| rebuilt_rubric(catalog, store, &settings, &old, &current), Ok)?;
    store.write(|facts| add_attempts(folder, &old, &records, &mut enrolment, facts))?;

    let began = old_folder::start_time(folder)
        .and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
    let run = Run {
        calendar: None,
        settings,
        suite_hash: old.suite_hash,
        grader_hash: old.grader_hash,
        sandbox: old.sandbox,
        rubric,
        renames: Vec::new(),
        // An upgrade does not reopen the question.
        is_proven: true,
        enrolment,
        enrolment_inputs: old.enrolment_inputs,
        shard: old.shard,
        author_rule: old.author_rule,
        left_out: old.outdated,
        merged: old_folder::merged(folder)?,
        migrated: Some(Migrated { began: began.map(|it| it.as_nanos() as u64) }),
    };
    store.write(|facts| run.save(facts))?;
    take_in_logs(store)?;
    let mut ledger = Ledger::new(marked_class(&run, &Default::default(), store.read(read_works)?));
    ledger.update(store)?;
    let stored = read_results(folder).unwrap_or_default().submissions;
    let lost = logs::lost_marks(folder, &old.sheets, &stored, &ledger)?;
    store.write(|facts| lost.iter().try_for_each(|entry| entry.save(facts)))
}

fn settings(manifest: OldManifest, folder: &Path, copies: &mut Copies) -> Result<Settings> {
    let OldManifest { assignment, suite, given, class, roster, groups } = manifest;
    let input = |path| Input { path, ..Input::default() };
    let here = fs::canonicalize(folder)?;
    // An old folder does not say where it was. If the course was moved or copied, it was most
    // likely beside the class.
    let beside_class = class.with_file_name(here.file_name().unwrap_or_default());
    let has_moved = !class.exists() || is_old(&beside_class);
    let mut settings = Settings {
        assignment,
        folder: if has_moved { beside_class } else { here },
        suite: input(suite),
        class: input(class),
        roster: roster.map(input),
        groups: groups.map(input),
        extensions: given.extensions.map(input),
        with: given.supplies.into_iter().map(|(name, path)| (name, input(path))).collect(),
        other_supplies: BTreeMap::new(),
        deadline: given.deadline,
        platform_deadline: given.platform_deadline,
        penalty: given.penalty,
        grace: given.grace,
        last_commit: given.last_commit,
        ..Settings::default()
    }
    .at(folder)?;
    for table in
        [&mut settings.roster, &mut settings.groups, &mut settings.extensions].into_iter().flatten()
    {
        if table.is_there() {
            *table = copies.table(&table.path)?;
        }
    }
    copy_class(&mut settings, copies)?;
    Ok(settings)
}

/// The class, with no attempts yet. Anyone else who has a record has left, and keeps their marks.
fn enrolment(
    old: &OldEnrolment,
    records: &BTreeMap<String, Record>,
    was_given_a_roster: bool,
) -> Enrolment {
    let mut members = Vec::new();
    for OldMember { id, student, group, notices, .. } in &old.members {
        members.push(Member {
            id: id.clone(),
            student: student.clone(),
            group: group.clone(),
            is_in_download: true,
            was_on_roster: was_given_a_roster
                && !notices.contains(&EnrolmentNotice::NotOnRoster.into()),
            notices: notices.clone(),
            ..Member::default()
        });
    }
    let mut taken: HashSet<_> = members.iter().map(|member| member.id.clone()).collect();
    for name in &old.missing {
        let ids = [safe_id(name)]
            .into_iter()
            .chain((2..).map(|number| format!("{}~{number}", safe_id(name))));
        let id = ids.into_iter().find(|id| taken.insert(id.clone())).unwrap_or_default();
        // A student with no name was listed by their id.
        let name = if id == *name && !name.contains(' ') { String::new() } else { name.clone() };
        members.push(Member {
            id,
            student: Student { name, ..Student::default() },
            was_on_roster: true,
            ..Member::default()
        });
    }
    for id in records.keys().filter(|id| !taken.contains(*id)) {
        members.push(Member { id: id.clone(), has_left: true, ..Member::default() });
    }
    members.sort_by(|a, b| a.id.cmp(&b.id));
    let has_no_times = Notice::from(EnrolmentNotice::NoSubmissionTimes);
    Enrolment {
        platform: old.platform,
        download: old
            .platform
            .filter(|_| old.members.iter().any(|it| !it.student.return_prefix.is_empty())),
        members,
        strays: old.strays.clone(),
        has_roster: was_given_a_roster || !old.missing.is_empty(),
        has_deadline: old.warnings.contains(&has_no_times)
            || (old.penalty.is_some() && old.members.iter().any(|it| it.submitted.is_some())),
        late: LatePolicy { penalty: old.penalty.clone(), ..LatePolicy::default() },
        warnings: old.warnings.iter().filter(|notice| **notice != has_no_times).cloned().collect(),
    }
}

fn rebuilt_rubric(
    catalog: &Catalog,
    store: &Store,
    settings: &Settings,
    old: &OldRun,
    records: &[&Record],
) -> Result<Rubric> {
    let inputs = settings.open(store, Prefer::Disk)?;
    let suite =
        inputs.suite.as_ref().and_then(|path| suite::load(catalog, path, &inputs.overrides).ok());
    let results = read_results(&store.folder)?;
    ensure!(
        results.suite == old.suite_hash,
        "{} has no results for the suite that graded it: {RUN_AGAIN}",
        store.folder.display()
    );
    let records = if old.outdated.is_empty() { records } else { &[] };
    rubric::of_format_1(suite.as_ref(), &results.submissions, records)
}

/// Gives each member the attempt that their record is of, and stores it with its records.
fn add_attempts(
    folder: &Path,
    old: &OldRun,
    records: &BTreeMap<String, Record>,
    enrolment: &mut Enrolment,
    facts: &Facts,
) -> Result<()> {
    let entries = logs::read(folder)?;
    let patches =
        entries.values().flat_map(|entry| &entry.changes).filter_map(|change| match &change.mark {
            Mark::Patch { student, value } => Some((student, value.as_ref()?)),
            _ => None,
        });
    let patches: Vec<_> = patches.collect();
    let olds: BTreeMap<_, _> = old.enrolment.members.iter().map(|it| (&it.id, it)).collect();
    let has_labels = enrolment.download == Some(Platform::Canvas);
    for member in enrolment.members.iter_mut().filter(|it| it.is_in_download || it.has_left) {
        let Some(record) = records.get(&member.id) else { continue };
        let version = &record.cache_key.submission;
        if *version == Work::Absent.version() {
            continue;
        }
        let (work, files) = stored_work(folder, record);
        work.save(&files, facts)?;
        let mut attempt = Attempt {
            work: work.key(),
            seen: format!("{:.0}", Timestamp::now()),
            ..Attempt::default()
        };
        if let Some(old) = olds.get(&member.id) {
            attempt.time.clone_from(&old.submitted);
            attempt.late_label = (old.flagged_late || (has_labels && old.submitted.is_none()))
                .then_some(old.flagged_late);
            attempt.timing = Timing::exactly(Lateness::of_days(old.days_late));
            if enrolment.has_deadline && attempt.time.is_none() && attempt.late_label != Some(false)
            {
                attempt.timing.most = Lateness::of_days(u32::MAX);
            }
        }
        save_record(facts, &record_key(&member.id, &attempt.work, None), &old.suite_hash, record)?;
        for (_, patch) in
            patches.iter().filter(|(id, patch)| **id == member.id && patch.submission == *version)
        {
            if let Some(patched) = old_folder::patched_record(folder, &old.suite_hash, patch) {
                save_record(
                    facts,
                    &record_key(&member.id, &attempt.work, Some(patch)),
                    &old.suite_hash,
                    &patched,
                )?;
            }
        }
        member.attempts.push(attempt);
        member.migrated_version = Some(version.clone());
    }
    Ok(())
}

/// The work that `record` is of, under the version that its marks know it by.
fn stored_work(folder: &Path, record: &Record) -> (StoredWork, Work) {
    let notices =
        record.notices.iter().filter(|it| matches!(it, Notice::Intake(_))).cloned().collect();
    let files = old_folder::sources(folder, record);
    let mut unopened = None;
    if record.sources.is_empty() || files.is_none() {
        // Files that are gone are not the student's fault, and are like no other work.
        let is_at_fault =
            files.is_some() && record.cases.iter().any(|case| case.outcome.is_failure());
        let hash =
            if files.is_some() { String::new() } else { record.cache_key.submission.clone() };
        unopened = Some(Unopened {
            why: "the earlier release's folder does not hold its files".to_owned(),
            is_at_fault,
            hash,
        });
    }
    let submission = Submission {
        id: record.id.clone(),
        work: Work::Sources(files.unwrap_or_default()),
        notices,
    };
    let work = StoredWork {
        version: record.cache_key.submission.clone(),
        unopened,
        ..StoredWork::of(&submission)
    };
    (work, submission.work)
}

fn add_exports(folder: &Path, facts: &Facts) -> Result<()> {
    for entry in fs::read_dir(folder.join("exported")).into_iter().flatten() {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.strip_suffix(".json").filter(|name| !name.contains('.')) {
            Some("canvas-api") => {
                facts.add(Kind::Export, "canvas-api", &read_json::<serde_json::Value>(&path)?)?
            }
            Some(format) => {
                let column = read_json_or_default(&path.with_extension("column.json"))?;
                facts.add(
                    Kind::Export,
                    format,
                    &Exported { column, sent: read_json(&path)?, ..Exported::default() },
                )?;
            }
            None => {}
        }
    }
    Ok(())
}
