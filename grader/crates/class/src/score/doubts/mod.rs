//! What is not certain about one group's grade. A doubt is raised only if it can change the score.

mod attempts;
mod marks;
mod split;

use super::choice::Chooser;
use super::group::Counted;
use crate::holds::{Doubt, notices};
use crate::roster::Presence;
pub(super) use attempts::unsettled_slip_days;
use model::{Grade, HoldKind};

/// `grades` are those that `counted` gives.
pub(super) fn of_group(counted: &mut Counted, grades: &[Grade]) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(attempts::unknown_time(counted));
    doubts.extend(marks::marks_for_other_files(counted));
    doubts.extend(marks::overtaken_overrides(counted, &grades[0]));
    doubts.extend(marks::harmful_patch(counted));
    for pick in counted.picks.iter().flatten() {
        doubts.extend(marks::patch_for_other_files(counted, pick));
        doubts.extend(attempts::choice_before_new_work(counted, pick));
        doubts.extend(attempts::newer_than_download(pick));
    }
    let each = counted.picks.iter().zip(grades);
    doubts.extend(
        each.filter_map(|(it, grade)| attempts::later_write_up(counted, it.as_ref()?, grade)),
    );
    doubts.extend(attempts::better_archive(counted, &grades[0]));
    doubts.extend(split::between_partners(counted, &grades[0]));
    if let Some(pick) = counted.decisive() {
        doubts.extend(attempts::gone_from_download(pick));
        doubts.extend(attempts::unlike_downloads(pick));
        doubts.extend(attempts::after_release(pick));
        doubts.extend(attempts::partial_upload(counted, pick, &grades[0]));
        doubts.extend(split::between_attempts(counted, pick, &grades[0]));
        doubts.extend(attempts::better_attempt(pick, counted.marks_of(0), &grades[0]));
        doubts.extend(notices::of_record(&pick.counted.record, &grades[0].result));
    } else {
        doubts.extend(marks::marks_without_work(counted));
    }
    if !counted.chooser.ungraded.is_empty() {
        let message = "some of the work is not graded yet: run `grader batch` again";
        doubts.push(Doubt::new(HoldKind::Outdated, message).firm());
    }
    // Whoever accepts a doubt has seen this work, and no other.
    let versions = counted.versions();
    let ids = counted.members[0].group_ids();
    let mut doubts: Vec<_> = doubts.into_iter().map(|it| it.about(&versions).of(ids)).collect();
    let Chooser { scorer, shared, .. } = counted.chooser;
    let mut attempts = counted.members.iter().flat_map(|member| &member.attempts);
    let is_late = scorer.enrolment.late.has_a_cost()
        && attempts.any(|it| {
            it.presence != Presence::Replaced && it.timing.assumed.days(shared.extension) > 0
        });
    for (place, (member, grade)) in counted.members.iter().zip(grades).enumerate() {
        let own = counted.picks[place].as_ref().map(|pick| pick.counted.work);
        doubts.extend(notices::of_member(member, own, &grade.result, is_late));
        doubts.extend(notices::of_class(scorer.enrolment, &grade.result, is_late));
    }
    doubts
}
