//! Respells the assertions of unittest, pytest and JUnit as a plain `assert`.

use super::{checked_tree, literal};
use crate::syntax::node::Source;

/// By what follows `assert` in its name. `$0` and `$1` are its first arguments.
const MEANINGS: [(&[&str], &str); 17] = [
    (
        &["Equal", "Equals", "ListEqual", "TupleEqual", "SetEqual", "DictEqual", "ArrayEquals"],
        "$0 == $1",
    ),
    (&["NotEqual", "NotEquals"], "$0 != $1"),
    (&["True"], "$0"),
    (&["False"], "not $0"),
    (&["Is"], "$0 is $1"),
    (&["IsNot"], "$0 is not $1"),
    (&["IsNone", "Null"], "$0 is None"),
    (&["IsNotNone", "NotNull"], "$0 is not None"),
    (&["In"], "$0 in $1"),
    (&["NotIn"], "$0 not in $1"),
    (&["Less"], "$0 < $1"),
    (&["LessEqual"], "$0 <= $1"),
    (&["Greater"], "$0 > $1"),
    (&["GreaterEqual"], "$0 >= $1"),
    (&["IsInstance"], "isinstance($0, $1)"),
    (&["CountEqual"], "sorted($0) == sorted($1)"),
    (&["AlmostEqual"], "isclose($0, $1)"),
];

/// `statement`, as a plain `assert` if it is another kind.
pub fn plain_assertion(statement: &str) -> String {
    let respelled = || {
        let tree = checked_tree(statement).ok()?;
        let top = *Source::root(&tree, statement).children().first()?;
        let call = top.children().pop().filter(|_| top.kind() == "expression_statement")?;
        let name = name_of(call)?.strip_prefix("assert")?;
        let meaning = MEANINGS.iter().find(|it| it.0.contains(&name))?.1;
        let arguments = Vec::from_iter(literal::arguments(call.field("arguments")?));
        let mut pieces = meaning.split('$');
        let mut text = format!("assert {}", pieces.next()?);
        for piece in pieces {
            let (_, value) = arguments.get(usize::from(piece.starts_with('1')))?;
            text += &format!("({}){}", value.text(), &piece[1..]);
        }
        for (place, (keyword, value)) in
            arguments.iter().enumerate().filter(|_| name == "AlmostEqual")
        {
            let gap = match (place, keyword.as_str()) {
                (2, "") | (_, "places") => format!("0.5 * 10 ** -({})", value.text()),
                (_, "delta") => value.text().to_owned(),
                _ => continue,
            };
            text.insert_str(text.len() - 1, &format!(", abs_tol={gap}"));
        }
        Some(text)
    };
    respelled().unwrap_or_else(|| statement.to_owned())
}

/// A claim that two numbers are close, or that they are not.
pub struct Closeness<'a> {
    pub sides: [Source<'a>; 2],
    pub is_close: bool,
    /// How far apart they may be, each way in Python, if the student says.
    pub gaps: Vec<String>,
}

impl<'a> Closeness<'a> {
    /// Reads `a == approx(b)` and `isclose(a, b)`.
    pub fn of(node: Source<'a>) -> Option<Closeness<'a>> {
        let (call, other, is_close) = match node.children()[..] {
            _ if name_of(node) == Some("isclose") => (node, None, true),
            [left, right] => {
                let sign = node.file[left.span().end..right.span().start].trim();
                let mut ways = [(bare(left), right), (bare(right), left)].into_iter();
                let (call, other) = ways.find(|it| name_of(it.0) == Some("approx"))?;
                ["==", "!="].contains(&sign).then_some((call, Some(other), sign == "=="))?
            }
            _ => return None,
        };
        let (values, options): (Vec<_>, Vec<_>) =
            literal::arguments(call.field("arguments")?).partition(|it| it.0.is_empty());
        let sides = Vec::from_iter(other.into_iter().chain(values.into_iter().map(|it| it.1)));
        let mut sides: [Source; 2] = sides.try_into().ok()?;
        // The second is worked out twice, and a call may change something.
        sides.sort_by_key(|it| it.descendants().iter().all(|it| it.kind() != "call"));
        let gaps = options.iter().map(|(keyword, value)| match keyword.trim_end_matches("_tol") {
            "abs" => Some(value.text().to_owned()),
            "rel" => Some(format!("({}) * abs({})", value.text(), sides[1].text())),
            _ => None,
        });
        Some(Closeness { sides, is_close, gaps: gaps.collect::<Option<_>>()? })
    }

    /// Python for whether they are close. With no gap of its own, it has a suite's usual one.
    pub fn test(&self) -> String {
        let [one, other] = self.sides.map(Source::text);
        let gap = match &self.gaps[..] {
            [] => format!("max(1e-7, 1e-6 * abs({other}))"),
            [only] => format!("({only})"),
            several => format!("max({})", several.join(", ")),
        };
        format!("abs(({one}) - ({other})) <= {gap}")
    }
}

/// `node`, without the brackets around it.
pub fn bare(node: Source<'_>) -> Source<'_> {
    match node.children()[..] {
        [only] if node.kind() == "parenthesized_expression" => bare(only),
        _ => node,
    }
}

/// The last name of the function that `call` calls.
pub fn name_of(call: Source<'_>) -> Option<&str> {
    call.field("function").map(|it| it.field("attribute").unwrap_or(it).text())
}
