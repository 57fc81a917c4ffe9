//! Outlines C and C++, and finds their scopes.

use super::node::{Inside, Scope, Source};
use super::scopes::{Binding, Block, Next, Reach, children_but, unless_names, within};
use super::{Call, Function, Outline, outline};
use model::Language;

pub fn visit<'a>(node: Source<'a>, outline: &mut Outline, language: Language) -> Inside<'a> {
    match node.kind() {
        "preproc_if" if node.field("condition").is_some_and(|test| test.text() == "0") => {
            return Inside { children: node.fields("alternative"), scope: node.scope };
        }
        "preproc_include" => {
            let path = node.field("path").map_or("", Source::text);
            outline.includes.push(node.include(path.trim_matches(['<', '>', '"'])));
        }
        "preproc_def" | "preproc_function_def" => add_macro(node, outline, language),
        "function_definition" => {
            outline.functions.extend(function(node, language));
            return node.inside(Scope::Function);
        }
        "class_specifier" | "struct_specifier" | "enum_specifier" | "namespace_definition"
            if node.field("body").is_some() =>
        {
            outline.types.extend(node.field("name").map(|name| name.text().to_owned()));
            let is_class = node.kind() != "namespace_definition";
            return node.inside(if is_class { Scope::Class } else { node.scope });
        }
        "declaration" | "parameter_declaration" | "field_declaration" => {
            add_variables(node, outline)
        }
        "namespace_alias_definition" => {
            if let [name, .., target] = node.children()[..] {
                outline.aliases.insert(name.dotted(), target.dotted());
            }
        }
        "call_expression" => outline.calls.extend(call(node)),
        _ => {}
    }
    node.inside(node.scope)
}

fn call(node: Source) -> Option<Call> {
    let arguments = node.field("arguments").map(|list| list.children().len());
    Some(Call { arguments, ..function_named(node.field("function")?)? })
}

/// The function that an expression names, if it is a plain name with or without an owner.
fn function_named(mut callee: Source) -> Option<Call> {
    let mut receiver: Vec<String> = Vec::new();
    loop {
        callee = match callee.kind() {
            "parenthesized_expression" | "pointer_expression" => *callee.children().first()?,
            "template_function" | "template_method" => callee.field("name")?,
            "qualified_identifier" => {
                receiver.extend(callee.field("scope").map(Source::outer_type));
                callee.field("name")?
            }
            "field_expression" => {
                receiver.push(callee.field("argument")?.dotted());
                callee.field("field")?
            }
            "identifier" | "field_identifier" => break,
            _ => return None,
        };
    }
    let receiver = if receiver.is_empty() { None } else { Some(receiver.join(".")) };
    Some(callee.call(receiver, None))
}

/// The node inside a declarator, such as `f(int)` in `*f(int)`.
fn inner_declarator(node: Source) -> Option<Source> {
    match node.kind() {
        "reference_declarator" | "parenthesized_declarator" => node.children().pop(),
        _ => node.field("declarator"),
    }
}

fn function(node: Source, language: Language) -> Option<Function> {
    let mut declarator = node.field("declarator")?;
    while declarator.kind() != "function_declarator" {
        declarator = inner_declarator(declarator)?;
    }
    let full_name = declarator.field("declarator")?.dotted();
    let list = declarator.field("parameters")?;
    let mut parameters = list.children();
    parameters.retain(|parameter| parameter.text() != "void");
    let fewest = parameters.iter().filter(|one| one.kind() == "parameter_declaration").count();
    let most = if list.text().contains("...") { usize::MAX } else { parameters.len() };
    Some(Function {
        name: full_name.rsplit('.').next()?.to_owned(),
        is_method: node.scope == Scope::Class || full_name.contains('.'),
        arity: if language == Language::Cpp { Some(fewest..=most) } else { None },
        span: node.node.byte_range(),
    })
}

fn add_variables(node: Source, outline: &mut Outline) {
    let Some(type_name) = node.field("type").map(Source::outer_type) else { return };
    for mut declarator in node.fields("declarator") {
        let mut has_defaults = false;
        while let Some(inner) = inner_declarator(declarator) {
            has_defaults |=
                declarator.field("parameters").is_some_and(|list| list.text().contains('='));
            declarator = inner;
        }
        let name = declarator.text().to_owned();
        // Only a prototype shows the default arguments, and so how few a call may have.
        if has_defaults {
            outline.with_default_arguments.push(name.clone());
        }
        outline.variables.insert(name, type_name.clone());
    }
}

/// The parser leaves a macro's body as text. It is parsed as code, at the line of the `#define`.
fn add_macro(node: Source, found: &mut Outline, language: Language) {
    let (Some(name), Some(body)) = (node.field("name"), node.field("value")) else { return };
    // Without a `#`, it cannot hold another macro.
    let code = body.text().replace(['\\', '#'], " ");
    let inside = outline(language, &format!("void f() {{ {code}\n; }}")).unwrap_or_default();
    let parameters = node.field("parameters").map(Source::children).unwrap_or_default();
    let mut own: Vec<_> = parameters.into_iter().map(Source::text).collect();
    for binding in inside.bindings.iter().filter(|it| !it.is_function) {
        match own.iter().position(|parameter| *parameter == binding.name) {
            Some(place) => found.declaring_macros.push((name.text().to_owned(), place)),
            // The variable is wherever the macro is used, which may be in another file.
            None => found.bindings.push(Binding {
                name: binding.name.clone(),
                span: node.span(),
                reach: Reach::Global,
                is_function: false,
            }),
        }
    }
    own.extend(inside.bindings.iter().map(|binding| binding.name.as_str()));
    for call in inside.calls {
        if call.receiver.is_some() || !own.contains(&call.name.as_str()) {
            found.calls.push(Call { line: node.line(), offset: node.span().start, ..call });
        }
    }
    found.macros.push(Function::without_arity(name.text(), node.span()));
}

/// Notes the names that one node declares, or uses as values.
pub fn visit_scopes<'a>(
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
