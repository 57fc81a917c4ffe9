//! Reads `[late]`: the deadline, and what it costs to miss it.

use std::time::Duration;

use anyhow::{Context, Error, Result, bail};
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use toml::Value;

use super::check_amount;
use crate::date::{Edge, Moment, zone};
use crate::model::{LateRules, Penalty};
use crate::suite::schema::LateSettings;

/// The rules for late work. `new_deadline` is from the command line, and replaces the suite's.
pub fn read(settings: &LateSettings, new_deadline: Option<&str>) -> Result<LateRules> {
    let local_zone = settings.time_zone.as_deref().map(zone).transpose().map_err(Error::msg)?;
    let written = match new_deadline {
        Some(text) => Some(Value::from(text)),
        None => settings.deadline.clone(),
    };
    let deadline = match written {
        Some(value) => Some(time(&value, local_zone.as_ref()).context("the deadline")?),
        None => None,
    };
    let mut extensions = Vec::new();
    for (student, value) in &settings.extensions {
        let due = extension(value, deadline.as_ref())
            .with_context(|| format!("the extension for {student:?}"))?;
        extensions.push((student.clone(), due));
    }
    Ok(LateRules {
        deadline,
        grace: Duration::from_secs(u64::from(settings.grace) * 60),
        penalty: settings.penalty.as_ref().map(penalty).transpose()?,
        extensions,
    })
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
