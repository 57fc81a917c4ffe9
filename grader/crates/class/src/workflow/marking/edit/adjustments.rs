//! Overrides, deductions, bonuses and extensions.

use anyhow::{Context, Result, bail, ensure};

use super::Editor;
use crate::marks::is_same_name;
use crate::marks::log::{Mark, Override};
use crate::workflow::marking::request::{number, taken_off, words};
use model::text::{points, quote};

const LONGEST_EXTENSION: f64 = 365.0;

impl Editor<'_> {
    pub(super) fn override_part(&mut self, part: &str, typed: &str, reason: &str) -> Result<()> {
        let value = match number(typed)? {
            Some(points) => Some(Override { points, reason: words("a reason", reason)? }),
            None => None,
        };
        self.set(Mark::Override { student: self.student(), part: part.to_owned(), value })
    }

    pub(super) fn extend(&mut self, typed: &str) -> Result<()> {
        let days = number(typed.trim().trim_start_matches('+'))?.filter(|&days| days > 0.0);
        ensure!(
            days.is_none_or(|days| days.fract() == 0.0 && days <= LONGEST_EXTENSION),
            "an extension is a whole number of days, up to {LONGEST_EXTENSION}"
        );
        let value = days.map(|days| days as u32);
        self.set(Mark::Extension { student: self.student(), value, follows_class: true })
    }

    /// A deduction or a bonus.
    pub(super) fn adjust(
        &mut self,
        reason: &str,
        typed: &str,
        is_bonus: bool,
        adds: bool,
    ) -> Result<()> {
        let name = self.usual_spelling(words("a reason", reason)?);
        let (student, mut taken) = (self.student(), taken_off(typed, is_bonus)?);
        let has_minus = is_bonus && taken.is_some_and(|taken| taken > 0.0);
        ensure!(!has_minus, "a bonus has no minus. To take points off, use a deduction");
        let mark = |value| Mark::Deduction { student: student.clone(), name: name.clone(), value };
        let foreseen = self.snapshot.class.rubric().deductions.iter().find(|it| it.name == name);
        ensure!(
            foreseen.is_none() || taken.is_none_or(|taken| taken >= 0.0),
            "{} is one of the suite's deductions: give the bonus another reason",
            quote(&name)
        );
        if adds {
            let more = taken.context("type the points")?;
            let before = self.already_taken(&mark(None), &name)?;
            ensure!(more != 0.0 || foreseen.is_some(), "type points that are not 0");
            ensure!(before * more >= 0.0, "{} is in use: give this another reason", quote(&name));
            // 0 reverses a rule's deduction.
            if before != 0.0 && more != 0.0 {
                let (name, sum) = (quote(&name), before + more);
                let [before, total] = [before, sum].map(|it| points(it.abs()));
                ensure!(
                    foreseen.is_none_or(|it| sum <= it.max),
                    "{name} already takes {before}, and {total} is over its maximum. Edit it instead"
                );
                self.said = format!("{name} was {before} already, and is now {total} in all.");
                taken = Some(sum);
            }
        }
        self.set(mark(taken))
    }

    /// As the suite or an earlier mark has it, so that another spelling gets past no maximum.
    fn usual_spelling(&self, typed: String) -> String {
        let rubric = self.snapshot.class.rubric();
        let student = self.student();
        let given = self.board.values_for(&student).filter_map(|value| match &value.mark {
            Mark::Deduction { name, value: Some(_), .. } => Some(name),
            _ => None,
        });
        let suites = rubric.deductions.iter().map(|it| &it.name);
        let names =
            Vec::from_iter(suites.chain(rubric.parts.iter().map(|it| &it.name)).chain(given));
        let usual = names.iter().find(|name| ***name == typed);
        let usual = usual.or(names.iter().find(|name| is_same_name(name, &typed)));
        usual.map_or(typed, |name| (*name).clone())
    }

    /// What the marker knows to be taken under this name, by a person or by a rule.
    fn already_taken(&self, mark: &Mark, name: &str) -> Result<f64> {
        // It may be for the same fault, or for another. Only the marker can tell.
        let mut rivals = self.board.rivals(mark).iter();
        if let Some(theirs) = rivals.find(|value| value.mark.is_set() && !self.knows(value)) {
            bail!(
                "{} has just entered {} for {}. If yours is another, save it again to add it",
                theirs.marker(),
                self.board.words(&theirs.mark),
                quote(name)
            );
        }
        if let Some(Mark::Deduction { value: Some(taken), .. }) =
            self.known(mark).first().map(|value| &value.mark)
        {
            return Ok(*taken);
        }
        let deductions = self.snapshot.scores_of(self.group)?.results.remove(0).deductions;
        Ok(deductions.iter().find(|it| it.name == name).map_or(0.0, |it| it.points))
    }
}
