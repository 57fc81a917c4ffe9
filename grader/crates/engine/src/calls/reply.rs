//! Reads what a driver reports.
//!
//! The events are on stdout, so what the student's code prints falls between them, under the
//! statement that printed it. An event is the byte 0x1d, `pathgrade`, a word, a literal and a line end.
//!
//! | Word | Literal |
//! |---|---|
//! | `start` | None. The next statement begins. |
//! | `returns` | The statement's value. |
//! | `changes` | An argument's place, and its new value. |
//! | `unwatched` | None. An argument is too large to watch. |
//! | `opaque` | The class of an object in the value, whose fields may be any. |
//! | `shows` | What a doctest's example printed by itself. |
//! | `raises` | The exception's class and those above it, its message, a file and a line. |
//! | `unusable` | A name that cannot be called, and why: nothing, `parameters`, or a sentence. |
//! | `broken` | The number of a cut, or an error with its file and line. |
//! | `mute`, `unmute` | None. What is printed between them does not count. |
//! | `end` | None. |
//!
//! In place of a value that it cannot spell, a driver writes `unreadable("why")`.

use std::collections::BTreeMap;

use model::text::{clip, decode, one_line};
use model::{SourceSpan, Value};
use source::call::parse_value;

const MARK: &str = "\x1dpathgrade ";

/// A driver writes no more events than this for one statement.
const MOST_EVENTS: usize = 80;

pub struct Reply {
    pub steps: Vec<Reported>,
    /// Whether the driver got to its end.
    pub is_complete: bool,
}

/// What one statement did.
#[derive(Default)]
pub struct Reported {
    pub printed: String,
    pub returned: Option<Value>,
    pub changed: BTreeMap<usize, Value>,
    pub is_unwatched: bool,
    pub opaque: Option<String>,
    pub shown: String,
    pub raised: Option<Raised>,
    pub unusable: Option<(String, String)>,
    pub broken: Option<Broken>,
}

#[derive(Clone)]
pub struct Raised {
    /// Its class, and then those above it, as far as the first that is not the student's.
    pub kinds: Vec<String>,
    pub message: String,
    pub at: Option<SourceSpan>,
}

pub enum Broken {
    Cut(usize),
    Error(String, SourceSpan),
}

impl Reply {
    /// Events after the first `most` statements are not the driver's.
    pub fn read(stdout: &[u8], most: usize) -> Reply {
        let text = decode(stdout);
        let mut reply = Reply { steps: Vec::new(), is_complete: false };
        for piece in text.split(MARK).skip(1).take(MOST_EVENTS * most + 1) {
            let (event, printed) = piece.split_once('\n').unwrap_or(("", ""));
            let (word, literal) = event.split_once(' ').unwrap_or((event, ""));
            match word {
                "start" if reply.steps.len() < most => reply.steps.push(Reported::default()),
                "end" => reply.is_complete = true,
                _ => {}
            }
            if let Some(step) = reply.steps.last_mut().filter(|_| !reply.is_complete) {
                step.note(word, literal);
                step.printed += if word == "mute" { "" } else { printed };
            }
        }
        reply
    }

    /// The place of the statement in which the run ended, if the driver did not get past it.
    pub fn stopped_in(&self) -> Option<usize> {
        self.steps.len().checked_sub(1).filter(|_| !self.is_complete)
    }
}

/// `stdout`, as if there were only `count` statements. `None` if the driver did not finish those.
pub fn ended_after(stdout: &[u8], count: usize) -> Option<Vec<u8>> {
    let [start, end] = ["start ", "end "].map(|word| format!("{MARK}{word}\n"));
    let next = memchr::memmem::find_iter(stdout, &start).nth(count);
    let cut = next.or_else(|| memchr::memmem::find(stdout, end.as_bytes()))?;
    Some([&stdout[..cut], end.as_bytes()].concat())
}

/// Why a value could not be spelled, to follow the words "a value that".
pub fn unreadable(value: &Value) -> Option<&str> {
    match value {
        Value::Object { class, fields } if class == "unreadable" => match &fields[..] {
            [(_, Value::Text(why))] => Some(why),
            _ => None,
        },
        _ => None,
    }
}

impl Reported {
    fn note(&mut self, word: &str, literal: &str) {
        let why = vec![(String::new(), Value::Text("cannot be read".to_owned()))];
        let value = parse_value(literal).map(Value::sorted);
        let value = value.unwrap_or(Value::Object { class: "unreadable".to_owned(), fields: why });
        match (word, &value, value.items().unwrap_or_default()) {
            ("returns", ..) => self.returned = Some(value),
            ("unwatched", ..) => self.is_unwatched = true,
            ("changes", _, [Value::Int(place), value]) => {
                self.changed.insert(*place as usize, value.clone());
            }
            ("opaque", Value::Text(class), _) => self.opaque = Some(name(class)),
            ("shows", Value::Text(text), _) => self.shown.clone_from(text),
            ("raises", _, [Value::List(kinds), Value::Text(message), file, line]) => {
                let kinds = kinds.iter().filter_map(|kind| match kind {
                    Value::Text(kind) if !kind.is_empty() => Some(name(kind)),
                    _ => None,
                });
                let mut kinds = Vec::from_iter(kinds.take(8));
                kinds.dedup();
                let raised = Raised { kinds, message: message.clone(), at: place(file, line) };
                self.raised = Some(raised).filter(|raised| !raised.kinds.is_empty());
            }
            ("unusable", _, [Value::Text(routine), Value::Text(why)]) => {
                self.unusable = Some((name(routine), one_line(&clip(why, 200))));
            }
            ("broken", Value::Int(cut), _) => self.broken = Some(Broken::Cut(*cut as usize)),
            ("broken", _, [Value::Text(error), file, line]) => {
                self.broken =
                    place(file, line).map(|at| Broken::Error(one_line(&clip(error, 200)), at));
            }
            _ => {}
        }
    }
}

fn name(text: &str) -> String {
    one_line(&clip(text, 100))
}

fn place(file: &Value, line: &Value) -> Option<SourceSpan> {
    let (Value::Text(file), Value::Int(line @ 1..)) = (file, line) else { return None };
    Some(SourceSpan { file: name(file), line: u32::try_from(*line).ok()? })
}
