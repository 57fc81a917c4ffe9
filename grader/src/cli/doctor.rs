//! `grader doctor`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::args::{named_or_built_in, parse_supply};
use super::exit::Exit;
use super::streams::show;
use class::report::terminal::{BAD, GOOD, HEADING, PLAIN, Screen, WAITING};
use class::workflow::doctor::{
    Proof, ProofState, largest_limits, prove_machine, prove_suite, try_harness,
};
use courses::catalog;
use engine::suite::SuiteOverrides;
use model::{Layer, Limits};
use sandbox::tools;
use sandbox::{Sandbox, Secrets};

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
    /// Runs the command.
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
