//! Decides how to build a submission, without running anything.

use std::collections::BTreeSet;

use serde::Serialize;

use super::added::{self, AddedPlan};
use super::calls::{self, CallsPlan};
use super::direct::{AllowedEntries, DirectPlan};
use super::driver;
use super::entry::{self, Unlikeness};
use super::harness::{self, HarnessPlan};
use super::make::is_kits;
use super::sources::{is_native, mentions_main};
use super::unit::UnitPlan;
use model::text::{decode, has_word, same_words};
use model::{BuildSpec, Language, Limits, Tree, depth, file_name, is_makefile, parent, stem};

/// Everything that decides a build's result, apart from the machine's compilers.
#[derive(Serialize)]
pub struct BuildPlan {
    /// The name of the program to make.
    pub(super) program: String,
    /// How the suite starts the program, if it says.
    pub(super) run: Option<Vec<String>>,
    pub(super) limits: Limits,
    pub(super) files: Tree,
    pub(super) method: Method,
    /// How to build without a Makefile: the method itself, or the fallback after `make`.
    pub(super) direct: DirectPlan,
    /// Whether building without a Makefile deserves a notice.
    pub(super) expects_makefile: bool,
}

/// The first way of building to try.
#[derive(Serialize)]
pub(super) enum Method {
    Harness(HarnessPlan),
    UnitTests(UnitPlan),
    Calls(CallsPlan),
    /// The suite's shell command.
    Command(String),
    /// The student's Makefile.
    Make(String),
    /// The Makefile that a kit gave the student.
    KitMake(String),
    Direct,
    Added(AddedPlan),
    /// Nothing is built, because the suite accepts none of the languages that were `found`.
    WrongLanguage {
        found: Vec<Language>,
        accepted: Vec<String>,
    },
    /// The submission can be built in several ways. The likeliest is first.
    BestOf(Vec<Way>),
}

/// One way to build a submission.
#[derive(Serialize)]
pub(super) struct Way {
    /// The file that stands for it in a notice.
    pub file: String,
    pub is_plausible: bool,
    pub method: Method,
}

impl Way {
    pub fn new(file: &str, method: Method) -> Way {
        Way { file: file.to_owned(), is_plausible: !entry::is_test(file), method }
    }
}

/// Plans the build of a submission's main program.
pub fn plan(files: &Tree, spec: &BuildSpec) -> BuildPlan {
    if let Some(signatures) = &spec.signatures {
        return BuildPlan::new(files, spec, best_of(calls::ways(files, spec, signatures)));
    }
    let mut plan = BuildPlan::new(files, spec, Method::Direct);
    plan.expects_makefile = spec.makefile && !files.paths().any(is_makefile);
    plan.direct.drivers = driver::find(files, spec, &plan.direct);
    plan.method = method(files, spec, &plan.direct.drivers);
    if matches!(plan.method, Method::Direct) {
        plan.files = driver::without_own_mains(files, spec, &plan.direct);
    }
    plan
}

/// Plans the build of a submission's second program. The first starts in `first_main`.
pub fn plan_second_program(
    files: &Tree,
    name: &str,
    first_main: Option<&str>,
    spec: &BuildSpec,
) -> BuildPlan {
    let mut plan = BuildPlan { run: None, ..BuildPlan::new(files, spec, Method::Direct) };
    plan.direct.name = name.to_owned();
    plan.direct.other_programs = vec![spec.program.clone()];
    if let Some(first_main) = first_main {
        plan.direct.entries = AllowedEntries::Except(first_main.to_owned());
    }
    plan
}

/// Plans the build of the program that starts in `main`, with no Makefile.
pub fn plan_file(files: &Tree, main: &str) -> BuildPlan {
    let mut plan = BuildPlan::new(files, &BuildSpec::plain(stem(main)), Method::Direct);
    plan.direct.entries = AllowedEntries::Only(main.to_owned());
    plan
}

impl BuildPlan {
    pub(super) fn new(files: &Tree, spec: &BuildSpec, method: Method) -> Self {
        BuildPlan {
            program: spec.program.clone(),
            run: spec.run.clone(),
            limits: spec.limits,
            files: files.clone(),
            method,
            direct: DirectPlan::new(spec),
            expects_makefile: false,
        }
    }
}

