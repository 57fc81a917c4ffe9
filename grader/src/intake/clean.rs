//! Finds the work inside a hand-in: out of its wrappers, and without anything already built.

use super::archive;
use super::packing::{Budget, IntakeError, Unpacked};
use crate::model::{BuildSpec, Language, Tree, extension, is_runnable, join, parent, stem};
use crate::text::{decode, list, one_line};

const DEEPEST_ARCHIVE: usize = 4;

#[derive(Default)]
pub struct Cleaned {
    pub files: Tree,
    pub notes: Vec<String>,
    pub flags: Vec<String>,
}

pub fn clean(
    unpacked: Unpacked,
    build: &BuildSpec,
    budget: &mut Budget,
) -> Result<Cleaned, IntakeError> {
    let mut work = Cleaned::default();
    work.files = unpacked.resolve(budget, &mut work.notes)?;
    for depth in 0.. {
        let packed = work.files.files().filter(|(path, bytes)| archive::is_archive(path, bytes));
        let packed: Vec<_> = packed.map(|(path, _)| path.to_owned()).collect();
        if packed.is_empty() {
            break;
        }
        if work.has_sources(build) {
            packed.iter().for_each(|path| drop(work.files.remove(path)));
            work.notes.push(format!("used the loose sources, not {}", list(&packed, 3)));
            break;
        }
        if depth == DEEPEST_ARCHIVE {
            let why = format!("its archives are nested more than {DEEPEST_ARCHIVE} deep");
            return Err(IntakeError::Refused(why));
        }
        work.open(&packed, depth, budget)?;
    }
    work.drop_what_is_built()?;
    work.unwrap_folders();
    work.name_lone_java_file();
    Ok(work)
}

impl Cleaned {
    fn has_sources(&self, build: &BuildSpec) -> bool {
        self.files.paths().any(|path| {
            Language::of(path).is_some_and(|language| language != Language::Shell)
                && !build.is_another_program(path)
        })
    }

    fn open(
        &mut self,
        packed: &[String],
        depth: usize,
        budget: &mut Budget,
    ) -> Result<(), IntakeError> {
        let (mut troubles, mut opened) = (Vec::new(), 0);
        for path in packed {
            let bytes = self.files.remove(path).unwrap_or_default();
            let is_whole_hand_in = depth == 0 && self.files.is_empty() && !path.contains('/');
            let inside = archive::unpack(path, &bytes, budget)
                .and_then(|inside| inside.resolve(budget, &mut self.notes));
            let inside = match inside {
                Ok(inside) if inside.is_empty() => {
                    Err(IntakeError::Refused(one_line(&format!("{path} is empty"))))
                }
                other => other,
            };
            match inside {
                Ok(inside) if packed.len() == 1 => self.files.graft(parent(path), &inside),
                Ok(inside) => self.files.graft(&join(parent(path), stem(path)), &inside),
                Err(trouble) => {
                    troubles.push(trouble);
                    continue;
                }
            }
            opened += 1;
            if !is_whole_hand_in {
                self.notes.push(one_line(&format!("unpacked {path}")));
            }
        }
        if opened == 0 {
            return Err(troubles.remove(0));
        }
        if packed.len() > 1 {
            self.flags.push(format!("several archives were handed in: {}", list(packed, 5)));
        }
        self.flags.extend(troubles.iter().map(IntakeError::to_string));
        Ok(())
    }

    fn drop_what_is_built(&mut self) -> Result<(), IntakeError> {
        let built = self.files.files().filter(|(path, bytes)| is_built(path, bytes));
        let built: Vec<_> = built.map(|(path, _)| path.to_owned()).collect();
        built.iter().for_each(|path| drop(self.files.remove(path)));
        let names = list(&built, 4);
        match (self.files.is_empty(), built.is_empty()) {
            (true, true) => return Err(IntakeError::Refused("the hand-in is empty".to_owned())),
            (true, false) => {
                return Err(IntakeError::Refused(format!(
                    "it holds no source, only the built {names}"
                )));
            }
            (false, false) => self.notes.push(format!("ignored what was already built: {names}")),
            (false, true) => {}
        }
        Ok(())
    }

    fn unwrap_folders(&mut self) {
        let mut wrappers = String::new();
        while let Some(folder) = only_folder(&self.files).filter(|folder| folder != "src") {
            self.files = self.files.subtree(&folder);
            wrappers += &format!("{folder}/");
        }
        if !wrappers.is_empty() {
            self.notes.push(one_line(&format!("found the work inside {wrappers}")));
        }
    }

    /// A lone file carries the student's name, and Java wants the name of its public class.
    fn name_lone_java_file(&mut self) {
        let files = self.files.clone();
        let [(path, bytes)] = files.files().collect::<Vec<_>>()[..] else { return };
        let text = decode(bytes);
        let declared = text.lines().find_map(|line| {
            let line = line.strip_prefix("public ").unwrap_or(line).trim_start_matches("final ");
            let name =
                line.strip_prefix("class ").filter(|_| text.contains(&format!("public {line}")))?;
            name.split(|c: char| !c.is_alphanumeric() && c != '_').next()
        });
        if let Some(class) = declared.filter(|_| Language::of(path) == Some(Language::Java)) {
            self.files.remove(path);
            self.files.insert(format!("{class}.java"), bytes.clone());
        }
    }
}

/// The folder that holds every file, if one does.
fn only_folder(files: &Tree) -> Option<String> {
    let (folder, _) = files.paths().next()?.split_once('/')?;
    let is_inside = |path: &str| path.split_once('/').is_some_and(|(top, _)| top == folder);
    files.paths().all(is_inside).then(|| folder.to_owned())
}

fn is_built(path: &str, bytes: &[u8]) -> bool {
    const ENDINGS: [&str; 12] =
        ["o", "obj", "a", "so", "dylib", "dll", "exe", "class", "jar", "pyc", "gch", "pch"];
    let ending = extension(path);
    // A compiler's list of dependencies names headers on the student's own machine.
    let is_dependency_list = ending == "d" && memchr::memmem::find(bytes, b".o:").is_some();
    let is_foreign = bytes.starts_with(b"MZ") || bytes.starts_with(b"\xce\xfa\xed\xfe");
    ENDINGS.contains(&ending.as_str())
        || is_dependency_list
        || (is_foreign && bytes.contains(&0))
        || (is_runnable(bytes) && !bytes.starts_with(b"#!"))
}
