//! Every key of a package's YAML files. Any other key is an error, which names it.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::bail;
use model::text::{decode, quote};
use serde::de::{self, DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::{Error, MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

/// The keys in a YAML file. An empty file has none.
pub fn parse<T: DeserializeOwned + Default>(path: &str, bytes: &[u8]) -> anyhow::Result<T> {
    let options = serde_saphyr::options! {
        // A number may have quotes.
        coerce_quoted_scalars: true,
        // An argument or a constant keeps its spelling, even if it is `no`, `007`, `1_0` or `.inf`.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        null_as_string: true,
    };
    let text = decode(bytes);
    match serde_saphyr::from_str_with_options::<Option<T>>(&text, options) {
        Ok(keys) => Ok(keys.unwrap_or_default()),
        Err(error) => bail!("{path}: {}", describe(error.original_error(), &text)),
    }
}

/// The error in plain words. It quotes its line, which shows the key.
fn describe(error: &Error, text: &str) -> String {
    let why = match error {
        Error::InvalidScalar { .. } => "that is not a valid number here".into(),
        _ => UserMessageFormatter.format_message(error),
    };
    let Some(place) = error.location() else { return why.into_owned() };
    let line = text.lines().nth((place.line() as usize).saturating_sub(1)).unwrap_or_default();
    format!("line {}, column {}, in {}: {why}", place.line(), place.column(), quote(line))
}

/// A key that cannot change a grade.
type Unused = Option<IgnoredAny>;

/// `problem.yaml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProblemKeys {
    pub problem_format_version: Option<String>,
    #[serde(rename = "type")]
    pub kind: Words,
    pub name: Value,
    pub limits: Option<LimitKeys>,
    pub languages: Words,
    pub constants: Option<BTreeMap<String, Value>>,
    pub validation: Words,
    pub validator_flags: Words,
    #[serde(alias = "scoring")]
    pub grading: Option<GradingKeys>,
    uuid: Unused,
    version: Unused,
    credits: Unused,
    author: Unused,
    source: Unused,
    source_url: Unused,
    license: Unused,
    rights_owner: Unused,
    embargo_until: Unused,
    keywords: Unused,
    /// A program may always write in its own folder here.
    allow_file_writing: Unused,
}

/// `limits` in `problem.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitKeys {
    pub time_limit: Option<f64>,
    pub time_resolution: Option<f64>,
    pub time_multipliers: Option<MultiplierKeys>,
    pub time_multiplier: Option<f64>,
    pub memory: Option<u32>,
    pub output: Option<u32>,
    pub code: Option<u32>,
    pub compilation_time: Option<u32>,
    pub compilation_memory: Option<u32>,
    pub validation_time: Option<u32>,
    pub validation_memory: Option<u32>,
    pub validation_output: Option<u32>,
    pub validation_passes: Option<u32>,
    time_safety_margin: Unused,
}

/// `time_multipliers` in `limits`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MultiplierKeys {
    pub ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Unused,
}

/// The legacy format's `grading` in `problem.yaml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradingKeys {
    pub objective: Option<String>,
    show_test_data_groups: Unused,
}

/// `test_group.yaml`, or the legacy format's `testdata.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupKeys {
    pub max_score: Option<String>,
    #[serde(deserialize_with = "choice")]
    pub score_aggregation: Option<Aggregation>,
    pub require_pass: Option<Words>,
    pub scoring: Option<DraftScoringKeys>,
    #[serde(deserialize_with = "choice")]
    pub on_reject: Option<OnReject>,
    pub grading: Option<String>,
    pub grader_flags: Option<Words>,
    pub accept_score: Option<f64>,
    pub reject_score: Option<f64>,
    pub range: Option<Words>,
    pub args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Words>,
    pub static_validation_score: Option<IgnoredAny>,
    pub static_validator_args: Option<IgnoredAny>,
    pub full_feedback: Option<Value>,
    input_visualizer_args: Unused,
    output_visualizer_args: Unused,
}

/// `scoring`, in which the drafts before 2025-09 had a group's keys.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DraftScoringKeys {
    pub score: Option<String>,
    #[serde(deserialize_with = "choice")]
    pub aggregation: Option<Aggregation>,
    #[serde(alias = "require-pass")]
    pub require_pass: Option<Words>,
}

/// The values of `score_aggregation`.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    PassFail,
    Sum,
    Min,
}

/// The values of `on_reject`.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnReject {
    Break,
    Continue,
}

/// A case's own `NAME.yaml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseKeys {
    pub args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Words>,
    pub full_feedback: Option<Value>,
    pub hint: Option<IgnoredAny>,
    description: Unused,
    input_visualizer_args: Unused,
    output_visualizer_args: Unused,
}

/// A list, whose items keep their spelling and their spaces, or a line of words.
#[derive(Clone, Default)]
pub struct Words(pub Vec<String>);

impl Words {
    /// Whether `word` is one of them.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Words, D::Error> {
        deserializer.deserialize_any(Words::default())
    }
}

impl<'de> Visitor<'de> for Words {
    type Value = Words;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list, or a line of words")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Words, E> {
        Ok(self)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Words, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Words, E> {
        Ok(Words(line.split_whitespace().map(String::from).collect()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Words, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.push(item);
        }
        Ok(self)
    }
}

/// One of an enum's values, in any letter case.
fn choice<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<Option<T>, D::Error> {
    let text = Option::<String>::deserialize(from)?.map(|text| text.to_lowercase());
    serde_json::from_value(text.into()).map_err(de::Error::custom)
}

/// A number, a string or a truth value as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// The items of a list, or the words of a line.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(scalar).collect(),
        _ => scalar(value).unwrap_or_default().split_whitespace().map(String::from).collect(),
    }
}
