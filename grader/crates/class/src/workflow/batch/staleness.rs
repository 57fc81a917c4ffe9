//! Compares a graded class with each of its inputs that is still there, so that no outdated grade
//! is exported. For one that is gone, the store's copy stands in.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::gather::read_class;
use super::settings::{Inputs, TablePaths};
use super::{GradedClass, Prefer, merge, migrate};
use crate::holds::Doubt;
use crate::marks::Ledger;
use crate::platform::canvas::pulled;
use crate::roster::{self, Attempt, Calendar, Enrolment, HandIns, Member, Presence, Works};
use engine::suite;
use model::text::quote;
use model::{EnrolmentNotice, Extension, HoldKind, LateRules, Notice, Penalty, Suite, fingerprint};

/// What to do about anything that is outdated.
pub const RUN_AGAIN: &str = "run `grader batch` again";
/// The same for an assignment of a course, whose download has gone.
pub const PUT_BACK: &str =
    "put its submissions back and run `grader course grade`, or accept the grades";
/// The commonest reason for that.
pub const SUITE_CHANGED: &str = "the suite has changed since the class was graded";

/// A doubt for each difference between the class and its inputs.
pub fn doubts(class: &GradedClass, ledger: &Ledger) -> Result<Vec<Doubt>> {
    if !class.is_finished()? {
        return Ok(vec![outdated(format!("the last batch has not finished: {RUN_AGAIN}")).firm()]);
    }
    let mut doubts = merge::doubts(class, ledger)?;
    let mut inputs = class.settings.open(&class.store, Prefer::Disk)?;
    if class.settings.class.is_there() {
        inputs.overrides.platform_deadline = class.settings.download().and_then(pulled::deadline);
    }
    let Some(path) = &inputs.suite else { return Ok(doubts) };
    match suite::load(class.catalog, path, &inputs.overrides) {
        Ok(suite) => {
            doubts.extend(changed_suite(class, &suite, &inputs)?);
            doubts.extend(changed_class(class, ledger, &suite, &inputs)?);
        }
        Err(error) => doubts.push(unreadable(error)),
    }
    Ok(doubts)
}

fn outdated(message: String) -> Doubt {
    Doubt::new(HoldKind::Outdated, message)
}

fn changed(what: &str) -> Doubt {
    outdated(format!("since the class was graded, {what}: {RUN_AGAIN}"))
}

fn unreadable(error: anyhow::Error) -> Doubt {
    changed(&format!("an input has changed, and cannot be read ({error:#})"))
        .about(&format!("{error:#}"))
}

fn changed_suite(class: &GradedClass, suite: &Suite, inputs: &Inputs) -> Result<Option<Doubt>> {
    let hash = suite::hash(suite);
    // A built-in suite changes with the grader, and an upgrade must not lock a folder.
    let is_upgraded = class.settings.suite.is_built_in() && class.run.is_from_another_release()?;
    let has_lost_supply = class.settings.with.values().any(|it| inputs.lost.contains(&it.path));
    if hash == class.run.suite_hash && class.run.migrated.is_none()
        || is_upgraded
        || has_lost_supply
    {
        return Ok(None);
    }
    let verdict = match class.suite() {
        Ok(graded) if suite::hash(graded) == hash => migrate::check_suite(class, suite),
        _ => Err(anyhow::anyhow!("{SUITE_CHANGED}: {RUN_AGAIN}")),
    };
    Ok(verdict.err().map(|error| outdated(format!("{error:#}")).about(&hash)))
}

