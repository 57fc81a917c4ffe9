//! Renders a student's Markdown. Their own HTML is shown as text, and nothing is fetched for it.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html,
};

use super::listing::{Lister, image_type, url_path};
use model::text::visible;
use model::{join, parent};

/// Holds a table. It takes the focus, so that the arrow keys scroll it.
const SCROLLING_BOX: &str = r#"<div class="scroll" tabindex="0" role="group" aria-label="Table">"#;

/// The file at `path` as HTML.
pub fn render(lister: &Lister, path: &str, text: &str) -> String {
    let mut events = Vec::new();
    // For each link or image that is open, the text that ends it if its tag was left out.
    let mut open: Vec<Option<String>> = Vec::new();
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    for (event, span) in parser.into_offset_iter() {
        if let Some(marks) = marks_meant_as_text(&event, text, span) {
            events.push(Event::Text(marks.into()));
            continue;
        }
        if matches!(event, Event::Start(Tag::Table(_))) {
            events.push(Event::Html(SCROLLING_BOX.into()));
        }
        let safe = match event {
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
            Event::End(TagEnd::Table) => {
                events.push(event);
                Event::Html("</div>".into())
            }
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
            other => other,
        };
        events.push(safe);
    }
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.into_iter());
    rendered
}

/// The marks at one end of an emphasis that is really a formula or a name, such as `2*N*N`.
fn marks_meant_as_text<'a>(event: &Event, text: &'a str, span: Range<usize>) -> Option<&'a str> {
    let tag = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        _ => return None,
    };
    let whole = &text[span.clone()];
    let marks = match tag {
        TagEnd::Strikethrough if !whole.starts_with("~~") => return whole.get(..1),
        TagEnd::Emphasis => whole.get(..1)?,
        TagEnd::Strong | TagEnd::Strikethrough => whole.get(..2)?,
        _ => return None,
    };
    // Only ASCII counts: Chinese and Japanese put no space around real emphasis.
    let is_operand = |it: char| it.is_ascii_alphanumeric();
    let before = text[..span.start].trim_end_matches('*');
    let after = text[span.end..].trim_start_matches('*');
    let is_in_formula =
        before.ends_with(|it| is_operand(it) || ")]".contains(it)) || after.starts_with(is_operand);
    let is_python_name = marks == "__" && whole.chars().all(|it| it.is_lowercase() || it == '_');
    (is_in_formula || is_python_name).then_some(marks)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::html::mask::Mask;
    use model::Tree;

    fn rendered(text: &str) -> String {
        let (tree, mask) = (&Tree::default(), &Mask::default());
        let lister = Lister { tree, url: String::new(), program: "", starters: &[], mask };
        render(&lister, "README.md", text)
    }

    #[test]
    fn formulas_and_names_keep_their_marks() {
        for text in [
            "2*N*N",
            "O(V*E) or O(V*V)",
            "(a+b)*c*(d+e)",
            "N**2 + M**2",
            "2***N***3",
            "*p = a*b",
            "a_b_c",
            "__init__.py",
            "~5 to 6~ s",
        ] {
            assert_eq!(rendered(text), format!("<p>{text}</p>\n"));
        }
    }

    #[test]
    fn real_emphasis_works_beside_a_formula() {
        assert_eq!(
            rendered("*Only* 2*N*N, (**not** _more_) ~~less~~ 很**快**的"),
            "<p><em>Only</em> 2*N*N, (<strong>not</strong> <em>more</em>) <del>less</del> \
             很<strong>快</strong>的</p>\n"
        );
    }
}
