//! `grader course`, and how the other commands find one assignment of a course.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Exit;
use super::args::{Actor, ClassGrading, Jobs, PendingPolicy};
use super::streams::{Bar, emit, emit_json, show, tell};
use class::report::gradebook;
use class::report::terminal::{self, PLAIN, Screen, Verbosity};
use class::workflow::course::backup::backup;
use class::workflow::course::links::{self, Accounts, Credential};
use class::workflow::course::{
    Change, Editor, GradeOptions, Published, RELEASED, Term, TermGrades, is_a_course,
};
use courses::catalog;
use engine::table::{inert, write_csv};
use model::text::{count, list, one_line, without_colours};

/// Run a whole term from its course.toml: grade it, sum it up, and release it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader init course term
  grader course grade term
  grader course gradebook term > gradebook.csv
  grader course release term lab1
  grader course links term --url https://grader.example.edu > links.csv")]
pub struct Course {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Grade(Grade),
    Gradebook(Gradebook),
    Release(Release),
    Links(Links),
    Backup(Backup),
}

/// Grade what is new in every assignment, and list the totals that moved
#[derive(clap::Args)]
struct Grade {
    #[command(flatten)]
    course: CourseArg,
    /// Read only this assignment's submissions
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
    /// Regrade everyone. Marks are kept
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    grading: ClassGrading,
    #[command(flatten)]
    pending: PendingPolicy,
}

/// Print every student's scores and total, as CSV
#[derive(clap::Args)]
struct Gradebook {
    #[command(flatten)]
    course: CourseArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the changes to grades since their release, with who made each and why
    #[arg(long)]
    changed: bool,
}

/// Show students their grades, marks and hidden results in one assignment
#[derive(clap::Args)]
struct Release {
    #[command(flatten)]
    course: CourseArg,
    /// The assignment
    #[arg(value_name = "NAME")]
    assignment: String,
    /// Release the final grades now, and each held or pending one when it is settled
    #[arg(long)]
    final_only: bool,
}

/// Print a new sign-in link for each student and each of the staff, as CSV
///
/// Earlier links go on working. Send each person only their own.
#[derive(clap::Args)]
struct Links {
    /// The folder with the course.toml
    dir: PathBuf,
    /// The address at which people reach the server, such as https://grader.example.edu
    #[arg(long, value_parser = links::origin)]
    url: String,
    /// Make a link only for this person
    #[arg(long, value_name = "EMAIL")]
    only: Vec<String>,
    /// End every link and session that this person has, and make them a new link
    #[arg(long, value_name = "EMAIL")]
    revoke: Vec<String>,
    #[command(flatten)]
    actor: Actor,
}

/// Copy the course to a new folder. It is safe while the server runs
#[derive(clap::Args)]
struct Backup {
    /// The folder with the course.toml
    dir: PathBuf,
    /// The new folder. To restore it, serve it
    out: PathBuf,
}

/// A course, and who is working on it.
#[derive(clap::Args)]
struct CourseArg {
    /// The folder with the course.toml
    dir: PathBuf,
    #[command(flatten)]
    actor: Actor,
    /// The reason to record, if a released grade changes
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    why: String,
    /// List everything, however long
    #[arg(long, short)]
    verbose: bool,
}

/// One assignment of a course.
#[derive(clap::Args)]
pub struct AssignmentArg {
    /// The assignment, if the folder is a course's
    #[arg(id = "assignment", long = "assignment", value_name = "NAME")]
    pub name: Option<String>,
}

impl AssignmentArg {
    /// The folder of the grades: `dir`, or that of the assignment in the course there.
    pub fn folder(&self, dir: &Path) -> Result<PathBuf> {
        if !is_a_course(dir) && self.name.is_none() {
            return Ok(dir.to_owned());
        }
        let term = open(dir)?;
        Ok(term.graded_folder(term.find(self.name.as_deref())?)?.to_owned())
    }

