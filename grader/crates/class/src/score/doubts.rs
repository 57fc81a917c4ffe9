//! What is not certain about one group's grade. A doubt is raised only if it can change the score.

use super::choice::{Candidate, Chooser, Guess, Pick};
use super::group::Counted;
use super::{Scorer, Subject};
use crate::holds::{Doubt, notices};
use crate::roster::{Presence, StoredWork, TimeSource};
use model::text::{count, list, points};
use model::{Grade, HoldKind, PLATFORM_NOTES, Versions, Work, is_write_up, version_label};

/// `grades` are those that `counted` gives.
pub(super) fn of_group(counted: &mut Counted, grades: &[Grade]) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(unknown_time(counted));
    doubts.extend(marks_for_other_files(counted));
    for pick in counted.picks.iter().flatten() {
        doubts.extend(patch_for_other_files(counted, pick));
        doubts.extend(choice_before_new_work(counted, pick));
    }
    doubts.extend(better_archive(counted, &grades[0]));
    if let Some(pick) = counted.author().or(counted.picks.iter().flatten().next()) {
        doubts.extend(gone_from_download(pick));
        doubts.extend(partial_upload(counted, pick, &grades[0]));
        doubts.extend(better_attempt(pick, &grades[0]));
        doubts.extend(notices::of_record(&pick.counted.record, &grades[0].result));
    } else {
        doubts.extend(marks_without_work(counted));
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
    let is_late = scorer.enrolment.penalty.is_some()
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

fn unknown_time(counted: &mut Counted) -> Option<Doubt> {
    let Counted { chooser, members, .. } = &*counted;
    let attempts = members.iter().flat_map(|member| &member.attempts);
    let open: Vec<_> = attempts.filter(|it| it.presence != Presence::Replaced).collect();
    if open.iter().all(|attempt| attempt.timing.least == attempt.timing.most) {
        return None;
    }
    chooser.scorer.enrolment.penalty?;
    let outcome = |counted: &Counted| {
        let pick = counted.author().or(counted.picks.iter().flatten().next());
        pick.map(|pick| pick.counted.rank.possible_score.max(0.0))
    };
    let guesses: [Guess; 2] = [|timing| timing.least, |timing| timing.most];
    let others =
        guesses.map(|it| Counted::new(chooser.scorer, members, chooser.marks, chooser.shared, it));
    let is_certain = others.iter().all(|other| outcome(other) == outcome(counted));
    let ungraded = others.into_iter().flat_map(|other| other.chooser.ungraded).collect::<Vec<_>>();
    counted.chooser.ungraded.extend(ungraded);
    if is_certain {
        return None;
    }
    let days = counted.own_attempts().map(|own| own.days_late).max().unwrap_or_default();
    let assumed = if days == 0 {
        "on time".to_owned()
    } else {
        format!("{} late", count(days as usize, "day"))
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

/// One doubt for each such mark, so that accepting one accepts no mark that arrives later.
fn marks_for_other_files(counted: &Counted) -> Vec<Doubt> {
    let mut stale = Vec::new();
    for place in 0..counted.members.len() {
        let marks = counted.marks_of(place);
        for (name, seen) in &marks.seen {
            if !seen.iter().any(|versions| still_fits(counted, place, name, versions)) {
                let number = marks.overrides.get(name).or(marks.points.get(name));
                stale.push((
                    name,
                    points(number.copied().unwrap_or_default()),
                    marks.overrides.contains_key(name),
                ));
            }
        }
    }
    stale.sort();
    stale.dedup();
    let subjects = stale.iter().map(|(name, number, is_override)| {
        format!("{}{name} ({number})", if *is_override { "the override of " } else { "" })
    });
    let message = format!(
        "resubmitted after it was marked, so {} may be for other files. Mark it again, or accept \
         the marks as they are",
        list(subjects, 5)
    );
    stale.iter().map(|mark| Doubt::new(HoldKind::Resubmitted, &message).about(mark)).collect()
}

/// Whether a mark of the member at `place`, given for `versions`, is about the files that count.
///
/// An override is about the code. A person may have judged any file, so other marks are about all.
fn still_fits(counted: &Counted, place: usize, name: &str, versions: &Versions) -> bool {
    let scorer = counted.chooser.scorer;
    if let Some(Pick { counted: author, .. }) = counted.author() {
        if !scorer.saw_code(versions, author.member, author.work) {
            return false;
        }
        if counted.marks_of(place).overrides.contains_key(name) {
            return true;
        }
    }
    let is_personal = scorer.rubric.part(name).is_some_and(|part| part.each_person);
    let members = counted.members.iter().zip(&counted.picks).enumerate();
    members.filter(|&(at, _)| at == place || !is_personal).all(|(_, (member, pick))| {
        match (versions.get(&member.id), pick) {
            (None, _) => true,
            (Some(label), None) => *label == version_label(&Work::Absent.version()),
            (Some(label), Some(pick)) => scorer
                .labelled(member, label)
                .is_some_and(|it| it.has_same_files(pick.counted.work)),
        }
    })
}

fn patch_for_other_files(counted: &Counted, pick: &Pick) -> Option<Doubt> {
    let marks = counted.chooser.marks.students.get(&pick.counted.member.id)?;
    let patch = marks.patch.as_ref().filter(|_| pick.counted.patch.is_none())?;
    let message = format!(
        "resubmitted after {} was patched, so the patch is not used. Patch it again, or accept the \
         grade without it",
        list(patch.files.keys(), 3)
    );
    Some(Doubt::new(HoldKind::Resubmitted, message).about(&patch.files))
}

fn choice_before_new_work(counted: &Counted, pick: &Pick) -> Option<Doubt> {
    let member = pick.counted.member;
    let choice = counted.chooser.marks.students.get(&member.id)?.choice.as_ref()?;
    // To say that none counts is to say nothing of a later one.
    choice.attempt.as_ref()?;
    let mut ids: Vec<_> = member.attempts.iter().map(|attempt| attempt.id()).collect();
    ids.retain(|id| !choice.among.contains(id));
    let message = "there is a new attempt since the staff chose one. Choose again with `grader \
                   attempts`, or accept the earlier choice";
    (!ids.is_empty()).then(|| Doubt::new(HoldKind::Attempt, message).about(&ids))
}

/// An attempt from an earlier download is no doubt if later ones have followed it.
fn gone_from_download(pick: &Pick) -> Option<Doubt> {
    let Candidate { member, place, .. } = pick.counted;
    let is_gone = member.attempts[place..].iter().all(|it| it.presence != Presence::InDownload);
    let message = "the attempt that counts is no longer among the submissions. Choose another or \
                   none with `grader attempts`, or accept it";
    (is_gone && !pick.is_by_staff).then(|| Doubt::new(HoldKind::Attempt, message))
}

/// An attempt that may turn out better once a person has read it.
fn better_attempt(pick: &Pick, grade: &Grade) -> Option<Doubt> {
    let manual = grade.result.parts.iter().filter(|part| part.manual && !part.bonus);
    let lost: f64 = manual.map(|part| part.max_score - part.score - part.pending).sum();
    let own = &pick.counted;
    for rival in &pick.rivals {
        let reason = if rival.rank.possible_score > own.rank.possible_score {
            "the code at the deadline is that of the first commit, which may be only the starter"
        } else if rival.rank.possible_score + lost > own.rank.possible_score.max(0.0)
            && has_other_write_up(rival.work, own.work)
        {
            "it has another write-up, which nobody has marked"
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

/// Some students upload only the file that they forgot, or the one that they changed.
fn partial_upload(counted: &Counted, pick: &Pick, grade: &Grade) -> Option<Doubt> {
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
    let earns_nothing = !automatic.is_empty()
        && automatic
            .iter()
            .all(|it| it.score == 0.0 && (it.pending == 0.0 || !pick.counted.has_code()));
    let needs_write_up = !work.files.keys().any(|path| is_write_up(path))
        && manual.iter().any(|it| it.score + it.pending < it.max_score);
    let mut lacking = if earns_nothing { code } else { Vec::new() };
    lacking.extend(write_ups.into_iter().filter(|_| needs_write_up));
    lacking.retain(|path| !PLATFORM_NOTES.contains(&path.as_str()));
    let message = format!(
        "attempt {} lacks {}, which the one before it has. Put the files together and run `grader \
         batch`, choose another attempt with `grader attempts`, or accept this one",
        place + 1,
        list(&lacking, 3)
    );
    let is_in_doubt = !lacking.is_empty() && !pick.is_by_staff && attempt.commit.is_none();
    is_in_doubt.then(|| Doubt::new(HoldKind::Attempt, message).about(&lacking))
}

/// The source files beside an archive count, but the archive may have the final version.
fn better_archive(counted: &mut Counted, grade: &Grade) -> Option<Doubt> {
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
    let (theirs, ours) = (super::points(rubric, record), super::points(rubric, &own.record));
    let message = format!(
        "the source files earn {}, but those in the archive beside them would earn {}. Remove the \
         ones that do not count and run `grader batch`, or accept the grade",
        points(ours),
        points(theirs)
    );
    (theirs > ours).then(|| Doubt::new(HoldKind::Files, message).about(&archive.work))
}

fn has_other_write_up(rival: &StoredWork, own: &StoredWork) -> bool {
    rival.files.iter().any(|(path, hash)| is_write_up(path) && own.files.get(path) != Some(hash))
}

/// A column that was filled down must not become a grade for those who handed in nothing.
fn marks_without_work(counted: &Counted) -> Option<Doubt> {
    let parts = counted.chooser.scorer.rubric.parts.iter();
    let unmarked =
        parts.filter(|part| !part.advisory && !part.bonus && part.points > 0.0).filter(|part| {
            let mut everyone = (0..counted.members.len()).map(|place| counted.marks_of(place));
            everyone.any(|own| {
                !own.points.contains_key(&part.name) && !own.overrides.contains_key(&part.name)
            })
        });
    let names: Vec<_> = unmarked.map(|part| &part.name).collect();
    let message = format!(
        "handed in nothing, and has marks for some parts but not for {}. Mark or override the \
         rest, or accept them as 0",
        list(&names, 5)
    );
    (!names.is_empty()).then(|| Doubt::new(HoldKind::NoWork, message))
}
