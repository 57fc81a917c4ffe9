//! Writes CSV text for spreadsheets.

use model::text::one_line;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A cell that a spreadsheet shows as text, and never evaluates as a formula.
pub fn inert(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// The bytes of a CSV file. Pass any text from students through [`inert`] first.
pub fn write(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    separator: u8,
) -> Vec<u8> {
    let separator = char::from(separator).to_string();
    let mut text = String::new();
    for row in rows {
        let cells: Vec<_> = row.into_iter().map(quote_if_needed).collect();
        text.push_str(&cells.join(&separator));
        text.push('\n');
    }
    // Without a byte-order mark, Excel misreads whatever is not ASCII.
    if !text.is_ascii() {
        text.insert(0, BYTE_ORDER_MARK);
    }
    text.into_bytes()
}

fn quote_if_needed(cell: String) -> String {
    // A spreadsheet may split on any of these separators, whichever one the file uses.
    if cell.contains([',', ';', '\t', '|', '"', '\n', '\r']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}
