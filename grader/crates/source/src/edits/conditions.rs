//! Edits of a condition as a whole: a half that is missing, or one too many.

use super::donors::is_character;
use super::expressions::{COMPARISONS, operators_of};
use super::{EditKind, Editor, Splice};
use crate::syntax::node::Source;
use model::Language;

/// Each comparison, with the one that differs only where both sides are equal.
const STRICT_AND_NOT: [[&str; 2]; 2] = [["<", "<="], [">", ">="]];
const MIRRORED: [[&str; 2]; 4] = [["<", ">"], [">", "<"], ["<=", ">="], [">=", "<="]];

impl Editor<'_> {
    pub(super) fn condition(&mut self, site: Source) {
        let words = self.words();
        let text = site.text();
        self.add(site, words.never, EditKind::Removal);
        self.add(site, words.always, EditKind::Removal);
        self.add(site, format!("{}({text})", words.not), EditKind::Guess);

        let nodes = site.descendants();
        let operators: Vec<_> = nodes.iter().flat_map(|node| operators_of(*node)).collect();
        let [[less, at_most], [more, at_least]] = STRICT_AND_NOT;
        for pairs in [STRICT_AND_NOT, [[at_most, less], [at_least, more]]] {
            self.add_splices(site, replaced(&operators, &pairs), EditKind::Comparison);
        }
        for &node in &nodes {
            self.halves(node);
        }
        self.bare_alternatives(site, &nodes);
        let comparisons = nodes.iter().filter(|node| is_comparison(**node));
        let mut halves: Vec<_> = comparisons.flat_map(|it| self.by_analogy(*it)).collect();
        // `a < b && b < c` may lack the same test from the other side.
        let mirrored = replaced(&operators, &MIRRORED);
        if mirrored.len() > 1 {
            halves.push(format!("({})", spliced(site, mirrored)));
        }
        for half in halves {
            self.add(site, format!("({text}) {} {half}", words.or), EditKind::Addition);
            self.add(site, format!("({text}) {} {half}", words.and), EditKind::Addition);
        }
        self.bounds(site);
    }

    /// Spells out `a == b || c || d`.
    fn bare_alternatives(&mut self, site: Source, nodes: &[Source]) {
        let words = self.words();
        let is_joint = |it: &Source| {
            operators_of(*it).iter().any(|it| [words.and, words.or].contains(&it.text()))
        };
        let Some(first) = nodes.iter().find(|it| is_comparison(**it)) else { return };
        let Some(right) = first.children().pop() else { return };
        let test = &site.file[first.span().start..right.span().start];
        let operands = nodes.iter().filter(|it| is_joint(it)).filter_map(|it| it.children().pop());
        let bare = operands.filter(|it| !is_comparison(*it) && !is_joint(it));
        let splices = bare.map(|it| (it.span(), format!("{test}{}", it.text())));
        self.add_splices(site, splices.collect(), EditKind::Comparison);
    }

    /// Leaves out either side of an `and` or an `or`, and spells out `a < b < c`.
    fn halves(&mut self, node: Source) {
        let ([operator], [left, right]) = (&operators_of(node)[..], &node.children()[..]) else {
            return;
        };
        let words = self.words();
        let inner = left.children();
        if [words.and, words.or].contains(&operator.text()) {
            self.add(node, left.text(), EditKind::Removal);
            self.add(node, right.text(), EditKind::Removal);
        } else if let (true, Some(middle)) =
            (is_comparison(node) && is_comparison(*left), inner.last())
        {
            let second = format!("{} {} {}", middle.text(), operator.text(), right.text());
            self.add(node, format!("{} && {second}", left.text()), EditKind::Comparison);
        }
    }

    /// Tests like `comparison`, with another constant.
    fn by_analogy(&self, comparison: Source) -> Vec<String> {
        let Some(&right) = comparison.children().last() else { return Vec::new() };
        let test = &comparison.file[comparison.span().start..right.span().start];
        let mut others = Vec::new();
        if is_character(right) || right.text() == "EOF" {
            others.clone_from(&self.donors.characters);
            others.extend(["'\\n'", "'\\0'", "' '"].map(String::from));
            others.extend((self.language != Language::Java).then(|| "EOF".to_owned()));
        }
        // The side that is tested may read input, and must not be worked out twice.
        let test =
            match comparison.descendants().iter().find(|it| it.kind() == "assignment_expression") {
                Some(read) => {
                    let name = read.field("left").map_or("", Source::text);
                    format!("{name} {} ", operators_of(comparison)[0].text())
                }
                None => test.to_owned(),
            };
        others.into_iter().map(|other| format!("{test}{other}")).collect()
    }

    /// A test of one of the condition's variables against another, or against 0.
    fn bounds(&mut self, site: Source) {
        let words = self.words();
        let names = self.names_at(site);
        let used = site.descendants();
        let own = names.iter().filter(|name| used.iter().any(|it| it.text() == **name));
        for name in Vec::from_iter(own.take(2)) {
            for other in names.iter().take(4).chain(&["0"]).filter(|other| *other != name) {
                for (operator, joint) in
                    [("==", words.or), ("!=", words.and), ("<", words.and), (">", words.and)]
                {
                    let test = format!("{name} {operator} {other} {joint} ({})", site.text());
                    self.add(site, test, EditKind::Guess);
                }
            }
        }
    }
}

pub(super) fn is_comparison(node: Source) -> bool {
    operators_of(node).first().is_some_and(|operator| COMPARISONS.contains(&operator.text()))
}

/// For each of `operators` that is the first of a pair, a splice that makes it the second.
fn replaced(operators: &[Source], pairs: &[[&str; 2]]) -> Vec<Splice> {
    let other = |it: &Source| {
        Some((it.span(), pairs.iter().find(|[from, _]| *from == it.text())?[1].to_owned()))
    };
    operators.iter().filter_map(other).collect()
}

/// The text of `node`, with `splices` made.
fn spliced(node: Source, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(span, _)| span.start);
    let (mut text, start) = (node.text().to_owned(), node.span().start);
    for (span, with) in splices.into_iter().rev() {
        text.replace_range(span.start - start..span.end - start, &with);
    }
    text
}
