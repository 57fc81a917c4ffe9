use anyhow::Result;
use clap::ValueEnum;

use super::common::{Status, show};
use crate::model::Layer;
use crate::report::terminal::{BAD, GOOD, HEADING, PLAIN, Screen, WAITING};
use crate::run::sandbox::Sandbox;
use crate::run::tools::KNOWN;

/// Show the tools and sandbox layers that this machine has, and how to get the rest
#[derive(clap::Args)]
pub struct Doctor {}

impl Doctor {
    pub fn run(self) -> Result<Status> {
        let (sandbox, mut screen) = (Sandbox::new([])?, Screen::default());
        screen.heading(HEADING, "Sandbox");
        screen.table(Layer::value_variants().iter().map(|&layer| {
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
        Ok(Status::Well)
    }
}