fn changed_class(
    class: &GradedClass,
    ledger: &Ledger,
    suite: &Suite,
    inputs: &Inputs,
) -> Result<Vec<Doubt>> {
    let stored = class.enrolment();
    let tables = &inputs.tables;
    let mut doubts = Vec::new();
    if suite.late.policy.penalty != stored.late.penalty {
        doubts.push(changed("the late penalty has changed").about(&suite.late.policy.penalty));
    } else if suite.late.policy != stored.late {
        doubts.push(changed("the late rules have changed").about(&suite.late.policy));
    }
    // Without all of the inputs, the enrolment cannot be made again. Their hashes can be compared.
    let is_whole = inputs.lost.is_empty();
    if !(is_whole && class.settings.class.is_there()) && doubts.is_empty() {
        let now = EnrolmentInputs::read(tables, &suite.late);
        let change =
            class.run.enrolment_inputs.as_ref().and_then(|then| now.changed_since(then, is_whole));
        doubts.extend(change.map(|change| changed(change).about(&now)));
    }
    let is_extended = |member: &Member| ledger.board.marks_of(&member.id).extension.days > 0;
    let is_untouched =
        migrate::is_untouched(class, inputs) && !stored.members.iter().any(is_extended);
    if !class.settings.class.is_there() {
        doubts.extend(stored.members.iter().filter(|it| lacks_late_attempts(it) && is_extended(it)).map(|member| {
            let message = format!("the extension may cover an attempt that the earlier release did not keep: {RUN_AGAIN}");
            outdated(message).about(&member.id).of(member.group_ids())
        }));
    }
    if !class.settings.class.is_there() || is_untouched {
        return Ok(doubts);
    }
    let (mut works, listed) = (class.works().clone(), &class.run.enrolment);
    let fresh = read_class(suite, class.settings.download(), tables, class.folder(), listed)
        .and_then(|enrolled| {
            roster::add_attempts(enrolled, suite, listed, &mut works, |_| true, |_| Ok(()))
        })
        .and_then(|fresh| {
            let (mut hand_ins, last) =
                (HandIns::new(&fresh, Calendar::of(&suite.late).as_ref())?, class.last_hand_in());
            class.store.read(|facts| hand_ins.update_to(facts, last))?;
            Ok(hand_ins.join(&fresh))
        });
    match fresh {
        Ok(fresh) => {
            doubts.extend(Comparison { class, ledger, works: &works, is_whole }.doubts(&fresh))
        }
        Err(error) => doubts.push(unreadable(error)),
    }
    Ok(doubts)
}

/// Only a migrated member has one of these notices.
fn lacks_late_attempts(member: &Member) -> bool {
    use EnrolmentNotice::{GradedAttemptOnTime, GradedCommit};
    member.notices.iter().any(|it| {
        matches!(
            it,
            Notice::Enrolment(GradedAttemptOnTime { .. } | GradedCommit { later: 1.., .. })
        )
    })
}

/// Compares the stored class with one that was read just now.
struct Comparison<'a> {
    class: &'a GradedClass,
    ledger: &'a Ledger,
    /// Those of both.
    works: &'a Works,
    /// Whether the roster, the groups and the extensions could all be read.
    is_whole: bool,
}

impl Comparison<'_> {
    fn doubts(&self, fresh: &Enrolment) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for member in fresh.share(self.class.run.shard) {
            let ids = [&member.id].into_iter().chain(&member.former_ids);
            let pasts: Vec<_> = ids.filter_map(|id| self.class.enrolment().member(id)).collect();
            let past = pasts.iter().find(|past| !past.attempts.is_empty()).or(pasts.first());
            let Some(change) = self.change(past.copied(), member) else { continue };
            let groups = pasts.iter().copied().chain([member]).flat_map(|it| it.group_ids());
            let known = groups
                .filter(|id| self.class.enrolment().member(id).is_some_and(|it| !it.has_left));
            let mut held: Vec<_> = known.cloned().collect();
            held.sort();
            held.dedup();
            let facts = (
                &member.id,
                &member.student,
                &member.group,
                member.has_left,
                self.work_of(member),
                self.timings(member),
            );
            let doubt = changed(&change).about(&facts);
            doubts.push(if held.is_empty() {
                doubt.of(std::slice::from_ref(&member.id))
            } else {
                doubt.of(&held)
            });
        }
        doubts
    }

    /// The first difference that can change a grade, or who gets it.
    fn change(&self, past: Option<&Member>, now: &Member) -> Option<String> {
        let id = quote(&now.id);
        let has_work = now.is_in_download && !now.has_left;
        // The work of one who has left may still count for a partner.
        let matters = |past: &&Member| !past.has_left || (!has_work && !past.group.is_empty());
        let Some(past) = past.filter(matters) else {
            return has_work.then(|| format!("{id} has joined the class"));
        };
        if self.class.run.left_out.contains(&past.id) {
            return None;
        }
        if now.has_left && !past.has_left {
            return (self.is_whole || !past.attempts.is_empty())
                .then(|| format!("{id} has left the class"))
                .filter(|_| {
                    past.is_in_download || !past.attempts.is_empty() || self.is_marked(past)
                });
        }
        let (then, today) = (self.counted(past, past), self.counted(now, past));
        let versions = |attempts: &[&Attempt]| {
            Vec::from_iter(
                attempts.iter().map(|it| (self.works[&it.work].version.clone(), it.presence)),
            )
        };
        if versions(&then) != versions(&today) {
            let is_extended = self.ledger.board.marks_of(&past.id).extension.days > 0
                && lacks_late_attempts(past);
            return Some(if is_extended {
                format!("an extension covers a later attempt of {}", now.id)
            } else {
                format!("the submission of {} has changed", now.id)
            });
        }
        let is_migrated = self.class.run.migrated.is_some();
        let is_later = |(old, new): (&&Attempt, &&Attempt)| match is_migrated {
            true => {
                new.time.is_some()
                    && old.timing.assumed.days(Extension::default())
                        != new.timing.assumed.days(Extension::default())
            }
            false => old.timing != new.timing,
        };
        let fact = if !self.is_whole {
            return None;
        } else if past.group != now.group {
            "group"
        } else if then.iter().zip(&today).any(is_later) {
            "lateness"
        } else if self.class.settings.is_in_course() && past.due != now.due && today.is_empty() {
            // It decides from when missing work counts as 0.
            "deadline"
        } else if !today.is_empty()
            && (is_another_person(past, now) || (!is_migrated && flags(past) != flags(now)))
        {
            "roster entry"
        } else {
            return None;
        };
        Some(format!("the {fact} of {id} has changed"))
    }

    fn is_marked(&self, member: &Member) -> bool {
        !self.ledger.board.marks_of(&member.id).seen.is_empty()
    }

    /// The attempts that may count. A migrated run knows only the one that its release chose.
    fn counted<'m>(&self, member: &'m Member, past: &Member) -> Vec<&'m Attempt> {
        let open: Vec<_> =
            member.attempts.iter().filter(|it| it.presence != Presence::Replaced).collect();
        if self.class.run.migrated.is_none() {
            return open;
        }
        let extension = self.ledger.board.marks_of(&past.id).extension;
        let is_refused = self.class.enrolment().late.penalty == Some(Penalty::NotAccepted);
        let mut on_time = open.iter().filter(|it| {
            (is_refused || it.commit.is_some()) && it.timing.assumed.days(extension) == 0
        });
        let in_download = |it: &&&Attempt| it.presence == Presence::InDownload;
        Vec::from_iter(on_time.rfind(in_download).or(open.last()).copied())
    }

    fn work_of(&self, member: &Member) -> Vec<&String> {
        let offered = member.attempts.iter().filter(|it| it.presence == Presence::InDownload);
        offered.map(|attempt| &self.works[&attempt.work].version).collect()
    }

    fn timings(&self, member: &Member) -> Vec<roster::Lateness> {
        member.attempts.iter().map(|attempt| attempt.timing.assumed).collect()
    }
}

