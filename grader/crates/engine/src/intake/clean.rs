//! Finds the work inside a submission: opens archives, drops built files and leaves outer folders.

use std::io::Cursor;

use super::archive;
use super::archive::is_archive;
use super::budget::Budget;
use super::unpacked::Unpacked;
use crate::patterns::matches_glob;
use model::{
    BuildSpec, IntakeError, IntakeNotice, Language, Notice, PLATFORM_NOTES, Submission, Tree, Work,
    extension, is_compiled_program, join, outer_folder, parent, stem,
};
use source::code::Code;

const MAX_ARCHIVE_DEPTH: usize = 4;
const BUILT_EXTENSIONS: [&str; 12] =
    ["o", "obj", "a", "so", "dylib", "dll", "exe", "class", "jar", "pyc", "gch", "pch"];

/// A student's files, ready to build, and what was done to them.
pub struct Cleaned {
    files: Tree,
    notices: Vec<IntakeNotice>,
}

/// Turns the files as they were submitted into the files to build.
pub fn clean(
    unpacked: Unpacked,
    build: &BuildSpec,
    budget: &mut Budget,
) -> Result<Cleaned, IntakeError> {
    let mut notices = Vec::new();
    let files = unpacked.resolve_links(budget, &mut notices)?;
    let mut cleaned = Cleaned { files, notices };
    let notes = cleaned.take_platform_notes();
    // A notebook is source code, so it keeps the archives shut. One may also be inside them.
    cleaned.read_notebooks(build);
    cleaned.open_nested_archives(build, budget)?;
    cleaned.read_notebooks(build);
    cleaned.check_no_code_is_unread(build)?;
    cleaned.remove_built_files()?;
    cleaned.remove_outer_folders();
    cleaned.rename_single_java_file();
    cleaned.files.graft("", &notes);
    Ok(cleaned)
}

/// The submission that holds the cleaned files, or that says why there are none.
///
/// `packed_hash` is called only if there are none.
pub fn into_submission(
    id: &str,
    cleaned: Result<Cleaned, IntakeError>,
    packed_hash: impl FnOnce() -> String,
) -> Submission {
    let id = id.to_owned();
    match cleaned {
        Ok(Cleaned { files, notices }) => {
            let notices = notices.into_iter().map(Notice::from).collect();
            Submission { id, work: Work::Sources(files), notices }
        }
        Err(error) => {
            let work = Work::Unopened {
                why: error.to_string(),
                is_at_fault: error.is_fault_of_submission(),
                version: packed_hash(),
            };
            Submission { id, work, notices: vec![IntakeNotice::NotOpened(error).into()] }
        }
    }
}

impl Cleaned {
    /// A platform's own files would hide that all the work is in one folder.
    fn take_platform_notes(&mut self) -> Tree {
        if self.files.paths().all(|path| PLATFORM_NOTES.contains(&path)) {
            return Tree::default();
        }
        PLATFORM_NOTES.into_iter().filter_map(|it| Some((it, self.files.remove(it)?))).collect()
    }

    fn read_notebooks(&mut self, build: &BuildSpec) {
        if build.reads_notebooks {
            self.files = super::with_notebooks_read(&self.files);
        }
    }

    /// Opens archives, one level at a time, until there is source code or no archive is left.
    fn open_nested_archives(
        &mut self,
        build: &BuildSpec,
        budget: &mut Budget,
    ) -> Result<(), IntakeError> {
        let mut depth = 0;
        loop {
            let mut archives = paths_where(&self.files, is_archive);
            if archives.is_empty() {
                return Ok(());
            }
            if self.has_sources(build) {
                archives.retain(|path| !self.open_cases(path, build, budget));
                self.remove_all(&archives);
                self.notices.extend(
                    (!archives.is_empty()).then_some(IntakeNotice::IgnoredArchives(archives)),
                );
                return Ok(());
            }
            if depth == MAX_ARCHIVE_DEPTH {
                return Err(IntakeError::NestedTooDeep { limit: MAX_ARCHIVE_DEPTH });
            }
            self.open_archives(&archives, depth, budget)?;
            depth += 1;
        }
    }

    /// Opens an archive that has the student's cases and no code, and says whether it did.
    fn open_cases(&mut self, path: &str, build: &BuildSpec, budget: &mut Budget) -> bool {
        let Some(bytes) = self.files.get(path).cloned().filter(|_| !build.case_names.is_empty())
        else {
            return false;
        };
        let Ok(contents) = self.archive_contents(path, &bytes, budget) else { return false };
        let has_cases = build.case_names.iter().any(|name| matches_glob(name, contents.paths()));
        if !has_cases || contents.paths().any(|it| build.is_source(it)) {
            return false;
        }
        self.files.remove(path);
        self.files.graft(&join(parent(path), stem(path)), &contents);
        self.notices.push(IntakeNotice::UnpackedArchive(path.to_owned()));
        true
    }

