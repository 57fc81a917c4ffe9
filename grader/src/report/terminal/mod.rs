//! Reports for a terminal. Colour only repeats what the words say, and is dropped in a pipe.

mod audit;
mod class;
mod explanation;
pub mod picture;
mod submission;

use anstyle::{AnsiColor, Style};
pub use audit::audit;
pub use class::class;
pub use explanation::explanation;
pub use submission::submission;
use unicode_width::UnicodeWidthStr;

use crate::text::{one_line, visible};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WAITING: Style = AnsiColor::Yellow.on_default();
pub const HEADING: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();

/// Text on its way to a terminal. Whatever is added is made harmless first.
#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn line(&mut self, style: Style, text: impl AsRef<str>) {
        self.0 += &format!("{style}{}{style:#}\n", one_line(text.as_ref()));
    }

    /// A line of characters that are known to be harmless, each in its own style.
    fn spans(&mut self, glyphs: impl Iterator<Item = (char, Style)>) {
        let mut glyphs: Vec<_> = glyphs.collect();
        glyphs.truncate(
            glyphs.iter().rposition(|&(glyph, _)| glyph != ' ').map_or(0, |last| last + 1),
        );
        for run in glyphs.chunk_by(|a, b| a.1 == b.1) {
            let (style, text): (_, String) =
                (run[0].1, run.iter().map(|&(glyph, _)| glyph).collect());
            self.0 += &format!("{style}{text}{style:#}");
        }
        self.0.push('\n');
    }

    /// Leaves one blank line, unless at the top.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, style: Style, text: impl AsRef<str>) {
        self.gap();
        self.line(style, text);
    }

    pub fn block(&mut self, indent: usize, text: &str) {
        for line in visible(text).lines() {
            self.0 += &format!("{:indent$}{line}\n", "");
        }
    }

    /// Lines the cells up in columns. Numbers go to the right.
    pub fn table(&mut self, rows: impl IntoIterator<Item = (Style, Vec<String>)>) {
        let clean = |(style, cells): (Style, Vec<String>)| {
            (style, cells.iter().map(|cell| one_line(cell)).collect())
        };
        let rows: Vec<(Style, Vec<String>)> = rows.into_iter().map(clean).collect();
        let width = |column: usize| {
            rows.iter().filter_map(|(_, cells)| Some(cells.get(column)?.width())).max()
        };
        let widths: Vec<_> = (0..).map_while(width).collect();
        for (style, cells) in &rows {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let space = " ".repeat(width - cell.width());
                let is_number = column > 0 && cell.parse::<f64>().is_ok();
                if is_number { space + cell } else { format!("{cell}{space}") }
            });
            self.line(*style, format!("  {}", padded.collect::<Vec<_>>().join("  ").trim_end()));
        }
    }

    /// A heading and its first `most` rows, or nothing if there are none.
    fn section(&mut self, style: Style, title: &str, rows: Vec<Vec<String>>, most: usize) {
        if rows.is_empty() {
            return;
        }
        let more = rows.len().saturating_sub(most);
        self.heading(style, title);
        self.table(rows.into_iter().take(most).map(|row| (PLAIN, row)));
        if more > 0 {
            self.line(QUIET, format!("  and {more} more; --verbose lists them"));
        }
    }
}

impl std::fmt::Display for Screen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
