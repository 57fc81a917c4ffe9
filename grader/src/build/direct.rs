//! Building without a Makefile: finds the entry points, builds each, and chooses one.

use std::collections::BTreeMap;

use serde::Serialize;

use super::compile::{self, Built};
use super::entry::{self, Effort, Entry, Shortlist};
use super::session::{Session, build_failed};
use super::{CannotRun, Chooser, Program, find_runnable, sources};
use crate::model::{BuildNotice, BuildSpec, DirectBuild, LANGUAGES, Language, Tree};

/// Which program to look for, and how to compile each language.
#[derive(Serialize)]
pub struct DirectPlan {
    /// The name that the program's file should have.
    pub name: String,
    /// The submission's other programs. A file with one of their names is never this program.
    pub other_programs: Vec<String>,
    pub search: Search,
    /// The languages that the suite accepts. Empty for all of them.
    languages: Vec<Language>,
    lines: BTreeMap<Language, CompileLines>,
    /// The file that the suite's harness is for, which is the other way to submit.
    harness_file: Option<String>,
}

/// Which files can be the entry point.
#[derive(Serialize)]
pub enum Search {
    Anywhere,
    /// Any file but this one, which is known to be another program.
    Except(String),
    Only(String),
}

/// The compile lines of one language, with their placeholders.
#[derive(Serialize)]
pub struct CompileLines {
    /// Empty for a script.
    pub usual: Vec<Vec<String>>,
    /// Tried after the usual ones, and only with a notice.
    pub fallback: Option<Vec<String>>,
}

impl CompileLines {
    /// Every line, in the order to try them.
    pub fn all(&self) -> impl Iterator<Item = &Vec<String>> {
        self.usual.iter().chain(&self.fallback)
    }
}

impl DirectPlan {
    /// The plan for the suite's main program.
    pub fn new(spec: &BuildSpec) -> DirectPlan {
        let mut lines = BTreeMap::new();
        for known in &LANGUAGES {
            let usual = match spec.compile.get(&known.language) {
                Some(lines) => lines.clone(),
                None => known.compile.into_iter().map(words).collect(),
            };
            let fallback = known.fallback_compile.map(words);
            lines.insert(known.language, CompileLines { usual, fallback });
        }
        DirectPlan {
            name: spec.program.clone(),
            other_programs: spec.other_programs.clone(),
            search: Search::Anywhere,
            languages: spec.languages.clone(),
            lines,
            harness_file: spec.harness.as_ref().map(|harness| harness.file.clone()),
        }
    }

    /// Whether the program may start in this file.
    pub fn allows(&self, path: &str) -> bool {
        let Some(language) = Language::of(path) else { return false };
        let is_in_search = match &self.search {
            Search::Anywhere => true,
            Search::Except(other) => path != other,
            Search::Only(only) => path == only,
        };
        is_in_search
            && (self.languages.is_empty() || self.languages.contains(&language))
            && !self.other_programs.iter().any(|other| entry::is_named(path, other))
    }

    /// Whether the file has the program's own name.
    pub fn is_wanted(&self, path: &str) -> bool {
        entry::is_named(path, &self.name)
    }

    /// How to compile a language.
    pub fn lines(&self, language: Language) -> &CompileLines {
        &self.lines[&language]
    }

    /// A compile line with its placeholders filled in.
    pub fn fill(
        &self,
        line: &[String],
        output: &str,
        paths: &[String],
        files: &Tree,
    ) -> Vec<String> {
        let language = paths.first().and_then(|path| Language::of(path));
        let mut argv = Vec::new();
        for word in line {
            if word != "{sources}" {
                argv.push(word.replace("{program}", output));
                continue;
            }
            if language.is_some_and(|language| language.spec().has_headers) {
                argv.extend(sources::include_flags(files));
            }
            argv.extend(paths.iter().map(|path| sources::as_argument(path)));
        }
        argv
    }
}

/// One entry point, and what came of building it.
struct Candidate<'a> {
    file: String,
    session: Session<'a>,
    built: Result<Built, CannotRun>,
}

