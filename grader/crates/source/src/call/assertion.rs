//! Reads one line of a student's tests: what to run, and what they say that it gives.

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
        ("comparison_operator", _, &[left, right], _) if truth != Some(false) => {
            let sign = node.node.child(1).map(|it| it.kind());
            equal(left, right).filter(|_| matches!(sign, Some("==" | "is")))
        }
        (_, Some("print"), _, &[only]) => Some(unwrapped(only, None)),
        (_, Some("assertEqual" | "assertEquals"), _, &[one, other, ..]) => equal(one, other),
        (_, Some("assertTrue"), _, &[test, ..]) => Some(unwrapped(test, Some(true))),
        (_, Some("assertFalse"), _, &[test, ..]) => Some(unwrapped(test, Some(false))),
        _ => None,
    };
    inner.unwrap_or((node, truth.map(Claim::Truth)))
}

/// The side that is run, and the value on the other. `f(1)` may be an object's value, if no side is plainer.
fn equal<'a>(left: Source<'a>, right: Source<'a>) -> Option<(Source<'a>, Option<Claim>)> {
    let is_answer = |side: Source, may_be_object: bool| match literal::value(side) {
        Some(Value::Object { class, .. }) => may_be_object && class.starts_with(char::is_uppercase),
        value => value.is_some(),
    };
    let ways = [false, true].into_iter().flat_map(|it| [(left, right, it), (right, left, it)]);
    let (call, answer, _) = ways.into_iter().find(|&(_, answer, it)| is_answer(answer, it))?;
    Some((call, Some(Claim::Shows(literal::value(answer)?.to_string()))))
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
            ("assertFalse(f(1) == 2)", "f(1) == 2", Some(Claim::Truth(false))),
            ("assert f(1) is not None", "f(1) is not None", Some(Claim::Truth(true))),
            ("assert f(1) == f(2)", "f(1) == f(2)", Some(Claim::Truth(true))),
        ] {
            let text = respelled(statement, |it| it == "f", |it| it == "x");
            assert_eq!(call_and_claim(&text), (call.to_owned(), claim), "{statement}");
        }
    }
}
