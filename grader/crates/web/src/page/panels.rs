//! The panels beside a group's files: the one in which it is marked, and what the machine found out.

use askama::Template;

use super::Shown;
use class::marks::log::{Comment, Mark, MarkingItem, Value};
use class::report::html::filters;
use class::report::html::listing::url_path;
use class::report::view::StudentView;
use class::report::{rubric, svg};
use class::workflow::marking::handle;
use model::text::points;
use model::{CaseResult, Explanation, HoldKind, PartResult, Repair, RubricPart, SubmissionResult};

/// The items after this many have no key.
const NUMBER_KEYS: usize = 9;

#[derive(Template)]
#[template(path = "marking/marks.html")]
struct Marks<'a> {
    shown: &'a Shown<'a>,
    /// Each message, with the id and the words of each value to choose from.
    problems: Vec<(String, Vec<(String, String)>)>,
    has_resubmitted: bool,
    /// The automatic parts that wait for a person.
    undecided: Vec<&'a str>,
    parts: Vec<PartBlock<'a>>,
    comments: Vec<GeneralComment<'a>>,
    /// The id and the words of each override, deduction, extension, choice of an attempt and patch.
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
    item: &'a MarkingItem,
    key: Option<usize>,
    is_given: bool,
}

struct GeneralComment<'a> {
    id: &'a str,
    value: &'a Value,
    comment: &'a Comment,
}

pub(super) fn render_marks(shown: &Shown) -> askama::Result<String> {
    let board = &shown.snapshot.board;
    let first = &shown.group.ids[0];
    let mut panel = Marks {
        shown,
        problems: Vec::new(),
        has_resubmitted: shown.grades.doubts.iter().any(|it| it.kind == HoldKind::Resubmitted),
        undecided: shown.authors_result().undecided_parts().collect(),
        parts: part_blocks(shown),
        comments: Vec::new(),
        others: Vec::new(),
    };
    let unread = shown.snapshot.sheet_error.iter();
    panel.problems.extend(
        unread.map(|it| (format!("no sheet is read until this is fixed: {it}"), Vec::new())),
    );
    for problem in board.class_problems().into_iter().chain(board.problems_of(first)) {
        let values = problem.values.iter().map(|it| (it.id.clone(), board.describe(it)));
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
            | Mark::Attempt { .. }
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
        for part in shown.snapshot.class.rubric().manual_parts(shown.settings.part.as_deref()) {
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

#[derive(Template)]
#[template(path = "marking/facts.html")]
struct Facts<'a> {
    result: &'a SubmissionResult,
    view: &'a StudentView,
    flags: Vec<String>,
    evidence: Vec<String>,
    /// The listed pairs that have this group, each with what the other is called.
    similar: Vec<(model::SimilarGroup, String)>,
    /// Each automatic part, with its cases. Those that did not pass are first.
    parts: Vec<(&'a PartResult, rubric::Line, Vec<&'a CaseResult>)>,
    /// Each failing input, with its picture as an address.
    failures: Vec<(&'a Explanation, Option<String>)>,
    /// `None` while names are hidden.
    feedback_url: Option<String>,
}

pub(super) fn render_facts(shown: &Shown) -> askama::Result<String> {
    let result = shown.authors_result();
    let view = &StudentView::showing_hidden_cases(result);
    let everyone = shown.grades.results.iter();
    // The panel of marks shows the problems.
    let problems = shown.snapshot.board.problems_of(&shown.group.ids[0]);
    let doubts = shown
        .grades
        .doubts
        .iter()
        .filter(|doubt| problems.iter().all(|it| !doubt.message.starts_with(&it.message)));
    let holds = Vec::from_iter(doubts.map(|doubt| format!("held: {}", doubt.message)));
    let flags = everyone
        .flat_map(|result| &result.flags)
        .filter(|flag| holds.iter().all(|it| !it.contains(*flag)));
    let flags = holds.iter().chain(flags);
    let repair = result.repair.as_ref().map(Repair::to_string);
    let mut facts = Facts {
        result,
        view,
        flags: distinct(shown, flags),
        evidence: distinct(shown, repair.iter().chain(&result.evidence).chain(&result.notes)),
        similar: similar_pairs(shown),
        parts: Vec::new(),
        failures: Vec::new(),
        feedback_url: None,
    };
    if !shown.settings.hides_names {
        facts.feedback_url = Some(format!("feedback/{}.html", url_path(&result.id)));
    }
    for part in view.parts.iter().filter(|part| !part.manual) {
        let mut cases: Vec<_> = view.cases_of(part).collect();
        cases.sort_by_key(|case| !case.verdict.is_failure() && case.reason.is_none());
        facts.parts.push((part, rubric::line(view, part), cases));
    }
    for input in view.explained().failures {
        let drawing = input.picture.map(svg::draw).transpose()?;
        let address = drawing.map(|svg| format!("data:image/svg+xml,{}", url_path(&svg)));
        facts.failures.push((input.explanation, address));
    }
    facts.render()
}

fn similar_pairs(shown: &Shown) -> Vec<(model::SimilarGroup, String)> {
    let mut pairs = Vec::new();
    for pair in shown.snapshot.similar().unwrap_or_default().listed {
        let (own, others): (Vec<_>, Vec<_>) =
            pair.members.iter().partition(|id| shown.group.ids.contains(id));
        let other = match own.len() {
            0 => continue,
            _ if shown.settings.hides_names => "another submission".to_owned(),
            _ => model::text::list(others, 3),
        };
        pairs.push((pair, other));
    }
    pairs
}

fn distinct<'a>(shown: &Shown, sentences: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut kept = Vec::new();
    for sentence in sentences.map(|sentence| shown.mask.apply(sentence).into_owned()) {
        if !kept.contains(&sentence) {
            kept.push(sentence);
        }
    }
    kept
}
