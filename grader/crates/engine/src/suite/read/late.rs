//! Reads `[late]`: the deadline, and what it costs to miss it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use toml::Value;

use crate::date::{Edge, Moment, zone};
use crate::files::read_table;
use crate::headings::{Columns, Field, heading_key};
use crate::suite::SuiteOverrides;
use crate::table::Sheet;
use model::keys::check_amount;
use model::text::{list, quote};
use model::{LateRules, LateSettings, Penalty};

/// The headings under which a table may give an extension, as [`heading_key`] writes them.
const EXTENSION: &str = "days extension until deadline due duedate extradays extensiondays \
                         newdeadline newduedate extendeduntil";

/// An error in a flag, or in the file that a flag names. The suite is not to blame for it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct BadFlag(pub Error);

/// The rules for late work. What the command line gives replaces the suite's own.
pub fn read(settings: &LateSettings, overrides: &SuiteOverrides) -> Result<LateRules> {
    let local_zone = settings.time_zone.as_deref().map(zone).transpose().map_err(Error::msg)?;
    let read_time = |value: &Value| time(value, local_zone.as_ref());
    let deadline = match (&overrides.deadline, &settings.deadline, &overrides.platform_deadline) {
        (Some(text), ..) => Some(read_given("--deadline", text, read_time)?),
        (_, Some(value), _) => Some(read_time(value).context("the deadline")?),
        (.., Some(text)) => Some(read_given("the platform's due date", text, read_time)?),
        _ => None,
    };
    let has_own_deadline = overrides.deadline.is_some() || settings.deadline.is_some();
    for (flag, is_given) in
        [("--penalty", overrides.penalty.is_some()), ("--last-commit", overrides.last_commit)]
    {
        if is_given && deadline.is_none() {
            bail!(BadFlag(anyhow!("{flag} needs a deadline: give --deadline")));
        }
    }
    let mut extensions = Vec::new();
    for (student, value) in &settings.extensions {
        let due = deadline.as_ref().context("it needs a `deadline`");
        let due = due.and_then(|deadline| extension(value, deadline));
        extensions.push((
            student.clone(),
            due.with_context(|| format!("the extension for {student:?}"))?,
        ));
    }
    if let Some(path) = &overrides.extensions {
        extensions.extend(extensions_in_table(path, deadline.as_ref()).map_err(BadFlag)?);
    }
    let penalty = match &overrides.penalty {
        Some(text) => Some(read_given("--penalty", text, penalty)?),
        None => settings.penalty.as_ref().map(penalty).transpose()?,
    };
    Ok(LateRules {
        keys: settings.clone(),
        is_platforms: deadline.is_some() && !has_own_deadline,
        deadline,
        takes_last_commit: overrides.last_commit,
        grace: Duration::from_secs(u64::from(overrides.grace.unwrap_or(settings.grace)) * 60),
        penalty,
        extensions,
    })
}

/// Reads a value that is not from the suite. `source` says where it is from.
fn read_given<T>(
    source: &str,
    text: &str,
    read: impl Fn(&Value) -> Result<T>,
) -> Result<T, BadFlag> {
    read(&Value::from(text)).with_context(|| format!("{source} {}", quote(text))).map_err(BadFlag)
}