    /// The course in `dir`, if there is one and no assignment is named.
    pub fn whole_course(&self, dir: &Path) -> Result<Option<Term>> {
        (is_a_course(dir) && self.name.is_none()).then(|| open(dir)).transpose()
    }
}

/// The course in `dir`. It says what became of a renamed or removed assignment.
pub fn open(dir: &Path) -> Result<Term> {
    let term = Term::open(catalog(), dir)?;
    term.notes.iter().for_each(|note| tell(one_line(&format!("note: {note}"))));
    Ok(term)
}

/// Writes the course's reports. It also returns what to tell its staff of that.
pub fn publish(
    term: &Term,
    grades: &TermGrades,
    editor: &Editor,
    verbosity: Verbosity,
) -> Result<(Published, Screen)> {
    let published = term.publish(grades, editor)?;
    let mut screen = terminal::moved_totals(&term.course, &published.moves, verbosity);
    if published.changes > 0 {
        let grades = count(published.changes, "released grade");
        screen
            .heading(PLAIN, format!("{grades} changed: see `grader course gradebook --changed`."));
    }
    Ok((published, screen))
}

/// Writes a screen to stderr, since stdout has data.
pub fn tell_screen(screen: &Screen) {
    let text = without_colours(&screen.to_string());
    text.lines().filter(|line| !line.is_empty()).for_each(tell);
}

impl Course {
    pub fn run(self) -> Result<Exit> {
        match self.command {
            Command::Grade(command) => command.run(),
            Command::Gradebook(command) => command.run(),
            Command::Release(command) => command.run(),
            Command::Links(command) => command.run(),
            Command::Backup(Backup { dir, out }) => {
                backup(&dir, &out)?;
                tell(format!("Wrote {}. Keep it from students.", out.display()));
                // A broken course.toml is no reason to have no backup.
                let outside =
                    Term::open(catalog(), &dir).map(|it| it.outside_paths()).unwrap_or_default();
                if !outside.is_empty() {
                    let paths = list(outside.iter().map(|path| path.to_string_lossy()), 8);
                    tell(format!("warning: it lacks what is outside the course's folder: {paths}"));
                }
                Ok(Exit::Ok)
            }
        }
    }
}

impl CourseArg {
    fn editor(&self) -> Editor {
        Editor { by: self.actor.name(), why: self.why.clone() }
    }

    fn publish(&self, term: &Term, grades: &TermGrades) -> Result<(Published, Screen)> {
        publish(term, grades, &self.editor(), Verbosity::from_flag(self.verbose))
    }
}

impl Grade {
    fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let term = open(&self.course.dir)?;
        let options = GradeOptions {
            only: self.assignment.as_deref().map(|name| term.find(Some(name))).transpose()?,
            fresh: self.fresh,
            hunts: !self.grading.no_explain,
            allow_unsandboxed: self.grading.allow_unsandboxed,
        };
        let (mut exit, mut regraded) = (Exit::Ok, vec![0; term.course.assignments.len()]);
        let grades = term.grade(&options, &self.course.editor(), &Bar::new(), |at, outcome| {
            let name = term.course.assignments[at].name();
            match outcome {
                Ok(summary) => {
                    regraded[at] = summary.regraded;
                    exit = exit.max(self.pending.exit(&summary.results.submissions));
                    let verbosity = Verbosity::from_flag(self.course.verbose);
                    let _ = show(terminal::in_course(name, &summary, verbosity));
                }
                Err(error) => {
                    exit = Exit::Error;
                    tell(format!("grader: {name}: {error:#}"));
                }
            }
        })?;
        let (_, moved) = self.course.publish(&term, &grades)?;
        show(terminal::term(&term.course, &grades.book, &regraded))?;
        show(moved)?;
        show(terminal::next_in_term(&term.course, &grades.book, &term.grades_folder()))?;
        Ok(exit)
    }
}

