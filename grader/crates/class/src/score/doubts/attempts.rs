//! Doubts about which files should count, and how late they are.

use crate::holds::Doubt;
use crate::roster::{Attempt, Member, Overdue, Presence, TimeSource};
use crate::score::choice::{Candidate, Guess, Pick};
use crate::score::group::Counted;
use crate::score::{self, Scorer, SlipDays, Subject, to_hundredths};
use model::text::{count, list, points};
use model::{Grade, HoldKind, PLATFORM_NOTES, PartResult, StudentMarks, is_write_up};

pub(super) fn unknown_time(counted: &mut Counted) -> Option<Doubt> {
    let Counted { chooser, members, .. } = &*counted;
    let attempts = members.iter().flat_map(|member| &member.attempts);
    let open: Vec<_> = attempts.filter(|it| it.presence != Presence::Replaced).collect();
    if open.iter().all(|attempt| attempt.timing.least == attempt.timing.most) {
        return None;
    }
    if !chooser.scorer.enrolment.late.has_a_cost() {
        return None;
    }
    // The slip days that it takes decide what is left for later work.
    let outcome = |it: &Counted| (best_score(it), it.decisive().map(|it| it.counted.rank.thrift));
    let guesses: [Guess; 2] = [|timing| timing.least, |timing| timing.most];
    let others = guesses.map(|guess| counted.with(guess, chooser.slip_days));
    let is_certain = others.iter().all(|other| outcome(other) == outcome(counted));
    let ungraded = others.into_iter().flat_map(|other| other.chooser.ungraded).collect::<Vec<_>>();
    counted.chooser.ungraded.extend(ungraded);
    if is_certain {
        return None;
    }
    let extension = counted.chooser.shared.extension;
    let overdue = counted.own_attempts().map(|own| own.lateness.after(extension, 0)).max();
    let Overdue { days, hours } = overdue.unwrap_or_default();
    let assumed = match days {
        0 => "on time".to_owned(),
        _ if counted.chooser.scorer.enrolment.late.counts_hours() => {
            format!("{} late", count(hours as usize, "hour"))
        }
        _ => format!("{} late", count(days as usize, "day")),
    };
    let fact = if open.iter().any(|attempt| attempt.time_source == TimeSource::OldRoster) {
        "the files have changed, but their time in the roster has not"
    } else if open.iter().any(|attempt| attempt.late_label == Some(true) && attempt.time.is_none())
    {
        "the platform says that the work is late, but not by how much"
    } else {
        "there is a deadline, but the work has no time"
    };
    let message = format!(
        "{fact}. Give `grader batch` a --roster with its time under \"submitted\", or accept it as {assumed}"
    );
    let timings = Vec::from_iter(open.iter().map(|attempt| attempt.timing));
    Some(Doubt::new(HoldKind::TimeUnknown, message).about(&timings))
}

fn best_score(counted: &Counted) -> Option<f64> {
    counted.decisive().map(|pick| pick.counted.rank.possible_score.max(0.0))
}

/// `days` are those that `member` can spend here.
pub fn unsettled_slip_days(counted: &Counted, member: &Member, days: SlipDays) -> Option<Doubt> {
    let score_with = |days| best_score(&counted.with(counted.chooser.guess, days));
    if days.least == days.most || score_with(days.least) == score_with(days.most) {
        return None;
    }
    let message = format!(
        "an earlier assignment is not read, marked or settled yet, and may take slip days that \
         this one needs. Settle that first, or accept the grade with {} to spend",
        count(days.assumed as usize, "slip day")
    );
    let doubt = Doubt::new(HoldKind::SlipDays, message).about(&(days.assumed, counted.versions()));
    Some(doubt.of(std::slice::from_ref(&member.id)))
}

pub(super) fn choice_before_new_work(counted: &Counted, pick: &Pick) -> Option<Doubt> {
    let member = pick.counted.member;
    let choice = counted.chooser.marks.students.get(&member.id)?.choice.as_ref()?;
    // To say that none counts is to say nothing of a later one.
    choice.attempt.as_ref()?;
    let attempts = counted.members.iter().flat_map(|member| &member.attempts);
    let mut ids: Vec<_> = attempts.map(|attempt| attempt.id()).collect();
    ids.retain(|id| !choice.among.contains(id));
    let message = "there is a new attempt, or a new partner's, since the staff chose one. Choose again with `grader \
                   attempts`, or accept the earlier choice";
    (!ids.is_empty()).then(|| Doubt::new(HoldKind::Attempt, message).about(&ids))
}

