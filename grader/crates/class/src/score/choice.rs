//! Which of a student's attempts counts, and which member's code counts for a group.

use std::borrow::Cow;

use super::late::Terms;
use super::submission::{marked, unmarked};
use super::{AuthorRule, Marks, Scorer, Subject, record_key, without_float_error};
use crate::roster::{Attempt, Lateness, Member, Presence, StoredWork, Timing};
use model::{
    Contents, CountedAttempt, EnrolmentNotice, Patch, Record, ScoreNotice, StudentMarks, Versions,
    version_label,
};

/// Picks one of the ways in which an attempt with no time may be late.
pub type Guess = fn(&Timing) -> Lateness;

/// An attempt that may count.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub member: &'a Member,
    /// Its index in the member's attempts.
    pub place: usize,
    pub attempt: &'a Attempt,
    pub work: &'a StoredWork,
    pub lateness: Lateness,
    /// Before any slip days.
    pub days_late: u32,
    /// The marker's patch, if it fits these files.
    pub patch: Option<&'a Patch>,
    /// That of the patched copy, if there is one.
    pub record: Cow<'a, Record>,
    pub rank: Rank,
}

/// How good an attempt is. Fields are compared in order, and more is better.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Rank {
    /// After the penalty, with pending points: an attempt that may be the best has to be waited for.
    /// Like the next, it may be below 0, because each person's own marks are still to be added.
    pub possible_score: f64,
    /// After the penalty.
    pub earned_score: f64,
    /// The slip days that it takes, as a negative number.
    pub thrift: i64,
    /// The penalty, as a negative number.
    pub saving: f64,
}

/// What counts for one student.
pub struct Pick<'a> {
    pub counted: Candidate<'a>,
    /// The others that were looked at.
    pub rivals: Vec<Candidate<'a>>,
    /// Tells the student which it is, if there was a choice.
    pub notice: Option<EnrolmentNotice>,
    pub is_by_staff: bool,
}

/// Chooses for one group.
pub struct Chooser<'a> {
    pub scorer: Scorer<'a>,
    pub marks: &'a Marks,
    /// The marks of the group's first member, so that everyone gets the same choice.
    pub shared: &'a StudentMarks,
    pub guess: Guess,
    /// How many slip days the member for whom it chooses can spend.
    pub slip_days: u32,
    /// The records that it needed and did not find.
    pub ungraded: Vec<Subject>,
}

