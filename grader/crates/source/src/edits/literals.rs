//! Edits of a number, a character or a string.

use super::donors::{is_character, is_number, string_content};
use super::{EditKind, Editor};
use crate::syntax::node::Source;
use crate::syntax::sites::Role;
use crate::syntax::variables::function_around;
use model::Language;

/// Pieces of a format, each with one that it is mistaken for.
const READ_FORMATS: [(&str, &str); 8] = [
    ("%s", "%[^\\n]"),
    ("%c", " %c"),
    ("\\n", ""),
    ("%f", "%lf"),
    ("%lf", "%f"),
    ("%d", "%ld"),
    ("%i", "%d"),
    (",", ""),
];
const PRINT_FORMATS: [(&str, &str); 6] =
    [("%d", "%f"), ("%f", "%d"), ("%d", "%ld"), ("%d", "%c"), ("%c", "%d"), ("%d", "%02d")];

impl Editor<'_> {
    /// The edits at one node of a site.
    pub(super) fn literal(&mut self, node: Source, role: &Role) {
        if is_number(node) {
            self.number(node);
            self.first_extreme(node);
            for name in self.names_at(node) {
                self.add_everywhere(node, name, EditKind::Guess);
            }
        } else if is_character(node) {
            self.character(node);
        } else if let Some(content) = string_content(node) {
            self.string(node, content, role);
        }
    }

    pub(super) fn number(&mut self, node: Source) {
        let Some(values) = nearby_numbers(node.text()) else { return };
        // Two minus signs in a row would be another operator.
        let follows_minus = node.file[..node.span().start].ends_with('-');
        for value in values {
            let value = if follows_minus { format!("({value})") } else { value };
            self.add(node, value, EditKind::Constant);
        }
        let is_plain = ["0", "1"].contains(&node.text());
        // An hour is 60 * 60 seconds, however the reference spells it.
        let small = self.donors.numbers.iter().filter_map(|it| it.parse::<u8>().ok());
        let squares =
            small.filter(|_| node.text().len() > 2).map(|it| u32::from(it).pow(2).to_string());
        for other in Vec::from_iter(self.donors.numbers.iter().cloned().chain(squares)) {
            self.add_everywhere(
                node,
                &other,
                if is_plain { EditKind::Guess } else { EditKind::Constant },
            );
        }
        if node.text().len() == 1 && self.language != Language::Python {
            self.add(node, format!("'{}'", node.text()), EditKind::Guess);
        }
    }

    /// A largest or a smallest value must not start at just any number.
    fn first_extreme(&mut self, number: Source) {
        let sets =
            |it: Source| it.kind().ends_with("declarator") || it.kind().starts_with("assignment");
        if !number.parent().is_some_and(sets)
            || !(number.is_field("value") || number.is_field("right"))
        {
            return;
        }
        let visible = self.variables.visible_at(number.span().start).into_iter();
        let lists = visible.filter(|it| is_flat_list(&it.kind));
        let firsts = Vec::from_iter(lists.take(3).map(|list| format!("{}[0]", list.name)));
        for other in firsts.into_iter().chain(["-2147483647", "2147483647"].map(String::from)) {
            self.add(number, other, EditKind::Constant);
        }
    }

    /// Replaces a number, and also tries that on all its copies in the function.
    fn add_everywhere(&mut self, number: Source, with: &str, kind: EditKind) {
        self.add(number, with, kind);
        if ["0", "1"].contains(&number.text()) {
            return;
        }
        let mut copies = function_around(number).map(Source::descendants).unwrap_or_default();
        copies.retain(|it| is_number(*it) && it.text() == number.text());
        if copies.len() > 1 && copies[0].span() == number.span() {
            let splices = copies.iter().map(|it| (it.span(), with.to_owned()));
            self.add_splices(number, splices.collect(), kind);
        }
    }

    pub(super) fn character(&mut self, node: Source) {
        // Whoever ends a string with it meant no other character.
        if node.text() == "'\\0'"
            && node.parent().is_some_and(|it| it.kind() == "assignment_expression")
        {
            return;
        }
        for other in self.other_characters(node.text()) {
            self.add(node, other, EditKind::Constant);
        }
    }

    /// What may have been meant by a character, which has its quotes.
    pub(super) fn other_characters(&self, text: &str) -> Vec<String> {
        let mut others = self.donors.characters.clone();
        if let [b'\'', byte, b'\''] = *text.as_bytes() {
            let near = [byte.wrapping_sub(1), byte.wrapping_add(1), byte ^ 0x20];
            let near = near.into_iter().filter(u8::is_ascii_alphanumeric);
            others.extend(near.map(|it| format!("'{}'", char::from(it))));
            others.extend(byte.is_ascii_digit().then(|| char::from(byte).to_string()));
        }
        others.extend(["'\\0'", "'\\n'", "' '"].map(String::from));
        others
    }

    fn string(&mut self, node: Source, content: &str, role: &Role) {
        let call = node.parent().and_then(Source::parent).and_then(|it| it.field("function"));
        let is_read = call.is_some_and(|name| name.text().ends_with("scanf"));
        let formats = if is_read { &READ_FORMATS[..] } else { &PRINT_FORMATS };
        let mut others = Vec::new();
        for (from, to) in formats.iter().filter(|(from, _)| content.contains(from)) {
            others.extend([content.replace(from, to), content.replacen(from, to, 1)]);
        }
        if is_read && content.contains("%s") {
            let sizes = self.donors.numbers.iter().filter_map(|it| it.parse::<u16>().ok());
            others.extend(
                sizes.map(|it| content.replace("%s", &format!("%{}[^\\n]", it.max(2) - 1))),
            );
        }
        if !is_read {
            let slots = |text: &str| text.matches('%').count();
            // A format may leave arguments unused, but must not ask for more.
            let fitting = self.donors.strings.iter().filter(|it| slots(it) <= slots(content));
            others.extend(fitting.cloned());
            others.extend(
                self.donors
                    .characters
                    .iter()
                    .filter(|_| content.len() == 1)
                    .map(|character| character[1..character.len() - 1].to_owned()),
            );
        }
        if !is_read && *role == Role::Print {
            others.extend(["\\n", " "].map(|end| format!("{content}{end}")));
        }
        // A string that is only compared may lack one of its letters.
        if !is_read && *role == Role::Condition {
            let letters = self.donors.characters.iter().map(|it| &it[1..it.len() - 1]);
            others.extend(letters.map(|letter| format!("{content}{letter}")));
            others.push(content.chars().skip(1).collect());
        }
        let quote = &node.text()[..1];
        for other in others.into_iter().filter(|it| !it.contains(quote)) {
            self.add(node, format!("{quote}{other}{quote}"), EditKind::Text);
        }
    }
}

/// Whether a variable of this type may be a list of numbers. In Python, any may.
fn is_flat_list(kind: &str) -> bool {
    let depth = kind.matches(['*', '[']).count() + kind.matches("vector<").count();
    kind.is_empty()
        || (depth == 1 && ["int", "long", "float", "double"].iter().any(|it| kind.contains(it)))
}

/// The numbers that are one slip from `text`. `None` unless it is in plain decimal.
pub(super) fn nearby_numbers(text: &str) -> Option<Vec<String>> {
    if let Ok(value) = text.parse::<i32>().map(i64::from) {
        let others = [value + 1, value - 1, 0, -value, value * 10, value / 10];
        return Some(others.iter().map(i64::to_string).collect());
    }
    let value = text.parse::<f64>().ok().filter(|it| it.is_finite() && text.contains('.'))?;
    Some([value + 1.0, 0.0, value * 10.0, value / 10.0].map(|it| format!("{it:?}")).into())
}