/// An attempt from an earlier download is no doubt if later ones have followed it.
pub(super) fn gone_from_download(pick: &Pick) -> Option<Doubt> {
    let Candidate { member, place, .. } = pick.counted;
    let is_gone = member.attempts[place..].iter().all(|it| it.presence != Presence::InDownload);
    let message = "the attempt that counts is no longer among the submissions. Choose another or \
                   none with `grader attempts`, or accept it";
    (is_gone && !pick.is_by_staff).then(|| Doubt::new(HoldKind::Attempt, message))
}

/// One of the two downloads was likely another assignment's, and only the staff know which.
pub(super) fn unlike_downloads(pick: &Pick) -> Option<Doubt> {
    let message = "the download has nothing in common with an earlier one, whose attempts no longer \
                   count. If it is the wrong one, put the right one back and run `grader batch`. If \
                   not, accept the grades";
    let mut attempts = pick.counted.member.attempts.iter();
    let is_in_doubt = attempts.any(|it| it.is_from_unlike_download) && !pick.is_by_staff;
    is_in_doubt.then(|| Doubt::new(HoldKind::Attempt, message))
}

pub(super) fn newer_than_download(pick: &Pick) -> Option<Doubt> {
    let attempts = &pick.counted.member.attempts;
    let last = attempts.last().filter(|last| last.only_repeats(attempts))?;
    let message = "the roster has another time, but the files are the same, so the download may be \
                   older. Download the class again, or accept the grade";
    Some(Doubt::new(HoldKind::Outdated, message).about(&last.time))
}

/// An attempt that may turn out better once a person has read it.
pub(super) fn better_attempt(pick: &Pick, marks: &StudentMarks, grade: &Grade) -> Option<Doubt> {
    let manual = grade.result.parts.iter().filter(|part| part.manual && !part.bonus);
    let deducted = grade.result.deductions.iter().filter(|it| marks.points.contains_key(&it.name));
    let lost = manual.map(|part| part.max_score - part.score - part.pending);
    let lost: f64 = lost.chain(deducted.map(|deduction| deduction.points)).sum();
    let to_beat = to_hundredths(grade.result.score + grade.result.pending);
    let own = &pick.counted;
    for rival in &pick.rivals {
        let reason = if rival.rank.possible_score > own.rank.possible_score {
            "the code at the deadline is that of the first commit, which may be only the starter"
        } else if to_hundredths(rival.rank.possible_score + lost) > to_beat
            && is_worth_a_look(rival, own)
        {
            "it has other files, which nobody has marked"
        } else {
            continue;
        };
        let message = format!(
            "attempt {} may score more: {reason}. Choose it with `grader attempts`, or accept \
             attempt {}",
            rival.place + 1,
            own.place + 1
        );
        return Some(Doubt::new(HoldKind::Attempt, message).about(&rival.work.version));
    }
    None
}

/// A group is only as late as its code, so a partner's late write-up would cost nothing.
pub(super) fn later_write_up(counted: &Counted, pick: &Pick, grade: &Grade) -> Option<Doubt> {
    let own = &pick.counted;
    counted.author().filter(|author| author.counted.member.id != own.member.id)?;
    let mut manual = grade.result.parts.iter().filter(|part| part.manual && !part.bonus);
    manual.find(|part| part.score + part.pending < part.max_score)?;
    let later =
        pick.rivals.iter().rfind(|it| it.place > own.place && has_other_write_up(it, own))?;
    let message = format!(
        "attempt {} of {} has a later write-up, which nobody has marked. Choose it with `grader \
         attempts`, or accept attempt {}",
        later.place + 1,
        own.member.id,
        own.place + 1
    );
    Some(Doubt::new(HoldKind::Attempt, message).about(&later.work.version))
}

fn has_other_write_up(rival: &Candidate, own: &Candidate) -> bool {
    let mut files = rival.work.files.iter();
    files.any(|(path, hash)| is_write_up(path) && own.work.files.get(path) != Some(hash))
}