fn method(files: &Tree, spec: &BuildSpec, drivers: &[String]) -> Method {
    let mut ways = by_harness(files, spec);
    if ways.is_empty() && spec.command.is_none() {
        ways = by_added_languages(files, spec, drivers);
    }
    if ways.is_empty() { built_in_method(files, spec, drivers) } else { best_of(ways) }
}

fn best_of(mut ways: Vec<Way>) -> Method {
    if ways.len() == 1 { ways.remove(0).method } else { Method::BestOf(ways) }
}

/// One way for each copy of the file that the suite's harness is for.
fn by_harness(files: &Tree, spec: &BuildSpec) -> Vec<Way> {
    let Some(harness) = &spec.harness else { return Vec::new() };
    let mut copies: Vec<_> =
        files.paths().filter(|path| file_name(path).eq_ignore_ascii_case(&harness.file)).collect();
    copies
        .sort_by_key(|path| (entry::is_spare(path), depth(path), file_name(path) != harness.file));
    let way = |path| Way::new(path, Method::Harness(harness::plan(files, path, harness)));
    copies.into_iter().map(way).collect()
}

/// One way for each file in the suite's own languages, and one for all the other sources.
/// Empty if no file is in such a language.
fn by_added_languages(files: &Tree, spec: &BuildSpec, drivers: &[String]) -> Vec<Way> {
    let mut paths: Vec<_> = files.paths().filter(|path| spec.is_source(path)).collect();
    paths.retain(|path| !spec.is_another_program(path));
    if paths.iter().all(|path| spec.added_language(path).is_none()) {
        return Vec::new();
    }
    paths.sort_by_key(|path| Unlikeness::of(path, &spec.program, &spec.other_programs));
    let may_start = |path: &&str| drivers.is_empty() || drivers.iter().any(|it| it == path);
    let built_in = entry_points(files, spec).into_iter().find(may_start);
    let direct = DirectPlan::new(spec);
    let mut mains: Vec<_> = paths.iter().copied().filter(may_start).collect();
    if !mains.iter().all(|path| direct.stands_alone(files, path)) {
        mains.retain(|path| !direct.stands_alone(files, path));
    }
    let mut ways: Vec<Way> = Vec::new();
    for path in mains {
        if Some(path) == built_in {
            ways.push(Way::new(path, built_in_method(files, spec, drivers)));
        } else if let Some(plan) = added::plan(path, &paths, spec)
            && !ways.iter().any(|way| matches!(&way.method, Method::Added(it) if it.is_same(&plan)))
        {
            // Nothing tells a module from a program, so only a name can suggest a rival.
            let is_named = entry::is_named(paths[0], &spec.program);
            let mut way = Way::new(path, Method::Added(plan));
            way.is_plausible &= !is_named || entry::is_named(path, &spec.program);
            ways.push(way);
        }
    }
    ways
}

fn built_in_method(files: &Tree, spec: &BuildSpec, drivers: &[String]) -> Method {
    if let Some(found) = refused_languages(files, spec) {
        let built_in = spec.languages.iter().filter(|&&language| language != Language::Added);
        let mut accepted: Vec<_> = built_in.map(|language| language.name()).collect();
        accepted.extend(spec.added_languages.iter().map(|language| language.name.clone()));
        return Method::WrongLanguage { found, accepted };
    }
    if let Some(command) = &spec.command {
        return Method::Command(command.clone());
    }
    let mut makefiles: Vec<_> = files.paths().filter(|path| is_makefile(path)).collect();
    makefiles.sort_by_key(|path| depth(path));
    if !drivers.is_empty() {
        // Unless the suite asks for the student's Makefile, it must not build another program.
        let courses = [&spec.protected, &spec.included, &spec.provided];
        makefiles.retain(|path| {
            let Some(text) = files.get(path) else { return false };
            let is_courses =
                courses.iter().flat_map(|it| it.files()).any(|(_, it)| same_words(it, text));
            let rules = decode(text);
            let names_driver =
                drivers.iter().any(|it| has_word(&rules, stem(it)) || rules.contains("*."));
            !is_kits(text, &spec.program) && (spec.makefile || is_courses || names_driver)
        });
    }
    let (kits, own): (Vec<_>, Vec<_>) = makefiles
        .into_iter()
        .partition(|path| files.get(path).is_some_and(|text| is_kits(text, &spec.program)));
    match (&own[..], &kits[..]) {
        ([], []) => Method::Direct,
        ([], [makefile, ..]) => by_kits_makefile(files, makefile, spec),
        _ => by_makefiles(files, &own, spec),
    }
}

