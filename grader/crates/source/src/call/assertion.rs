//! Reads one line of a student's tests: what to run, and what they say that it gives.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::frameworks::{Closeness, bare, name_of, plain_assertion};
use super::{checked_tree, literal};
use crate::syntax::node::Source;
use model::Value;

/// The other languages' words, with Python's.
const WORDS: [(&str, &str); 5] =
    [("true", "True"), ("false", "False"), ("null", "None"), ("NULL", "None"), ("nullptr", "None")];

/// What is known of the names in a statement.
#[derive(Default)]
pub struct Known {
    /// The variables whose values cannot have changed.
    pub constants: BTreeMap<String, Value>,
    /// The classes whose own `==` can be run. `Point(1, 2)` is then a call, and not an answer.
    pub classes: BTreeSet<String>,
}

/// What a student says about a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// It gives this value, prints this text or raises this error.
    Shows(String),
    /// It raises no error.
    Returns,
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
pub fn call_and_claim(statement: &str, known: &Known) -> (String, Option<Claim>) {
    let split = || {
        let plain = plain_assertion(statement);
        let tree = checked_tree(&plain).ok()?;
        let top = *Source::root(&tree, &plain).children().first()?;
        let (node, truth) = match (top.kind(), &top.children()[..]) {
            // In `assert (test, "message")` the tuple is a slip.
            ("assert_statement", &[test, ..]) if test.kind() == "tuple" => {
                (*test.children().first()?, Some(true))
            }
            ("assert_statement", &[test, ..]) => (test, Some(true)),
            ("expression_statement", &[only]) => (only, None),
            _ => return None,
        };
        Some(unwrapped(node, truth, known))
    };
    split().unwrap_or_else(|| (statement.to_owned(), None))
}

/// `truth` is what has been asserted about `node`.
fn unwrapped(node: Source, truth: Option<bool>, known: &Known) -> (String, Option<Claim>) {
    let node = bare(node);
    if let Some(close) = Closeness::of(node) {
        let ([one, other], is_close) = (close.sides, close.is_close == (truth != Some(false)));
        // The suite's own tolerance takes the place of the framework's.
        let plain = compared(one, "==", other, is_close, known).filter(|_| close.gaps.is_empty());
        return plain.unwrap_or_else(|| (close.test(), Some(Claim::Truth(is_close))));
    }
    let arguments = node.field("arguments").filter(|it| it.kind() == "argument_list");
    let arguments = arguments.map(Source::children).unwrap_or_default();
    let inner = match (node.kind(), name_of(node), &node.children()[..], &arguments[..]) {
        ("not_operator", _, &[only], _) => truth.map(|it| unwrapped(only, Some(!it), known)),
        ("comparison_operator", _, &[left, right], _) => {
            let sign = node.file[left.span().end..right.span().start].trim();
            compared(left, sign, right, truth != Some(false), known)
        }
        (_, Some("print"), _, &[only]) => Some(unwrapped(only, None, known)),
        _ => None,
    };
    inner.unwrap_or_else(|| (alone(node), truth.map(Claim::Truth)))
}

/// The text of `node`, as a statement. Without brackets, a line break would end it.
fn alone(node: Source) -> String {
    let needs_brackets =
        node.text().contains('\n') && !["call", "assignment"].contains(&node.kind());
    if needs_brackets { format!("({})", node.text()) } else { node.text().to_owned() }
}

/// The side of a comparison that is run, if the other is a value. `truth` is what the comparison should give.
fn compared(
    left: Source,
    sign: &str,
    right: Source,
    truth: bool,
    known: &Known,
) -> Option<(String, Option<Claim>)> {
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
    let ways = [(left, right), (right, left)];
    let written = [false, true].into_iter().flat_map(|it| ways.map(|way| (way, it)));
    let mut written = written.filter_map(|((call, answer), may_be_object)| {
        match literal::value(answer).or_else(|| fraction(answer))? {
            Value::Object { class, .. }
                if !may_be_object || !class.starts_with(char::is_uppercase) =>
            {
                None
            }
            value
                if value.walk().any(
                    |it| matches!(it, Value::Object { class, .. } if known.classes.contains(class)),
                ) =>
            {
                None
            }
            value => Some((call, value)),
        }
    });
    let named = |&(call, answer)| Some((call, known.constants.get(bare(answer).text())?.clone()));
    let (call, value) = written.next().or_else(|| ways.iter().find_map(named))?;
    let mut orders = Vec::from([Less, Equal, Greater]);
    orders.retain(|it| {
        holds.contains(&if call.span() == left.span() { *it } else { it.reverse() }) == truth
    });
    let claim = if orders == [Equal] {
        Claim::Shows(value.to_string())
    } else {
        Claim::Compares(orders, value)
    };
    Some((alone(bare(call)), Some(claim)))
}

/// `4 / 3` is an answer like any other float, and so has the suite's tolerance.
fn fraction(node: Source) -> Option<Value> {
    let node =
        Some(bare(node)).filter(|it| it.field("operator").is_some_and(|it| it.text() == "/"))?;
    let [above, below] = ["left", "right"].map(|it| literal::value(node.field(it)?)?.number());
    Some(above? / below?).filter(|it| it.is_finite()).map(Value::Float)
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
            ("self.assertEqual(two, f(1), 'why')", "f(1)", shows("2")),
            ("assert f(1) == 3 / 2", "f(1)", shows("1.5")),
            ("assert Q(1) != Q(2)", "Q(1) != Q(2)", Some(Claim::Truth(true))),
            ("self.assertIsNone(f(1))", "f(1)", shows("None")),
            ("self.assertAlmostEqual(f(1), two)", "f(1)", shows("2")),
            ("self.assertNotIn(x, f(1))", "(x) not in (f(1))", Some(Claim::Truth(true))),
            (
                "assert approx(x, abs=1) != f(1)",
                "abs((f(1)) - (x)) <= (1)",
                Some(Claim::Truth(false)),
            ),
        ] {
            let text = respelled(statement, |it| it == "f", |it| it == "x");
            let constants = BTreeMap::from([("two".to_owned(), Value::Int(2))]);
            let known = Known { constants, classes: BTreeSet::from(["Q".to_owned()]) };
            assert_eq!(call_and_claim(&text, &known), (call.to_owned(), claim), "{statement}");
        }
    }
}