/// Whether it has a later change to the code, or a write-up, that the counted attempt lacks.
fn is_worth_a_look(rival: &Candidate, own: &Candidate) -> bool {
    (rival.place > own.place && !rival.work.has_same_code(own.work))
        || has_other_write_up(rival, own)
}

/// The late rules may let it count, but its author could see the hidden verdicts.
pub(super) fn after_release(pick: &Pick) -> Option<Doubt> {
    let Candidate { place, attempt, .. } = pick.counted;
    let message = format!(
        "attempt {} was handed in after the release. Accept it, or choose another with `grader \
         attempts`",
        place + 1
    );
    let is_after = attempt.on_server.as_ref().is_some_and(|it| it.is_after_release);
    (is_after && !pick.is_by_staff).then(|| Doubt::new(HoldKind::Attempt, message))
}

/// What the staff do once they have the right files of an attempt.
pub(super) fn next_step(attempt: &Attempt) -> &str {
    match attempt.on_server {
        Some(_) => "hand them in for the student, with its time",
        None => "run `grader batch`",
    }
}

/// Some students upload only the file that they forgot, or the one that they changed.
pub(super) fn partial_upload(counted: &Counted, pick: &Pick, grade: &Grade) -> Option<Doubt> {
    let Candidate { member, place, work, attempt, .. } = pick.counted;
    let earlier = member.attempts[..place].iter().rfind(|it| it.presence != Presence::Replaced)?;
    let files = counted.chooser.scorer.works[&earlier.work].files.keys();
    let (write_ups, code): (Vec<_>, Vec<_>) =
        files.filter(|path| !work.files.contains_key(*path)).partition(|path| is_write_up(path));
    let parts = grade
        .result
        .parts
        .iter()
        .filter(|part| !part.advisory && !part.skipped && part.override_reason.is_none());
    let (manual, automatic): (Vec<_>, Vec<_>) = parts.partition(|part| part.manual);
    let earns_nothing = is_worthless(&automatic, pick);
    let needs_write_up = !work.files.keys().any(|path| is_write_up(path))
        && manual.iter().any(|it| it.score + it.pending < it.max_score);
    let mut lacking = if earns_nothing { code } else { Vec::new() };
    lacking.extend(write_ups.into_iter().filter(|_| needs_write_up));
    lacking.retain(|path| !PLATFORM_NOTES.contains(&path.as_str()));
    let message = format!(
        "attempt {} lacks {}, which the one before it has. Put the files together and {}, choose \
         another attempt with `grader attempts`, or accept this one",
        place + 1,
        list(&lacking, 3),
        next_step(attempt)
    );
    let is_in_doubt = !lacking.is_empty() && !pick.is_by_staff && attempt.commit.is_none();
    is_in_doubt.then(|| Doubt::new(HoldKind::Attempt, message).about(&lacking))
}

/// Whether there are `parts`, and none earns anything.
pub(super) fn is_worthless(parts: &[&PartResult], pick: &Pick) -> bool {
    !parts.is_empty()
        && parts.iter().all(|it| it.score == 0.0 && (it.pending == 0.0 || !pick.counted.has_code()))
}

/// The source files beside an archive count, but the archive may have the final version.
pub(super) fn better_archive(counted: &mut Counted, grade: &Grade) -> Option<Doubt> {
    let own = &counted.author()?.counted;
    let mut automatic =
        grade.result.parts.iter().filter(|it| !it.manual && it.override_reason.is_none());
    automatic.find(|part| part.score + part.pending < part.max_score && !part.skipped)?;
    let archive =
        Subject { student: own.member.id.clone(), work: own.attempt.archive.clone()?, patch: None };
    let Scorer { rubric, records, .. } = counted.chooser.scorer;
    let Some(record) = records.get(&archive.key()) else {
        counted.chooser.ungraded.push(archive);
        return None;
    };
    let (theirs, ours) = (score::points(rubric, record), score::points(rubric, &own.record));
    let message = format!(
        "the source files earn {}, but those in the archive beside them would earn {}. Remove the \
         ones that do not count and {}, or accept the grade",
        points(ours),
        points(theirs),
        next_step(own.attempt)
    );
    (theirs > ours).then(|| Doubt::new(HoldKind::Files, message).about(&archive.work))
}
