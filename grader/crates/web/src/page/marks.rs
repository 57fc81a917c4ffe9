//! The panel in which a group is marked.

use askama::Template;

use super::Shown;
use class::marks::log::{Comment, Item, Mark, Value};
use class::report::html::filters;
use class::workflow::marking::handle;
use model::RubricPart;
use model::text::points;

/// The items after this many have no key.
const NUMBER_KEYS: usize = 9;

#[derive(Template)]
#[template(path = "marking/marks.html")]
struct Panel<'a> {
    shown: &'a Shown<'a>,
    /// Each message, with the id and the words of each value to choose from.
    problems: Vec<(String, Vec<(&'a str, String)>)>,
    has_resubmitted: bool,
    /// The automatic parts that wait for a person.
    undecided: Vec<&'a str>,
    parts: Vec<PartBlock<'a>>,
    comments: Vec<GeneralComment<'a>>,
    sheet_comments: Vec<String>,
    /// The id and the words of each override, deduction, extension and patch.
    others: Vec<(&'a str, String)>,
}

/// One manual part, for the group or for one of its members.
struct PartBlock<'a> {
    part: &'a RubricPart,
    person: String,
    /// Empty if the whole group has the mark.
    person_name: String,
    /// Empty if it is not marked.
    score: String,
    by: &'a str,
    items: Vec<ItemRow<'a>>,
}

struct ItemRow<'a> {
    item: &'a Item,
    key: Option<usize>,
    is_given: bool,
}

struct GeneralComment<'a> {
    id: &'a str,
    value: &'a Value,
    comment: &'a Comment,
}

pub(super) fn render(shown: &Shown) -> askama::Result<String> {
    let board = &shown.snapshot.board;
    let first = &shown.group.ids[0];
    let mut panel = Panel {
        shown,
        problems: Vec::new(),
        has_resubmitted: shown.snapshot.has_resubmitted(shown.group),
        undecided: shown.authors_result().undecided_parts().collect(),
        parts: part_blocks(shown),
        comments: Vec::new(),
        sheet_comments: board.sheet_comments(first),
        others: Vec::new(),
    };
    for problem in board.problems_of(first) {
        let values = problem.values.iter().map(|it| (it.id.as_str(), board.describe(it)));
        panel.problems.push((problem.message.clone(), values.collect()));
    }
    for value in board.settled_for(first) {
        match &value.mark {
            Mark::Comment { id, value: Some(comment) } if comment.anchor.is_none() => {
                panel.comments.push(GeneralComment { id, value, comment });
            }
            mark @ (Mark::Override { .. }
            | Mark::Deduction { .. }
            | Mark::Extension { .. }
            | Mark::Patch { .. }) => {
                let words = format!("{}: {}", board.subject(mark), board.describe(value));
                panel.others.push((&value.id, words));
            }
            _ => {}
        }
    }
    panel.render()
}

/// The first member's parts come first, so that a pair's items have the usual keys.
fn part_blocks<'a>(shown: &'a Shown) -> Vec<PartBlock<'a>> {
    let mut blocks = Vec::new();
    for (place, id) in shown.group.ids.iter().enumerate() {
        for part in shown.snapshot.class.rubric.manual_parts(shown.settings.part.as_deref()) {
            if place == 0 || part.each_person {
                blocks.push(part_block(shown, part, id));
            }
        }
    }
    for (key, row) in (1..=NUMBER_KEYS).zip(blocks.iter_mut().flat_map(|block| &mut block.items)) {
        row.key = Some(key);
    }
    blocks
}

fn part_block<'a>(shown: &'a Shown, part: &'a RubricPart, id: &str) -> PartBlock<'a> {
    let board = &shown.snapshot.board;
    let wanted = Mark::Part { student: id.to_owned(), part: part.name.clone(), value: None };
    let is_personal = part.each_person && shown.is_shared();
    let mut block = PartBlock {
        part,
        person: handle(id),
        person_name: if is_personal { shown.name_of(id) } else { String::new() },
        score: String::new(),
        by: "",
        items: Vec::new(),
    };
    let mut given = Vec::new();
    if let Some(value) = board.current(&wanted)
        && let Mark::Part { value: Some(mark), .. } = &value.mark
    {
        block.score = points(board.score(&part.name, mark));
        block.by = value.marker();
        given.extend(board.items_in(mark));
    }
    for item in board.items().iter().filter(|item| item.part == part.name) {
        block.items.push(ItemRow { item, key: None, is_given: given.contains(&item) });
    }
    block
}
