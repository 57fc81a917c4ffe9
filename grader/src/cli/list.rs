use std::path::PathBuf;

use anyhow::Result;

use super::common::{Exit, show};
use crate::model::{Check, Part, Scoring};
use crate::report::terminal::{HEADING, PLAIN, QUIET, Screen};
use crate::text::{count, list, points};
use crate::{courses, suite};

/// Show the built-in suites and their rubrics
#[derive(clap::Args)]
pub struct List {
    /// Show only this suite, which may be a folder
    suite: Option<PathBuf>,
}

impl List {
    pub fn run(self) -> Result<Exit> {
        let names = self.suite.map_or_else(
            || crate::courses::catalog().suite_names().into_iter().map(PathBuf::from).collect(),
            |one| vec![one],
        );
        let mut screen = Screen::default();
        for name in names {
            let suite = suite::load_unblessed(crate::courses::catalog(), &name)?;
            screen.heading(
                HEADING,
                format!("{}: {} ({} points)", suite.name, suite.title, points(suite.max_score())),
            );
            screen.table(
                suite
                    .parts
                    .iter()
                    .map(|part| (PLAIN, vec![part.name.clone(), points(part.points), kind(part)])),
            );
            if let Ok(assignment) = courses::of(&suite) {
                screen
                    .line(QUIET, format!("  generates: {}", list(assignment.styles(), usize::MAX)));
            }
        }
        show(screen)?;
        Ok(Exit::Ok)
    }
}

fn kind(part: &Part) -> String {
    let checks = match &part.check {
        Check::Manual => "marked by hand".to_owned(),
        Check::Unit(_) => count(part.check_names().len(), "unit test"),
        _ => count(part.check_names().len(), "case"),
    };
    let traits = [
        (matches!(part.check, Check::Output { valgrind: Some(_), .. }), "under valgrind"),
        (part.scoring == Scoring::AllOrNothing, "all or nothing"),
        (part.bonus, "bonus"),
        (part.hidden, "hidden"),
        (part.advisory, "feedback only"),
    ];
    list(
        [&*checks]
            .into_iter()
            .chain(traits.into_iter().filter_map(|(holds, word)| holds.then_some(word))),
        usize::MAX,
    )
}
