//! Shell text that survives being shown on a page, copied, and pasted into a terminal.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::KIT;
use crate::text::visible;

/// How a student who has the kit saves a failing input that is too long to paste.
pub const SAVE_WITH_KIT: &str = "grader hunt pathgrade-kit --save failing.in";
/// Where a command keeps an input that it cannot give as it is.
const SAVED_INPUT: &str = "pathgrade.in";
/// The most packed text that is worth pasting.
const MOST_PACKED: usize = 256 << 10;
/// A larger input is not even tried.
const MOST_UNPACKED: usize = 16 << 20;
const PACKED_LINE: usize = 76;

/// Whether every character would be shown and pasted as itself. A shell takes a tab for a key.
pub fn is_plain(text: &str) -> bool {
    !text.contains('\t') && visible(text) == text
}

/// Whether an input is short and plain enough to read, and to paste as it is.
pub fn can_be_pasted(input: &str) -> bool {
    is_small(input.as_bytes()) && is_plain(input)
}

fn is_small(input: &[u8]) -> bool {
    input.len() <= 2000 && input.split_inclusive(|&byte| byte == b'\n').count() <= 60
}

/// Whether a command would push the rest of a report out of sight.
pub fn is_long(command: &str) -> bool {
    command.len() > 4000 || command.lines().count() > 80
}

/// Words for the shell, each quoted if it needs that.
pub fn words(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = words.into_iter().map(|word| match word.as_ref() {
        word if is_plain(word) => shlex::try_quote(word).unwrap_or_default().into_owned(),
        word => format!("\"$({})\"", print(word.as_bytes())),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// A command that gives exactly `input` to `command`. `None` if it would be too long to paste.
pub fn with_input(command: &str, input: &[u8]) -> Option<String> {
    if input.is_empty() {
        return Some(format!("{command} < /dev/null\n"));
    }
    if let Ok(text) = str::from_utf8(input)
        && can_be_pasted(text)
        // A here-document always ends with a line feed.
        && text.ends_with('\n')
    {
        return Some(here_document(command, text));
    }
    match write_file(SAVED_INPUT, input) {
        Some(write) => Some(format!("{write}\n{command} < {SAVED_INPUT}\n")),
        None => Some(with_packed_input(command, &pack(input)?)),
    }
}

/// The same, for an input from [`pack`].
pub fn with_packed_input(command: &str, packed: &str) -> String {
    format!(
        "base64 --decode <<'END_' | gzip -d > {SAVED_INPUT}\n{packed}END_\n{command} < {SAVED_INPUT}\n"
    )
}

/// `input` in gzip and base64, as short lines. `None` if that is still too long to paste.
pub fn pack(input: &[u8]) -> Option<String> {
    if input.len() > MOST_UNPACKED {
        return None;
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(input).ok()?;
    let compressed = encoder.finish().ok()?;
    let lines = compressed.chunks(PACKED_LINE / 4 * 3).map(|it| STANDARD.encode(it) + "\n");
    Some(lines.collect::<String>()).filter(|packed| packed.len() <= MOST_PACKED)
}

/// A command that writes a small file. `None` for a large one.
pub fn write_file(path: &str, bytes: &[u8]) -> Option<String> {
    is_small(bytes).then(|| format!("{} > {}", print(bytes), words([path])))
}

/// What a student must have for `command`, apart from their own work and its compiler.
pub fn needs(command: &str) -> Option<String> {
    let runs_kit = |line: &str| line.starts_with("grader ") && line.contains(KIT);
    command.lines().any(runs_kit).then(|| {
        format!(
            "For this command, you need the program grader, and the course's folder {KIT} inside \
             your own folder. If you do not have them, ask the staff."
        )
    })
}

/// A `printf` that prints exactly `bytes`, and is itself plain ASCII.
fn print(bytes: &[u8]) -> String {
    let escaped = bytes.iter().enumerate().map(|(place, &byte)| match byte {
        b'\n' | b'\r' | b'\t' | b'\\' => byte.escape_ascii().to_string(),
        b'%' => "%%".to_owned(),
        b'\'' => r"'\''".to_owned(),
        // At the start, it would be taken for an option.
        b'-' if place == 0 => r"\055".to_owned(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("printf '{}'", escaped.collect::<String>())
}

fn here_document(command: &str, text: &str) -> String {
    // The shell stops reading at the first line that equals the delimiter.
    let mut delimiter = "END".to_owned();
    while text.lines().any(|line| line == delimiter) {
        delimiter.push('_');
    }
    format!("{command} <<'{delimiter}'\n{text}{delimiter}\n")
}
