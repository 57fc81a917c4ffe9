//! Edits of what is fixed before a run starts: types, sizes, macros and globals.

use super::donors::{is_character, is_number, string_content};
use super::literals::nearby_numbers;
use super::{EditKind, Editor, Splice};
use crate::syntax::node::Source;
use crate::syntax::variables::{Access, access, function_around};
use model::Language;
use model::text::{has_word, pattern};

/// A type, one that holds more, and the format of that one for `scanf` and for `printf`.
const WIDER: [(&str, &str, &str, &str); 6] = [
    ("int", "double", "%lf", "%f"),
    ("int", "long long", "%lld", "%lld"),
    ("long", "double", "%lf", "%f"),
    ("float", "double", "%lf", ""),
    ("char", "int", "", ""),
    ("unsigned int", "int", "%d", "%d"),
];

impl Editor<'_> {
    pub(super) fn declaration(&mut self, node: Source) {
        match node.kind() {
            "preproc_def" | "preproc_function_def" => self.macro_body(node),
            // The loop changes a copy of each item.
            "for_range_loop" => {
                if let Some(item) = node.field("declarator").filter(|it| it.kind() == "identifier")
                {
                    self.add(item, format!("&{}", item.text()), EditKind::Type);
                }
            }
            "array_declarator" => {
                if let Some(size) = node.field("size") {
                    self.add(size, format!("{} + 1", size.text()), EditKind::OffByOne);
                    self.add(size, format!("({}) * 100", size.text()), EditKind::Type);
                }
            }
            "declaration" | "local_variable_declaration" | "field_declaration" => {
                self.constants(node);
                self.types(node);
            }
            _ => {}
        }
    }

    /// The values that no site holds, because the compiler may need them.
    fn constants(&mut self, declaration: Source) {
        let is_fixed = ["const", "constexpr", "final", "static"]
            .iter()
            .any(|word| has_word(declaration.text(), word));
        if !is_fixed && function_around(declaration).is_some() {
            return;
        }
        let declarators = declaration.fields("declarator").into_iter();
        let values = declarators.filter_map(|it| it.field("value"));
        for node in values.chain(declaration.field("default_value")).flat_map(Source::descendants) {
            if is_number(node) {
                self.number(node);
            } else if is_character(node) {
                self.character(node);
            }
        }
    }

    /// The parser leaves a macro's body as text.
    fn macro_body(&mut self, definition: Source) {
        let Some(body) = definition.field("value") else { return };
        let code = body.text().split("/*").next().and_then(|it| it.split("//").next());
        let code = code.unwrap_or_default().trim_end();
        let start = body.span().start;
        let tokens = pattern(r#""(?:\\.|[^"])*"|'(?:\\.|[^'])'|[\w.]+|[<>]=?|[-+*/%]"#);
        for token in tokens.find_iter(code).take(20) {
            let text = token.as_str();
            let others = match (text, nearby_numbers(text)) {
                (_, Some(numbers)) => [self.donors.numbers.clone(), numbers].concat(),
                _ if text.starts_with('\'') => self.other_characters(text),
                _ if text.starts_with('"') => {
                    self.donors.strings.iter().map(|it| format!("\"{it}\"")).collect()
                }
                ("<" | "<=" | ">" | ">=", _) => ["<", "<=", ">", ">="].map(String::from).into(),
                ("+" | "-" | "*" | "/" | "%", _) => {
                    ["+", "-", "*", "/", "%"].map(String::from).into()
                }
                _ => Vec::new(),
            };
            for other in others {
                let splice = (start + token.start()..start + token.end(), other);
                self.add_splices(body, vec![splice], EditKind::Constant);
            }
        }
        if code.contains(['+', '-', '*', '/', '?']) {
            let mut bracketed = code.to_owned();
            for name in definition.field("parameters").map(Source::children).unwrap_or_default() {
                let word = pattern(&format!(r"\b{}\b", name.text().replace('$', "")));
                bracketed = word.replace_all(&bracketed, "($0)").into_owned();
            }
            let splice = (start..start + code.len(), format!("({bracketed})"));
            self.add_splices(body, vec![splice], EditKind::Operator);
        }
    }

    /// Gives one variable, or two, a type that holds more.
    fn types(&mut self, declaration: Source) {
        let (Some(kind), Some(block)) = (declaration.field("type"), declaration.parent()) else {
            return;
        };
        let declarators = declaration.fields("declarator");
        let is_plain = declaration.span().start == kind.span().start && declarators.len() <= 8;
        if !is_plain || !super::layout::is_block(block) {
            return;
        }
        let mut choices: Vec<_> = declarators.iter().map(|it| vec![*it]).collect();
        for (place, one) in declarators.iter().enumerate().filter(|_| declarators.len() <= 4) {
            choices.extend(declarators[place + 1..].iter().map(|other| vec![*one, *other]));
        }
        for &(_, wider, read, printed) in WIDER.iter().filter(|it| it.0 == kind.text()) {
            let wider = if self.language == Language::Java {
                wider.trim_end_matches(" long")
            } else {
                wider
            };
            for chosen in &choices {
                let is_chosen = |it: &Source| chosen.iter().any(|one| one.span() == it.span());
                let each = declarators.iter().map(|it| {
                    format!("{} {};", if is_chosen(it) { wider } else { kind.text() }, it.text())
                });
                let mut splices = vec![(declaration.span(), Vec::from_iter(each).join(" "))];
                let (mut shown, mut edit_kind) = (None, EditKind::Type);
                for name in mentions(block, declaration, chosen) {
                    let is_read = access(self.language, name) == Access::Lends;
                    shown = shown.or(is_read.then_some(name));
                    splices.extend(with_format(name, if is_read { read } else { printed }));
                    if let Some(splice) = as_digit(name) {
                        // A number that is read as one character is a likely slip.
                        edit_kind = EditKind::Operator;
                        splices.push(splice);
                    }
                }
                self.add_splices(shown.unwrap_or(declaration), splices, edit_kind);
            }
        }
    }
}

