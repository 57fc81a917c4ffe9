//! Every attempt that a student has made, in this download or an earlier one.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::lateness::{Deadline, Timing};
use crate::platform::Platform;
use crate::store::{Facts, Kind};
use engine::date::{Edge, Moment};
use engine::intake::{self, Entry};
use model::keys::is_default;
use model::{
    BLACKBOARD_RECEIPT, BuildSpec, Notice, Submission, Tree, Work, fingerprint, is_write_up,
};

/// The files that a student handed in at one time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The key of its [`StoredWork`].
    pub work: String,
    /// The key of the work in its archives, if those were not used because it has other source files.
    pub archive: Option<String>,
    /// In ISO 8601. Some platforms give no offset.
    pub time: Option<String>,
    pub time_source: TimeSource,
    /// The platform's number for the upload. A later one has a higher number.
    pub serial: Option<u64>,
    /// Whether the roster says that it was saved, and not submitted.
    pub is_draft: bool,
    /// Whether it is late, from a platform that says so and gives no time.
    pub late_label: Option<bool>,
    /// The class's deadline when the grader first saw that label, in seconds since 1970.
    pub label_deadline: Option<i64>,
    /// The short name of the git commit that it is.
    pub commit: Option<String>,
    /// How many commits come after that one.
    pub later_commits: usize,
    /// When the grader first saw its files, in RFC 3339. They were handed in before that.
    pub seen: String,
    pub presence: Presence,
    /// Whether it was replaced only because the next download had nothing in common with its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_from_unlike_download: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_server: Option<OnServer>,
    pub timing: Timing,
}

/// What is known only of an attempt that was handed in to a course's server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnServer {
    pub student: String,
    pub names: ReceiptNames,
    /// Their group at that time. It may be empty if they worked alone.
    pub partners: Vec<String>,
    /// Whether the student had been shown their grade.
    pub is_after_release: bool,
}

/// What the roster and the suite said when an attempt was handed in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReceiptNames {
    /// Like the next, the student's.
    pub name: String,
    pub email: String,
    pub suite: String,
}

/// Where an attempt's time is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeSource {
    /// It has none, or a migrated folder does not say.
    #[default]
    Unknown,
    Download,
    Roster,
    /// The roster gave other files that time too. If it is out of date, these came later.
    OldRoster,
}

/// Whether an attempt is in the latest download.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    #[default]
    InDownload,
    /// It is not, but it may still count.
    Earlier,
    /// Other files took its place. It counts only if the staff choose it.
    Replaced,
}

/// An attempt's files, unpacked and cleaned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredWork {
    /// What [`Work::version`] gave. Marks name their work by it.
    pub version: String,
    /// Each file's hash in the store, by its path.
    pub files: BTreeMap<String, String>,
    pub folders: Vec<String>,
    pub unopened: Option<Unopened>,
    /// What intake did.
    pub notices: Vec<Notice>,
}

/// Why work has no files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unopened {
    pub why: String,
    pub is_at_fault: bool,
    /// A hash of the work as it was handed in. Empty in a migrated folder.
    pub hash: String,
}

impl Attempt {
    /// An attempt that the download has now. `work` is the key of its files.
    pub fn offered(listed: &intake::Attempt, work: String, platform: Option<Platform>) -> Attempt {
        let time_source = match listed.time {
            None => TimeSource::Unknown,
            Some(_) if listed.has_rosters_time => TimeSource::Roster,
            Some(_) => TimeSource::Download,
        };
        let has_label = platform == Some(Platform::Canvas) && time_source != TimeSource::Download;
        Attempt {
            work,
            time: listed.time.as_ref().map(Moment::to_string),
            time_source,
            serial: listed.serial,
            late_label: has_label.then_some(listed.flagged_late),
            commit: listed.commit.clone(),
            seen: format!("{:.0}", Timestamp::now()),
            ..Attempt::default()
        }
    }

    /// It is the same in every download that has this attempt.
    pub fn id(&self) -> String {
        fingerprint(&(&self.work, &self.time, self.late_label, &self.commit, self.serial))
    }

    /// Whether its author could see the `earlier` one, and so meant to replace it.
    pub fn follows(&self, earlier: &Attempt) -> bool {
        let Some((own, other)) = self.on_server.as_ref().zip(earlier.on_server.as_ref()) else {
            return true;
        };
        own.student == other.student || own.partners.contains(&other.student)
    }

