//! Works out the value of a literal, such as `[0] * 3` or `{"a": -2**31}`, without running it.

use super::checked_tree;
use crate::syntax::node::Source;
use model::Value;

/// `*` and `range` make no more values than this.
const MOST_ITEMS: usize = 2_000_000;

/// The value that `text` spells out. `None` if it is not one literal.
///
/// A student's program may have written it, so it cannot use `*` or `range` to fill our memory.
pub fn parse_value(text: &str) -> Option<Value> {
    let tree = checked_tree(text).ok()?;
    let [statement] = Source::root(&tree, text).children()[..] else { return None };
    let [only] = statement.children()[..] else { return None };
    let is_computed = |it: &Source| it.kind() == "binary_operator" || it.text() == "range";
    if statement.kind() != "expression_statement" || only.descendants().iter().any(is_computed) {
        return None;
    }
    value(only)
}

pub fn value(node: Source) -> Option<Value> {
    let all = || node.children().into_iter().map(value).collect::<Option<Vec<_>>>();
    let field = |name| value(node.field(name)?);
    Some(match node.kind() {
        "none" => Value::Nothing,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "integer" => integer(&node.text().replace('_', "").to_lowercase())?,
        "float" => Value::Float(node.text().replace('_', "").parse().ok()?),
        "string" => Value::Text(text(node.text())?),
        "concatenated_string" => {
            let pieces = node.children().into_iter().map(|piece| text(piece.text()));
            Value::Text(pieces.collect::<Option<_>>()?)
        }
        "list" => Value::List(all()?),
        "tuple" => Value::Tuple(all()?),
        "set" => Value::Set(all()?),
        "dictionary" => {
            let pair = |it: Source| Some((value(it.field("key")?)?, value(it.field("value")?)?));
            Value::Map(node.children().into_iter().map(pair).collect::<Option<_>>()?)
        }
        "parenthesized_expression" => all()?.pop()?,
        "unary_operator" => match (node.field("operator")?.text(), field("argument")?) {
            ("-", Value::Int(number)) => Value::Int(number.checked_neg()?),
            ("-", Value::Float(number)) => Value::Float(-number),
            ("-", Value::Huge(digits)) if !digits.starts_with('-') => {
                Value::Huge(format!("-{digits}"))
            }
            _ => return None,
        },
        "binary_operator" => {
            operation(field("left")?, node.field("operator")?.text(), field("right")?)?
        }
        "call" => {
            let name = node.field("function").filter(|name| name.kind() == "identifier")?;
            let list = node.field("arguments").filter(|list| list.kind() == "argument_list")?;
            let fields = arguments(list).map(|(keyword, it)| Some((keyword, value(it)?)));
            made_by(name.text(), fields.collect::<Option<_>>()?)?
        }
        _ => return None,
    })
}

/// Each argument in a list, with its keyword or an empty text.
pub fn arguments(list: Source<'_>) -> impl Iterator<Item = (String, Source<'_>)> {
    list.children().into_iter().map(|argument| {
        match (argument.kind(), argument.field("name"), argument.field("value")) {
            ("keyword_argument", Some(name), Some(value)) => (name.text().to_owned(), value),
            _ => (String::new(), argument),
        }
    })
}

fn integer(digits: &str) -> Option<Value> {
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            return i128::from_str_radix(digits, radix).ok().map(Value::Int);
        }
    }
    let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit());
    is_decimal.then(|| digits.parse().map_or_else(|_| Value::Huge(digits.to_owned()), Value::Int))
}

fn operation(left: Value, operator: &str, right: Value) -> Option<Value> {
    use Value::{Int, List, Text};
    let times = |size: usize, count: i128| {
        usize::try_from(count).ok().filter(|count| size.max(1).saturating_mul(*count) <= MOST_ITEMS)
    };
    Some(match (left, operator, right) {
        (Int(one), "+", Int(other)) => Int(one.checked_add(other)?),
        (Int(one), "-", Int(other)) => Int(one.checked_sub(other)?),
        (Int(one), "*", Int(other)) => Int(one.checked_mul(other)?),
        (Int(base), "**", Int(power)) => Int(base.checked_pow(power.try_into().ok()?)?),
        (Text(one), "+", Text(other)) => Text(one + &other),
        (List(one), "+", List(other)) => List([one, other].concat()),
        (Text(text), "*", Int(count)) => Text(text.repeat(times(text.len(), count)?)),
        (List(items), "*", Int(count)) => {
            let count = times(items.iter().flat_map(Value::walk).count(), count)?;
            List(items.iter().cycle().take(items.len() * count).cloned().collect())
        }
        _ => return None,
    })
}

