//! Text for spreadsheets.

use crate::text::one_line;

/// A cell that a spreadsheet shows as text, and never works out as a formula.
pub fn inert(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

pub fn write(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    separator: u8,
) -> Vec<u8> {
    let mut text = String::new();
    for row in rows {
        // A spreadsheet may split on any of these, whichever one the file uses.
        let cell = |cell: String| match cell.contains([',', ';', '\t', '|', '"', '\n', '\r']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell,
        };
        text +=
            &row.into_iter().map(cell).collect::<Vec<_>>().join(&char::from(separator).to_string());
        text.push('\n');
    }
    // Without a byte-order mark, Excel garbles whatever is not ASCII.
    if text.is_ascii() { text.into() } else { format!("\u{feff}{text}").into() }
}