    /// Whether it is the one before it in `attempts` again, with nothing new but the roster's time.
    pub fn only_repeats(&self, attempts: &[Attempt]) -> bool {
        attempts.windows(2).any(|pair| {
            pair[1] == *self
                && pair[0].work == self.work
                && pair[0].serial == self.serial
                && pair.iter().all(|it| {
                    it.time_source == TimeSource::Roster && it.presence != Presence::Replaced
                })
        })
    }

    /// Its time, if that is known.
    pub fn moment(&self) -> Option<Moment> {
        Moment::parse(self.time.as_ref()?, Edge::Start).ok()
    }
}

impl StoredWork {
    /// The description of a submission, without its files' bytes.
    pub fn of(submission: &Submission) -> StoredWork {
        let version = submission.work.version();
        let mut stored = StoredWork { notices: submission.notices.clone(), ..Default::default() };
        match &submission.work {
            Work::Sources(tree) => {
                let files = tree.files().map(|(path, it)| (path.to_owned(), Facts::file_hash(it)));
                stored.files = files.collect();
                stored.folders = tree.folders().map(String::from).collect();
            }
            Work::Unopened { why, is_at_fault, version } => {
                let (why, hash) = (why.clone(), version.clone());
                stored.unopened = Some(Unopened { why, is_at_fault: *is_at_fault, hash });
            }
            Work::Program(_) | Work::Absent => {}
        }
        StoredWork { version, ..stored }
    }

    /// Its files, from the store.
    pub fn tree(&self, facts: &Facts) -> Result<Tree> {
        let mut tree = Tree::default();
        self.folders.iter().for_each(|folder| tree.insert_folder(folder));
        for (path, hash) in &self.files {
            tree.insert(path, facts.file(hash)?);
        }
        Ok(tree)
    }

    /// The submission that it was made from, as that of the student `id`.
    pub fn submission(&self, id: &str, facts: &Facts) -> Result<Submission> {
        let work = match self.unopened.clone() {
            Some(Unopened { why, is_at_fault, .. }) => {
                Work::Unopened { why, is_at_fault, version: self.version.clone() }
            }
            None => Work::Sources(self.tree(facts)?),
        };
        Ok(Submission { id: id.to_owned(), work, notices: self.notices.clone() })
    }

    /// Adds it to the store, with the files of `work`, which it describes.
    pub fn save(&self, work: &Work, facts: &Facts) -> Result<()> {
        if let Work::Sources(tree) = work {
            tree.files().try_for_each(|(_, bytes)| facts.add_file(bytes).map(drop))?;
        }
        facts.add(Kind::Work, &self.key(), self)
    }

    /// Its key in the store.
    pub fn key(&self) -> String {
        fingerprint(&serde_json::to_string(self).ok())
    }

    /// Whether the two have the same files, apart from a platform's receipt.
    pub fn has_same_files(&self, other: &StoredWork) -> bool {
        self.agrees_on(other, |path| path != BLACKBOARD_RECEIPT)
    }

    /// Whether the two differ only in files that no program is made from.
    pub fn has_same_code(&self, other: &StoredWork) -> bool {
        let is_code =
            |path: &str| !is_write_up(path) && path != BLACKBOARD_RECEIPT && !path.starts_with('.');
        self.agrees_on(other, is_code)
    }

    /// Whether it has source code, which is not that of `other`.
    pub fn has_other_code(&self, other: &StoredWork, build: &BuildSpec) -> bool {
        self.files.keys().any(|path| build.is_source(path)) && !self.has_same_code(other)
    }

    /// Whether the two have the same contents at each path that `matters`.
    pub fn agrees_on(&self, other: &StoredWork, matters: impl Fn(&str) -> bool) -> bool {
        if self.unopened.is_some() || other.unopened.is_some() {
            return self.version == other.version;
        }
        let mut paths = self.files.keys().chain(other.files.keys()).filter(|path| matters(path));
        paths.all(|path| self.files.get(path) == other.files.get(path))
    }
}

