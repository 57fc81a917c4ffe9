//! Adds, removes and moves whole statements, in braces or by their indents.

use super::{EditKind, Editor, Place, Splice};
use crate::syntax::node::Source;
use model::Language;

pub(super) fn is_block(node: Source) -> bool {
    matches!(node.kind(), "compound_statement" | "block" | "module")
}

/// The statements of a body, which may be one with no braces.
pub(super) fn statements_in(body: Source) -> Vec<Source> {
    if is_block(body) { body.children() } else { vec![body] }
}

/// The space before a node that starts its line.
fn indent_of(node: Source<'_>) -> Option<&str> {
    let before = node.file[..node.span().start].rsplit('\n').next()?;
    before.trim().is_empty().then_some(before)
}

/// A statement's text, as it would be with no indent.
pub(super) fn unindented(statement: Source) -> String {
    statement.text().replace(&format!("\n{}", indent_of(statement).unwrap_or_default()), "\n")
}

impl Editor<'_> {
    pub(super) fn insert_before(&mut self, anchor: Source, text: &str, kind: EditKind) {
        if let Some(splice) = self.beside(anchor, Place::Before, text) {
            self.add_at(anchor, Place::Before, vec![splice], kind);
        }
    }

    pub(super) fn insert_after(&mut self, anchor: Source, text: &str, kind: EditKind) {
        if let Some(splice) = self.beside(anchor, Place::After, text) {
            self.add_at(anchor, Place::After, vec![splice], kind);
        }
    }

    /// Moves `moved` to one `side` of `anchor`, which may hold it.
    pub(super) fn move_beside(&mut self, moved: Source, side: Place, anchor: Source) {
        // Its name would be lost to the statements after it.
        if moved.kind().ends_with("declaration") || moved.kind().ends_with("definition") {
            return;
        }
        self.move_as(moved, &unindented(moved), side, anchor);
    }

    /// Takes out `moved`, and puts `text` to one `side` of `anchor`.
    pub(super) fn move_as(&mut self, moved: Source, text: &str, side: Place, anchor: Source) {
        let Some((span, with)) = self.beside(anchor, side, text) else { return };
        let (gone, nothing) = self.removed(moved);
        let splices = if span.contains(&gone.start) {
            // `with` holds the anchor's text, and that holds the statement.
            let Some(offset) = with.rfind(anchor.text()) else { return };
            let start = offset + gone.start - span.start;
            vec![(span, format!("{}{nothing}{}", &with[..start], &with[start + gone.len()..]))]
        } else {
            vec![(span, with), (gone, nothing)]
        };
        self.add_at(moved, Place::Moved, splices, EditKind::Layout);
    }

    /// Takes out a statement, and its line if it has one to itself and is not all of a body.
    fn removed(&self, statement: Source) -> Splice {
        let span = statement.span();
        let has_neighbours = statement.kind() == "else_clause"
            || statement.parent().is_some_and(|it| is_block(it) && it.children().len() > 1);
        let ends_line =
            statement.file[span.end..].lines().next().is_none_or(|it| it.trim().is_empty());
        match indent_of(statement) {
            Some(_) if has_neighbours && ends_line => {
                let before = statement.file[..span.start].trim_end_matches([' ', '\t']);
                let line_end =
                    before.strip_suffix('\n').map(|it| it.strip_suffix('\r').unwrap_or(it));
                (line_end.unwrap_or(before).len()..span.end, String::new())
            }
            _ if statement.kind() == "else_clause" => (span, String::new()),
            _ => (span, self.words().nothing.to_owned()),
        }
    }

    /// `anchor` with `text`, which has no indent, on one `side`.
    fn beside(&self, anchor: Source, side: Place, text: &str) -> Option<Splice> {
        let line_end = if anchor.file.contains("\r\n") { "\r\n" } else { "\n" };
        let (gap, text) = match indent_of(anchor) {
            Some(indent) => {
                (format!("{line_end}{indent}"), text.replace('\n', &format!("\n{indent}")))
            }
            None if self.language == Language::Python => return None,
            None => (" ".to_owned(), text.to_owned()),
        };
        let both = match side {
            Place::Before => format!("{text}{gap}{}", anchor.text()),
            _ => format!("{}{gap}{text}", anchor.text()),
        };
        let has_neighbours = anchor.parent().is_some_and(|parent| {
            is_block(parent)
                || matches!(parent.kind(), "case_statement" | "switch_block_statement_group")
        });
        Some((anchor.span(), if has_neighbours { both } else { format!("{{ {both} }}") }))
    }
}