/// Whether a detail that says whose grade it is has changed. One that is only new has not.
fn is_another_person(past: &Member, now: &Member) -> bool {
    let details = |it: &Member| {
        let student = it.student.clone();
        [student.name, student.platform_id, student.student_id, student.login, student.email]
    };
    details(past).iter().zip(details(now)).any(|(old, new)| !old.is_empty() && *old != new)
}

fn flags(member: &Member) -> Vec<&Notice> {
    member.notices.iter().filter(|notice| notice.audience() == model::Audience::Staff).collect()
}

/// Hashes of what the enrolment was made from, for when it cannot be made again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct EnrolmentInputs {
    late_rules: String,
    roster: Option<String>,
    groups: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    times: Option<String>,
}

impl EnrolmentInputs {
    /// The hashes of the roster, the groups and the late rules.
    pub fn read(tables: &TablePaths, late: &LateRules) -> EnrolmentInputs {
        // The policy is compared by itself, and a change to the rest means a new batch.
        let LateRules { deadline, grace, policy, extensions, cut_off, .. } = late;
        let deadline = deadline.as_ref().map(ToString::to_string);
        let extensions = extensions.iter().map(|it| (it.label.as_str(), it.due.to_string()));
        let last_day = cut_off.iter().map(|time| ("", time.to_string()));
        let times = Vec::from_iter(extensions.chain(last_day));
        let file_hash = |path: &Option<PathBuf>| Some(fingerprint(&fs::read(path.as_ref()?).ok()?));
        EnrolmentInputs {
            late_rules: fingerprint(&(deadline, grace, &policy.penalty, times)),
            roster: file_hash(&tables.roster),
            groups: file_hash(&tables.groups),
            times: file_hash(&tables.times),
        }
    }

    /// The first input that differs from the `earlier` one. A file that is gone does not count.
    fn changed_since(
        &self,
        earlier: &EnrolmentInputs,
        has_late_rules: bool,
    ) -> Option<&'static str> {
        if has_late_rules && self.late_rules != earlier.late_rules {
            Some("the late rules have changed")
        } else if self.roster.is_some() && self.roster != earlier.roster {
            Some("the roster has changed")
        } else if self.groups.is_some() && self.groups != earlier.groups {
            Some("the groups have changed")
        } else if self.times.is_some() && self.times != earlier.times {
            Some("the times have changed")
        } else {
            None
        }
    }
}