    /// If no source was found, it may be in an archive that the grader cannot read.
    fn check_no_code_is_unread(&self, build: &BuildSpec) -> Result<(), IntakeError> {
        for notice in &self.notices {
            if let IntakeNotice::SkippedArchive(error) = notice
                && !error.is_fault_of_submission()
                && !self.has_sources(build)
            {
                return Err(error.clone());
            }
        }
        Ok(())
    }

    fn has_sources(&self, build: &BuildSpec) -> bool {
        self.files.paths().any(|path| {
            build.is_source(path)
                && Language::of(path) != Some(Language::Shell)
                && !build.is_another_program(path)
        })
    }

    /// Replaces each archive by its contents. It fails only if none of them can be opened.
    fn open_archives(
        &mut self,
        archives: &[String],
        depth: usize,
        budget: &mut Budget,
    ) -> Result<(), IntakeError> {
        let mut errors = Vec::new();
        for path in archives {
            let bytes = self.files.remove(path).unwrap_or_default();
            let is_whole_submission = depth == 0 && self.files.is_empty() && !path.contains('/');
            let contents = match self.archive_contents(path, &bytes, budget) {
                Ok(contents) => contents,
                Err(error) => {
                    errors.push(error);
                    continue;
                }
            };
            if archives.len() == 1 {
                self.files.graft(parent(path), &contents);
            } else {
                self.files.graft(&join(parent(path), stem(path)), &contents);
            }
            if !is_whole_submission {
                self.notices.push(IntakeNotice::UnpackedArchive(path.clone()));
            }
        }
        if errors.len() == archives.len() {
            // One that the grader cannot read comes first, because the work may be in it.
            errors.sort_by_key(IntakeError::is_fault_of_submission);
            return Err(errors.remove(0));
        }
        if archives.len() > 1 {
            self.notices.push(IntakeNotice::SeveralArchives(archives.to_vec()));
        }
        self.notices.extend(errors.into_iter().map(IntakeNotice::SkippedArchive));
        Ok(())
    }

    fn archive_contents(
        &mut self,
        path: &str,
        bytes: &[u8],
        budget: &mut Budget,
    ) -> Result<Tree, IntakeError> {
        let unpacked = archive::unpack(path, Cursor::new(bytes), budget)?;
        let contents = unpacked.resolve_links(budget, &mut self.notices)?;
        if contents.is_empty() {
            return Err(IntakeError::EmptyArchive { name: path.to_owned() });
        }
        Ok(contents)
    }

    fn remove_built_files(&mut self) -> Result<(), IntakeError> {
        if self.files.is_empty() {
            return Err(IntakeError::Empty);
        }
        let built = paths_where(&self.files, is_built);
        self.remove_all(&built);
        if self.files.is_empty() {
            return Err(IntakeError::OnlyBuiltFiles(built));
        }
        if !built.is_empty() {
            self.notices.push(IntakeNotice::IgnoredBuiltFiles(built));
        }
        Ok(())
    }

    /// Goes into each folder that holds every file, but not into `src`.
    fn remove_outer_folders(&mut self) {
        let mut path = String::new();
        while let Some(folder) = outer_folder(&self.files).map(String::from) {
            self.files = self.files.subtree(&folder);
            path += &format!("{folder}/");
        }
        if !path.is_empty() {
            self.notices.push(IntakeNotice::FoundInFolder(path));
        }
    }

    /// A single file has the student's name, but Java needs the name of its public class.
    fn rename_single_java_file(&mut self) {
        let files = self.files.clone();
        let [(path, bytes)] = files.files().collect::<Vec<_>>()[..] else { return };
        if Language::of(path) != Some(Language::Java) {
            return;
        }
        let code = Code::of(path, bytes);
        if let Some(class) = code.classes.iter().find(|class| class.is_public && !class.is_nested) {
            self.files.remove(path);
            self.files.insert(format!("{}.java", class.name), bytes.clone());
        }
    }

    fn remove_all(&mut self, paths: &[String]) {
        for path in paths {
            self.files.remove(path);
        }
    }
}

/// The paths of the files that are wanted.
pub fn paths_where(files: &Tree, is_wanted: fn(&str, &[u8]) -> bool) -> Vec<String> {
    let wanted = files.files().filter(|(path, bytes)| is_wanted(path, bytes));
    wanted.map(|(path, _)| path.to_owned()).collect()
}

/// Whether a compiler or a linker made the file.
pub fn is_built(path: &str, bytes: &[u8]) -> bool {
    let extension = extension(path);
    // A compiler's list of dependencies names headers on the student's own machine.
    let is_dependency_list = extension == "d" && memchr::memmem::find(bytes, b".o:").is_some();
    // A program for Windows, or for 32-bit macOS.
    let starts_like_foreign_program =
        bytes.starts_with(b"MZ") || bytes.starts_with(b"\xce\xfa\xed\xfe");
    BUILT_EXTENSIONS.contains(&extension.as_str())
        || is_dependency_list
        || (starts_like_foreign_program && bytes.contains(&0))
        || is_compiled_program(bytes)
}