/// What one of Python's own types makes. Any other name is taken for a class.
fn made_by(name: &str, fields: Vec<(String, Value)>) -> Option<Value> {
    let arguments: Vec<_> = fields.iter().map(|(_, value)| value).collect();
    let items = || match arguments[..] {
        [] => Some(Vec::new()),
        [Value::List(items) | Value::Tuple(items)] => Some(items.clone()),
        [Value::Object { class, fields }] if class == "range" => range(fields, MOST_ITEMS),
        _ => None,
    };
    Some(match (name, &arguments[..]) {
        ("float", [Value::Text(number)]) => Value::Float(number.parse().ok()?),
        ("list", _) => Value::List(items()?),
        ("tuple", _) => Value::Tuple(items()?),
        ("set", []) => Value::Set(Vec::new()),
        ("dict", []) => Value::Map(Vec::new()),
        _ => Value::Object { class: name.to_owned(), fields },
    })
}

/// The numbers of `range(arguments)`, if there are at most `most`.
pub fn range(arguments: &[(String, Value)], most: usize) -> Option<Vec<Value>> {
    let whole = |(_, value): &(String, Value)| match value {
        Value::Int(number) => i64::try_from(*number).ok().map(i128::from),
        _ => None,
    };
    let (from, to, step) = match arguments.iter().map(whole).collect::<Option<Vec<_>>>()?[..] {
        [to] => (0, to, 1),
        [from, to] => (from, to, 1),
        [from, to, step] if step != 0 => (from, to, step),
        _ => return None,
    };
    let count = ((to - from + step - step.signum()) / step).max(0);
    (count <= most as i128).then(|| (0..count).map(|n| Value::Int(from + n * step)).collect())
}

/// The text of a plain or a raw string.
fn text(written: &str) -> Option<String> {
    let (prefix, quoted) = written.split_at(written.find(['"', '\''])?);
    let is_long = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let width = if is_long { 3 } else { 1 };
    let inside = quoted.get(width..quoted.len().checked_sub(width)?)?;
    match prefix {
        "r" | "R" => Some(inside.to_owned()),
        "" | "u" | "U" => unescaped(inside),
        _ => None,
    }
}

fn unescaped(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let letter = after.chars().next()?;
        rest = &after[letter.len_utf8()..];
        let (digits, radix) = match letter {
            'x' => (rest.get(..2)?, 16),
            'u' => (rest.get(..4)?, 16),
            'U' => (rest.get(..8)?, 16),
            '0'..='7' => {
                rest = after;
                (&rest[..rest.chars().take(3).take_while(|it| it.is_digit(8)).count()], 8)
            }
            'N' => return None,
            '\n' => continue,
            _ => {
                match "abfnrtv\\'\"".find(letter) {
                    Some(place) => text.extend("\x07\x08\x0c\n\r\t\x0b\\'\"".chars().nth(place)),
                    None => text.extend(['\\', letter]),
                }
                continue;
            }
        };
        let code = u32::from_str_radix(digits, radix).ok()?;
        text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        rest = &rest[digits.len()..];
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str) -> Option<String> {
        let tree = checked_tree(text).ok()?;
        let only = Source::root(&tree, text).children()[0].children()[0];
        value(only).map(|value| value.to_string())
    }

    #[test]
    fn a_literal_has_the_value_that_python_gives_it() {
        for (text, value) in [
            ("-2**31 + 1_0", "-2147483638"),
            ("[0, 'a'] * 2 + [(1,), ()]", r#"[0, "a", 0, "a", (1,), ()]"#),
            ("list(range(5, 0, -2))", "[5, 3, 1]"),
            (r#"'\x41\101\n\d\'' "é" r'\n'"#, r#""AA\n\\d'é\\n""#),
            (
                "{1: set(), 0x10: {1e3, float('-inf')}}",
                r#"{1: set(), 16: {1000.0, float("-inf")}}"#,
            ),
            ("Point(1, y=None)", "Point(1, y=None)"),
        ] {
            assert_eq!(spelled(text).as_deref(), Some(value));
        }
    }

    #[test]
    fn what_needs_a_run_or_too_much_room_is_no_literal() {
        let deep = "[".repeat(5000) + &"]".repeat(5000);
        for text in ["x", "f'{1}'", "[[0] * 2000] * 2000", "list(range(10**9))", "2**200", &deep] {
            assert_eq!(spelled(text), None);
        }
        assert_eq!(["[0] * 2", "list(range(2))"].map(parse_value), [None, None]);
    }
}
