//! Decides whether a value is the one that is wanted, and says where it is not.

use super::reply::unreadable;
use model::text::clip;
use model::{Tolerance, Value};

/// A longer value is cut in a message, and its first difference is named.
const LONGEST_SHOWN: usize = 80;

/// Where two values first differ.
struct Difference<'a> {
    /// As in `[2]["a"]`.
    path: String,
    found: &'a Value,
    wanted: &'a Value,
}

/// Both must be [`Value::sorted`].
pub fn agrees(found: &Value, wanted: &Value, tolerance: Tolerance) -> bool {
    difference(found, wanted, tolerance).is_none()
}

fn difference<'a>(
    found: &'a Value,
    wanted: &'a Value,
    tolerance: Tolerance,
) -> Option<Difference<'a>> {
    let here = || Some(Difference { path: String::new(), found, wanted });
    let within = |step: String, found, wanted| {
        let inner = difference(found, wanted, tolerance)?;
        Some(Difference { path: step + &inner.path, ..inner })
    };
    let in_order = |found: &'a [Value], wanted: &'a [Value]| {
        if found.len() != wanted.len() {
            return here();
        }
        let mut pairs = found.iter().zip(wanted).enumerate();
        let (place, (found, wanted)) =
            pairs.find(|(_, (one, other))| !agrees(one, other, tolerance))?;
        within(format!("[{place}]"), found, wanted)
    };
    match (found, wanted) {
        (Value::List(found), Value::List(wanted)) | (Value::Tuple(found), Value::Tuple(wanted)) => {
            in_order(found, wanted)
        }
        (Value::Set(found), Value::Set(wanted)) => in_order(found, wanted).and_then(|_| here()),
        (Value::Map(found), Value::Map(wanted)) => {
            let pairs = || found.iter().zip(wanted);
            if found.len() != wanted.len()
                || !pairs().all(|(one, other)| agrees(&one.0, &other.0, tolerance))
            {
                return here();
            }
            pairs().find_map(|(one, other)| within(format!("[{}]", other.0), &one.1, &other.1))
        }
        // Where the reference happens to give an iterator, a list serves every caller as well.
        (Value::List(_), Value::Object { class, fields })
            if class == "iter" && fields.len() == 1 =>
        {
            difference(found, &fields[0].1, tolerance)
        }
        (
            Value::Object { class, fields },
            Value::Object { class: wanted_class, fields: wanted },
        ) if class == wanted_class => wanted.iter().find_map(|(name, wanted)| {
            match fields.iter().find(|(own, _)| own == name) {
                Some((_, found)) => {
                    within(format!(".{name}").trim_end_matches('.').to_owned(), found, wanted)
                }
                None => here(),
            }
        }),
        _ if is_same_scalar(found, wanted, tolerance) => None,
        _ => here(),
    }
}

fn is_same_scalar(
    found: &Value,
    wanted: &Value,
    Tolerance { relative, absolute }: Tolerance,
) -> bool {
    match (found, found.number(), wanted) {
        (_, Some(found), &Value::Float(wanted)) if wanted.is_finite() => {
            (found - wanted).abs() <= absolute.max(relative * wanted.abs())
        }
        (_, Some(found), &Value::Float(wanted)) => {
            found == wanted || (found.is_nan() && wanted.is_nan())
        }
        // A float that has lost a large number's last digits is not that number.
        (&Value::Float(found), _, &Value::Int(wanted)) => {
            found.fract() == 0.0 && found as i128 == wanted
        }
        _ => found == wanted,
    }
}

/// A value for a message.
pub fn shown(value: &Value) -> String {
    match unreadable(value) {
        Some(why) => format!("a value that {}", clip(why, 80)),
        None => clip(&value.to_string(), LONGEST_SHOWN),
    }
}

/// What to add to a message that has both values, where that alone may not show how they differ.
pub fn remark(found: &Value, wanted: &Value, tolerance: Tolerance) -> String {
    let Some(inner) = difference(found, wanted, tolerance) else { return String::new() };
    let is_cut = [found, wanted].iter().any(|value| shown(value).ends_with('…'));
    let [own, right] = [inner.found, inner.wanted];
    let place = if inner.path.is_empty() {
        String::new()
    } else {
        format!("at {}, ", clip(&inner.path, 60))
    };
    match (own, right) {
        _ if unreadable(found).is_some() || *found == Value::Nothing => String::new(),
        (Value::Object { class, .. }, _) if class == "iter" => {
            format!("{place}that is an iterator, not {}", right.sort())
        }
        _ if own.sort() != right.sort() && *right != Value::Nothing => {
            format!("{place}that is {}, not {}", own.sort(), right.sort())
        }
        _ if !is_cut => String::new(),
        _ if own.length() != right.length() => {
            let [own, right] = [own, right].map(|it| it.length().unwrap_or_default());
            format!("{place}its length is {own}, not {right}")
        }
        (Value::Text(own), Value::Text(right)) => {
            let same =
                own.chars().zip(right.chars()).take_while(|(one, other)| one == other).count();
            format!("{place}the first {same} characters are right")
        }
        _ if place.is_empty() => String::new(),
        _ => format!("{place}{} should be {}", shown(own), shown(right)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use source::call::parse_value;

    fn is_right(found: &str, wanted: &str) -> bool {
        let [found, wanted] = [found, wanted].map(|text| parse_value(text).unwrap().sorted());
        agrees(&found, &wanted, Tolerance::default())
    }

    #[test]
    fn order_in_a_set_and_rounding_do_not_matter() {
        for (found, wanted) in [
            ("{(2, 'b'): [0.30000000000000004], (1, 'a'): []}", "{(1, 'a'): [], (2, 'b'): [0.3]}"),
            ("{10, 2.0}", "{2, 10}"),
            ("1e-17", "0.0"),
            ("float('nan')", "float('nan')"),
            ("[1]", "iter([1])"),
            ("Point(y=2, x=1, spare=0)", "Point(x=1, y=2)"),
        ] {
            assert!(is_right(found, wanted), "{found}");
        }
    }

    #[test]
    fn a_value_of_another_sort_or_size_is_wrong() {
        for (found, wanted) in [
            ("(1, 2)", "[1, 2]"),
            ("1", "True"),
            ("False", "0"),
            ("'1'", "1"),
            ("2.0000001", "2"),
            ("1e18", "1000000000000000001"),
            ("0.333", "0.3333333"),
            ("float('nan')", "1.0"),
            ("1e308", "float('inf')"),
            ("iter([1])", "[1]"),
            ("{1, 2}", "{1}"),
            ("Point(x=1)", "Point(x=1, y=2)"),
        ] {
            assert!(!is_right(found, wanted), "{found}");
        }
    }
}
