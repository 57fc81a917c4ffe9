//! The panel in which a group is marked.
//!
//! Whatever another marker can add goes below the buttons, so that it moves none of them.

use askama::Template;

use super::view::Shown;
use class::marks::log::{Comment, Mark, MarkingItem, Value};
use class::report::html::{filters, handle};
use class::report::rubric::signed_points;
use model::text::points;
use model::{HoldKind, RubricPart};

#[derive(Template)]
#[template(path = "marking/marks.html")]
struct Panel<'a> {
    shown: &'a Shown<'a>,
    /// Each message, with the id and the words of each value to choose from.
    problems: Vec<(String, Vec<(String, String)>)>,
    has_resubmitted: bool,
    /// The automatic parts that wait for a person.
    undecided: Vec<&'a str>,
    parts: Vec<PartBlock<'a>>,
    adjustments: Vec<Adjustment<'a>>,
    comments: Vec<GeneralComment<'a>>,
    /// The id and the words of each override, extension, choice of an attempt and patch.
    others: Vec<(&'a str, String)>,
}

/// One manual part, for the group or for one of its members.
struct PartBlock<'a> {
    part: &'a RubricPart,
    person: String,
    /// The member's place in the group.
    place: usize,
    /// Empty if the whole group has the mark.
    person_name: String,
    /// Empty if it is not marked.
    score: String,
    value: Option<&'a Value>,
    has_conflict: bool,
    items: Vec<ItemRow<'a>>,
}

struct ItemRow<'a> {
    item: &'a MarkingItem,
    is_given: bool,
    /// Whether another marker has made it since the student was opened.
    is_new: bool,
}

/// A deduction or a bonus.
struct Adjustment<'a> {
    name: &'a str,
    taken: f64,
    /// `None` if a rule took it.
    value: Option<&'a Value>,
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
        has_resubmitted: shown.grades.doubts.iter().any(|it| it.kind == HoldKind::Resubmitted),
        undecided: shown.authors_result().undecided_parts().collect(),
        parts: part_blocks(shown),
        adjustments: Vec::new(),
        comments: Vec::new(),
        others: Vec::new(),
    };
    if let Some(error) = &shown.snapshot.sheet_error {
        panel.problems.push((format!("no sheet is read until this is fixed: {error}"), Vec::new()));
    }
    for problem in board.problems_of(first).into_iter().chain(board.class_problems()) {
        let values = problem.values.iter().map(|it| (it.id.clone(), board.describe(it)));
        panel.problems.push((problem.message.clone(), values.collect()));
    }
    for value in board.settled_for(first) {
        match &value.mark {
            Mark::Comment { id, value: Some(comment) } if comment.anchor.is_none() => {
                panel.comments.push(GeneralComment { id, value, comment });
            }
            &Mark::Deduction { ref name, value: Some(taken), .. } => {
                panel.adjustments.push(Adjustment { name, taken, value: Some(value) });
            }
            mark @ (Mark::Override { .. }
            | Mark::Extension { .. }
            | Mark::Attempt { .. }
            | Mark::Patch { .. }) => {
                let words = format!("{}: {}", board.subject(mark), board.describe(value));
                panel.others.push((&value.id, words));
            }
            _ => {}
        }
    }
    for taken in &shown.authors_result().deductions {
        if panel.adjustments.iter().all(|it| it.name != taken.name) {
            panel.adjustments.push(Adjustment {
                name: &taken.name,
                taken: taken.points,
                value: None,
            });
        }
    }
    panel.adjustments.sort_by_key(|it| it.name);
    shown.site.render(&panel)
}

/// The first member's parts come first, so that a pair's items are in their usual places.
fn part_blocks<'a>(shown: &'a Shown) -> Vec<PartBlock<'a>> {
    let mut blocks = Vec::new();
    for place in 0..shown.group.ids.len() {
        for part in shown.snapshot.class.rubric().manual_parts(None) {
            if shown.parts.contains(&part.name) && (place == 0 || part.each_person) {
                blocks.push(part_block(shown, part, place));
            }
        }
    }
    blocks
}

fn part_block<'a>(shown: &'a Shown, part: &'a RubricPart, place: usize) -> PartBlock<'a> {
    let (board, id) = (&shown.snapshot.board, &shown.group.ids[place]);
    let wanted = Mark::Part { student: id.clone(), part: part.name.clone(), value: None };
    let current = board.current(&wanted);
    let is_personal = part.each_person && shown.is_shared();
    let mut block = PartBlock {
        part,
        person: handle(id),
        place,
        person_name: if is_personal { shown.name_of(id) } else { String::new() },
        score: String::new(),
        value: None,
        has_conflict: current.is_none() && !board.rivals(&wanted).is_empty(),
        items: Vec::new(),
    };
    let mut given = Vec::new();
    if let Some(value) = current
        && let Mark::Part { value: Some(mark), .. } = &value.mark
    {
        block.score = points(board.score(&part.name, mark));
        block.value = Some(value);
        given.extend(board.items_in(mark));
    }
    for item in board.items().iter().filter(|item| item.part == part.name) {
        let made = board.rivals(&Mark::Item { id: item.id.clone(), value: None });
        let is_new = shown.kept.is_some_and(|kept| !kept.items.contains(&item.id))
            && !made.iter().any(|value| value.entry.is_by(shown.marker));
        block.items.push(ItemRow { item, is_given: given.contains(&item), is_new });
    }
    block
}

/// Points as a dialog's box takes them.
fn as_typed(taken: &f64) -> String {
    signed_points(*taken).trim_start_matches('-').to_owned()
}
