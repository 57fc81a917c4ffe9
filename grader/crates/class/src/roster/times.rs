//! Reads from a roster when a student submitted.

use jiff::civil::DateTime;

use super::{Listed, Roster};
use engine::date::{Edge, Moment};
use engine::headings::Field;
use model::LateRules;
use model::text::{list, quote};

const SECONDS_IN_A_DAY: u64 = 86_400;

/// Why a roster does not say how late a student is.
pub struct TimeError {
    /// Such as "row 2".
    place: String,
    cause: String,
}

impl TimeError {
    /// The message for the roster `name`. It lists the other errors' rows, to mend in one go.
    pub fn with_others(&self, name: &str, others: &[TimeError]) -> String {
        let mut message = format!("{name}, {}: {}", self.place, self.cause);
        if !others.is_empty() {
            message += &format!(". Check also {}", list(others.iter().map(|it| &it.place), 10));
        }
        message
    }
}

impl Roster {
    /// Each of the student's rows that has a time, and that time as it is written.
    pub fn time_cells(&self, listed: &Listed) -> Vec<(usize, String)> {
        let time_in = |row| {
            let cells = self.sheet.cells(row);
            // A single character, such as a dash, is no time.
            let time = self.columns.all(&cells, Field::Time).find(|it| it.chars().count() > 1)?;
            Some((row, time))
        };
        listed.rows().filter_map(time_in).collect()
    }

    /// When the student submitted, if the roster says so and there is a deadline.
    ///
    /// The roster may allow several times: it has several rows for the student, or a date with no
    /// time of day. That is an error only if they are not all equally late.
    pub fn submission_time(
        &self,
        listed: &Listed,
        late: &LateRules,
    ) -> Result<Option<Moment>, TimeError> {
        let Some(deadline) = &late.deadline else { return Ok(None) };
        let zone = deadline.time_zone();
        let clock = |time: &Moment| {
            time.pinned(zone).map_or(time.clock, |it| it.with_time_zone(zone.clone()).datetime())
        };
        let days_late = |time: &Moment| days_after(deadline.datetime(), clock(time), late);
        let mut times = Vec::new();
        for (row, cell) in self.time_cells(listed) {
            let error = |cause| TimeError { place: format!("row {}", row + 1), cause };
            let time = Moment::parse(&cell, Edge::Start).map_err(error)?;
            let end = Moment::parse(&cell, Edge::End).map_err(error)?;
            let is_only_a_date = end.clock.hour() != time.clock.hour();
            if is_only_a_date && days_late(&time) != days_late(&end) {
                let cause = "has no time of day, and that decides how late the work is: add it";
                return Err(error(format!("{} {cause}", quote(&cell))));
            }
            times.push((row, time));
        }
        if times.iter().any(|(_, time)| days_late(time) != days_late(&times[0].1)) {
            let rows: Vec<_> = times.iter().map(|(row, _)| (row + 1).to_string()).collect();
            return Err(TimeError {
                place: format!("rows {}", rows.join(" and ")),
                cause: format!(
                    "{} has several times, which are not equally late: keep only the row for the \
                     files that are graded",
                    quote(listed.student.label())
                ),
            });
        }
        Ok(times.into_iter().map(|(_, time)| time).max_by_key(clock))
    }
}

/// How many days past `due` have begun, on the clock of the deadline's time zone.
fn days_after(due: DateTime, time: DateTime, late: &LateRules) -> u64 {
    let seconds = u64::try_from(time.duration_since(due).as_secs()).unwrap_or(0);
    if seconds <= late.grace.as_secs() { 0 } else { seconds.div_ceil(SECONDS_IN_A_DAY) }
}