/// Drops the commits that no extension could make the one that counts. Returns, for each attempt
/// that is left, how many there were after it.
///
/// The first commit stays too, because it shows whether a later one is only the starter code.
pub fn thin_commits(entry: &mut Entry, deadline: &Deadline) -> Vec<usize> {
    let count = entry.attempts.len();
    if entry.attempts.iter().any(|attempt| attempt.commit.is_none()) {
        return vec![0; count];
    }
    let times = entry.attempts.iter().map(|attempt| attempt.time.as_ref());
    let days: Vec<_> = times.map(|time| time.map(|time| deadline.lateness(time))).collect();
    let mut later_commits = Vec::new();
    for (at, attempt) in std::mem::take(&mut entry.attempts).into_iter().enumerate() {
        if at == 0 || days.get(at + 1) != days.get(at) {
            entry.attempts.push(attempt);
            later_commits.push(count - at - 1);
        }
    }
    later_commits
}

/// A student's attempts from first to last: those that were `kept`, and those `offered` now.
///
/// `version_of` gives the version of an attempt's files.
pub fn join_attempts<'a>(
    kept: &[Attempt],
    mut offered: Vec<Attempt>,
    platform: Option<Platform>,
    version_of: impl Fn(&Attempt) -> &'a str,
) -> Vec<Attempt> {
    let mut attempts = Vec::new();
    for old in kept {
        // The roster was newer than the last download, and these are the files that it meant.
        if old.only_repeats(kept)
            && offered.iter().any(|new| new.time == old.time && new.work != old.work)
        {
            continue;
        }
        let has_same_files = |new: &Attempt| version_of(old) == version_of(new);
        let mut successors = offered
            .iter()
            .filter(|new| replaces(new, old, platform, has_same_files(new)))
            .peekable();
        let is_replaced = successors.peek().is_some() || old.presence == Presence::Replaced;
        if !successors.any(has_same_files) {
            let presence = if is_replaced { Presence::Replaced } else { Presence::Earlier };
            attempts.push(Attempt { presence, ..old.clone() });
        }
    }
    for new in &mut offered {
        if let Some(same) = kept.iter().find(|old| version_of(old) == version_of(new)) {
            new.seen.clone_from(&same.seen);
        }
        let same = kept.iter().find(|old| old.id() == new.id());
        new.label_deadline = same.and_then(|old| old.label_deadline).or(new.label_deadline);
        let has_our_time =
            |old: &Attempt| old.presence == Presence::Earlier && old.time == new.time;
        if new.time_source == TimeSource::Roster && attempts.iter().any(has_our_time) {
            new.time_source = TimeSource::OldRoster;
        }
    }
    attempts.extend(offered);
    sort(&mut attempts);
    attempts
}

/// Whether `new` takes the place of `old`, and is not one more attempt after it.
fn replaces(
    new: &Attempt,
    old: &Attempt,
    platform: Option<Platform>,
    has_same_files: bool,
) -> bool {
    // A plain folder holds what the staff want graded, and Gradescope what the student chose.
    if platform.is_none_or(|platform| platform == Platform::Gradescope) || old.is_draft {
        return true;
    }
    if new.time_source == TimeSource::Download {
        // A download with times has every attempt, so one with no time is among them.
        return old.time == new.time || old.time.is_none() || old.late_label.is_some();
    }
    match (old.serial, new.serial) {
        (Some(old), Some(new)) => old == new,
        // The same files at a later time in Moodle's own worksheet were saved again.
        _ if platform == Some(Platform::Moodle)
            && old.time_source == TimeSource::Roster
            && new.time.is_some() =>
        {
            has_same_files && old.time == new.time
        }
        _ => has_same_files && (old.late_label != Some(false) || new.late_label != Some(true)),
    }
}

/// Those with no time stay where they are. Git's own order stands, whatever a commit's time.
fn sort(attempts: &mut [Attempt]) {
    if attempts.iter().all(|attempt| attempt.serial.is_some()) {
        attempts.sort_by_key(|attempt| attempt.serial);
    } else if attempts.iter().all(|attempt| attempt.commit.is_none()) {
        for run in attempts.chunk_by_mut(|one, next| one.time.is_some() && next.time.is_some()) {
            run.sort_by_key(|attempt| Some(attempt.moment()?.pinned(&TimeZone::UTC)?.timestamp()));
        }
    }
}
