//! Joins today's download to what the last batch knew: who is the same person, who has left, and
//! every attempt that each has made.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use anyhow::Result;
use rayon::prelude::*;

use super::attempts::{join_attempts, thin_commits};
use super::lateness::Deadline;
use super::{Attempt, Enrolled, Enrolment, Member, Presence, StoredWork};
use crate::panics::{failed_submission, without_panic};
use engine::intake::{self, Entry};
use model::{EnrolmentNotice, IntakeError, IntakeNotice, Notice, Student, Submission, Suite, Work};

/// The files of attempts, by [`StoredWork::key`].
pub type Works = HashMap<String, StoredWork>;

/// An attempt's description, and its files.
pub type Unpacked = (StoredWork, Submission);

/// How many students' files are in memory at once.
const UNPACKED_AT_ONCE: usize = 16;

/// Fewer students may well all hand in again.
const MIN_TO_BE_UNLIKE: usize = 3;

/// Unpacks the attempts of each member who `is_wanted`, and adds those of the `earlier` class.
///
/// `works` must have the earlier attempts' files, and gains the new ones. `keep` gets those too.
pub fn add_attempts(
    enrolled: Enrolled,
    suite: &Suite,
    earlier: &Enrolment,
    works: &mut Works,
    is_wanted: impl Fn(&str) -> bool,
    mut keep: impl FnMut(&[Unpacked]) -> Result<()>,
) -> Result<Enrolment> {
    let Enrolled { mut enrolment, mut entries, extensions } = enrolled;
    let platform = enrolment.download;
    let deadline = |id: &str| Deadline { rules: &suite.late, extension: extensions.get(id) };
    entries.retain(|entry| is_wanted(&entry.id));
    let mut offered = HashMap::new();
    for some in entries.chunks_mut(UNPACKED_AT_ONCE) {
        let unpacked = some.par_iter_mut().map(|entry| {
            let later_commits = thin_commits(entry, &deadline(&entry.id));
            let is_draft = enrolment
                .member(&entry.id)
                .is_some_and(|it| it.notices.contains(&EnrolmentNotice::Draft.into()));
            let (mut attempts, mut files) = (Vec::new(), Vec::new());
            for (listed, later_commits) in entry.attempts.iter().zip(later_commits) {
                let own = unpack(entry, listed, suite, earlier.member(&entry.id), works);
                let archive = unpack_archives(entry, listed, suite, &own.0);
                let attempt = Attempt::offered(listed, own.0.key(), platform);
                attempts.push(Attempt {
                    label_deadline: attempt.late_label.and(deadline(&entry.id).class_seconds()),
                    later_commits,
                    is_draft,
                    archive: archive.as_ref().map(|it| it.0.key()),
                    ..attempt
                });
                files.extend([own].into_iter().chain(archive));
            }
            (entry.id.clone(), attempts, files)
        });
        let mut unknown = Vec::new();
        for (id, attempts, files) in unpacked.collect::<Vec<_>>() {
            unknown.extend(
                files
                    .into_iter()
                    .filter(|(work, _)| works.insert(work.key(), work.clone()).is_none()),
            );
            offered.insert(id, attempts);
        }
        keep(&unknown)?;
    }

    let pasts = pasts_by_id(&enrolment, earlier, &offered, works);
    let absent = enrolment.members.iter().filter(|member| !member.is_in_download);
    let absent = Identities::new(absent.filter(|member| member.was_on_roster));
    let listed = enrolment.members.iter().flat_map(|member| member.student.school_ids());
    let listed: HashSet<_> = listed.map(|id| id.to_lowercase()).collect();
    let is_unlike = is_unlike_last_download(earlier, &offered, works);
    let mut members = Vec::new();
    for member in &enrolment.members {
        let mut member = member.clone();
        for past in pasts.get(&member.id).into_iter().flatten() {
            inherit(&mut member, past);
            member.notices.extend(other_row(&member, past, &listed).map(Notice::from));
            if past.was_on_roster && member.notices.contains(&EnrolmentNotice::NotOnRoster.into()) {
                // A row that now fails to match their work is a doubt, and no sign that they have left.
                member.has_left |= !absent.has(&past.student);
                member.student = past.student.clone();
            }
        }
        // Under another penalty, the earlier release's choice is no grade that anyone has had.
        member.migrated_version.take_if(|_| enrolment.late != earlier.late);
        if let Some(mut new) = offered.remove(&member.id) {
            if member.was_on_roster && member.notices.contains(&EnrolmentNotice::NotOnRoster.into())
            {
                keep_rosters_times(&mut new, &member.attempts);
            }
            let is_set_aside = is_unlike && !new.is_empty();
            let version_of = |attempt: &Attempt| works[&attempt.work].version.as_str();
            let joined = join_attempts(&member.attempts, new, platform, version_of);
            let before = std::mem::replace(&mut member.attempts, joined);
            if is_set_aside {
                set_aside_last_download(&before, &mut member.attempts);
            }
        }
        for attempt in &mut member.attempts {
            attempt.timing = deadline(&member.id).timing(attempt);
        }
        members.push(member);
    }
    let present: HashSet<_> = pasts.values().flatten().map(|past| &past.id).collect();
    for gone in earlier.members.iter().filter(|past| !present.contains(&past.id)) {
        let (group, notices) = Default::default();
        members.push(Member {
            has_left: true,
            is_in_download: false,
            group,
            notices,
            ..gone.clone()
        });
    }
    members.sort_by(|a, b| a.id.cmp(&b.id));
    let ids: HashSet<_> = members.iter().map(|member| member.id.clone()).collect();
    members.iter_mut().for_each(|member| member.former_ids.retain(|id| !ids.contains(id)));
    enrolment.members = members;
    Ok(enrolment)
}

