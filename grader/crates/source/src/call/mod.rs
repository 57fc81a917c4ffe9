//! Reads a call: a few statements in Python's spelling, which use the student's functions.

mod assertion;
mod data;
mod frameworks;
mod literal;
mod names;
mod test_file;

use std::ops::Range;

pub use assertion::{Claim, Known, call_and_claim, in_python, respelled};
pub use data::{Need, fits_in, needs};
pub use literal::parse_value;
pub use names::NameUses;
pub use test_file::{TestLine, test_lines};

use crate::syntax::node::Source;
use crate::syntax::parser;
use model::text::{clip, quote};
use model::{Language, Value};

/// The most bytes in one call, and in one value.
pub const LONGEST_TEXT: usize = 4 << 20;
/// Nothing may be nested deeper than this.
const DEEPEST: usize = 120;

/// One statement of a call.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Where it is in the call, in bytes.
    pub span: Range<usize>,
    /// The variable that it sets, if it is `NAME = EXPRESSION`.
    pub target: Option<String>,
    /// Whether it is an expression, whose value is therefore compared.
    pub is_shown: bool,
    pub expression: Expression,
}

#[derive(Clone, Debug)]
pub enum Expression {
    /// A value, and where it is written.
    Literal(Value, Range<usize>),
    Name(String),
    Call(Call),
    Field(Box<Expression>, String),
    /// `xs[1]`, which counts from the end if it is negative.
    Item(Box<Expression>, i128),
    /// `xs[1:3]`.
    Slice(Box<Expression>, Option<i128>, Option<i128>),
    /// Python that only Python can run, with the expressions inside it.
    Other(Vec<Expression>),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// What stands before the dot.
    pub receiver: Option<Box<Expression>>,
    pub name: String,
    /// Each has its keyword, or an empty text.
    pub arguments: Vec<(String, Expression)>,
}

impl Statement {
    /// The call that it makes last, if that is what it is.
    pub fn call(&self) -> Option<&Call> {
        self.expression.as_call()
    }
}

impl Expression {
    pub fn as_call(&self) -> Option<&Call> {
        if let Expression::Call(call) = self { Some(call) } else { None }
    }

    /// It, and each expression inside it, in the order of the text.
    pub fn walk(&self) -> Vec<&Expression> {
        let inside = match self {
            Expression::Literal(..) | Expression::Name(_) => Vec::new(),
            Expression::Call(call) => {
                let arguments = call.arguments.iter().map(|(_, argument)| argument);
                call.receiver.as_deref().into_iter().chain(arguments).collect()
            }
            Expression::Field(of, _) | Expression::Item(of, _) | Expression::Slice(of, ..) => {
                vec![&**of]
            }
            Expression::Other(inside) => inside.iter().collect(),
        };
        std::iter::once(self).chain(inside.into_iter().flat_map(Expression::walk)).collect()
    }

    /// The variable that it reads, whole or in part.
    pub fn variable(&self) -> Option<&str> {
        match self {
            Expression::Name(name) => Some(name),
            Expression::Item(of, _) | Expression::Slice(of, ..) => of.variable(),
            _ => None,
        }
    }
}

/// The statements of a call. The error says what is wrong with it.
pub fn parse(text: &str) -> Result<Vec<Statement>, String> {
    let tree = checked_tree(text)?;
    let statements = Source::root(&tree, text).children();
    if statements.is_empty() {
        return Err("it is empty".to_owned());
    }
    Ok(statements.into_iter().map(statement).collect())
}

/// The text of each statement. It works out no value.
pub fn split(text: &str) -> Option<Vec<&str>> {
    let tree = checked_tree(text).ok()?;
    Some(Source::root(&tree, text).children().iter().map(|it| &text[it.span()]).collect())
}

/// What a call has in common with its other spellings: other spaces, quotes, comments and variables.
pub fn gist(text: &str) -> Option<String> {
    let statements = parse(text).ok()?;
    let variables = Vec::from_iter(statements.iter().filter_map(|it| it.target.as_ref()));
    let word = |expression: &Expression| match expression {
        Expression::Literal(value, _) => {
            let value = value.clone().sorted();
            let words = value.walk().map(|it| match (it.number(), it.inside().len()) {
                (Some(number), _) => number.to_string(),
                (_, 0) => it.to_string(),
                (_, items) => format!("[{items}]"),
            });
            Vec::from_iter(words).join(",")
        }
        Expression::Name(name) => match variables.iter().position(|it| *it == name) {
            Some(place) => format!("${place}"),
            None => name.clone(),
        },
        Expression::Call(Call { name, .. }) | Expression::Field(_, name) => name.clone(),
        Expression::Item(..) | Expression::Slice(..) | Expression::Other(_) => String::new(),
    };
    Some(Vec::from_iter(statements.iter().flat_map(|it| it.expression.walk()).map(word)).join(" "))
}

