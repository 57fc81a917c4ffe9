//! Renders a student's Markdown. Their own HTML is shown as text, and nothing is fetched for it.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html,
};

use super::listing::{Lister, image_type, url_path};
use model::text::visible;
use model::{join, parent};

/// The file at `path` as HTML.
pub fn render(lister: &Lister, path: &str, text: &str) -> String {
    let mut events = Vec::new();
    // For each link or image that is open, the text that ends it if its tag was left out.
    let mut open: Vec<Option<String>> = Vec::new();
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        events.push(match event {
            Event::Html(words) | Event::InlineHtml(words) | Event::Text(words) => {
                Event::Text(shown(lister, &words).into())
            }
            Event::Code(words) => Event::Code(shown(lister, &words).into()),
            Event::Start(Tag::Image { link_type, dest_url, id, .. }) => {
                let Some(url) = own_image(lister, path, &dest_url) else {
                    open.push(Some(format!(" (an image at {})", shown(lister, &dest_url))));
                    continue;
                };
                open.push(None);
                Event::Start(Tag::Image { link_type, dest_url: url.into(), title: "".into(), id })
            }
            // Nobody has checked where a link leads, so its address is shown and is not followed.
            Event::Start(Tag::Link { dest_url, .. }) => {
                open.push(Some(format!(" ({})", shown(lister, &dest_url))));
                continue;
            }
            Event::End(end @ (TagEnd::Image | TagEnd::Link)) => match open.pop().flatten() {
                Some(words) => Event::Text(words.into()),
                None => Event::End(end),
            },
            Event::Start(tag) => Event::Start(plain_tag(tag)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
            other => other,
        });
    }
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.into_iter());
    rendered
}

fn shown(lister: &Lister, words: &str) -> String {
    visible(&lister.mask.apply(words))
}

/// The tag without a class or a style of the student's choosing.
fn plain_tag(tag: Tag) -> Tag {
    match tag {
        Tag::HtmlBlock | Tag::CodeBlock(_) => Tag::CodeBlock(CodeBlockKind::Indented),
        Tag::Table(columns) => Tag::Table(vec![Alignment::None; columns.len()]),
        Tag::Heading { level, .. } => {
            Tag::Heading { level: lower(level), id: None, classes: Vec::new(), attrs: Vec::new() }
        }
        other => other,
    }
}

/// The page's own headings have the first two levels.
fn lower(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

/// The address of an image, if it is one of the submission's files.
fn own_image(lister: &Lister, document: &str, written: &str) -> Option<String> {
    let written = percent_decode_str(written.split(['?', '#']).next()?).decode_utf8().ok()?;
    let whole =
        if written.starts_with('/') { written.into() } else { join(parent(document), &written) };
    let mut names = Vec::new();
    for name in whole.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    let wanted = names.join("/");
    let path = lister.tree.paths().find(|path| path.eq_ignore_ascii_case(&wanted))?;
    image_type(path)?;
    Some(format!("{}{}", lister.url, url_path(path)))
}
