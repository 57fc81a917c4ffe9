//! Reads one line of a student's tests: what to run, and what they say that it gives.

use std::cmp::Ordering;

use super::{checked_tree, literal};
use crate::syntax::node::Source;
use model::Value;

/// The other languages' words, with Python's.
const WORDS: [(&str, &str); 5] =
    [("true", "True"), ("false", "False"), ("null", "None"), ("NULL", "None"), ("nullptr", "None")];

/// What a student says about a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// It gives this value, prints this text or raises this error.
    Shows(String),
    /// Its value counts as true, or as false.
    Truth(bool),
    /// Its value stands in one of these orders to another.
    Compares(Vec<Ordering>, Value),
}

/// `statement` with Python's words, and with no module or class before a name that `is_function`.
/// `is_known` tells a variable or a class of the suite's from such a module.
pub fn respelled(
    statement: &str,
    is_function: impl Fn(&str) -> bool,
    is_known: impl Fn(&str) -> bool,
) -> String {
    let mut text = statement.to_owned();
    let Ok(tree) = checked_tree(statement) else { return text };
    for node in Source::root(&tree, statement).descendants().into_iter().rev() {
        let is_unknown = |it: Source| it.kind() == "identifier" && !is_known(it.text());
        match &node.children()[..] {
            &[module, name]
                if node.kind() == "attribute"
                    && is_function(name.text())
                    && is_unknown(module)
                    && in_python(module.text()).is_none() =>
            {
                text.replace_range(node.span().start..name.span().start, "");
            }
            [] if is_unknown(node) && !node.is_field("attribute") => {
                in_python(node.text()).inspect(|word| text.replace_range(node.span(), word));
            }
            _ => {}
        }
    }
    text
}

/// Python's word for another language's, such as `True` for `true`.
pub fn in_python(word: &str) -> Option<&'static str> {
    WORDS.iter().find(|(own, _)| *own == word).map(|it| it.1)
}

/// The call in one statement, without any `assert`, `print` or comparison with a value around it.
pub fn call_and_claim(statement: &str) -> (String, Option<Claim>) {
    let split = || {
        let tree = checked_tree(statement).ok()?;
        let top = *Source::root(&tree, statement).children().first()?;
        let (node, claim) = match (top.kind(), &top.children()[..]) {
            // In `assert (test, "message")` the tuple is a slip.
            ("assert_statement", &[test, ..]) if test.kind() == "tuple" => {
                unwrapped(*test.children().first()?, Some(true))
            }
            ("assert_statement", &[test, ..]) => unwrapped(test, Some(true)),
            ("expression_statement", &[only]) => unwrapped(only, None),
            _ => return None,
        };
        // Without its brackets, a line break would end it.
        let needs_brackets = node.text().contains('\n') && node.kind() != "call";
        Some((
            if needs_brackets { format!("({})", node.text()) } else { node.text().to_owned() },
            claim,
        ))
    };
    split().unwrap_or_else(|| (statement.to_owned(), None))
}

/// `truth` is what has been asserted about `node`.
fn unwrapped(node: Source<'_>, truth: Option<bool>) -> (Source<'_>, Option<Claim>) {
    let function = node.field("function").map(|it| it.field("attribute").unwrap_or(it).text());
    let arguments = node.field("arguments").filter(|it| it.kind() == "argument_list");
    let arguments = arguments.map(Source::children).unwrap_or_default();
    let inner = match (node.kind(), function, &node.children()[..], &arguments[..]) {
        ("parenthesized_expression", _, &[only], _) => Some(unwrapped(only, truth)),
        ("not_operator", _, &[only], _) => truth.map(|it| unwrapped(only, Some(!it))),
        ("comparison_operator", _, &[left, right], _) => {
            let sign = node.file[left.span().end..right.span().start].trim();
            compared(left, sign, right, truth != Some(false))
        }
        (_, Some("print"), _, &[only]) => Some(unwrapped(only, None)),
        (_, Some("assertEqual" | "assertEquals"), _, &[one, other, ..])
        | (_, Some("assertAlmostEqual"), _, &[one, other]) => compared(one, "==", other, true),
        (_, Some("assertTrue"), _, &[test, ..]) => Some(unwrapped(test, Some(true))),
        (_, Some("assertFalse"), _, &[test, ..]) => Some(unwrapped(test, Some(false))),
        _ => None,
    };
    inner.unwrap_or((node, truth.map(Claim::Truth)))
}

/// The side of a comparison that is run, if the other is a value. `truth` is what the comparison should give.
fn compared<'a>(
    left: Source<'a>,
    sign: &str,
    right: Source<'a>,
    truth: bool,
) -> Option<(Source<'a>, Option<Claim>)> {
    use Ordering::{Equal, Greater, Less};
    let holds: &[_] = match sign {
        "==" | "is" => &[Equal],
        "!=" | "is not" => &[Less, Greater],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        ">" => &[Greater],
        ">=" => &[Equal, Greater],
        _ => return None,
    };
    // `f(1)` may be an object's value, if neither side is plainer.
    let mut ways = [false, true].into_iter().flat_map(|it| [(left, right, it), (right, left, it)]);
    let (call, value) = ways.find_map(|(call, answer, may_be_object)| {
        match literal::value(without_approx(answer))? {
            Value::Object { class, .. }
                if !may_be_object || !class.starts_with(char::is_uppercase) =>
            {
                None
            }
            value => Some((call, value)),
        }
    })?;
    let mut orders = Vec::from([Less, Equal, Greater]);
    orders.retain(|it| {
        holds.contains(&if call.span() == left.span() { *it } else { it.reverse() }) == truth
    });
    let claim = if orders == [Equal] {
        Claim::Shows(value.to_string())
    } else {
        Claim::Compares(orders, value)
    };
    Some((call, Some(claim)))
}

/// The suite's own tolerance takes the place of pytest's.
fn without_approx(node: Source<'_>) -> Source<'_> {
    let is_approx = node.field("function").is_some_and(|it| it.text().ends_with("approx"));
    match node.field("arguments").map(Source::children).as_deref() {
        Some(&[only]) if is_approx => only,
        _ => node,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_test_gives_its_call_and_its_claim() {
        let shows = |text: &str| Some(Claim::Shows(text.to_owned()));
        for (statement, call, claim) in [
            ("f(1)", "f(1)", None),
            ("x = f(1) == 2", "x = f(1) == 2", None),
            ("print(lab.f(true))", "f(True)", None),
            ("x.f(1) is null", "x.f(1)", shows("None")),
            ("assert(f(1) == 2**3)", "f(1)", shows("8")),
            ("assert ([2] == f(1), 'why')", "f(1)", shows("[2]")),
            ("assert P(2) == f(1), 'why'", "f(1)", shows("P(2)")),
            ("self.assertEqual(f(1), 2)", "f(1)", shows("2")),
            ("assert f(1)", "f(1)", Some(Claim::Truth(true))),
            ("assert not (f(1))", "f(1)", Some(Claim::Truth(false))),
            ("assertFalse(f(1) != pytest.approx(2))", "f(1)", shows("2")),
            (
                "assert 2 < f(1)",
                "f(1)",
                Some(Claim::Compares(vec![Ordering::Greater], Value::Int(2))),
            ),
            ("assert f(1) == f(2)", "f(1) == f(2)", Some(Claim::Truth(true))),
        ] {
            let text = respelled(statement, |it| it == "f", |it| it == "x");
            assert_eq!(call_and_claim(&text), (call.to_owned(), claim), "{statement}");
        }
    }
}
