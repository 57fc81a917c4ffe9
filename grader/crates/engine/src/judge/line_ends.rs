//! Undoes what a Windows editor does to a case's files.

use bytes::Bytes;

use model::text::as_utf8;

/// A case's input as programs get it: text in UTF-8 with LF line ends, and binary data unchanged.
pub fn case_input(bytes: &Bytes) -> Bytes {
    let text = as_utf8(bytes);
    if is_binary(&text) { bytes.clone() } else { with_line_feeds(&text) }
}

/// Text with LF in place of each CRLF. Binary data is unchanged.
pub fn with_line_feeds(text: &Bytes) -> Bytes {
    if !text.contains(&b'\r') || is_binary(text) {
        return text.clone();
    }
    let mut converted = Vec::with_capacity(text.len());
    for (index, &byte) in text.iter().enumerate() {
        if !text[index..].starts_with(b"\r\n") {
            converted.push(byte);
        }
    }
    converted.into()
}

/// Text in an old encoding is not valid UTF-8 either, but all of its lines end in the same way.
fn is_binary(bytes: &[u8]) -> bool {
    if bytes.iter().any(|&byte| is_never_in_text(byte)) {
        return true;
    }
    if str::from_utf8(bytes).is_ok() {
        return false;
    }
    let pairs = bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    let line_end_bytes = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
    pairs > 0 && line_end_bytes != 2 * pairs
}

/// Text may hold white space, the end-of-file mark of DOS, and a terminal's escape code.
fn is_never_in_text(byte: u8) -> bool {
    byte < b' ' && !b"\t\n\x0b\x0c\r\x1a\x1b".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_crlf_in_any_encoding() {
        assert_eq!(case_input(&Bytes::from("a\r\nb\rc\n")), "a\nb\rc\n");
        assert_eq!(case_input(&Bytes::from_static(b"\xff\xfea\0\r\0\n\0")), "a\n");
        assert_eq!(case_input(&Bytes::from_static(b"caf\xe9\r\n")), &b"caf\xe9\n"[..]);
    }

    #[test]
    fn binary_input_is_unchanged() {
        for bytes in [&b"\0\r\n"[..], b"\x89PNG\r\n\x1a\n", b"\xff\xfe\x01\0\r\n"] {
            assert_eq!(case_input(&Bytes::from_static(bytes)), bytes);
        }
    }
}
