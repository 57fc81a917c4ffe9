//! Bytes to text, and untrusted text to something safe to show.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::InputError;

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

/// All of an input that has to be seen whole, up to `limit` bytes.
pub(crate) fn read_whole(source: impl Read, limit: usize) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(InputError::unreadable)?;
    if bytes.len() > limit {
        return Err(InputError::new(format!("expected at most {} MiB, found more", limit >> 20)));
    }
    Ok(bytes)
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