impl Gradebook {
    fn run(self) -> Result<Exit> {
        let term = open(&self.course.dir)?;
        let grades = term.grades()?;
        let (Published { totals, .. }, moved) = self.course.publish(&term, &grades)?;
        match (self.changed, self.json) {
            (true, true) => emit_json(&json!({ "changes": term.changes()? }))?,
            (true, false) => emit(changes_table(term.changes()?))?,
            (false, true) => emit_json(&gradebook::json(&term.course, &grades.book, &totals))?,
            (false, false) => emit(gradebook::csv(&term.course, &grades.book, &totals))?,
        }
        tell_screen(&moved);
        let open = totals.iter().filter(|total| !total.is_final).count();
        if open > 0 && !self.changed {
            let totals = count(open, "total");
            tell(format!("note: {totals} not final, because of a held or pending grade"));
        }
        Ok(Exit::Ok)
    }
}

fn changes_table(changes: Vec<Change>) -> Vec<u8> {
    let header = ["at", "assignment", "id", "old", "new", "by", "why"].map(String::from);
    let rows = changes.into_iter().map(|Change { at, assignment, id, old, new, by, why }| {
        [at, assignment, id, old, new, by, why].map(|cell| inert(&cell))
    });
    write_csv([header].into_iter().chain(rows), b',')
}

impl Links {
    fn run(self) -> Result<Exit> {
        let Term { course, store, .. } = open(&self.dir)?;
        let accounts = Accounts::of(&course);
        let find = |labels: &[String]| -> Result<Vec<_>> {
            labels.iter().map(|label| accounts.find(&course, label)).collect()
        };
        let (only, revoked) = (find(&self.only)?, find(&self.revoke)?);
        let is_for_all = only.is_empty() && revoked.is_empty();
        let mut wanted = accounts.all();
        wanted.retain(|it| is_for_all || only.contains(it) || revoked.contains(it));
        let mut rows = vec![["email", "link"].map(String::from)];
        store.write(|facts| {
            revoked.iter().try_for_each(|it| links::revoke(facts, it, &self.actor.name()))?;
            for account in wanted {
                let secret = Credential::Link.grant(facts, account)?;
                rows.push([inert(&account.address), links::link(&self.url, &secret)]);
            }
            Ok(())
        })?;
        emit(write_csv(rows, b','))?;
        for name in accounts.shared().filter(|_| is_for_all) {
            tell(one_line(&format!(
                "warning: two rows of the roster have {name}, so it has no link"
            )));
        }
        Ok(Exit::Ok)
    }
}

impl Release {
    fn run(self) -> Result<Exit> {
        let term = open(&self.course.dir)?;
        let at = term.find(Some(&self.assignment))?;
        ensure!(!term.course.people.is_empty(), "the roster has no students");
        let grades = term.release(at, self.final_only, &self.course.editor())?;
        let (_, mut screen) = self.course.publish(&term, &grades)?;
        let counted = term.count_released(at, &grades)?;
        let (name, folder) =
            (term.course.assignments[at].name(), term.course.folder.join(RELEASED));
        let students = count(counted.released, "student");
        screen.heading(PLAIN, format!("Released {name} to {students}."));
        for (ids, when) in [
            (counted.not_final, "it is settled"),
            (counted.awaited, "their own deadline has passed, and the submissions are read"),
            (counted.behind, "their earlier late work, which may take slip days, is released"),
        ] {
            if !ids.is_empty() {
                screen
                    .line(PLAIN, format!("These get their grade once {when}: {}.", list(ids, 20)));
            }
        }
        if let Some(last) = term.course.assignments[at].free_until() {
            let last = last.strftime("%F %R");
            screen.line(PLAIN, format!("Students may hand in again at no cost until {last}, and can now see its hidden verdicts."));
        }
        screen.line(
            PLAIN,
            format!("Give each student only their own folder in {}.", folder.display()),
        );
        show(screen).map(|()| Exit::Ok)
    }
}
