//! `[late]`: the deadline, and what it costs to miss it.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use serde::Deserialize;
use toml::Value;

use super::settings::check_amount;
use crate::date::{Edge, Moment, zone};
use crate::model::{LateRules, Penalty};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LateSettings {
    deadline: Option<Value>,
    time_zone: Option<String>,
    /// In minutes.
    grace: u32,
    penalty: Option<Value>,
    extensions: BTreeMap<String, Value>,
}

impl LateSettings {
    /// `deadline` is the command line's, which replaces the suite's.
    pub fn read(&self, deadline: Option<&str>) -> Result<LateRules> {
        let local = self.time_zone.as_deref().map(zone).transpose().map_err(|why| anyhow!(why))?;
        let deadline = deadline.map(Value::from).or(self.deadline.clone());
        let deadline = deadline
            .map(|value| time(&value, local.as_ref()))
            .transpose()
            .context("the deadline")?;
        let extension = |value: &Value| {
            let usual = deadline.as_ref().context("it needs a `deadline`")?;
            match value {
                Value::Integer(days @ 0..=1000) => Ok(usual.checked_add(days.days())?),
                _ => time(value, Some(usual.time_zone())),
            }
        };
        let extensions = self.extensions.iter().map(|(student, value)| {
            Ok((
                student.clone(),
                extension(value).with_context(|| format!("the extension for {student:?}"))?,
            ))
        });
        Ok(LateRules {
            extensions: extensions.collect::<Result<_>>()?,
            grace: Duration::from_secs(u64::from(self.grace) * 60),
            penalty: self.penalty.as_ref().map(penalty).transpose()?,
            deadline,
        })
    }
}

fn time(value: &Value, local: Option<&TimeZone>) -> Result<ZonedDateTime> {
    let text = value.as_str().map_or_else(
        || value.as_datetime().map_or(String::new(), |it| it.to_string()),
        str::to_owned,
    );
    let moment = Moment::parse(&text, Edge::End).map_err(|why| anyhow!(why))?;
    let local = local.or(moment.zone.as_ref());
    let local = local.with_context(|| {
        format!(
            "it needs a time zone, as in \"{} America/New_York\"",
            moment.clock.strftime("%F %R")
        )
    })?;
    Ok(moment.pinned(local).context("it is out of range")?.with_time_zone(local.clone()))
}

fn penalty(value: &Value) -> Result<Penalty> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    let amount = text.trim_end_matches('%').trim().parse().ok();
    Ok(match amount.map(|amount| check_amount("the late penalty", amount)).transpose()? {
        Some(amount) if text.ends_with('%') => Penalty::PercentEachDay(amount),
        Some(amount) => Penalty::PointsEachDay(amount),
        None if text == "not accepted" => Penalty::NotAccepted,
        None => bail!(
            "the late penalty should be points, a percentage such as \"10%\", or \"not accepted\""
        ),
    })
}
