//! Which entries of the last comparison still stand, after dismissals and resubmissions.

use std::collections::BTreeMap;

use super::last_report;
use crate::marks::Board;
use crate::marks::log::Mark;
use crate::roster::{Attempt, Member};
use crate::workflow::batch::GradedClass;
use model::{Pair, SimilarGroup, SimilarityReport, fingerprint, is_write_up};

/// A member is dismissed with this many of the next members, so that a huge group takes few marks.
const MOST_MARKS_EACH: usize = 10;

/// The last comparison, without its dismissed and outdated entries.
///
/// It reads one small file, and looks only at the students who are listed.
pub fn current(class: &GradedClass, board: &Board) -> Option<SimilarityReport> {
    Some(as_it_stands(last_report(class.folder())?, class, board))
}

pub(super) fn as_it_stands(
    mut report: SimilarityReport,
    class: &GradedClass,
    board: &Board,
) -> SimilarityReport {
    let listed = &mut report.listed;
    report.dismissed = listed.extract_if(.., |it| is_dismissed(it, board)).count();
    report.outdated = listed.extract_if(.., |it| versions(class, board, it) != it.versions).count();
    report
}

/// The marks that dismiss a group as a whole. They do not cover a member who joins it later, or
/// new code.
pub fn dismissal(group: &SimilarGroup) -> Vec<Mark> {
    pairs_to_dismiss(group).map(|pair| Mark::dismissal(&pair, code_of(group, &pair))).collect()
}

pub(super) fn is_dismissed(group: &SimilarGroup, board: &Board) -> bool {
    // A student's new id may sort on the other side.
    pairs_to_dismiss(group).all(|pair| {
        let code = code_of(group, &pair);
        board.is_dismissed(&pair, code.clone())
            || board.is_dismissed(&Pair { a: pair.b, b: pair.a, ..pair }, code)
    })
}

fn code_of(group: &SimilarGroup, pair: &Pair) -> Option<String> {
    let mut versions = [&pair.a, &pair.b].map(|id| group.versions.get(id));
    versions.sort();
    Some(fingerprint(&versions))
}

/// Each starts with a student of the class, as a mark must.
fn pairs_to_dismiss(group: &SimilarGroup) -> impl Iterator<Item = Pair> {
    let members = group.members.iter().enumerate();
    members.filter(|(_, id)| group.versions.contains_key(*id)).flat_map(|(place, a)| {
        let next = group.members[place + 1..].iter().take(MOST_MARKS_EACH);
        next.map(|b| Pair { a: a.clone(), b: b.clone(), score: group.score })
    })
}

/// A hash of the code that counts now, for each member who is in the class and has some.
pub(super) fn versions(
    class: &GradedClass,
    board: &Board,
    group: &SimilarGroup,
) -> BTreeMap<String, String> {
    let version = |id: &String| {
        let member = class.enrolment().member(id).filter(|member| !member.has_left)?;
        Some((id.clone(), code_version(class, counted_attempt(class, board, member)?)?))
    };
    group.members.iter().filter_map(version).collect()
}

fn counted_attempt<'a>(
    class: &GradedClass,
    board: &Board,
    member: &'a Member,
) -> Option<&'a Attempt> {
    let marks = board.marks(member.group_ids());
    member.attempts.get(*class.scorer().group(member, &marks).counted.get(&member.id)?)
}

/// A hash of each student's latest code, whether it counts or not. It needs no marks.
pub(super) fn latest_versions(class: &GradedClass) -> BTreeMap<String, String> {
    let latest = |it: &Member| Some((it.id.clone(), code_version(class, it.attempts.last()?)?));
    class.enrolment().members.iter().filter(|it| !it.has_left).filter_map(latest).collect()
}

/// A new README leaves it as it is.
fn code_version(class: &GradedClass, attempt: &Attempt) -> Option<String> {
    let files = class.works().get(&attempt.work)?.files.iter();
    let code = files.filter(|(path, _)| !is_write_up(path));
    Some(fingerprint(&Vec::from_iter(code)))
}
