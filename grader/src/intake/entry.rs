//! One student's hand-in, before it is opened.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;

use super::packing::{Budget, IntakeError, Unpacked, safe_path};
use super::{archive, clean, conclude, folder};
use crate::date::Moment;
use crate::model::{
    BuildSpec, Language, Student, Submission, Work, extension, is_runnable, join, stem,
};
use crate::platform::canvas::download as canvas;

/// A file or a folder at the top of a class.
#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub is_folder: bool,
    pub place: Place,
}

#[derive(Clone)]
pub enum Place {
    Disk(PathBuf),
    File(Bytes),
    Folder(Unpacked),
}

impl Item {
    pub fn on_disk(name: &str, path: &Path) -> Item {
        Item {
            name: name.nfc().collect(),
            is_folder: path.is_dir(),
            place: Place::Disk(path.to_owned()),
        }
    }

    /// Whether it could be a student's work, where no platform says so.
    pub fn is_hand_in(&self) -> bool {
        let is_work = |head: &[u8]| {
            archive::is_archive(&self.name, head)
                || Language::of(&self.name).is_some()
                || is_runnable(head)
        };
        self.is_folder
            || match &self.place {
                Place::Disk(path) => path.is_file() && is_work(&folder::head(path)),
                Place::File(bytes) => is_work(bytes),
                Place::Folder(_) => true,
            }
    }

    pub fn bytes(&self) -> Result<Bytes, IntakeError> {
        match &self.place {
            Place::Disk(path) if path.is_file() => {
                folder::read_file(path, &mut Budget::SUBMISSION.clone())
            }
            Place::File(bytes) => Ok(bytes.clone()),
            _ => Err(IntakeError::Unreadable(format!(
                "{} is not a file",
                crate::text::quote(&self.name)
            ))),
        }
    }

    fn add_to(
        &self,
        all: &mut Unpacked,
        path: &str,
        budget: &mut Budget,
    ) -> Result<(), IntakeError> {
        let found = match &self.place {
            Place::Disk(path) if self.is_folder => folder::read(path, budget)?,
            Place::Folder(found) => {
                for (_, bytes) in found.files.files() {
                    budget.count_file()?;
                    budget.count_bytes(bytes.len() as u64)?;
                }
                found.clone()
            }
            _ => {
                let bytes = self.bytes()?;
                // An archive is counted as it is unpacked.
                if !archive::is_archive(path, &bytes) {
                    budget.count_bytes(bytes.len() as u64)?;
                }
                all.files.insert(path, bytes);
                return Ok(());
            }
        };
        all.files.graft(path, &found.files);
        all.links.extend(found.links.into_iter().map(|(link, target)| (join(path, &link), target)));
        all.litter.extend(found.litter);
        Ok(())
    }
}

/// One attempt.
#[derive(Default)]
pub struct Upload {
    /// Each with its path in the hand-in, which is empty for a folder that is the whole of it.
    pub pieces: Vec<(String, Item)>,
    pub time: Option<Moment>,
    pub flagged_late: bool,
    /// Whether the platform may have added a counter to a file's name.
    pub is_renumbered: bool,
}

pub struct Entry {
    /// Safe as a file name, and unique in the class in any letter case.
    pub id: String,
    /// What it is called in the class.
    pub name: String,
    pub student: Student,
    /// The others whom the platform names as its authors.
    pub partners: Vec<Student>,
    /// From first to last, and the last is graded. None for a partner who handed in nothing.
    pub uploads: Vec<Upload>,
    pub flags: Vec<String>,
}

impl Entry {
    pub fn of(id: &str, student: Student, uploads: Vec<Upload>) -> Entry {
        Entry {
            id: safe_id(id),
            name: id.to_owned(),
            student,
            partners: Vec::new(),
            uploads,
            flags: Vec::new(),
        }
    }

    /// A hand-in that goes by its own name.
    pub fn plain(item: Item) -> Entry {
        let name = item.name.clone();
        let (mut bare, mut path) = (name.as_str(), "");
        if !item.is_folder {
            (bare, path) = (stem(bare), bare);
            bare = if extension(bare) == "tar" { stem(bare) } else { bare };
        }
        let upload = Upload { pieces: vec![(path.to_owned(), item)], ..Upload::default() };
        Entry { name: name.clone(), ..Entry::of(bare, Student::default(), vec![upload]) }
    }

    pub fn load(&self, build: &BuildSpec) -> Submission {
        let (mut notes, mut flags) = (Vec::new(), self.flags.clone());
        let Some(upload) = self.uploads.last() else {
            return Submission {
                id: self.id.clone(),
                work: Work::Absent,
                notices: super::worded(notes, flags),
            };
        };
        let budget = &mut Budget::SUBMISSION.clone();
        let cleaned = upload.read(budget).and_then(|mut found| {
            if upload.is_renumbered {
                let order: Vec<_> = upload.pieces.iter().map(|(path, _)| path.as_str()).collect();
                canvas::restore_names(&mut found.files, &order, &mut notes, &mut flags);
            }
            clean::clean(found, build, budget)
        });
        let mut submission = conclude(&self.id, cleaned);
        submission.notices.splice(0..0, super::worded(notes, Vec::new()));
        submission.notices.extend(super::worded(Vec::new(), flags));
        submission
    }
}

impl Upload {
    fn read(&self, budget: &mut Budget) -> Result<Unpacked, IntakeError> {
        let mut all = Unpacked::default();
        for (path, item) in &self.pieces {
            let path = safe_path(path)?;
            if !all.skips(&path) && (item.is_folder || !path.is_empty()) {
                item.add_to(&mut all, &path, budget)?;
            }
        }
        Ok(all)
    }
}

pub fn safe_id(name: &str) -> String {
    const LONGEST: usize = 200;
    let mut id = String::new();
    id.extend(name.nfc().scan(0, |length, c| {
        *length += c.len_utf8();
        (*length <= LONGEST).then_some(if matches!(c, '/' | '\0') { '_' } else { c })
    }));
    if id.chars().all(|c| c == '.') { format!("_{id}") } else { id }
}
