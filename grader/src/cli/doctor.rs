use std::path::PathBuf;

use anyhow::Result;

use super::common::{Exit, show, supply};
use crate::grade::{Attempt, Grader};
use crate::model::{Layer, Tree};
use crate::report::terminal::{BAD, GOOD, HEADING, PLAIN, Screen, WAITING};
use crate::sandbox::Sandbox;
use crate::sandbox::tools::KNOWN;
use crate::{intake, suite};

/// Show the tools and sandbox layers that this machine has, and how to get the rest
#[derive(clap::Args)]
pub struct Doctor {
    /// Check only this suite's course files
    suite: Option<PathBuf>,
    /// Course files to check, such as rars=rars.jar
    #[arg(long = "with", value_name = "NAME=PATH", value_parser = supply, requires = "suite")]
    given: Vec<(String, PathBuf)>,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let (sandbox, mut screen) = (Sandbox::new(Default::default())?, Screen::default());
        screen.heading(HEADING, "Sandbox");
        screen.table(Layer::ALL.iter().map(|&layer| {
            let (style, state, detail) = match sandbox.absence(layer) {
                None => (PLAIN, "on", layer.purpose().to_owned()),
                Some(why) => (WAITING, "off", why),
            };
            (style, vec![layer.name(), state.to_owned(), detail])
        }));
        screen.heading(HEADING, "Tools");
        screen.table(KNOWN.iter().map(|tool| {
            let (style, state) = match sandbox.tools().find(tool.name) {
                Ok(path) => (PLAIN, path.display().to_string()),
                Err(_) => (WAITING, format!("missing: {}", tool.advice())),
            };
            (style, vec![tool.name.to_owned(), tool.needed_for.to_owned(), state])
        }));
        screen.heading(HEADING, "Harnesses");
        for name in self.suite.map_or_else(
            || crate::courses::catalog().suite_names().into_iter().map(PathBuf::from).collect(),
            |one| vec![one],
        ) {
            match harness(&name, &suite::SuiteOverrides::supplies(self.given.clone())) {
                Ok(None) => {}
                Ok(Some(ready)) => screen.line(PLAIN, format!("  {}: {ready}", name.display())),
                Err(error) => screen.line(WAITING, format!("  {}: {error:#}", name.display())),
            }
        }
        match sandbox.confines_files() {
            true => screen.heading(
                GOOD,
                "Students' code is kept from your files, so this machine can grade a class.",
            ),
            false => screen.heading(
                BAD,
                "Students' code could reach your files: `batch` needs --allow-unsandboxed here.",
            ),
        }
        show(screen)?;
        Ok(Exit::Ok)
    }
}

/// Builds a suite's harness around an empty hand-in, which shows whether its course files fit.
fn harness(name: &std::path::Path, given: &suite::SuiteOverrides) -> Result<Option<String>> {
    let grader = Grader::new(suite::load(crate::courses::catalog(), name, given)?, [])?;
    let Some(harness) = &grader.suite.build.harness else { return Ok(None) };
    let empty =
        intake::from_files("empty", Tree::from_iter([(&harness.file, "\n")]), &grader.suite.build);
    if let Err(failure) = Attempt::new(&grader, &empty).program() {
        anyhow::bail!("{}", failure.message);
    }
    let files =
        if harness.is_stand_in { "the suite's own stand-ins" } else { "the course's files" };
    Ok(Some(format!("ready for {}, with {files}", harness.file)))
}