/// Builds the plan's program. `None` if no file can start one.
pub fn build(session: &mut Session, choose: Chooser) -> Result<Option<Built>, CannotRun> {
    let plan = session.plan;
    let mut attempt = Attempt::make(session, Effort::Quick)?;
    if attempt.may_need_other_files() {
        attempt = Attempt::make(session, Effort::Thorough)?;
    }
    if attempt.candidates.is_empty() {
        session.absorb(attempt.search);
        return Ok(script_without_ending(&plan.files, &plan.direct));
    }
    let chosen = attempt.candidates.remove(attempt.choose(choose)?);
    let mut others: Vec<_> = attempt.candidates.into_iter().map(|other| other.file).collect();
    others.extend(attempt.passed_over);
    others.retain(|path| *path != chosen.file && could_be_meant(path, &plan.direct));
    session.absorb(attempt.search);
    session.absorb(chosen.session);
    session.entry_point = Some(chosen.file.clone());
    if !others.is_empty() {
        session.notices.push(BuildNotice::ChoseEntryPoint { chosen: chosen.file, others });
    }
    chosen.built.map(Some)
}

/// [`build`], where it is an error that no file can start the program.
pub fn build_or_fail(session: &mut Session, choose: Chooser) -> Result<Built, CannotRun> {
    if let Some(built) = build(session, choose)? {
        return Ok(built);
    }
    let DirectPlan { name, harness_file, .. } = &session.plan.direct;
    let other = harness_file.as_ref().map_or(String::new(), |file| format!("{file} or "));
    Err(build_failed(format!("no {other}source file with a main function was found for {name}")))
}

/// [`build_or_fail`], for a submission that has no Makefile.
pub fn build_without_makefile(
    session: &mut Session,
    choose: Chooser,
) -> Result<Program, CannotRun> {
    let Built { program, how } = build_or_fail(session, choose)?;
    if session.plan.expects_makefile {
        session.notices.push(BuildNotice::BuiltWithoutMakefile(how));
    }
    Ok(program)
}

/// One search for entry points, with each of them built.
struct Attempt<'a> {
    search: Session<'a>,
    candidates: Vec<Candidate<'a>>,
    passed_over: Vec<String>,
}

impl<'a> Attempt<'a> {
    fn make(outer: &Session<'a>, effort: Effort) -> Result<Attempt<'a>, CannotRun> {
        let plan = outer.plan;
        let mut search = Session::new(outer.sandbox, plan);
        let Shortlist { entries, passed_over } =
            entry::shortlist(&mut search, &plan.direct, effort)?;
        let mut candidates = Vec::new();
        for entry in entries {
            candidates.push(Candidate::build(outer, entry)?);
        }
        Ok(Attempt { search, candidates, passed_over })
    }

    /// Whether a file that was assumed to be a whole program failed to link.
    fn may_need_other_files(&self) -> bool {
        let files = &self.search.plan.files;
        let mut native = files.paths().filter(|path| sources::is_native(path));
        let was_assumed = native.all(|path| sources::mentions_main(files, path));
        was_assumed && self.candidates.iter().any(Candidate::has_link_error)
    }

    /// The place of the best candidate that builds, or else of the likeliest.
    fn choose(&self, choose: Chooser) -> Result<usize, CannotRun> {
        let mut places = Vec::new();
        let mut programs = Vec::new();
        for (place, candidate) in self.candidates.iter().enumerate() {
            if let Ok(built) = &candidate.built {
                places.push(place);
                programs.push(&built.program);
            }
        }
        Ok(match places[..] {
            [] => 0,
            [only] => only,
            _ => places[choose(&programs)?],
        })
    }
}

impl<'a> Candidate<'a> {
    fn build(outer: &Session<'a>, entry: Entry) -> Result<Candidate<'a>, CannotRun> {
        let mut session = Session::new(outer.sandbox, outer.plan);
        let file = entry.file.clone();
        match compile::finish(&mut session, entry) {
            // Without this candidate, the choice could fall on the wrong file.
            Err(CannotRun::Pending(pending)) => Err(pending.into()),
            built => Ok(Candidate { file, session, built }),
        }
    }

    /// A linker's error has no line in the source.
    fn has_link_error(&self) -> bool {
        let Err(CannotRun::BuildFailed(failure)) = &self.built else { return false };
        sources::is_native(&self.file) && failure.findings.iter().all(|found| found.at.is_none())
    }
}

/// Whether the student could have meant this file as the program.
fn could_be_meant(path: &str, plan: &DirectPlan) -> bool {
    !entry::is_test(path) && !plan.other_programs.iter().any(|other| entry::resembles(path, other))
}

/// A `#!` script that has the program's name and no ending.
fn script_without_ending(files: &Tree, plan: &DirectPlan) -> Option<Built> {
    let main = find_runnable(files, &plan.name).filter(|_| plan.languages.is_empty())?;
    let how = DirectBuild::Script { main: main.to_owned() };
    Some(Built { program: Program::of_file(files, main), how })
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}
