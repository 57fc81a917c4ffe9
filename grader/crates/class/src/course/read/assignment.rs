//! Reads and checks one `[[assignment]]`, with the late rules that it has from its course.

use std::collections::BTreeSet;

use anyhow::{Context, Error, Result, ensure};
use jiff::{ToSpan, ZonedDateTime};
use toml::Value;

use super::place::Place;
use crate::course::keys::CourseKeys;
use crate::course::{Assignment, AssignmentKeys, Course};
use crate::platform::gradebook::excused_rows;
use engine::date::{Edge, Moment};
use engine::intake::safe_id;
use engine::late::{self, text_of};
use engine::suite::SuiteOverrides;
use model::keys::BadKey;
use model::text::{list, quote};
use model::{LateSettings, Student, fingerprint};

/// An assignment's folder is beside the course's own files, which start with these.
const RESERVED: [&str; 4] = [".", "_", "gradebook.", "pathgrade."];
const MAX_NAME_BYTES: usize = 100;
const MAX_GROUP_SIZE: usize = 20;

/// What an assignment is read with.
pub struct AssignmentReader<'a> {
    /// It has no assignments yet.
    pub course: &'a Course,
    pub keys: &'a CourseKeys,
    pub former: &'a [Student],
    pub top: Place<'a>,
}

