//! Decides how to build a submission, without running anything.

use std::collections::BTreeSet;

use serde::Serialize;

use super::added::{self, AddedPlan};
use super::direct::{DirectPlan, Search};
use super::harness::{self, HarnessPlan};
use super::unit::UnitPlan;
use crate::model::{BuildSpec, Language, Limits, Tree, depth, is_makefile, stem};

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
    /// The suite's shell command.
    Command(String),
    Make {
        makefile: String,
    },
    Direct,
    Added(AddedPlan),
    /// Nothing is built, because the suite accepts none of the languages that were `found`.
    WrongLanguage {
        found: Vec<Language>,
        accepted: Vec<String>,
    },
}

/// Plans the build of a submission's main program.
pub fn plan(files: &Tree, spec: &BuildSpec) -> BuildPlan {
    BuildPlan {
        expects_makefile: spec.makefile,
        ..BuildPlan::new(files, spec, method(files, spec))
    }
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
        plan.direct.search = Search::Except(first_main.to_owned());
    }
    plan
}

/// Plans the build of the program that starts in `main`, with no Makefile.
pub fn plan_file(files: &Tree, main: &str) -> BuildPlan {
    let mut plan = BuildPlan::new(files, &BuildSpec::plain(stem(main)), Method::Direct);
    plan.direct.search = Search::Only(main.to_owned());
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

fn method(files: &Tree, spec: &BuildSpec) -> Method {
    if let Some(harness) = &spec.harness
        && let Some(path) = files.find(&harness.file)
    {
        return Method::Harness(harness::plan(files, path, harness));
    }
    if spec.command.is_none()
        && let Some(plan) = added::plan(files, spec)
    {
        return Method::Added(plan);
    }
    if let Some(found) = refused_languages(files, spec) {
        let built_in = spec.languages.iter().filter(|&&language| language != Language::Added);
        let mut accepted: Vec<_> = built_in.map(|language| language.name()).collect();
        accepted.extend(spec.added_languages.iter().map(|language| language.name.clone()));
        return Method::WrongLanguage { found, accepted };
    }
    if let Some(command) = &spec.command {
        return Method::Command(command.clone());
    }
    match files.paths().filter(|path| is_makefile(path)).min_by_key(|path| depth(path)) {
        Some(makefile) => Method::Make { makefile: makefile.to_owned() },
        None => Method::Direct,
    }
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
    use crate::model::fingerprint;

    const MAIN: &str = "int main(void) {}";

    #[test]
    fn the_least_deep_makefile_is_tried_first() {
        let files = Tree::from_iter([("a/Makefile", ""), ("makefile", ""), ("sum.c", MAIN)]);
        let plan = plan(&files, &BuildSpec::plain("sum"));
        assert!(matches!(plan.method, Method::Make { makefile } if makefile == "makefile"));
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
