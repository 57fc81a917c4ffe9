//! The plain values that a call takes and gives, spelled as in Python for every language.

use std::cmp::Ordering;
use std::fmt::{self, Write};

/// One value. Its `Display` form can be parsed again.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Nothing,
    Bool(bool),
    Int(i128),
    /// The digits of a whole number that is too large for `Int`.
    Huge(String),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// A struct, a record or an object. A field that is given by its place has an empty name.
    Object {
        class: String,
        fields: Vec<(String, Value)>,
    },
}

impl Value {
    /// The items of a list, a tuple or a set.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => Some(items),
            _ => None,
        }
    }

    /// The values directly inside it, a map's keys among them.
    pub fn inside(&self) -> Vec<&Value> {
        match self {
            Value::Map(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Object { fields, .. } => fields.iter().map(|(_, value)| value).collect(),
            other => other.items().unwrap_or_default().iter().collect(),
        }
    }

    /// Whether it is an object, or has one inside.
    pub fn has_object(&self) -> bool {
        self.walk().any(|it| matches!(it, Value::Object { .. }))
    }

    /// It, and every value inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Value> {
        let mut unvisited = vec![self];
        std::iter::from_fn(move || {
            let value = unvisited.pop()?;
            unvisited.extend(value.inside());
            Some(value)
        })
    }

    /// A number as a float.
    pub fn number(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Huge(digits) => digits.parse().ok(),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// How many items, pairs or characters it has.
    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Text(text) => Some(text.chars().count()),
            Value::Map(pairs) => Some(pairs.len()),
            other => other.items().map(<[Value]>::len),
        }
    }

    /// What sort of value it is, as in "a list".
    pub fn sort(&self) -> &'static str {
        match self {
            Value::Nothing => "None",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Huge(_) | Value::Float(_) => "a number",
            Value::Text(_) => "text",
            Value::List(_) => "a list",
            Value::Tuple(_) => "a tuple",
            Value::Set(_) => "a set",
            Value::Map(_) => "a map",
            Value::Object { .. } => "an object",
        }
    }

    /// The same value, with each set and each map in order.
    pub fn sorted(self) -> Value {
        let each = |items: Vec<Value>| Vec::from_iter(items.into_iter().map(Value::sorted));
        match self {
            Value::List(items) => Value::List(each(items)),
            Value::Tuple(items) => Value::Tuple(each(items)),
            Value::Set(items) => {
                let mut items = each(items);
                items.sort_by(Value::compare);
                Value::Set(items)
            }
            Value::Map(pairs) => {
                let pairs = pairs.into_iter().map(|(key, value)| (key.sorted(), value.sorted()));
                let mut pairs = Vec::from_iter(pairs);
                pairs.sort_by(|(one, _), (other, _)| one.compare(other));
                Value::Map(pairs)
            }
            Value::Object { class, fields } => {
                let fields = fields.into_iter().map(|(name, value)| (name, value.sorted()));
                Value::Object { class, fields: fields.collect() }
            }
            other => other,
        }
    }

    /// A total order, which is the usual one for numbers, for text and for lists of those.
    pub fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(one), Value::Int(other)) => one.cmp(other),
            (Value::Bool(one), Value::Bool(other)) => one.cmp(other),
            (Value::Text(one), Value::Text(other)) => one.cmp(other),
            _ => match (self.number(), other.number()) {
                // Large whole numbers can round to the same float.
                (Some(one), Some(two)) => {
                    (one + 0.0).total_cmp(&(two + 0.0)).then_with(|| self.tie().cmp(&other.tie()))
                }
                _ => self.sort().cmp(other.sort()).then_with(|| {
                    let (ours, theirs) = (self.inside(), other.inside());
                    let mut orders = ours.iter().zip(&theirs).map(|(one, two)| one.compare(two));
                    orders.find(|order| order.is_ne()).unwrap_or(ours.len().cmp(&theirs.len()))
                }),
            },
        }
    }

    fn tie(&self) -> (i128, &str) {
        match self {
            Value::Int(number) => (*number, ""),
            Value::Float(number) => (*number as i128, ""),
            Value::Huge(digits) => (i128::MAX, digits),
            _ => (0, ""),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Nothing => f.write_str("None"),
            Value::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Value::Int(number) => write!(f, "{number}"),
            Value::Huge(digits) => f.write_str(digits),
            Value::Float(number) if number.is_finite() => write!(f, "{number:?}"),
            Value::Float(number) => write!(f, "float(\"{}\")", number.to_string().to_lowercase()),
            Value::Text(text) => write_text(f, text),
            Value::List(items) => write_all(f, "[", items, "]"),
            Value::Tuple(items) if items.len() == 1 => write_all(f, "(", items, ",)"),
            Value::Tuple(items) => write_all(f, "(", items, ")"),
            Value::Set(items) if items.is_empty() => f.write_str("set()"),
            Value::Set(items) => write_all(f, "{", items, "}"),
            Value::Map(pairs) => {
                write_all(f, "{", pairs.iter().map(|(key, value)| format!("{key}: {value}")), "}")
            }
            Value::Object { class, fields } => {
                let fields = fields.iter().map(|(name, value)| match name.as_str() {
                    "" => value.to_string(),
                    _ => format!("{name}={value}"),
                });
                write_all(f, &format!("{class}("), fields, ")")
            }
        }
    }
}

fn write_all(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item = impl fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (place, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn write_text(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default())?,
            _ if character.is_control() => write!(f, "\\x{:02x}", u32::from(character))?,
            // These look like a space or like nothing.
            '\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{feff}' => {
                write!(f, "\\u{:04x}", u32::from(character))?;
            }
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}