impl AssignmentReader<'_> {
    /// The course's own `[late]`.
    pub fn course_late(&self) -> Result<LateSettings> {
        let table = self.top.key("late");
        for (label, value) in &self.keys.late.extensions {
            let place = table.key("extensions").key(label);
            ensure!(
                late::length(value).map_err(|error| place.error(error))?.is_some(),
                place.error(
                    "an extension here is for every assignment, so it is a length such as \"2 \
                     days\". A new deadline belongs in one assignment's `late.extensions`"
                )
            );
        }
        self.late(&self.keys.late, table)
    }

    /// The assignment at `index` in the file.
    pub fn read(&self, index: usize, course_late: &LateSettings) -> Result<Assignment> {
        let (keys, table) = (&self.keys.assignment[index], self.top.key("assignment").item(index));
        let name = &keys.name;
        ensure!(
            safe_id(name) == *name
                && name.len() <= MAX_NAME_BYTES
                && !name.contains(char::is_control)
                && !RESERVED.iter().any(|start| name.to_lowercase().starts_with(start)),
            table.key("name").error(format!(
                "the name is also a folder's, so it has at most {MAX_NAME_BYTES} bytes and no \"/\", \
                 and starts with none of {}",
                list(RESERVED.map(quote), RESERVED.len())
            ))
        );
        ensure!(
            keys.weight.is_none_or(|weight| (0.0..=1e6).contains(&weight)),
            table.key("weight").error("a weight is from 0 to a million")
        );
        ensure!(
            keys.group_size.is_none_or(|size| (1..=MAX_GROUP_SIZE).contains(&size)),
            table
                .key("group_size")
                .error(format!("a group has from 1 to {MAX_GROUP_SIZE} students"))
        );
        let due = self.time(&keys.due, Edge::End, table.key("due"))?;
        let opens = keys.opens.as_ref().map(|it| self.time(it, Edge::Start, table.key("opens")));
        let opens = opens.transpose()?;
        ensure!(opens.as_ref() < Some(&due), table.key("opens").error("it opens after it is due"));

        let own_table = table.key("late");
        ensure!(
            keys.late.slip_days.is_none(),
            own_table.key("slip_days").error(
                "slip days are for the whole term: `max_slip_days` limits them for one assignment"
            )
        );
        let own = LateSettings {
            deadline: Some(text_of(&keys.due).into()),
            time_zone: Some(self.keys.time_zone.clone()),
            ..self.late(&keys.late, own_table)?
        };
        for (label, value) in &own.extensions {
            let place = own_table.key("extensions").key(label);
            let until =
                late::extension(label, value, &due).map_err(|error| place.error(error))?.due;
            let message = format!(
                "the extension ends before the deadline, which is {}",
                due.strftime("%F %R")
            );
            ensure!(until >= due, place.error(message));
        }
        let late = vec![course_late.clone(), own];
        let overrides = SuiteOverrides { course_late: late.clone(), ..SuiteOverrides::default() };
        let rules = late::read(&LateSettings::default(), &overrides).map_err(|error| {
            let key = error.downcast_ref::<BadKey>().map_or("due", |bad| bad.key);
            match own_table.has(key) {
                true => own_table.key(key).error(error),
                false => self.top.key("late").key(key).error(error.context(format!("for {name}"))),
            }
        })?;
        let AssignmentKeys { suite, submissions, times, groups, with, last_commit, .. } = keys;
        let terms =
            (suite, submissions, times, groups, with, last_commit, &self.keys.roster, &late);
        Ok(Assignment {
            category: self.category(keys, table)?,
            excused: self.excused(keys, table.key("excused"))?,
            terms: fingerprint(&serde_json::to_string(&terms)?),
            show_hidden: keys.show_hidden.unwrap_or(self.keys.show_hidden),
            attempts_per_day: keys.attempts_per_day.or(self.keys.attempts_per_day),
            keys: keys.clone(),
            opens,
            due,
            late,
            rules,
        })
    }

    /// Checks the labels and the times in a `[late]` table. Its times become strings, for the store.
    fn late(&self, given: &LateSettings, table: Place) -> Result<LateSettings> {
        for (key, place) in
            [("deadline", "an assignment's `due`"), ("time_zone", "the top of the file")]
        {
            ensure!(
                !table.has(key),
                table.key(key).error(format!("in a course, this is at {place}"))
            );
        }
        let mut late = given.clone();
        let extensions = late
            .extensions
            .iter_mut()
            .map(|(label, value)| (Some(label), value, table.key("extensions").key(label)));
        let last_day = late.last_day.iter_mut().map(|value| (None, value, table.key("last_day")));
        for (label, value, place) in extensions.chain(last_day) {
            if let Some(label) = label
                && !self.has_left(label, place)?
            {
                self.course.roster.check_label(label).map_err(|error| place.error(error))?;
            }
            ensure!(
                !value.is_table(),
                place.error("put quotes around a name or an address that has a dot in it")
            );
            if Moment::parse(&text_of(value), Edge::End).is_ok() {
                self.time(value, Edge::End, place)?;
                *value = text_of(value).into();
            }
        }
        Ok(late)
    }

    fn has_left(&self, label: &str, place: Place) -> Result<bool> {
        self.course.roster.has_lost(label, self.former).map_err(|error| place.error(error))
    }

    /// A time that the clocks show exactly once.
    fn time(&self, value: &Value, edge: Edge, place: Place) -> Result<ZonedDateTime> {
        let read = || {
            let text = text_of(value);
            let moment = Moment::parse(&text, edge).map_err(Error::msg)?;
            let time = moment.pinned(&self.course.zone).context("it is out of range")?;
            let text = quote(&text);
            ensure!(
                time.datetime() == moment.clock,
                "{text} does not exist, because the clocks go forward then"
            );
            ensure!(
                time.checked_add(1.hour())?.datetime() != moment.clock,
                "{text} comes twice, because the clocks go back then: add its offset, such as {}",
                time.strftime("%:z")
            );
            Ok(time.with_time_zone(self.course.zone.clone()))
        };
        read().map_err(|error| place.error(error))
    }

    fn category(&self, keys: &AssignmentKeys, table: Place) -> Result<usize> {
        let known = &self.keys.category;
        let names = match list(known.iter().map(|it| quote(&it.name)), 10) {
            none if none.is_empty() => "the file has no [[category]]".to_owned(),
            names => format!("the categories are {names}"),
        };
        let Some(name) = &keys.category else {
            ensure!(
                known.len() <= 1,
                table.key("name").error(format!("it needs a `category`; {names}"))
            );
            return Ok(0);
        };
        let found =
            known.iter().position(|it| it.name.trim().to_lowercase() == name.trim().to_lowercase());
        found.ok_or_else(|| {
            table.key("category").error(format!("there is no category {}; {names}", quote(name)))
        })
    }

    /// Those whom the file excuses, and those whom the roster does, if it is a gradebook.
    fn excused(&self, keys: &AssignmentKeys, list: Place) -> Result<BTreeSet<String>> {
        let Course { roster, people, .. } = self.course;
        let rows = excused_rows(roster, keys.column());
        let mut ids =
            BTreeSet::from_iter(people.iter().filter(|it| rows.contains(&it.row)).map(|it| &it.id));
        for (at, label) in keys.excused.iter().enumerate() {
            let place = list.item(at);
            if !self.has_left(label, place)? {
                ids.insert(&self.course.person(label).map_err(|error| place.error(error))?.id);
            }
        }
        Ok(ids.into_iter().cloned().collect())
    }
}