/// A Makefile speaks for its own folder, so one in `old/` does not decide about the rest.
/// `makefiles` are in order, the least deep first.
fn by_makefiles(files: &Tree, makefiles: &[&str], spec: &BuildSpec) -> Method {
    let is_covered = |path: &str, ways: &[Way]| {
        let mut folders = ways.iter().map(|way| parent(&way.file));
        folders.any(|folder| folder.is_empty() || path.starts_with(&format!("{folder}/")))
    };
    let mut ways = Vec::new();
    for &makefile in makefiles {
        if !is_covered(makefile, &ways) {
            ways.push(Way::new(makefile, Method::Make(makefile.to_owned())));
        }
    }
    if let Some(main) = entry_points(files, spec).into_iter().find(|path| !is_covered(path, &ways))
    {
        ways.push(Way::new(main, Method::Direct));
    }
    ways.sort_by_key(|way| entry::is_spare(&way.file));
    best_of(ways)
}

/// A kit's Makefile can build only C and C++, and takes the file by its name.
fn by_kits_makefile(files: &Tree, makefile: &str, spec: &BuildSpec) -> Method {
    let mains = entry_points(files, spec);
    let Some(main) = mains.iter().find(|path| is_native(path) && stem(path) == spec.program) else {
        return Method::Direct;
    };
    let mut ways = vec![Way::new(main, Method::KitMake(makefile.to_owned()))];
    ways.extend(mains.iter().find(|other| *other != main).map(|it| Way::new(it, Method::Direct)));
    best_of(ways)
}

/// The files in a built-in language that seem able to start the program, the likeliest first.
fn entry_points<'t>(files: &'t Tree, spec: &BuildSpec) -> Vec<&'t str> {
    let direct = DirectPlan::new(spec);
    let mut paths: Vec<_> = files.paths().filter(|path| direct.allows(path)).collect();
    paths
        .retain(|path| mentions_main(files, path) && !entry::is_helper_script(path, &spec.program));
    paths.sort_by_key(|path| Unlikeness::of(path, &spec.program, &spec.other_programs));
    paths
}

/// The languages of the sources, if the suite accepts none of them.
fn refused_languages(files: &Tree, spec: &BuildSpec) -> Option<Vec<Language>> {
    let found: BTreeSet<_> = files.paths().filter_map(Language::of).collect();
    let is_accepted = spec.languages.iter().any(|language| found.contains(language));
    if spec.languages.is_empty() || found.is_empty() || is_accepted {
        return None;
    }
    Some(found.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use model::fingerprint;

    const MAIN: &str = "int main(void) {}";

    #[test]
    fn the_least_deep_makefile_is_tried_first() {
        let files = Tree::from_iter([("a/Makefile", ""), ("makefile", ""), ("sum.c", MAIN)]);
        let plan = plan(&files, &BuildSpec::plain("sum"));
        assert!(matches!(plan.method, Method::Make(makefile) if makefile == "makefile"));
    }

    #[test]
    fn plans_are_equal_only_when_the_files_and_the_settings_are() {
        let files = Tree::from_iter([("sum.c", MAIN)]);
        let spec = BuildSpec::plain("sum");
        let key = fingerprint(&plan(&files, &spec));
        assert_eq!(key, fingerprint(&plan(&Tree::from_iter([("sum.c", MAIN)]), &spec)));
        let edited = Tree::from_iter([("sum.c", "int main(void) { }")]);
        assert_ne!(key, fingerprint(&plan(&edited, &spec)));
        let by_command = BuildSpec { command: Some("make sum".to_owned()), ..spec };
        assert_ne!(key, fingerprint(&plan(&files, &by_command)));
    }
}
