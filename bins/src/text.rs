//! Bytes to text, and untrusted text to something safe to show.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// How many characters of the input a message repeats.
const SHOWN: usize = 32;

/// Decodes a file as UTF-8, or as UTF-16 when its byte-order mark says so.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The streaming form of [`decode`]. Bytes without a byte-order mark pass through unchecked.
pub fn decoding(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).build(source)
}

/// The start of `text` in double quotes, with control and invisible characters escaped.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", excerpt(text))
}

/// [`quote`] without the quotation marks.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(SHOWN).collect();
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("{}{more}", start.escape_debug())
}
