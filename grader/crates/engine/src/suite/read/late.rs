//! Reads `[late]`: the deadline, and what it costs to miss it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use toml::Value;

use crate::date::{Edge, Moment, zone};
use crate::files::read_table;
use crate::suite::SuiteOverrides;
use crate::table::Sheet;
use model::keys::check_amount;
use model::{LateRules, LateSettings, Penalty};

/// The headings under which a table of extensions may name the student, and give their extension.
const STUDENT: [&str; 6] = ["id", "email", "username", "login", "student", "name"];
const EXTENSION: [&str; 6] = ["days", "extension", "until", "deadline", "due", "due date"];

/// The rules for late work. What the command line gives replaces the suite's own.
pub fn read(settings: &LateSettings, overrides: &SuiteOverrides) -> Result<LateRules> {
    let local_zone = settings.time_zone.as_deref().map(zone).transpose().map_err(Error::msg)?;
    let own = overrides.deadline.as_deref().map(Value::from).or(settings.deadline.clone());
    let is_platforms = own.is_none() && overrides.platform_deadline.is_some();
    let deadline = match own.or(overrides.platform_deadline.as_deref().map(Value::from)) {
        Some(value) => Some(time(&value, local_zone.as_ref()).context("the deadline")?),
        None => None,
    };
    for (flag, is_given) in
        [("--penalty", overrides.penalty.is_some()), ("--last-commit", overrides.last_commit)]
    {
        ensure!(deadline.is_some() || !is_given, "{flag} needs a deadline: give --deadline");
    }
    let mut written = Vec::from_iter(settings.extensions.clone());
    if let Some(path) = &overrides.extensions {
        written.extend(extensions_in_table(path)?);
    }
    let mut extensions = Vec::new();
    for (student, value) in written {
        let due = extension(&value, deadline.as_ref())
            .with_context(|| format!("the extension for {student:?}"))?;
        extensions.push((student, due));
    }
    let cost = overrides.penalty.as_deref().map(Value::from).or(settings.penalty.clone());
    Ok(LateRules {
        keys: settings.clone(),
        deadline,
        is_platforms,
        takes_last_commit: overrides.last_commit,
        grace: Duration::from_secs(u64::from(overrides.grace.unwrap_or(settings.grace)) * 60),
        penalty: cost.as_ref().map(penalty).transpose()?,
        extensions,
    })
}

/// Each student in the table, with a number of days or a date.
fn extensions_in_table(path: &Path) -> Result<Vec<(String, Value)>> {
    let (name, bytes) = read_table(path)?;
    let Some(sheet) = Sheet::parse(&name, &bytes, &STUDENT)? else { return Ok(Vec::new()) };
    ensure!(
        EXTENSION.iter().any(|heading| sheet.column(heading).is_some()),
        "{name} needs a column called \"days\" or \"until\""
    );
    let mut extensions = Vec::new();
    for row in sheet.filled_rows() {
        let place = format!("{name}, row {}", row + 1);
        ensure!(!sheet.overflows(row), "{place}: put quotes around a cell that holds a comma");
        let student = sheet.first_cell(row, &STUDENT);
        for cell in EXTENSION.map(|it| sheet.cell(row, it)).into_iter().filter(|it| !it.is_empty())
        {
            ensure!(!student.is_empty(), "{place}: it names no student");
            // A spreadsheet may write 2 as 2.0. A larger number is one of its dates, and is refused.
            let number =
                cell.to_lowercase().trim_end_matches(['d', 'a', 'y', 's', ' ']).parse::<f64>();
            let days = number.ok().filter(|it| it.fract() == 0.0 && (0.0..=1000.0).contains(it));
            extensions.push((
                student.clone(),
                days.map_or(Value::from(cell), |days| Value::from(days as i64)),
            ));
        }
    }
    Ok(extensions)
}

/// One student's deadline, from a number of extra days or from a date.
fn extension(value: &Value, deadline: Option<&ZonedDateTime>) -> Result<ZonedDateTime> {
    let deadline = deadline.context("it needs a `deadline`")?;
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