/// Whether most students are in both downloads, and none has the same work in them. A later
/// download of one assignment still has what most handed in before, so one of these is another's.
fn is_unlike_last_download(
    earlier: &Enrolment,
    offered: &HashMap<String, Vec<Attempt>>,
    works: &Works,
) -> bool {
    let versions = |attempts: &[Attempt]| {
        let present = attempts.iter().filter(|it| it.presence == Presence::InDownload);
        HashSet::<_>::from_iter(present.map(|attempt| &works[&attempt.work].version))
    };
    let (mut before, mut in_both) = (0, 0);
    for past in &earlier.members {
        let old = versions(&past.attempts);
        let new = offered.get(&past.id).map(|it| versions(it)).unwrap_or_default();
        if !old.is_disjoint(&new) {
            return false;
        }
        before += usize::from(!old.is_empty());
        in_both += usize::from(!old.is_empty() && !new.is_empty());
    }
    in_both >= MIN_TO_BE_UNLIKE && 2 * in_both > before
}

/// Keeps the last download's attempts from competing, so that the right download undoes a wrong one.
fn set_aside_last_download(before: &[Attempt], attempts: &mut [Attempt]) {
    let last = before.iter().filter(|it| it.presence == Presence::InDownload);
    let last = Vec::from_iter(last.map(Attempt::id));
    for attempt in attempts {
        if attempt.presence == Presence::Earlier && last.contains(&attempt.id()) {
            (attempt.presence, attempt.is_from_unlike_download) = (Presence::Replaced, true);
        }
    }
}

/// When a student leaves, their work may match a namesake's row. `listed` are the roster's ids.
fn other_row(now: &Member, past: &Member, listed: &HashSet<String>) -> Option<EnrolmentNotice> {
    let earlier = past.notices.iter().find_map(|notice| match notice {
        Notice::Enrolment(EnrolmentNotice::MatchesAnotherRow { was }) => Some(was),
        _ => None,
    });
    let is_other = past.was_on_roster && past.student.is_surely_not(&now.student);
    let was = earlier.or(past.student.school_ids().next().filter(|_| is_other))?;
    let mut own = [&now.student.student_id, &now.student.login].into_iter();
    let is_by_name = !own.any(|id| id.eq_ignore_ascii_case(&now.id));
    let has_gone = !listed.contains(&was.to_lowercase());
    (is_by_name && has_gone && !past.attempts.is_empty())
        .then(|| EnrolmentNotice::MatchesAnotherRow { was: was.clone() })
}

/// A time goes from the roster with its row, but that work may still count for a partner.
fn keep_rosters_times(offered: &mut [Attempt], kept: &[Attempt]) {
    for new in offered.iter_mut().filter(|new| new.time.is_none()) {
        if let Some(old) = kept.iter().rfind(|old| old.work == new.work) {
            (new.time, new.time_source) = (old.time.clone(), old.time_source);
        }
    }
}

fn unpack(
    entry: &Entry,
    attempt: &intake::Attempt,
    suite: &Suite,
    past: Option<&Member>,
    works: &Works,
) -> Unpacked {
    let submission = without_panic(|| entry.load_attempt(Some(attempt), &suite.build))
        .unwrap_or_else(|reason| failed_submission(&entry.id, reason));
    let mut work = StoredWork::of(&submission);
    let mut past_works = past.iter().flat_map(|past| &past.attempts).map(|it| &works[&it.work]);
    if let Some(same) = past_works.rfind(|old| old.unopened.is_some())
        && is_same_unopened(same, &submission)
    {
        work.version.clone_from(&same.version);
    }
    (work, submission)
}

/// The work in the archives that `own` left out, since it may be the better one.
fn unpack_archives(
    entry: &Entry,
    attempt: &intake::Attempt,
    suite: &Suite,
    own: &StoredWork,
) -> Option<Unpacked> {
    IntakeNotice::ignored_archives(&own.notices)?;
    let submission = without_panic(|| entry.load_archives(attempt, &suite.build)).ok()??;
    let work = StoredWork::of(&submission);
    work.has_other_code(own, &suite.build).then_some((work, submission))
}