impl<'a> Chooser<'a> {
    /// `None` if the member has handed in nothing.
    pub fn pick(&mut self, member: &'a Member) -> Option<Pick<'a>> {
        let choice = self.marks.students.get(&member.id).and_then(|own| own.choice.as_ref());
        let ids = Vec::from_iter(choice.iter().flat_map(|_| &member.attempts).map(Attempt::id));
        if let Some(place) =
            ids.iter().position(|id| choice.and_then(|it| it.attempt.as_ref()) == Some(id))
        {
            let (number, attempts) = (place + 1, member.attempts.len());
            let notice = Some(EnrolmentNotice::GradedChosenAttempt { number, attempts });
            let counted = self.candidate(member, place);
            return Some(Pick { counted, rivals: Vec::new(), notice, is_by_staff: true });
        }
        // The staff can disown only the attempts that they saw.
        let is_disowned = |at: usize| {
            choice.is_some_and(|it| it.attempt.is_none() && it.among.contains(&ids[at]))
        };
        let places = (0..member.attempts.len()).filter(|&at| !is_disowned(at));
        let open: Vec<_> =
            places.filter(|&at| member.attempts[at].presence != Presence::Replaced).collect();
        let last = *open.last()?;
        let policy = &self.scorer.enrolment.late;
        let lateness = |at: usize| (self.guess)(&member.attempts[at].timing);
        // An attempt that an extension covers replaces none, or the extension could lower a score.
        let on_time = open.iter().rposition(|&at| lateness(at).is_on_time_for_anyone());
        let replacing = on_time.filter(|_| policy.attempt == CountedAttempt::Last);
        // Whatever is left of the slip days, so that the same attempts are always graded.
        let kindest = Terms { slip_days: policy.slip_limit(), ..self.terms() };
        let (before, rest) = open.split_at(replacing.unwrap_or(0));
        // What someone handed in before they had a partner does not replace that partner's work.
        let stands = |&at: &usize| {
            let mut later = before.iter().chain(&rest[..1]).filter(|&&later| later > at);
            !later.any(|&later| member.attempts[later].follows(&member.attempts[at]))
        };
        let mut eligible = Vec::from_iter(before.iter().copied().filter(stands));
        eligible.extend(rest);
        eligible.retain(|&at| !kindest.refuses(lateness(at)));
        let mut is_cut_off = false;
        let last_version = &self.scorer.works[&member.attempts[last].work].version;
        let deadline_commit =
            replacing.map(|at| open[at]).filter(|&at| member.attempts[at].commit.is_some());
        let is_covered = |lateness: Lateness| lateness.days(kindest.extension) <= kindest.slip_days;
        let covered =
            Vec::from_iter(eligible.iter().copied().filter(|&at| is_covered(lateness(at))));
        let refuses_last = kindest.refuses(lateness(last));
        if eligible.is_empty() {
            eligible = vec![last];
        } else if let Some(at) = deadline_commit {
            // `--last-commit` asks for the work as it was at the deadline, if there was any.
            let commit = self.candidate(member, at);
            is_cut_off = self.holds_work(&commit);
            if is_cut_off && !self.may_be_the_starter(&commit) {
                eligible = covered;
            }
        } else if member.migrated_version.as_ref() == Some(last_version)
            && choice.is_none()
            && !refuses_last
        {
            eligible = vec![last];
        }
        let mut rivals: Vec<_> =
            eligible.into_iter().map(|at| self.candidate(member, at)).collect();
        let mut best = 0;
        for (at, rival) in rivals.iter().enumerate() {
            // Of two that are as good, the later one is what the student meant.
            if rival.rank >= rivals[best].rank && (!is_cut_off || is_covered(rival.lateness)) {
                best = at;
            }
        }
        let counted = rivals.remove(best);
        let notice = self.notice(&counted, &open);
        Some(Pick { counted, rivals, notice, is_by_staff: false })
    }

    /// The index of the pick whose code counts, if any has code. In a tie, the first one wins.
    pub fn author(&self, picks: &[Option<Pick<'a>>]) -> Option<usize> {
        let mut best = None;
        for (at, pick) in picks.iter().enumerate() {
            let Some(Pick { counted, is_by_staff, .. }) = pick else { continue };
            let before_marks = unmarked(self.scorer.rubric, &counted.record).score;
            let (rank, earliness) = match self.scorer.author_rule {
                AuthorRule::BeforePenalty => (Rank::default(), 0),
                AuthorRule::AfterPenalty => (counted.rank, -i64::from(counted.days_late)),
            };
            let merit = (*is_by_staff, rank, earliness, before_marks);
            if counted.has_code() && best.is_none_or(|(_, best)| merit > best) {
                best = Some((at, merit));
            }
        }
        best.map(|(at, _)| at)
    }

    /// The late rules for the member for whom it chooses.
    pub fn terms(&self) -> Terms<'a> {
        let policy = &self.scorer.enrolment.late;
        Terms { policy, extension: self.shared.extension, slip_days: self.slip_days }
    }

    fn candidate(&mut self, member: &'a Member, place: usize) -> Candidate<'a> {
        let attempt = &member.attempts[place];
        let work = &self.scorer.works[&attempt.work];
        let patch = self.marks.students.get(&member.id).and_then(|own| own.patch.as_ref());
        let patch = patch.filter(|patch| self.scorer.patch_fits(member, patch, work));
        let found = self.scorer.records.get(&record_key(&member.id, &attempt.work, patch));
        if found.is_none() {
            let (student, work) = (member.id.clone(), attempt.work.clone());
            self.ungraded.push(Subject { student, work, patch: patch.cloned() });
        }
        let mut record = found.map_or_else(Cow::default, Cow::Borrowed);
        // A patch is not a resubmission.
        if record.id != member.id || record.cache_key.submission != work.version {
            record.to_mut().id.clone_from(&member.id);
            record.to_mut().cache_key.submission.clone_from(&work.version);
        }
        if let Some(Patch { by, reason, .. }) = patch.cloned() {
            record.to_mut().notices.push(ScoreNotice::Patched { by, reason }.into());
        }
        let lateness = (self.guess)(&attempt.timing);
        let days_late = lateness.days(self.shared.extension);
        let rank = self.rank(&record, work, member, lateness);
        Candidate { member, place, attempt, work, lateness, days_late, patch, record, rank }
    }

    fn rank(
        &self,
        record: &Record,
        work: &StoredWork,
        member: &Member,
        lateness: Lateness,
    ) -> Rank {
        let mut marks = self.shared.clone();
        // An override says what one program earned, and nothing about another.
        marks.overrides.retain(|part, _| {
            let mut seen = self.shared.seen.get(part).into_iter().flatten();
            seen.any(|versions| {
                self.scorer.seen_works(versions, member).all(|seen| seen.has_same_code(work))
                    && self.scorer.saw_code(versions, member, work)
            })
        });
        let result = marked(self.scorer.rubric, record, &marks, &self.marks.voided).result;
        let charge = self.terms().charge(lateness, &result);
        Rank {
            possible_score: without_float_error(
                result.score + result.pending - charge.with_pending,
            ),
            earned_score: without_float_error(result.score - charge.of_earned),
            thrift: -i64::from(charge.slip_days),
            saving: -charge.of_earned,
        }
    }

    /// Whether a commit has code of the student's that earns anything.
    fn holds_work(&self, commit: &Candidate) -> bool {
        let result = unmarked(self.scorer.rubric, &commit.record);
        let mut automatic = result.parts.iter().filter(|part| !part.manual && !part.advisory);
        let earns = automatic.clone().next().is_none()
            || automatic.any(|part| part.score + part.pending > 0.0);
        commit.has_code() && earns
    }

    /// Whether a commit's code is still that of the clone's first commit.
    pub fn may_be_the_starter(&self, commit: &Candidate) -> bool {
        let mut commits = commit.member.attempts.iter().filter(|attempt| attempt.commit.is_some());
        let first = commits.find(|attempt| attempt.presence != Presence::Replaced);
        first.is_some_and(|first| self.scorer.works[&first.work].has_same_code(commit.work))
    }

    /// `open` are the places of the attempts that nothing has replaced.
    fn notice(&self, counted: &Candidate, open: &[usize]) -> Option<EnrolmentNotice> {
        let attempts = open.len();
        let number = open.iter().position(|&at| at == counted.place)? + 1;
        let mut later = open[number..].iter().map(|&at| &counted.member.attempts[at].timing);
        if let Some(commit) = counted.attempt.commit.clone() {
            let later = if counted.days_late == 0 { counted.attempt.later_commits } else { 0 };
            Some(EnrolmentNotice::GradedCommit { commit, later })
        } else if attempts == 1 {
            None
        } else if number == attempts {
            Some(EnrolmentNotice::GradedLatestAttempt { attempts })
        } else if counted.days_late == 0 && later.all(|it| self.terms().refuses((self.guess)(it))) {
            Some(EnrolmentNotice::GradedAttemptOnTime { late_attempts: attempts - number })
        } else {
            Some(EnrolmentNotice::GradedBestAttempt { number, attempts })
        }
    }
}

impl Candidate<'_> {
    /// Whether it is more than a write-up.
    pub fn has_code(&self) -> bool {
        self.record.contents == Contents::Code
    }
}

impl<'a> Scorer<'a> {
    /// The member's work that has this [`version_label`].
    pub fn labelled(&self, member: &Member, label: &str) -> Option<&'a StoredWork> {
        let mut works = member.attempts.iter().map(|attempt| &self.works[&attempt.work]);
        works.find(|work| version_label(&work.version) == label)
    }

    /// Whether `work` has the files that the patch changes, as they were when it was made.
    pub fn patch_fits(&self, member: &Member, patch: &Patch, work: &StoredWork) -> bool {
        let original = self.labelled(member, &version_label(&patch.submission));
        original.is_some_and(|it| it.agrees_on(work, |path| patch.files.contains_key(path)))
    }

    /// Whether a marker who saw `versions` of the member's group saw the code in `work`.
    pub fn saw_code(&self, versions: &Versions, member: &Member, work: &StoredWork) -> bool {
        versions.is_empty() || self.seen_works(versions, member).any(|it| it.has_same_code(work))
    }

    fn seen_works(
        &self,
        versions: &Versions,
        member: &Member,
    ) -> impl Iterator<Item = &StoredWork> {
        versions.iter().filter_map(|(id, label)| {
            self.labelled(self.enrolment.member(id).unwrap_or(member), label)
        })
    }
}
