//! Reads the commits of students' git clones, without running anything that a clone configures.
//!
//! Git is never started in a clone. It runs in an empty repository of ours, which borrows only the
//! clone's objects. So the clone's settings, hooks and attributes are not read.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::archive;
use super::budget::Budget;
use super::class::Class;
use super::entry::Attempt;
use super::item::{ClassItem, Location};
use super::unpacked::Unpacked;
use crate::date::Moment;
use model::{EnrolmentNotice, IntakeError};

/// How far back a history is read.
const MOST_COMMITS: &str = "--max-count=2000";
const LARGEST_OUTPUT: u64 = 512 << 20;
/// These come before a commit's own attributes, which could drop files or rewrite them.
const ATTRIBUTES: &str =
    "* -export-ignore -export-subst -text -eol -ident -filter -working-tree-encoding\n";

/// One commit in one clone.
#[derive(Clone)]
pub struct Commit {
    git_folder: PathBuf,
    id: String,
}

/// Makes each commit on a clone's current branch one of its student's attempts.
pub fn use_commits(class: &mut Class) -> Result<()> {
    let mut not_clones = Vec::new();
    for entry in &mut class.entries {
        let Some(head) = head_of(&entry.attempts) else {
            not_clones.push(entry.id.clone());
            continue;
        };
        entry.attempts =
            head.history(&entry.name).with_context(|| format!("the clone {}", entry.name))?;
    }
    ensure!(not_clones.len() < class.entries.len(), "--last-commit needs a folder of git clones");
    class.warnings.push(EnrolmentNotice::CommitTimesAreUnproven);
    if !not_clones.is_empty() {
        class.warnings.push(EnrolmentNotice::NotClones(not_clones));
    }
    Ok(())
}

/// The commit that a submission's folder has checked out.
fn head_of(attempts: &[Attempt]) -> Option<Commit> {
    let Location::FolderOnDisk(folder) = &attempts.last()?.pieces.first()?.item.location else {
        return None;
    };
    let git_folder = folder.join(".git");
    // A link, or a list of other object folders, could lead into another student's clone.
    let objects = git_folder.join("objects");
    if fs::canonicalize(&objects).ok()? != objects || objects.join("info/alternates").exists() {
        return None;
    }
    let read = |name: &str| {
        Some(git_folder.join(name))
            .filter(|it| it.is_file())
            .and_then(|it| fs::read_to_string(it).ok())
    };
    let mut id = read("HEAD")?.trim().to_owned();
    if let Some(branch) =
        id.strip_prefix("ref: ").filter(|it| !it.contains("..") && it.starts_with("refs/"))
    {
        let packed = read("packed-refs").unwrap_or_default();
        let in_packed =
            packed.lines().find_map(|line| line.strip_suffix(branch)?.strip_suffix(' '));
        id = read(branch).as_deref().or(in_packed)?.trim().to_owned();
    }
    let is_an_id = id.len() == 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_an_id { Some(Commit { git_folder, id }) } else { None }
}

impl Commit {
    /// An attempt for this commit and each one before it, the earliest first.
    fn history(&self, name: &str) -> Result<Vec<Attempt>> {
        let listed =
            self.git(&["rev-list", "--first-parent", "--timestamp", MOST_COMMITS, &self.id])?;
        let mut attempts = Vec::new();
        for line in String::from_utf8(listed)?.lines().rev() {
            let (seconds, id) = line.split_once(' ').context("git's answer is not understood")?;
            let time = seconds.parse().ok().and_then(|it| Timestamp::from_second(it).ok());
            let time = time.with_context(|| format!("commit {id} has no time that can be read"))?;
            let commit = Commit { git_folder: self.git_folder.clone(), id: id.to_owned() };
            let item = ClassItem { name: name.to_owned(), location: Location::Commit(commit) };
            let clock = TimeZone::UTC.to_datetime(time);
            attempts.push(Attempt {
                time: Some(Moment { clock, zone: Some(TimeZone::UTC) }),
                commit: Some(id.chars().take(10).collect()),
                ..Attempt::from_item(item)
            });
        }
        Ok(attempts)
    }

    /// The files in it.
    pub(super) fn files(&self) -> Result<Unpacked, IntakeError> {
        let name = format!("commit {}", self.id);
        match self.git(&["archive", "--format=tar", &format!("{}^{{tree}}", self.id)]) {
            Ok(tar) => archive::unpack(&name, Cursor::new(&tar), &mut Budget::for_class()),
            Err(error) => Err(IntakeError::CannotRead { name, cause: format!("{error:#}") }),
        }
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let ours = tempfile::tempdir()?;
        make_repository(ours.path(), &self.git_folder)?;
        let mut git = Command::new("git")
            .args(arguments)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_DIR", ours.path())
            .env("GIT_OBJECT_DIRECTORY", self.git_folder.join("objects"))
            .current_dir(ours.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start git")?;
        let mut output = Vec::new();
        let stdout = git.stdout.take().context("git has no output")?;
        stdout.take(LARGEST_OUTPUT).read_to_end(&mut output)?;
        ensure!(git.wait()?.success(), "git cannot read it, or it is too large");
        Ok(output)
    }
}

fn make_repository(ours: &Path, theirs: &Path) -> Result<()> {
    fs::create_dir(ours.join("refs"))?;
    fs::create_dir(ours.join("info"))?;
    fs::write(ours.join("HEAD"), "ref: refs/heads/main\n")?;
    fs::write(ours.join("config"), "[core]\nbare = true\n")?;
    fs::write(ours.join("info/attributes"), ATTRIBUTES)?;
    // It says where the history of a shallow clone ends.
    if theirs.join("shallow").is_file() {
        fs::copy(theirs.join("shallow"), ours.join("shallow"))?;
    }
    Ok(())
}
