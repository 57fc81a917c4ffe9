//! Decides how to build a submission, without running anything.

use serde::Serialize;

use super::direct::{self, DirectPlan};
use super::harness::{self, HarnessPlan};
use super::program::find_runnable;
use super::sources;
use super::unit::UnitPlan;
use crate::model::{BuildSpec, Limits, Tree, depth, is_makefile};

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
}

/// Plans the build of a submission's main program.
pub fn plan(files: &Tree, spec: &BuildSpec) -> BuildPlan {
    BuildPlan {
        expects_makefile: spec.makefile,
        ..BuildPlan::new(files, spec, method(files, spec), direct_plan(files, spec))
    }
}

/// Plans the build of the program that starts in `main`, with no Makefile.
pub fn plan_file(files: &Tree, main: &str, spec: &BuildSpec) -> BuildPlan {
    BuildPlan::new(files, spec, Method::Direct, direct::plan(files, main, spec))
}

impl BuildPlan {
    pub(super) fn new(files: &Tree, spec: &BuildSpec, method: Method, direct: DirectPlan) -> Self {
        BuildPlan {
            program: spec.program.clone(),
            run: spec.run.clone(),
            limits: spec.limits,
            files: files.clone(),
            method,
            direct,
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
    if let Some(command) = &spec.command {
        return Method::Command(command.clone());
    }
    match files.paths().filter(|path| is_makefile(path)).min_by_key(|path| depth(path)) {
        Some(makefile) => Method::Make { makefile: makefile.to_owned() },
        None => Method::Direct,
    }
}

fn direct_plan(files: &Tree, spec: &BuildSpec) -> DirectPlan {
    if let Some(main) = sources::main_file(files, &spec.program, &spec.other_programs) {
        return direct::plan(files, main, spec);
    }
    if let Some(script) = find_runnable(files, &spec.program) {
        return DirectPlan::Script { main: script.to_owned() };
    }
    DirectPlan::NoMain { harness_file: spec.harness.as_ref().map(|harness| harness.file.clone()) }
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
        assert!(matches!(plan.direct, DirectPlan::Compile(_)));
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
