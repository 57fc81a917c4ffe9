//! Collects the lines and tables of a terminal report.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{PLAIN, QUIET};
use model::text::{one_line, visible};

/// Text for a terminal. Control codes are escaped in whatever is added.
#[derive(Default)]
pub struct Screen(String);

/// One character of a picture.
#[derive(Clone, Copy)]
pub(super) struct Glyph {
    pub character: char,
    pub style: Style,
}

impl Screen {
    /// Adds one line. A line break in `text` is escaped.
    pub fn line(&mut self, style: Style, text: impl AsRef<str>) {
        self.0 += &format!("{style}{}{style:#}\n", one_line(text.as_ref()));
    }

    /// Adds a line of characters that are known to be harmless, without its trailing spaces.
    pub(super) fn glyph_line(&mut self, mut glyphs: Vec<Glyph>) {
        while glyphs.last().is_some_and(|glyph| glyph.character == ' ') {
            glyphs.pop();
        }
        for same_style in glyphs.chunk_by(|left, right| left.style == right.style) {
            let style = same_style[0].style;
            let text: String = same_style.iter().map(|glyph| glyph.character).collect();
            self.0 += &format!("{style}{text}{style:#}");
        }
        self.0.push('\n');
    }

    /// Adds a blank line, unless the screen is empty or already ends in one.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    /// Adds a line after a gap.
    pub fn heading(&mut self, style: Style, text: impl AsRef<str>) {
        self.gap();
        self.line(style, text);
    }

    /// Adds each line of `text`, after `indent` spaces.
    pub fn block(&mut self, indent: usize, text: &str) {
        for line in visible(text).lines() {
            self.0 += &format!("{:indent$}{line}\n", "");
        }
    }

    /// Adds rows, with their cells in columns.
    pub fn table(&mut self, rows: impl IntoIterator<Item = (Style, Vec<String>)>) {
        // Cells are escaped first, because that changes their width.
        let mut escaped_rows = Vec::new();
        for (style, cells) in rows {
            escaped_rows.push((style, cells.iter().map(|cell| one_line(cell)).collect()));
        }
        let widths = column_widths(&escaped_rows);
        for (style, cells) in &escaped_rows {
            self.line(*style, format!("  {}", align(cells, &widths)));
        }
    }

    /// Adds a heading and a table of the first `max_rows` rows, or nothing if there are no rows.
    pub(super) fn section(
        &mut self,
        style: Style,
        title: &str,
        rows: Vec<Vec<String>>,
        max_rows: usize,
    ) {
        if rows.is_empty() {
            return;
        }
        let more = rows.len().saturating_sub(max_rows);
        self.heading(style, title);
        self.table(rows.into_iter().take(max_rows).map(|row| (PLAIN, row)));
        if more > 0 {
            self.line(QUIET, format!("  and {more} more; --verbose lists them"));
        }
    }
}

impl Display for Screen {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Makes each line a row with one cell.
pub(super) fn one_column(lines: &[String]) -> Vec<Vec<String>> {
    lines.iter().map(|line| vec![line.clone()]).collect()
}

fn column_widths(rows: &[(Style, Vec<String>)]) -> Vec<usize> {
    let mut widths = Vec::new();
    for (_, cells) in rows {
        if widths.len() < cells.len() {
            widths.resize(cells.len(), 0);
        }
        for (column, cell) in cells.iter().enumerate() {
            widths[column] = cell.width().max(widths[column]);
        }
    }
    widths
}

/// Pads each cell to its column's width. A number goes to the right, except in the first column.
fn align(cells: &[String], widths: &[usize]) -> String {
    let mut padded = Vec::new();
    for (column, cell) in cells.iter().enumerate() {
        let padding = " ".repeat(widths[column] - cell.width());
        if column > 0 && cell.parse::<f64>().is_ok() {
            padded.push(format!("{padding}{cell}"));
        } else {
            padded.push(format!("{cell}{padding}"));
        }
    }
    padded.join("  ").trim_end().to_owned()
}
