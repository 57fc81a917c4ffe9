//! `grader canvas`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Exit;
use super::streams::{Bar, show};
use class::report::terminal::{HEADING, PLAIN, Screen, WAITING};
use class::workflow::batch;
use class::workflow::canvas::{self, Delivery, Push};
use courses::catalog;
use model::text::{count, points};

/// Fetch a class from Canvas, or send its grades back
///
/// Both take an access token from CANVAS_TOKEN. Either can be stopped, and run again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader canvas pull https://canvas.example.edu/courses/12/assignments/34 --out class
  grader canvas push grades          shows what would change
  grader canvas push grades --yes")]
pub struct Canvas {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write the submissions as a class, with times, due dates and groups
    Pull {
        /// The address of the assignment's page
        url: String,
        /// The folder for the class
        #[arg(long, value_name = "CLASS")]
        out: PathBuf,
    },
    /// Send each grade, with the feedback page as a comment's file
    Push {
        /// The folder that `batch` wrote
        grades: PathBuf,
        /// Send them. Without this, nothing changes
        #[arg(long)]
        yes: bool,
        /// Replace this student's grade, though someone changed it in Canvas
        #[arg(long, value_name = "ID")]
        force: Vec<String>,
    },
}

impl Canvas {
    pub fn run(self) -> Result<Exit> {
        match self.command {
            Command::Pull { url, out } => pull(&url, &out)?,
            Command::Push { grades, yes, force } => {
                let refreshed = batch::refresh(catalog(), &grades, &[])?;
                let mut push = Push::plan(&grades, refreshed.results, &force)?;
                push.warnings.extend(refreshed.warnings);
                show(plan(&push))?;
                if yes {
                    send(&mut push)?;
                } else if !push.deliveries.is_empty() {
                    show("Nothing was changed. To send this, add --yes.\n")?;
                }
            }
        }
        Ok(Exit::Ok)
    }
}

fn pull(url: &str, out: &Path) -> Result<()> {
    let pulled = canvas::pull(url, out, &Bar::new())?;
    let students = &pulled.class.students;
    let submitted = students.iter().filter(|student| !student.attempts.is_empty()).count();
    let mut screen = Screen::default();
    let fetched = count(pulled.fetched, "new file");
    screen.line(
        HEADING,
        format!("{submitted} of {} submitted: {fetched}", count(students.len(), "student")),
    );
    if let Some(deadline) = &pulled.class.deadline {
        screen.line(
            PLAIN,
            format!("It was due at {deadline}. To charge for late days, give `batch` --penalty."),
        );
    }
    screen.line(PLAIN, format!("The class is in {}.", out.display()));
    show(screen)
}

fn plan(push: &Push) -> Screen {
    let mut screen = Screen::default();
    screen.table(push.deliveries.iter().map(|Delivery { result, old_score, .. }| {
        let old = old_score.map_or("none".to_owned(), points);
        (PLAIN, vec![result.display_name(), format!("{old} -> {}", points(result.score))])
    }));
    show_exceptions(&mut screen, push);
    let to_send = count(push.deliveries.len(), "student");
    screen.heading(HEADING, format!("{to_send} to send, and {} up to date.", push.up_to_date));
    if push.deliveries.is_empty() {
        return screen;
    }
    if push.is_seen_at_once {
        screen.line(WAITING, "Students will see their grades at once. A manual posting policy in Canvas hides new ones.");
    } else {
        screen.line(PLAIN, "The grades stay hidden until you post them in Canvas.");
    }
    screen
}

fn send(push: &mut Push) -> Result<()> {
    let warned = push.warnings.len();
    push.left_alone.clear();
    let sent = push.send(&Bar::new())?;
    push.warnings.drain(..warned);
    let mut screen = Screen::default();
    show_exceptions(&mut screen, push);
    screen.line(HEADING, format!("Sent {}.", count(sent, "student")));
    show(screen)
}

fn show_exceptions(screen: &mut Screen, push: &Push) {
    if !push.left_alone.is_empty() {
        screen.heading(WAITING, "Left alone");
        screen.table(
            push.left_alone.iter().map(|(name, why)| (PLAIN, vec![name.clone(), why.clone()])),
        );
    }
    for warning in &push.warnings {
        screen.line(WAITING, format!("warning: {warning}"));
    }
}