/// The docstrings of a Python file, each at its own line. All else is left out.
pub fn docstrings(file: &str) -> String {
    let mut text = String::new();
    let Some(tree) = crate::syntax::parse(Language::Python, file) else { return text };
    for node in Source::root(&tree, file).descendants() {
        if let ("expression_statement", [only]) = (node.kind(), &node.children()[..])
            // Working out any other value could fill our memory.
            && only.kind().ends_with("string")
            && let Some(Value::Text(docstring)) = literal::value(*only)
        {
            let before = (node.line() as usize - 1).saturating_sub(text.matches('\n').count());
            text += &format!("{}{docstring}\n\n", "\n".repeat(before));
        }
    }
    text
}

fn checked_tree(text: &str) -> Result<tree_sitter::Tree, String> {
    if text.len() > LONGEST_TEXT {
        return Err(format!("it is over the limit of {} MiB", LONGEST_TEXT >> 20));
    }
    let tree = parser(Language::Python).and_then(|mut parser| parser.parse(text, None));
    let tree = tree.ok_or("it cannot be parsed")?;
    let mut unvisited = vec![(tree.root_node(), 0)];
    while let Some((node, depth)) = unvisited.pop() {
        if node.is_error() || node.is_missing() {
            let line = text.lines().nth(node.start_position().row).unwrap_or(text);
            return Err(format!("{} is not valid in Python's spelling", quote(&clip(line, 60))));
        }
        // A map has two nodes for each level.
        if depth > 2 * DEEPEST {
            return Err("it is nested too deeply".to_owned());
        }
        unvisited.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
    }
    Ok(tree)
}

fn statement(node: Source) -> Statement {
    let other =
        |expression| Statement { span: node.span(), target: None, is_shown: false, expression };
    if node.kind() != "expression_statement" {
        return other(Expression::Other(inside(node)));
    }
    let [only] = node.children()[..] else {
        return Statement { is_shown: true, ..other(Expression::Other(inside(node))) };
    };
    match (only.kind(), only.field("left"), only.field("right")) {
        ("assignment", Some(left), Some(right)) if left.kind() == "identifier" => {
            Statement { target: Some(left.text().to_owned()), ..other(expression(right)) }
        }
        ("assignment" | "augmented_assignment", ..) => other(Expression::Other(inside(only))),
        _ => Statement { is_shown: true, ..other(expression(only)) },
    }
}

fn inside(node: Source) -> Vec<Expression> {
    node.children().into_iter().map(expression).collect()
}

fn expression(node: Source) -> Expression {
    // `f(1)` may be a struct's value, but only the signatures can tell.
    let value = literal::value(node).filter(|value| !matches!(value, Value::Object { .. }));
    if let Some(value) = value {
        return Expression::Literal(value, node.span());
    }
    let of = |name| Some(Box::new(expression(node.field(name)?)));
    let known = match node.kind() {
        "identifier" => Some(Expression::Name(node.text().to_owned())),
        "parenthesized_expression" => node.children().pop().map(expression),
        "call" => call(node).map(Expression::Call),
        "attribute" => {
            let name = node.field("attribute").map(|name| name.text().to_owned());
            name.and_then(|name| Some(Expression::Field(of("object")?, name)))
        }
        "subscript" => subscript(node),
        _ => None,
    };
    known.unwrap_or_else(|| Expression::Other(inside(node)))
}

fn call(node: Source) -> Option<Call> {
    let function = node.field("function")?;
    let list = node.field("arguments").filter(|list| list.kind() == "argument_list")?;
    let (receiver, name) = match function.kind() {
        "identifier" => (None, function),
        "attribute" => (function.field("object"), function.field("attribute")?),
        _ => return None,
    };
    let arguments = literal::arguments(list).map(|(keyword, value)| (keyword, expression(value)));
    Some(Call {
        receiver: receiver.map(|receiver| Box::new(expression(receiver))),
        name: name.text().to_owned(),
        arguments: arguments.collect(),
    })
}

fn subscript(node: Source) -> Option<Expression> {
    let [index] = node.fields("subscript")[..] else { return None };
    let of = || Some(Box::new(expression(node.field("value")?)));
    if let Some(Value::Int(place)) = literal::value(index) {
        return Some(Expression::Item(of()?, place));
    }
    let (from, to) = index.text().split_once(':').filter(|_| index.kind() == "slice")?;
    let end = |text: &str| match text.trim() {
        "" => Some(None),
        number => number.parse().ok().map(Some),
    };
    let (from, to) = (end(from)?, end(to)?);
    Some(Expression::Slice(of()?, from, to))
}