/// Where `block` names one of `declarators`, after their declaration.
fn mentions<'a>(block: Source<'a>, declaration: Source, declarators: &[Source]) -> Vec<Source<'a>> {
    let name_of = |it: &Source| {
        crate::syntax::variables::name_and_shape(*it).map(|(name, _)| name.to_owned())
    };
    let names: Vec<_> = declarators.iter().filter_map(name_of).collect();
    let mut nodes = block.descendants();
    nodes.retain(|it| {
        it.kind() == "identifier"
            && it.span().start >= declaration.span().end
            && names.iter().any(|name| name == it.text())
    });
    nodes
}

/// Gives `name` another `format`, in the `scanf` or `printf` that it is an argument of.
fn with_format(name: Source, format: &str) -> Option<Splice> {
    let mut around = std::iter::successors(Some(name), |inner| inner.parent()).take(4);
    let argument =
        around.find(|it| it.parent().is_some_and(|list| list.kind() == "argument_list"))?;
    let arguments = argument.parent()?.children();
    let content = string_content(arguments[0]).filter(|_| !format.is_empty())?;
    let place = arguments.iter().position(|it| it.span() == argument.span())?.checked_sub(1)?;
    let slot = pattern(r"%[\d.]*l*[a-zA-Z]").find_iter(content).nth(place)?.range();
    let start = arguments[0].span().start + 1;
    Some((start + slot.start..start + slot.end, format.to_owned()))
}

/// A character that was turned into a digit's value needs that no more.
fn as_digit(name: Source) -> Option<Splice> {
    let difference = name.parent()?;
    let rest = difference.text().strip_prefix(name.text())?.replace(' ', "");
    ["-'0'", "-48"].contains(&rest.as_str()).then(|| (difference.span(), name.text().to_owned()))
}
