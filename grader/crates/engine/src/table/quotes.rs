//! Finds a quote that is not closed. A CSV reader would take the rows after it for one cell.

/// Where the scan is in a cell.
#[derive(Clone, Copy)]
enum Place {
    Start,
    Unquoted,
    Quoted,
    /// After a quote that closes the cell, unless another quote follows.
    AfterQuote,
}

/// The line, counted from 1, of the first quote that opens a cell and is not closed.
pub fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let mut place = Place::Start;
    let mut line = 1;
    let mut opened_on = 1;
    for byte in text.bytes() {
        let ends_cell = byte == separator || byte == b'\n' || byte == b'\r';
        place = match place {
            Place::Start if byte == b'"' => {
                opened_on = line;
                Place::Quoted
            }
            Place::Quoted if byte == b'"' => Place::AfterQuote,
            Place::Quoted => Place::Quoted,
            Place::AfterQuote if byte == b'"' => Place::Quoted,
            _ if ends_cell => Place::Start,
            // Text follows the quote, so it was meant to open a cell in a later row.
            Place::AfterQuote if line != opened_on => return Some(opened_on),
            _ => Place::Unquoted,
        };
        if byte == b'\n' {
            line += 1;
        }
    }
    if matches!(place, Place::Quoted) { Some(opened_on) } else { None }
}