/// Formats 1 and 2 made a version from the reason for not opening the work, and marks hold that.
/// All that they knew of such work was whose fault it was and, in format 2, which fault.
fn is_same_unopened(old: &StoredWork, new: &Submission) -> bool {
    let (Some(unopened), Work::Unopened { version, is_at_fault, .. }) = (&old.unopened, &new.work)
    else {
        return false;
    };
    if !unopened.hash.is_empty() {
        return unopened.hash == *version;
    }
    let is_same_error = match error_in(&old.notices) {
        // Format 2 stored the first limit that it met, where a second try may find another fault.
        None | Some(IntakeError::TooManyFiles { .. } | IntakeError::TooManyBytes { .. }) => true,
        old => old.map(discriminant) == error_in(&new.notices).map(discriminant),
    };
    unopened.is_at_fault == *is_at_fault && is_same_error
}

fn error_in(notices: &[Notice]) -> Option<&IntakeError> {
    notices.iter().find_map(|notice| match notice {
        Notice::Intake(IntakeNotice::NotOpened(error)) => Some(error),
        _ => None,
    })
}

/// For each member, the earlier members who are the same person.
///
/// An id changes when an absent student hands in, a name is corrected, or a folder is renamed.
fn pasts_by_id<'a>(
    now: &Enrolment,
    earlier: &'a Enrolment,
    offered: &HashMap<String, Vec<Attempt>>,
    works: &Works,
) -> HashMap<String, Vec<&'a Member>> {
    let identities = Identities::new(now.members.iter());
    let mut newcomers: HashMap<&str, HashSet<&str>> = HashMap::new();
    for (id, attempts) in offered {
        if earlier.member(id).is_none_or(|past| past.attempts.is_empty()) {
            for work in attempts.iter().map(|attempt| &works[&attempt.work]) {
                newcomers.entry(&work.version).or_default().insert(id);
            }
        }
    }
    let with_same_work = |past: &Member| {
        let ids = newcomers.get(works[&past.attempts.last()?.work].version.as_str())?;
        let id = *ids.iter().next().filter(|_| ids.len() == 1)?;
        // Someone whom the roster or the platform knows is not whoever has a copy of their work.
        (past.student == Student::default() && !past.has_left).then_some(id)
    };
    let by_lower_case: HashMap<_, _> =
        now.members.iter().map(|it| (it.id.to_lowercase(), &it.id)).collect();
    let mut pasts: HashMap<String, Vec<&Member>> = HashMap::new();
    for past in &earlier.members {
        let same_id = by_lower_case.get(&past.id.to_lowercase()).map(|id| id.as_str());
        let id =
            same_id.or_else(|| identities.find(&past.student)).or_else(|| with_same_work(past));
        if let Some(id) = id {
            pasts.entry(id.to_owned()).or_default().push(past);
        }
    }
    pasts
}

fn inherit(member: &mut Member, past: &Member) {
    member.former_ids.extend(past.former_ids.iter().chain([&past.id]).cloned());
    member.attempts.extend_from_slice(&past.attempts);
    let had_partner = past.has_lost_partner || (past.is_in_download && past.attempts.is_empty());
    member.has_lost_partner |= had_partner && !member.is_in_download;
    member.was_on_roster |= past.was_on_roster;
    member.migrated_version = member.migrated_version.take().or(past.migrated_version.clone());
}

/// Finds members by what a roster or a platform says of them.
struct Identities<'a> {
    /// By the place of a field in [`fields`], and its value.
    index: HashMap<(usize, String), Vec<&'a Member>>,
}

/// The most reliable is first, and the name is last.
fn fields(student: &Student) -> [String; 5] {
    let Student { name, platform_id, student_id, login, email, .. } = student;
    [student_id, email, login, platform_id, name].map(|field| field.to_lowercase())
}

impl<'a> Identities<'a> {
    fn new(members: impl Iterator<Item = &'a Member>) -> Identities<'a> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for member in members {
            for key in fields(&member.student).into_iter().enumerate().filter(|it| !it.1.is_empty())
            {
                index.entry(key).or_default().push(member);
            }
        }
        Identities { index }
    }

    /// Whether any member has one of the student's details.
    fn has(&self, student: &Student) -> bool {
        fields(student).into_iter().enumerate().any(|key| self.index.contains_key(&key))
    }

    /// The id of the one member who is this student.
    ///
    /// The most reliable field that both have must agree, so a namesake is not taken for them.
    fn find(&self, student: &Student) -> Option<&'a str> {
        let own = fields(student);
        own.clone().into_iter().enumerate().find_map(|key| {
            let [only] = self.index.get(&key)?[..] else { return None };
            let theirs = fields(&only.student);
            let (a, b) = own.iter().zip(&theirs).find(|(a, b)| !a.is_empty() && !b.is_empty())?;
            (a == b).then_some(only.id.as_str())
        })
    }
}
