//! `grader list`.

use std::path::PathBuf;

use anyhow::Result;

use super::args::named_or_built_in;
use super::exit::Exit;
use super::streams::show;
use class::report::terminal::{HEADING, PLAIN, QUIET, Screen};
use class::workflow::single;
use courses::catalog;
use engine::suite;
use model::text::{count, list, points};
use model::{Check, Part, Scoring};

/// Show the built-in suites and their rubrics
#[derive(clap::Args)]
pub struct List {
    /// Show only this suite, which may be a folder
    suite: Option<PathBuf>,
}

impl List {
    /// Runs the command.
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
