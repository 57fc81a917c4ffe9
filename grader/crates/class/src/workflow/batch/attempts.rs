//! Lists a student's attempts, and lets the staff choose the one that counts.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail};

use super::{GradedClass, GroupScores};
use crate::marks::Board;
use crate::marks::log::{Change, LogEntry, Mark};
use crate::roster::{Attempt, Member, Presence};
use crate::score;
use engine::problem::Catalog;
use model::AttemptChoice;
use model::text::{count, points, quote};

/// One attempt, as the staff choose among them.
pub struct AttemptRow {
    pub time: Option<String>,
    pub commit: Option<String>,
    pub days_late: u32,
    /// Its automatic points before any penalty. `None` if it has not been run.
    pub points: Option<f64>,
    pub presence: Presence,
    pub counts: bool,
    /// What is scored in the place of the one that counts: a patched copy, or a partner's code.
    pub scored_instead: Option<String>,
}

impl AttemptRow {
    /// Its time, its points, and what else is known of it.
    pub fn cells(&self) -> [String; 3] {
        let late = format!("{} late", count(self.days_late as usize, "day"));
        let facts = [
            self.counts.then(|| match &self.scored_instead {
                Some(other) => format!("counts, but the tests run {other}"),
                None => "counts".to_owned(),
            }),
            self.commit.as_ref().map(|commit| format!("commit {commit}")),
            (self.days_late > 0).then_some(late),
            (self.presence == Presence::Earlier).then(|| "from an earlier download".to_owned()),
            (self.presence == Presence::Replaced).then(|| "replaced".to_owned()),
        ];
        let earned = self.points.map(|earned| format!("{} automatic points", points(earned)));
        [
            self.time.clone().unwrap_or("no time".to_owned()),
            earned.unwrap_or("not run".to_owned()),
            Vec::from_iter(facts.into_iter().flatten()).join(", "),
        ]
    }
}

/// Which attempt is to count.
#[derive(Clone, Copy)]
pub enum Use {
    /// Counted from 1.
    Number(usize),
    /// The late rules decide again.
    Best,
    /// The student counts as having handed in nothing.
    None,
}

impl FromStr for Use {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Use, Self::Err> {
        match text.to_lowercase().as_str() {
            "best" => Ok(Use::Best),
            "none" => Ok(Use::None),
            number => {
                number.parse().map(Use::Number).or(Err("expected a number, \"best\" or \"none\""))
            }
        }
    }
}

/// The student's attempts, from first to last.
pub fn attempts(catalog: &'static Catalog, folder: &Path, id: &str) -> Result<Vec<AttemptRow>> {
    let class = GradedClass::open(catalog, folder)?;
    attempts_of(&class, &class.ledger()?.board, id)
}

/// [`attempts`] in a class that is open.
pub fn attempts_of(class: &GradedClass, board: &Board, id: &str) -> Result<Vec<AttemptRow>> {
    let member = holder(class, id)?;
    let GroupScores { counted, graded, .. } = class.score_group(member, board)?;
    let scored_instead = graded.and_then(|code| match code.student == member.id {
        true => code.patch.map(|_| "its patched copy".to_owned()),
        false => Some(format!("the code of {}", code.student)),
    });
    let extension = board.marks_of(&member.id).extension;
    let rows = member.attempts.iter().enumerate().map(|(place, attempt)| AttemptRow {
        time: attempt.time.clone(),
        commit: attempt.commit.clone(),
        days_late: attempt.timing.assumed.days(extension),
        points: class.record(&member.id, &attempt.work).map(|it| score::points(class.rubric(), it)),
        presence: attempt.presence,
        counts: counted.get(&member.id) == Some(&place),
        scored_instead: scored_instead.clone(),
    });
    Ok(rows.collect())
}

/// The member whose list has the student's attempts. On a server, partners share one.
fn holder<'a>(class: &'a GradedClass, id: &str) -> Result<&'a Member> {
    let own = class.member(id)?;
    let mut group = class.enrolment().group_of(own).into_iter().filter(|_| own.attempts.is_empty());
    Ok(group.find(|it| it.attempts.iter().any(|it| it.on_server.is_some())).unwrap_or(own))
}

/// Saves the choice. `by` is who makes it.
pub fn choose_attempt(
    catalog: &'static Catalog,
    folder: &Path,
    id: &str,
    chosen: Use,
    by: &str,
) -> Result<()> {
    let class = GradedClass::open(catalog, folder)?;
    let mark = choice_of(&class, id, chosen)?;
    let replaces = class.ledger()?.board.rivals(&mark).iter().map(|it| it.id.clone()).collect();
    class.store.write(|facts| LogEntry::new(by, vec![Change::new(mark, replaces)])?.save(facts))
}

/// The mark that makes that choice.
pub fn choice_of(class: &GradedClass, id: &str, chosen: Use) -> Result<Mark> {
    let member = holder(class, id)?;
    let among: Vec<_> = member.attempts.iter().map(Attempt::id).collect();
    let value = match chosen {
        // It disowns no attempt, and ends the choice that a migration kept.
        Use::Best => Some(AttemptChoice { attempt: None, among: Vec::new() }),
        Use::None if among.is_empty() => bail!("{} has no attempts", quote(id)),
        Use::None => Some(AttemptChoice { attempt: None, among }),
        Use::Number(number) => {
            let attempt = among.get(number.wrapping_sub(1)).cloned();
            let attempt = attempt
                .with_context(|| format!("{} has {}", quote(id), count(among.len(), "attempt")))?;
            // The choice is also against the partners' attempts.
            let partners =
                class.enrolment().group_of(member).into_iter().filter(|it| it.id != member.id);
            let theirs = partners.flat_map(|partner| &partner.attempts).map(Attempt::id);
            Some(AttemptChoice {
                attempt: Some(attempt),
                among: among.into_iter().chain(theirs).collect(),
            })
        }
    };
    Ok(Mark::Attempt { student: member.id.clone(), value })
}
