//! Writes a call for a driver in Java, C or C++: words and numbers, with spaces between them.
//!
//! A list is its length and then its items, and text is a list of code units. The Java driver is
//! also told each type. In C and C++ the types are compiled in, and an operation is a number.

use super::conform::{java_class, natural_type};
use super::{Bound, Operation};
use model::{Language, Signatures, Type, TypeKind, Value};

/// A `char *` that a function may write to has this many spare bytes, and more for a long call.
const SPARE_BYTES: usize = 1024;

#[derive(Default)]
struct Words(String);

/// `length` is that of the call's text.
pub fn wire(signatures: &Signatures, bound: &Bound, length: usize) -> String {
    let mut words = Words::default();
    let made = bound.operations.iter().filter_map(|operation| match operation {
        Operation::Make { value: Value::Text(text), .. } => Some(text.len()),
        _ => None,
    });
    let spare = SPARE_BYTES + 8 * length.max(made.sum());
    for operation in &bound.operations {
        match signatures.language {
            Language::Java => words.java_operation(signatures, operation),
            _ => words.native_operation(signatures, operation, spare),
        }
    }
    words.add([if signatures.language == Language::Java { "end" } else { "0" }]);
    words.0
}

impl Words {
    fn add(&mut self, words: impl IntoIterator<Item = impl ToString>) {
        for word in words {
            self.0 += &word.to_string();
            self.0.push(' ');
        }
    }

    fn native_operation(&mut self, signatures: &Signatures, operation: &Operation, spare: usize) {
        match operation {
            Operation::Start(asked) => self.add([1, asked.map_or(-1, |items| items as i64)]),
            Operation::Make { slot, routine, parameter, value, variable } => {
                self.add([2, *routine, *parameter, *slot]);
                let parameter = &signatures.routines[*routine].parameters[*parameter];
                self.native(
                    value,
                    &parameter.of,
                    if parameter.is_constant && variable.is_none() { 0 } else { spare },
                );
            }
            Operation::Call { routine, arguments, result, is_shown, watched } => {
                self.add([3, *routine, *result, usize::from(*is_shown), arguments.len()]);
                self.add(arguments);
                self.add([watched.len()]);
                self.add(watched.iter().flat_map(|(place, slot)| [place, slot]));
            }
            Operation::Show(slot) => self.add([4, *slot]),
            Operation::Address { slot, of } => self.add([5, *slot, *of]),
            Operation::Forget(slot) => self.add([6, *slot]),
        }
    }

    fn native(&mut self, value: &Value, of: &Type, spare: usize) {
        match (&of.kind, value) {
            (TypeKind::Object(_), _) => {}
            (TypeKind::Optional(_), Value::Nothing) => self.add([0]),
            (TypeKind::Optional(item), _) => {
                self.add([1]);
                self.native(value, item, 0);
            }
            (TypeKind::CString(_), Value::Nothing) => self.add([-1, 0]),
            (_, Value::Nothing) => self.add([-1]),
            (TypeKind::Char, Value::Text(text)) => self.add(text.bytes()),
            (kind, Value::Text(text)) => {
                if let TypeKind::CString(room) = kind {
                    self.add([room.unwrap_or(text.len() + 1 + spare)]);
                }
                self.add([text.len()]);
                self.add(text.bytes());
            }
            (TypeKind::Grid(item), Value::List(rows)) => {
                let cells = Vec::from_iter(rows.iter().flat_map(Value::inside));
                self.add([cells.len(), cells.len() / rows.len().max(1)]);
                cells.into_iter().for_each(|cell| self.native(cell, item, 0));
            }
            (_, Value::Bool(truth)) => self.add([u8::from(*truth)]),
            (_, Value::Float(number)) => self.add([format!("{number:e}")]),
            (_, Value::Int(number)) => self.add([number]),
            _ => {
                let is_counted = !matches!(of.kind, TypeKind::Tuple(_) | TypeKind::Record(_));
                self.add(value.length().filter(|_| is_counted));
                for (item, of) in value.inside().into_iter().zip(of.inside().into_iter().cycle()) {
                    self.native(item, of, 0);
                }
            }
        }
    }

    fn java_operation(&mut self, signatures: &Signatures, operation: &Operation) {
        match operation {
            Operation::Start(_) => self.add(["start"]),
            Operation::Make { slot, routine, parameter, value, .. } => {
                self.add([format!("make {slot}")]);
                self.java(value, &signatures.routines[*routine].parameters[*parameter].of);
            }
            Operation::Call { routine, arguments, result, is_shown, watched } => {
                let routine = &signatures.routines[*routine];
                self.add([format!(
                    "call {:?} {} {} {result}",
                    routine.kind, routine.class, routine.name
                )]);
                self.add([*is_shown, !watched.is_empty()].map(u8::from));
                self.add(arguments);
                self.add([";"]);
            }
            Operation::Show(slot) => self.add([format!("show {slot} ;")]),
            Operation::Address { .. } | Operation::Forget(_) => {}
        }
    }

    fn java(&mut self, value: &Value, of: &Type) {
        match (&of.kind, value) {
            (TypeKind::Optional(item), _) => {
                self.add(["optional"]);
                self.java(value, item);
            }
            (_, Value::Nothing) => self.add(["null"]),
            (TypeKind::Any, _) => self.java(value, &natural_type(value)),
            (_, Value::Bool(truth)) => self.add([format!("boolean {}", u8::from(*truth))]),
            (TypeKind::Int { bits, .. }, _) => {
                let kind = ["byte", "short", "int", "long", "big"][bits.ilog2() as usize - 3];
                self.add([format!("{kind} {value}")]);
            }
            (kind, Value::Float(number)) => {
                let kind = if *kind == (TypeKind::Float { bits: 32 }) { "float" } else { "double" };
                self.add([format!("{kind} {number:e}").replace("inf", "Infinity")]);
            }
            (TypeKind::Char, Value::Text(text)) => {
                self.add(text.encode_utf16().map(|unit| format!("char {unit}")))
            }
            (_, Value::Text(text)) => {
                let class = java_class(of, false);
                self.add((!class.starts_with("java.")).then(|| format!("enum {class} 1")));
                self.add([format!("text {}", text.encode_utf16().count())]);
                self.add(text.encode_utf16());
            }
            (kind, _) => {
                let (word, class) = match kind {
                    TypeKind::List(item) if of.name.ends_with("[]") => {
                        ("array", java_class(item, false))
                    }
                    TypeKind::Map(..) => ("map", java_class(of, true)),
                    TypeKind::Record(_) => ("record", java_class(of, true)),
                    _ => ("collection", java_class(of, true)),
                };
                self.add([format!("{word} {class} {}", value.inside().len())]);
                for (item, of) in value.inside().into_iter().zip(of.inside().into_iter().cycle()) {
                    self.java(item, of);
                }
            }
        }
    }
}
