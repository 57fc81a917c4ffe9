//! The commands that show what is installed: `grader doctor` and `list`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Exit;
use super::args::parse_supply;
use super::streams::show;
use class::report::terminal::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, WAITING};
use class::workflow::doctor::{
    Proof, ProofState, largest_limits, prove_machine, prove_suite, try_harness,
};
use class::workflow::single;
use courses::catalog;
use engine::suite::{self, SuiteOverrides};
use model::text::{count, list, points};
use model::{Check, Layer, Limits, Part, Scoring};
use sandbox::{Sandbox, Secrets, tools};

/// Show the tools and sandbox layers that this machine has, and how to get the rest
#[derive(clap::Args)]
pub struct Doctor {
    /// Try this suite's compile lines, judge and course files
    suite: Option<PathBuf>,
    /// Course files to check, such as rars=rars.jar
    #[arg(long = "with", value_name = "NAME=PATH", value_parser = parse_supply, requires = "suite")]
    supplies: Vec<(String, PathBuf)>,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let sandbox = Sandbox::new(Secrets::default())?;
        let mut screen = Screen::default();
        list_layers(&mut screen, &sandbox);
        let overrides = SuiteOverrides::supplies(self.supplies);
        let limits =
            self.suite.as_ref().and_then(|name| largest_limits(catalog(), name, &overrides));
        for shortcoming in sandbox.shortcomings(limits.unwrap_or(Limits::CASE)) {
            screen.line(WAITING, format!("  Note: {shortcoming}."));
        }
        list_tools(&mut screen, &sandbox);
        let proofs = match &self.suite {
            Some(name) => suite_proofs(name, &overrides),
            None => prove_machine(&sandbox),
        };
        list_proofs(&mut screen, &proofs);
        let has_failed = proofs.iter().any(|proof| matches!(proof.state, ProofState::Failed(_)));
        // Without a suite, a broken language may be one that no class uses.
        let exit = if has_failed && self.suite.is_some() { Exit::Error } else { Exit::Ok };
        screen.heading(HEADING, "Harnesses");
        for name in named_or_built_in(self.suite) {
            list_harness(&mut screen, &name, &overrides);
        }
        if has_failed {
            screen.heading(BAD, "Right work fails here: fix what is listed under Set-up.");
        }
        if sandbox.confines_files() && has_failed {
            screen.line(PLAIN, "Students' code is kept from your files.");
        } else if sandbox.confines_files() {
            screen.heading(
                GOOD,
                "Students' code is kept from your files, so this machine can grade a class.",
            );
        } else {
            screen.heading(
                BAD,
                "Students' code could reach your files: `batch` needs --allow-unsandboxed here.",
            );
        }
        show(screen)?;
        Ok(exit)
    }
}

/// The one suite that the user named, or else every built-in suite.
fn named_or_built_in(suite: Option<PathBuf>) -> Vec<PathBuf> {
    match suite {
        Some(suite) => vec![suite],
        None => catalog().suite_names().into_iter().map(PathBuf::from).collect(),
    }
}

fn suite_proofs(name: &Path, overrides: &SuiteOverrides) -> Vec<Proof> {
    prove_suite(catalog(), name, overrides).unwrap_or_else(|error| {
        let state = ProofState::Failed(format!("{error:#}"));
        vec![Proof { subject: "the suite".to_owned(), state }]
    })
}

fn list_proofs(screen: &mut Screen, proofs: &[Proof]) {
    screen.heading(HEADING, "Set-up");
    for Proof { subject, state } in proofs {
        match state {
            ProofState::Works => screen.line(PLAIN, format!("  {subject}: works")),
            ProofState::NotInstalled => screen.line(WAITING, format!("  {subject}: not installed")),
            ProofState::Failed(why) => screen.line(BAD, format!("  {subject}: {why}")),
        }
    }
}

fn list_layers(screen: &mut Screen, sandbox: &Sandbox) {
    screen.heading(HEADING, "Sandbox");
    screen.table(Layer::ALL.iter().map(|&layer| match sandbox.absence(layer) {
        None => (PLAIN, vec![layer.name(), "on".to_owned(), layer.purpose().to_owned()]),
        Some(why) => (WAITING, vec![layer.name(), "off".to_owned(), why]),
    }));
}

fn list_tools(screen: &mut Screen, sandbox: &Sandbox) {
    screen.heading(HEADING, "Tools");
    screen.table(tools::known().map(|tool| {
        let (style, state) = match sandbox.tools().find(tool.name) {
            Ok(path) => (PLAIN, path.display().to_string()),
            Err(_) => (WAITING, format!("missing: {}", tool.advice())),
        };
        (style, vec![tool.name.to_owned(), tool.needed_for.to_owned(), state])
    }));
}

fn list_harness(screen: &mut Screen, suite: &Path, overrides: &SuiteOverrides) {
    let name = suite.display();
    match try_harness(catalog(), suite, overrides) {
        Ok(None) => {}
        Ok(Some(harness)) => {
            let files = if harness.is_stand_in {
                "the suite's own stand-ins"
            } else {
                "the course's files"
            };
            screen.line(PLAIN, format!("  {name}: ready for {}, with {files}", harness.file));
        }
        Err(error) => screen.line(WAITING, format!("  {name}: {error:#}")),
    }
}

/// Show the built-in suites and their rubrics
#[derive(clap::Args)]
pub struct List {
    /// Show only this suite, which may be a folder
    suite: Option<PathBuf>,
}

impl List {
    pub fn run(self) -> Result<Exit> {
        let mut screen = Screen::default();
        for name in named_or_built_in(self.suite) {
            let suite = suite::load_unblessed(catalog(), &name)?;
            let total = points(suite.max_score());
            let title = suite.title.as_ref().unwrap_or(&suite.name);
            screen.heading(HEADING, format!("{}: {title} ({total} points)", suite.name));
            screen.table(suite.parts.iter().map(|part| (PLAIN, row(part))));
            if let Some(course) = single::problem(catalog(), &suite)?.course {
                let styles = list(course.styles(), usize::MAX);
                screen.line(QUIET, format!("  generates: {styles}"));
            } else {
                for (number, generator) in (1..).zip(&suite.hunt.generators) {
                    let command =
                        format!("{} {}", generator.program.main, generator.args.join(" "));
                    screen.line(QUIET, format!("  generates with --style {number}: {command}"));
                }
            }
        }
        show(screen)?;
        Ok(Exit::Ok)
    }
}

fn row(part: &Part) -> Vec<String> {
    let facts = part.check.facts();
    let checks = match &part.check {
        Check::Manual => "marked by hand".to_owned(),
        Check::StudentCases(cases) => format!("the student's cases in {}", cases.pattern),
        _ => count(part.check_names().len(), if facts.has_tests { "unit test" } else { "case" }),
    };
    let mut words = vec![checks.as_str()];
    let capped;
    if let Scoring::Capped { cap } = part.scoring() {
        capped = format!("at most {} with a failure", points(part.points * cap));
        words.push(&capped);
    }
    let requires = format!("requires {}", part.requires.join(" and "));
    for (applies, word) in [
        (facts.needs_valgrind, "under valgrind"),
        (part.scoring() == Scoring::AllOrNothing, "all or nothing"),
        (part.scoring() == Scoring::Lowest, "the lowest counts"),
        (!part.requires.is_empty(), &requires),
        (part.interactor.is_some(), "interactive"),
        (part.bonus, "bonus"),
        (part.hidden, "hidden"),
        (part.advisory, "feedback only"),
    ] {
        if applies {
            words.push(word);
        }
    }
    vec![part.name.clone(), points(part.points), words.join(", ")]
}
