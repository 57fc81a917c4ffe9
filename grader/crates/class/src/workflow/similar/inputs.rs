//! Reads what a comparison needs: the submissions, and what the course gave to everyone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::marks::Board;
use crate::workflow::batch::{GradedClass, is_a_batch};
use engine::intake;
use engine::problem::Catalog;
use model::{BuildSpec, Check, Tree, Work};
use source::similarity::{Course, Document};

/// What the suite asks for and gives out, with the code in `base`.
pub fn course(class: &GradedClass, build: &BuildSpec, base: &[PathBuf]) -> Result<Course> {
    let parts = class.suite().map_or(&[][..], |suite| &suite.parts);
    let mut programs = [std::slice::from_ref(&build.program), &build.other_programs].concat();
    programs.extend(parts.iter().filter_map(|part| match &part.check {
        Check::Generator(test) => Some(test.program.clone()),
        _ => part.program.clone().filter(|_| !part.calls_functions()),
    }));
    let mut course = Course::new(programs);

    let base = base.iter().map(|path| read_base(path, build)).collect::<Result<Vec<_>>>()?;
    let mut trees = class.starter_files();
    trees.extend(base.iter().chain(build.harness.iter().flat_map(|it| [&it.files, &it.supplied])));
    for part in parts.iter().filter(|part| !part.hidden) {
        match &part.check {
            Check::Command(tests) => trees.push(&tests.files),
            Check::Output { cases, .. } => {
                for case in cases {
                    course.add_example(&case.run.stdin);
                    let answers = case.expect.goldens.iter().filter_map(|it| it.bytes.as_ref());
                    answers.for_each(|answer| course.add_example(answer));
                }
            }
            _ => {}
        }
    }
    for tree in trees {
        course.add_code(tree, &|path| build.added_language(path).is_some());
    }
    Ok(course)
}

fn read_base(path: &Path, build: &BuildSpec) -> Result<Tree> {
    match intake::submission(path, build)?.work {
        Work::Sources(files) => Ok(files),
        _ => bail!("--base {} holds no source code that can be read", path.display()),
    }
}

/// Turns submissions into documents.
pub struct Reader<'a> {
    pub catalog: &'static Catalog,
    pub build: &'a BuildSpec,
    pub course: &'a Course,
}

impl Reader<'_> {
    /// Partners who submitted the same code count once, so that it does not look common.
    pub fn batch(&self, class: &GradedClass, board: &Board, prefix: &str) -> Result<Vec<Document>> {
        let works = class.score_with(board, Vec::new())?.works;
        let documents = works.par_iter().map(|(id, work)| {
            let files = class.files(class.works().get(work))?;
            let mut document = self.document(format!("{prefix}{id}"), &files);
            if let Some(record) = class.record(id, work) {
                document.add_record(record);
            }
            document.partners.clone_from(&class.member(id)?.group);
            Ok(document)
        });
        let mut documents = documents.collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        documents.retain(|it| {
            !it.is_empty()
                && (it.partners.is_empty() || seen.insert((it.partners.clone(), it.hash())))
        });
        Ok(documents)
    }

    /// Another batch's folder, or a plain class. `out` is the folder of the class itself.
    pub fn other_class(&self, path: &Path, out: &Path) -> Result<Vec<Document>> {
        let prefix = format!("{}/", path.to_string_lossy().trim_end_matches('/'));
        let mut documents;
        if is_a_batch(path) {
            let class = GradedClass::open(self.catalog, path)?;
            documents = self.batch(&class, &*class.stored_board()?, &prefix)?;
        } else {
            let found = intake::class(path, self.build, out, crate::platform::recognise_download)?;
            let loaded =
                found.entries.par_iter().filter_map(|entry| match entry.load(self.build).work {
                    Work::Sources(files) => {
                        Some(self.document(format!("{prefix}{}", entry.id), &files))
                    }
                    _ => None,
                });
            documents = loaded.filter(|document| !document.is_empty()).collect();
        }
        // An id of that class may also be one of ours.
        documents.iter_mut().for_each(|document| document.partners.clear());
        Ok(documents)
    }

    fn document(&self, id: String, files: &Tree) -> Document {
        Document::new(id, files, &|path| self.build.added_language(path).is_some(), self.course)
    }
}
