//! Reads a batch's inputs: those that it is given, and those that its folder remembers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::BatchOptions;
use super::copies::{Copies, Input, Prefer};
use super::settings::{Setting, Settings, TablePaths};
use crate::platform::canvas::pulled;
use crate::platform::{Platform, recognise_download};
use crate::roster::{self, Enrolled, Enrolment, Roster, Tables};
use crate::store::Store;
use engine::problem::Catalog;
use engine::{intake, suite};
use model::Suite;

/// A batch's inputs, with the settings that will remember them.
pub struct Gathered {
    pub settings: Settings,
    pub suite: Suite,
    pub tables: TablePaths,
    /// The flags that come from the last batch.
    pub remembered: Vec<String>,
    pub copies: Copies,
}

/// `last` are the settings that `store` remembers, with the paths that the inputs have now.
pub fn gather(
    catalog: &Catalog,
    options: &BatchOptions,
    last: Settings,
    store: Option<&Store>,
) -> Result<Gathered> {
    let mut settings = without_replaced(last, options);
    let remembered = settings.flags();
    let given = &options.overrides;
    settings.deadline = settings.deadline.or(given.deadline.clone());
    settings.penalty = settings.penalty.or(given.penalty.clone());
    settings.grace = settings.grace.or(given.grace);
    settings.last_commit |= given.last_commit;
    settings.late = settings.late.under(&given.late);
    settings.course_late.clone_from(&given.course_late);
    settings.platform_deadline = options.class.as_deref().and_then(pulled::deadline);
    for (name, path) in &given.supplies {
        settings.with.insert(name.clone(), Input { path: path.clone(), ..Input::default() });
    }

    let mut copies = Copies::new()?;
    let mut table = |flag, input: &mut Option<Input>, given: &Option<PathBuf>| {
        let remembered = input.as_ref().filter(|input| input.is_there()).map(|input| &input.path);
        if let Some(path) = given.as_ref().or(remembered) {
            *input = Some(copies.table(path)?);
        }
        input.as_ref().map(|input| readable(&copies, flag, input, Prefer::Copy, store)).transpose()
    };
    let roster = table("roster", &mut settings.roster, &options.roster)?;
    let groups = table("groups", &mut settings.groups, &options.groups)?;
    let extensions = table("extensions", &mut settings.extensions, &given.extensions)?;
    let times = table(
        "times",
        &mut settings.times,
        &options.course.as_ref().and_then(|it| it.times.clone()),
    )?;
    let tables = TablePaths { roster, groups, times, is_in_course: settings.is_in_course() };
    let mut overrides = suite::SuiteOverrides { extensions, ..settings.late_flags() };
    for (name, input) in &settings.with {
        let is_given = given.supplies.iter().any(|(given, _)| given == name);
        let path = if is_given {
            input.path.clone()
        } else {
            readable(&copies, "with", input, Prefer::Disk, store)?
        };
        overrides.supplies.push((name.clone(), path));
    }
    let suite =
        suite::load(catalog, &options.suite, &overrides).map_err(|error| {
            match remembered.is_empty() {
                true => error,
                false => error.context(format!(
                    "with the remembered {}, which --forget drops",
                    remembered.join(", ")
                )),
            }
        })?;

    settings.assignment.clone_from(options.course.as_ref().map_or(&suite.name, |it| &it.name));
    let course_files = options.course.iter().flat_map(|it| &it.files);
    settings.course_files = course_files.filter_map(|path| Input::at(path).ok()).collect();
    settings.suite = match suite::is_built_in(catalog, &options.suite) {
        true => Input { path: options.suite.clone(), ..Input::default() },
        false => Input::at(&options.suite)?,
    };
    settings.class = options.class.as_deref().map(Input::at).transpose()?.unwrap_or_default();
    copy_suite(&mut settings, &suite, &options.suite, &mut copies)?;
    copy_class(&mut settings, &mut copies)?;
    Ok(Gathered { settings, suite, tables, remembered, copies })
}

