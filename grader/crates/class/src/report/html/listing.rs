//! A submission's files as a page shows them: in the order of reading, and with coloured code.

use askama::Template;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::mask::Mask;
use super::{filters, markdown};
use crate::workflow::batch::StoredFile;
use model::text::{decode, same_words};
use model::{Language, Tree, depth, extension, file_name, is_makefile, is_write_up, stem};
use source::syntax::tokens::{self, TokenKind};

const MAX_FILE_BYTES: usize = 256 << 10;
const MAX_PAGE_BYTES: usize = 2 << 20;

/// One file.
pub struct ShownFile {
    pub path: String,
    /// The id of its place in the page.
    pub anchor: String,
    /// Where the page finds its bytes.
    pub url: String,
    /// A hash of its text.
    pub hash: String,
    pub role: Role,
    pub content: Content,
}

/// What a file is for, in the order of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Main,
    Source,
    Readme,
    WriteUp,
    Other,
    /// It is the same as one of the suite's.
    Starter,
}

/// How a page shows a file.
pub enum Content {
    Lines(Vec<Line>),
    /// As HTML that holds none of the student's own, and as it was typed.
    Markdown(String, Vec<Line>),
    Image,
    Pdf,
    /// As a link, for another program to open.
    Document,
    /// The file is not text, or is too long.
    NotShown,
}

/// One line of a file.
#[derive(Default)]
pub struct Line {
    pub number: u32,
    /// Its pieces, each with its class in the style sheet.
    pub spans: Vec<(&'static str, String)>,
    pub is_marked: bool,
    /// The number of the first matching passage that it is in.
    pub passage: Option<usize>,
    /// The comments that follow it.
    pub notes: Vec<String>,
}

/// Numbered lines as HTML, for every page that shows code.
#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing<'a> {
    lines: &'a [Line],
}

impl Listing<'_> {
    pub fn of(lines: &[Line]) -> Listing<'_> {
        Listing { lines }
    }
}

impl Line {
    /// Whether both are in one passage, or both in none.
    pub fn is_in_same_passage(&self, other: &Line) -> bool {
        self.passage == other.passage
    }
}

/// Lists one submission.
pub struct Lister<'a> {
    pub tree: &'a Tree,
    /// The address of its folder, with a slash at the end.
    pub url: String,
    /// The name of the suite's program, or empty.
    pub program: &'a str,
    pub starters: &'a [&'a Tree],
    pub mask: &'a Mask,
}

impl Lister<'_> {
    /// The files, the main one first. The first write-up has the anchor `write-up`.
    pub fn files(&self) -> Vec<ShownFile> {
        let mut files: Vec<_> =
            self.tree.files().map(|(path, bytes)| (self.role(path, bytes), path, bytes)).collect();
        files.sort_by_key(|&(role, path, _)| (role, !self.is_named_for_program(path), depth(path)));
        let write_up = files.iter().position(|it| matches!(it.0, Role::Readme | Role::WriteUp));
        let mut bytes_left = MAX_PAGE_BYTES;
        let mut shown = Vec::new();
        for (place, (role, path, bytes)) in files.into_iter().enumerate() {
            let fits = bytes.len() <= MAX_FILE_BYTES.min(bytes_left);
            let StoredFile { text, hash } = StoredFile::new(if fits { bytes } else { b"\0" });
            let content = self.content(path, &text);
            if matches!(content, Content::Lines(_) | Content::Markdown(..)) {
                bytes_left -= bytes.len();
            }
            let anchor = if write_up == Some(place) {
                "write-up".to_owned()
            } else {
                format!("file-{place}")
            };
            let url = format!("{}{}", self.url, url_path(path));
            shown.push(ShownFile { path: path.to_owned(), anchor, url, hash, role, content });
        }
        shown
    }

    fn is_named_for_program(&self, path: &str) -> bool {
        stem(path).eq_ignore_ascii_case(self.program)
    }

    fn role(&self, path: &str, bytes: &[u8]) -> Role {
        let mut starters = self.starters.iter().filter_map(|it| it.get(it.find(file_name(path))?));
        if starters.any(|starter| same_words(starter, bytes)) {
            Role::Starter
        } else if Language::of(path).is_some()
            && (self.is_named_for_program(path) || looks_like_main(bytes))
        {
            Role::Main
        } else if tokens::language_of(path).is_some() {
            Role::Source
        } else if file_name(path).to_lowercase().starts_with("readme") {
            Role::Readme
        } else if is_write_up(path) {
            Role::WriteUp
        } else {
            Role::Other
        }
    }

    fn content(&self, path: &str, text: &str) -> Content {
        match extension(path).as_str() {
            _ if image_type(path).is_some() => Content::Image,
            "pdf" => Content::Pdf,
            "docx" | "odt" => Content::Document,
            _ if text.contains('\0') => Content::NotShown,
            "md" | "markdown" => {
                Content::Markdown(markdown::render(self, path, text), lines(path, text, self.mask))
            }
            _ => Content::Lines(lines(path, text, self.mask)),
        }
    }
}

/// It only orders the files, so a guess does no harm.
fn looks_like_main(bytes: &[u8]) -> bool {
    let text = decode(&bytes[..bytes.len().min(MAX_FILE_BYTES)]);
    ["main(", "main (", "__main__"].iter().any(|sign| text.contains(sign))
}

/// The lines of a file, coloured if it is code.
pub fn lines(path: &str, text: &str, mask: &Mask) -> Vec<Line> {
    let mut pieces = Vec::new();
    if tokens::language_of(path).is_some() || is_makefile(path) {
        let mut end = 0;
        for token in tokens::of_file(path, text) {
            let class = css_class(token.kind);
            if !class.is_empty() && token.span.start >= end {
                pieces.push(("", mask.apply_to_code(&text[end..token.span.start])));
                end = token.span.end;
                let may_name = matches!(token.kind, TokenKind::Comment | TokenKind::Text);
                let words = &text[token.span];
                pieces.push((
                    class,
                    if may_name { mask.apply(words) } else { mask.apply_to_code(words) },
                ));
            }
        }
        pieces.push(("", mask.apply_to_code(&text[end..])));
    } else {
        pieces.push(("", mask.apply(text)));
    }
    let mut lines = Vec::new();
    lines.extend((1..).zip(text.lines()).map(|(number, _)| Line { number, ..Line::default() }));
    let mut place = 0;
    for (class, piece) in pieces {
        for (index, words) in piece.split('\n').enumerate() {
            place += usize::from(index > 0);
            if let Some(line) = lines.get_mut(place).filter(|_| !words.is_empty()) {
                line.spans.push((class, words.to_owned()));
            }
        }
    }
    lines
}

fn css_class(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Keyword => "keyword",
        TokenKind::Type => "type",
        TokenKind::Number => "literal",
        TokenKind::Text => "string",
        TokenKind::Comment => "remark",
        TokenKind::Name | TokenKind::Symbol => "",
    }
}

/// The media type of a file that a browser shows as an image. An SVG runs no script there.
pub fn image_type(path: &str) -> Option<&'static str> {
    match extension(path).as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "webp" => Some("image/webp"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}

/// A path as part of an address.
pub fn url_path(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}
