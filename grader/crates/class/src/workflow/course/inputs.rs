//! Where an assignment's inputs are, and a quick way to tell that none of them has changed.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::{RELEASED, Term};
use crate::course::{Assignment, COURSE_FILE, Course};
use crate::store::Kind;
use crate::workflow::batch::Settings;
use engine::problem::Catalog;
use engine::suite::{self, SETTINGS_FILE};
use model::fingerprint;

/// The folder among the staff's reports that holds each class that was pulled from Canvas.
const PULLED: &str = ".canvas";

/// The assignment's suite. A folder comes before a built-in suite of the same name.
pub fn suite_path(catalog: &Catalog, course: &Course, assignment: &Assignment) -> PathBuf {
    let (name, own) = (&assignment.keys.suite, course.folder.join(&assignment.keys.suite));
    if suite::is_built_in(catalog, name) && !own.join(SETTINGS_FILE).is_file() {
        return name.clone();
    }
    std::path::absolute(&own).unwrap_or(own)
}

impl Term {
    /// Where the assignment's submissions are, or will be.
    pub(super) fn class_path(&self, at: usize) -> Option<PathBuf> {
        let assignment = self.assignment(at);
        Some(match assignment.canvas_address() {
            Some(url) => self.grades_folder().join(PULLED).join(&fingerprint(&url)[..16]),
            None => self.course.folder.join(assignment.keys.submissions.as_ref()?),
        })
    }

    /// The assignment's address in Canvas, and the folder that it is pulled into.
    pub fn canvas_class(&self, at: usize) -> Result<(&str, PathBuf)> {
        let found = self.assignment(at).canvas_address().zip(self.class_path(at));
        found.context("the assignment's `submissions` is not an address in Canvas")
    }

    /// All that course.toml names for the assignment, apart from the harness's supplies.
    fn own_paths(&self, at: usize) -> Vec<PathBuf> {
        let (course, keys) = (&self.course, &self.assignment(at).keys);
        let suite = Some(suite_path(self.catalog, course, self.assignment(at)));
        let tables = [&keys.times, &keys.groups].into_iter().flatten();
        let tables =
            tables.map(|path| course.folder.join(path)).chain([course.roster_path.clone()]);
        tables.chain(suite.filter(|it| it.is_absolute())).chain(self.class_path(at)).collect()
    }

    /// The course's files, which students' code must not see.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let own = [COURSE_FILE, RELEASED].map(|name| self.course.folder.join(name));
        let mut all = Vec::from_iter((0..self.stores.len()).flat_map(|at| self.own_paths(at)));
        all.extend(own.into_iter().chain([self.grades_folder()]));
        all.sort();
        all.dedup();
        all
    }

    /// Those of them that are not in its folder.
    pub fn outside_paths(&self) -> Vec<PathBuf> {
        let folder = fs::canonicalize(&self.course.folder).unwrap_or_default();
        let real = self.secrets().into_iter().filter_map(|path| fs::canonicalize(path).ok());
        real.filter(|path| !path.starts_with(&folder)).collect()
    }

    /// A hash that changes with anything that the assignment is graded from. `None` if a change
    /// could go unnoticed.
    pub fn stamp(&self, at: usize) -> Result<Option<String>> {
        let (store, assignment) = (&self.stores[at], self.assignment(at));
        let mut paths = self.own_paths(at);
        paths.extend(assignment.keys.with.values().map(|path| self.course.folder.join(path)));
        let mut paths = Vec::from_iter(paths.iter().map(|path| fs::canonicalize(path).ok()));
        // A suite may read files outside its folder.
        let last: Option<Settings> = store.read(|facts| facts.get(Kind::Start, ""))?;
        if let Some(last) = last.and_then(|it| it.at(&store.folder).ok()) {
            for file in last.suite_files().filter_map(|file| fs::canonicalize(file).ok()) {
                if !paths.iter().flatten().any(|path| file.starts_with(path)) {
                    paths.push(Some(file));
                }
            }
        }
        let stamps = paths.iter().map(|path| path.as_deref().map_or(Some(String::new()), stamp));
        let stamps: Option<Vec<_>> = stamps.collect();
        Ok(stamps
            .map(|it| fingerprint(&(it, &self.grader_hash, &assignment.terms, assignment.name()))))
    }
}

/// A hash of the name, size and times of each file at `path`.
pub fn stamp(path: &Path) -> Option<String> {
    let now = Timestamp::now();
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry.ok()?;
        let file =
            fs::metadata(entry.path()).or_else(|_| fs::symlink_metadata(entry.path())).ok()?;
        if (entry.path_is_symlink() && file.is_dir()) || may_change_unseen(&file, now) {
            return None;
        }
        let times = (file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec());
        files.push((entry.into_path(), file.ino(), file.len(), times));
    }
    Some(fingerprint(&files))
}

/// A file's times move in ticks, so a second change within one tick does not show. Git has the same
/// rule. A file system with no fractions of a second may have ticks of two seconds.
fn may_change_unseen(file: &Metadata, now: Timestamp) -> bool {
    let tick = if file.ctime_nsec() == 0 { 2_000 } else { 20 };
    now.as_millisecond() - (file.ctime() * 1_000 + file.ctime_nsec() / 1_000_000) < tick
}