/// The settings without those that `options` replace or drop.
fn without_replaced(mut settings: Settings, options: &BatchOptions) -> Settings {
    let given = &options.overrides;
    let replaced = [
        (Setting::Roster, options.roster.is_some()),
        (Setting::Groups, options.groups.is_some()),
        (Setting::Deadline, given.deadline.is_some()),
        (Setting::Penalty, given.penalty.is_some()),
        (Setting::Grace, given.grace.is_some()),
        (Setting::Extensions, given.extensions.is_some()),
        (Setting::LastCommit, given.last_commit),
    ];
    for (setting, _) in replaced.into_iter().filter(|&(_, is_given)| is_given) {
        settings.forget(setting);
    }
    // A flag of its own and a key of `--late` replace each other.
    settings.deadline.take_if(|_| given.late.deadline.is_some());
    settings.penalty.take_if(|_| given.late.penalty.is_some());
    settings.grace.take_if(|_| given.late.grace.is_some());
    options.forget.iter().for_each(|&setting| settings.forget(setting));
    settings.with.retain(|name, _| given.supplies.iter().all(|(given, _)| given != name));
    settings
}

fn readable(
    copies: &Copies,
    flag: &str,
    input: &Input,
    prefer: Prefer,
    store: Option<&Store>,
) -> Result<PathBuf> {
    copies.path_of(input, prefer, store)?.with_context(|| {
        format!("the last batch had --{flag} {}, which is gone: give --{flag} again, or --forget {flag}", input.path.display())
    })
}

/// Copies the files of `suite`, which was loaded from `loaded_from`, and those of its supplies.
pub fn copy_suite(
    settings: &mut Settings,
    suite: &Suite,
    loaded_from: &Path,
    copies: &mut Copies,
) -> Result<()> {
    if !settings.suite.is_built_in() {
        copies.add_files(&mut settings.suite, &suite.files_read)?;
        settings.suite.copied_from = std::path::absolute(loaded_from)?;
    }
    settings.other_supplies.clear();
    for supply in suite.build.harness.iter().flat_map(|harness| &harness.outside) {
        let input = match settings.with.get_mut(&supply.name) {
            // It was read from its copy.
            Some(input) if input.path != supply.path => continue,
            Some(input) => input,
            None => settings.other_supplies.entry(supply.name.clone()).or_default(),
        };
        input.path.clone_from(&supply.path);
        copies.add_files(input, &supply.files_read)?;
    }
    Ok(())
}

/// Copies what a pull says about the class, which a push needs.
pub fn copy_class(settings: &mut Settings, copies: &mut Copies) -> Result<()> {
    let manifest =
        settings.download().map(|it| it.join(pulled::MANIFEST)).filter(|path| path.is_file());
    copies.add_files(&mut settings.class, manifest.as_slice())
}

/// Lists the submissions in `class`, and enrols their students. `out` is the batch's folder.
pub fn read_class(
    suite: &Suite,
    class: Option<&Path>,
    paths: &TablePaths,
    out: &Path,
    earlier: &Enrolment,
) -> Result<Enrolled> {
    let mut listed = intake::Class::default();
    if let Some(class) = class {
        listed = intake::class(class, &suite.build, out, recognise_download)?;
        ensure!(
            !listed.entries.is_empty(),
            "{} holds no submissions: no folder, archive or source file",
            class.display()
        );
    }
    let read = |path: &Option<PathBuf>| path.as_deref().map(roster::read_roster).transpose();
    let mut roster = read(&paths.roster)?;
    if paths.is_in_course {
        roster = roster.map(Roster::without_times);
    }
    let times = read(&paths.times)?;
    let groups = paths.groups.as_deref().map(roster::read_groups).transpose()?;
    let tables = Tables { roster: roster.as_ref(), groups: groups.as_ref(), times: times.as_ref() };
    if let Some(platform) = Platform::of(&listed) {
        platform.adapter().fit_to_roster(&mut listed, tables.of_platform(platform));
    }
    if suite.late.takes_last_commit {
        intake::use_commits(&mut listed)?;
    }
    roster::enrol(listed, tables, &suite.late, earlier)
}