/// Each student in the table, with their own deadline.
fn extensions_in_table(
    path: &Path,
    deadline: Option<&ZonedDateTime>,
) -> Result<Vec<(String, ZonedDateTime)>> {
    let (name, bytes) = read_table(path)?;
    let is_extension = |heading: &str| EXTENSION.split(' ').any(|it| it == heading_key(heading));
    let is_key = |heading: &str| Field::of(heading).is_some_and(Field::names_a_student);
    let Some(sheet) = Sheet::parse_people(&name, &bytes, is_key)? else { return Ok(Vec::new()) };
    let columns = Columns::new(sheet.headings());
    let gives_extension: Vec<_> = sheet.headings().iter().map(|it| is_extension(it)).collect();
    if !gives_extension.contains(&true) {
        let unused = list(columns.unused(&sheet).map(quote), 20);
        let unused = if unused.is_empty() { unused } else { format!(". Not used: {unused}") };
        bail!("{name} needs a column called \"days\" or \"until\"{unused}");
    }
    let mut extensions = Vec::new();
    for row in sheet.filled_rows() {
        let place = || format!("{name}, line {}", sheet.line(row));
        ensure!(!sheet.overflows(row), "{}: put quotes around a cell that holds a comma", place());
        let cells = sheet.cells(row);
        // Without a roster, an id such as a NetID may be unknown where the name is not.
        let usual =
            [sheet.first_cell(row, &["id", "email", "username", "login"]), columns.name(&cells)];
        let mut labels = usual.into_iter().chain(columns.labels(&cells));
        let student = labels.find(|label| !label.is_empty()).unwrap_or_default();
        let given = cells.iter().zip(&gives_extension).filter(|(_, gives)| **gives);
        for cell in given.map(|(cell, _)| cell.trim()).filter(|cell| !cell.is_empty()) {
            ensure!(!student.is_empty(), "{}: it names no student", place());
            let deadline = deadline.context("--extensions needs a deadline: give --deadline")?;
            let due = extension_in_cell(cell, deadline).with_context(place)?;
            extensions.push((student.clone(), due));
        }
    }
    Ok(extensions)
}

fn extension_in_cell(cell: &str, deadline: &ZonedDateTime) -> Result<ZonedDateTime> {
    let number = cell.to_lowercase().trim_end_matches(['d', 'a', 'y', 's', ' ']).parse::<f64>();
    match number {
        // A spreadsheet may write 2 as 2.0. A larger number is one of its dates, and is refused.
        Ok(days) if days.fract() == 0.0 && (0.0..=1000.0).contains(&days) => {
            extension(&Value::from(days as i64), deadline)
        }
        Ok(_) => bail!(
            "{} is not a whole number of days, up to 1000: write one, or a time such as \
             2026-03-04 18:00",
            quote(cell)
        ),
        Err(_) => extension(&Value::from(cell), deadline),
    }
}

/// One student's deadline, from a number of extra days or from a date.
fn extension(value: &Value, deadline: &ZonedDateTime) -> Result<ZonedDateTime> {
    match value {
        Value::Integer(days @ 0..=1000) => Ok(deadline.checked_add(days.days())?),
        _ => time(value, Some(deadline.time_zone())),
    }
}

/// A date and time. It is put in `local_zone` if there is one, so that days are counted there.
fn time(value: &Value, local_zone: Option<&TimeZone>) -> Result<ZonedDateTime> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Datetime(datetime) => datetime.to_string(),
        _ => String::new(),
    };
    let moment = Moment::parse(&text, Edge::End).map_err(Error::msg)?;
    let Some(zone) = local_zone.or(moment.zone.as_ref()) else {
        let clock = moment.clock.strftime("%F %R");
        bail!("it needs a time zone, as in \"{clock} America/New_York\"");
    };
    let time = moment.pinned(zone).context("it is out of range")?;
    Ok(time.with_time_zone(zone.clone()))
}

fn penalty(value: &Value) -> Result<Penalty> {
    let text = match value {
        Value::String(text) => text.trim().to_lowercase(),
        other => other.to_string(),
    };
    if text == "not accepted" {
        return Ok(Penalty::NotAccepted);
    }
    let Ok(amount) = text.trim_end_matches('%').trim().parse() else {
        bail!(
            "the late penalty should be points, a percentage such as \"10%\", or \"not accepted\""
        );
    };
    check_amount("the late penalty", amount)?;
    if text.ends_with('%') {
        Ok(Penalty::PercentEachDay(amount))
    } else {
        Ok(Penalty::PointsEachDay(amount))
    }
}
