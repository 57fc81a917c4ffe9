//! Scopes in C and C++.

use super::{Binding, Block, Next, Reach, children_but, unless_names, within};
use crate::syntax::c_family::{function_named, inner_declarator};
use crate::syntax::node::Source;
use crate::syntax::{Function, Outline};
use model::Language;

/// Visits one node.
pub fn visit<'a>(
    node: Source<'a>,
    block: Block,
    language: Language,
    outline: &mut Outline,
) -> Next<'a> {
    let children = match node.kind() {
        "preproc_if" if node.field("condition").is_some_and(|test| test.text() == "0") => {
            node.fields("alternative")
        }
        "preproc_if" | "preproc_elif" | "preproc_ifdef" => {
            children_but(node, &["condition", "name"])
        }
        "preproc_def"
        | "preproc_function_def"
        | "using_declaration"
        | "attribute_declaration"
        | "attribute_specifier" => Vec::new(),
        "function_definition" | "lambda_expression" => {
            let mut next =
                within(children_but(node, &["declarator"]), Block::of(node, Reach::Local));
            let mut declarator = node.field("declarator");
            while let Some(outer) = declarator {
                next.extend(within(outer.field("parameters"), Block::of(node, Reach::Local)));
                declarator = inner_declarator(outer);
            }
            return next;
        }
        "template_declaration" => {
            let mut next = within(children_but(node, &["parameters"]), block);
            next.extend(within(node.field("parameters"), Block::of(node, Reach::Local)));
            return next;
        }
        "compound_statement" | "for_statement" | "if_statement" | "while_statement"
        | "switch_statement" | "catch_clause" => {
            return within(node.children(), Block::of(node, Reach::Local));
        }
        "field_declaration_list" => return within(node.children(), Block::of(node, Reach::Member)),
        "for_range_loop" => return declare(node, Block::of(node, Reach::Local), language, outline),
        "enumerator" | "lambda_capture_initializer" => {
            let name = node.field("name").or(node.field("left"));
            outline.bindings.extend(name.map(|name| binding(name, node.span().end, block)));
            children_but(node, &["name", "left"])
        }
        "call_expression" if node.field("function").and_then(function_named).is_some() => {
            declare_by_macro(node, block, outline);
            let object = node.field("function").and_then(|callee| callee.field("argument"));
            let object = object.filter(|it| it.kind() != "qualified_identifier");
            let mut children = unless_names(Vec::from_iter(object));
            children.extend(node.field("arguments"));
            children
        }
        "identifier" | "qualified_identifier" | "template_function" => {
            outline.calls.extend(function_named(node));
            Vec::new()
        }
        "binary_expression"
        | "subscript_expression"
        | "field_expression"
        | "update_expression"
        | "namespace_definition" => unless_names(node.children()),
        _ if node.field("declarator").is_some() => return declare(node, block, language, outline),
        _ => node.children(),
    };
    within(children, block)
}

/// Notes the variables that a declaration has, and returns the expressions in it.
fn declare<'a>(
    node: Source<'a>,
    block: Block,
    language: Language,
    outline: &mut Outline,
) -> Next<'a> {
    let mut rest = children_but(node, &["declarator"]);
    let returns_nothing = node.field("type").is_some_and(|it| it.text() == "void");
    for whole in node.fields("declarator") {
        let mut name = whole;
        let mut parameters = None;
        while name.kind() != "structured_binding_declarator"
            && let Some(inner) = inner_declarator(name)
        {
            rest.extend(name.field("value").into_iter().chain(name.field("size")));
            parameters = name.field("parameters");
            name = inner;
        }
        if let Some(parameters) = parameters {
            if language == Language::C || block.reach != Reach::Local || returns_nothing {
                continue;
            }
            // Inside a function, the parser takes `vector<int> sums(count);` for a prototype.
            let arguments = parameters.children().into_iter().filter_map(|it| it.field("type"));
            outline.calls.extend(arguments.map(|argument| argument.call(None, None)));
        }
        if block.reach == Reach::Global && whole.field("value").is_some() {
            outline.initialisers.push(Function::without_arity(name.text(), whole.span()));
        }
        let names = if name.kind() == "structured_binding_declarator" {
            name.children()
        } else {
            vec![name]
        };
        outline.bindings.extend(names.into_iter().map(|it| binding(it, it.span().end, block)));
    }
    within(rest, block)
}

/// Notes the variable in `REPEAT(i, n)`, if that macro declares its argument.
fn declare_by_macro(call: Source, block: Block, outline: &mut Outline) {
    let (Some(callee), Some(list)) = (call.field("function"), call.field("arguments")) else {
        return;
    };
    for (_, place) in outline.declaring_macros.iter().filter(|(name, _)| name == callee.text()) {
        let name = list.children().get(*place).copied();
        outline.bindings.extend(name.map(|name| binding(name, name.span().start, block)));
    }
}

fn binding(name: Source, from: usize, block: Block) -> Binding {
    let start = if block.reach == Reach::Member { block.start } else { from };
    let name = name.dotted().rsplit('.').next().unwrap_or_default().to_owned();
    Binding { name, span: start..block.end, reach: block.reach, is_function: false }
}
