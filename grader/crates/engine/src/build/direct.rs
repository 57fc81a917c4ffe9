//! Building without a Makefile: finds the entry points, and builds the best.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::Serialize;

use super::choice::{self, Candidate};
use super::entry::{self, Effort, Entry, Recipe};
use super::session::{Session, build_failed};
use super::{CannotRun, Chooser, Program, find_runnable, sources};
use model::text::{decode, has_word, same_words};
use model::{
    BuildNotice, BuildSpec, DirectBuild, Failure, LANGUAGES, Language, Pending, Tree, extension,
    stem,
};

/// Which program to look for, and how to compile each language.
#[derive(Serialize)]
pub struct DirectPlan {
    /// The name that the program's file should have.
    pub name: String,
    /// The submission's other programs. A file with one of their names is never this program.
    pub other_programs: Vec<String>,
    pub entries: AllowedEntries,
    /// The course's files in which the program must start, if they are entry points.
    pub drivers: Vec<String>,
    /// The languages that the suite accepts. Empty for all of them.
    languages: Vec<Language>,
    /// The file endings that the suite's own languages have taken.
    taken_endings: Vec<String>,
    /// The source files that the suite gives to students.
    starters: Vec<Bytes>,
    lines: BTreeMap<Language, CompileLines>,
    /// The file that the suite's harness is for, which is the other way to submit.
    harness_file: Option<String>,
}

/// Which files can be the entry point.
#[derive(Serialize)]
pub enum AllowedEntries {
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
        for known in LANGUAGES {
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
            entries: AllowedEntries::Anywhere,
            drivers: Vec::new(),
            languages: spec.languages.clone(),
            taken_endings: spec.added_languages.iter().flat_map(|it| it.endings.clone()).collect(),
            starters: starters(spec),
            lines,
            harness_file: spec.harness.as_ref().map(|harness| harness.file.clone()),
        }
    }

    /// Whether the program may start in this file.
    pub fn allows(&self, path: &str) -> bool {
        let Some(language) = Language::of(path) else { return false };
        let is_allowed = match &self.entries {
            AllowedEntries::Anywhere => true,
            AllowedEntries::Except(other) => path != other,
            AllowedEntries::Only(only) => path == only,
        };
        is_allowed
            && !self.taken_endings.contains(&extension(path))
            && (self.languages.is_empty() || self.languages.contains(&language))
            && !self.other_programs.iter().any(|other| entry::is_named(path, other))
    }

    /// Whether the file has the program's own name.
    pub fn is_wanted(&self, path: &str) -> bool {
        entry::is_named(path, &self.name)
    }

    /// Whether the file is a starter file that the student has not changed.
    pub fn is_starter(&self, files: &Tree, path: &str) -> bool {
        files.get(path).is_some_and(|own| self.starters.iter().any(|it| same_words(it, own)))
    }

    /// Whether the file is a starter file that names none of the student's. It may be a sample
    /// solution, and what it passes is then not the student's work.
    pub fn stands_alone(&self, files: &Tree, path: &str) -> bool {
        if !self.is_starter(files, path) {
            return false;
        }
        let text = decode(files.get(path).map_or(&[][..], |bytes| bytes));
        let is_kin = |other: &&str| extension(other) == extension(path) && *other != path;
        let mut own = files.paths().filter(is_kin).filter(|other| !self.is_starter(files, other));
        !own.any(|other| has_word(&text, stem(other)))
    }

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
        let has_headers = language.is_some_and(|language| language.spec().has_headers);
        let mut words = if has_headers { sources::include_flags(files) } else { Vec::new() };
        words.extend(paths.iter().map(|path| sources::as_argument(path)));
        sources::fill(line, &[("{program}", output)], &words)
    }
}

/// Builds the plan's program. `None` if no file can start one.
pub fn build(session: &mut Session, choose: Chooser) -> Result<Option<Program>, CannotRun> {
    let mut effort = Effort::Quick;
    loop {
        let mut search = session.apart();
        let candidates = candidates(&mut search, effort)?;
        let best = (!candidates.is_empty()).then(|| choice::best(&candidates, choose));
        if effort == Effort::Quick && may_need_other_files(&session.plan.files, &candidates) {
            effort = Effort::Thorough;
            continue;
        }
        session.log += &search.log;
        session.notices.extend(search.notices);
        let Some(best) = best else { return Ok(None) };
        session.log += &best.log;
        session.notices.extend(best.notices);
        session.entry_point = best.entry_point;
        return best.program.map(Some);
    }
}

/// [`build`], where it is an error that no file can start the program.
pub fn build_or_fail(session: &mut Session, choose: Chooser) -> Result<Program, CannotRun> {
    if let Some(program) = build(session, choose)? {
        return Ok(program);
    }
    let DirectPlan { name, harness_file, .. } = &session.plan.direct;
    let other = harness_file.as_ref().map_or(String::new(), |file| format!("{file} or "));
    Err(build_failed(format!("no {other}source file with a main function was found for {name}")))
}

/// [`build_or_fail`], with a notice if the handout asks for a Makefile and there is none.
pub fn build_without_makefile(
    session: &mut Session,
    choose: Chooser,
) -> Result<Program, CannotRun> {
    let program = build_or_fail(session, choose)?;
    if session.plan.expects_makefile {
        session.notices.push(BuildNotice::BuiltWithoutMakefile(describe(session, &program)));
    }
    Ok(program)
}

/// How [`build`] made `program`.
pub fn describe(session: &Session, program: &Program) -> DirectBuild {
    let main = session.entry_point.clone().unwrap_or_default();
    let lines: Vec<_> = program.build_commands.iter().map(|command| command.join(" ")).collect();
    if lines.is_empty() {
        DirectBuild::Script { main }
    } else if session.notices.iter().any(|it| matches!(it, BuildNotice::NeedsFallbackFlags { .. }))
    {
        DirectBuild::CompiledWithFallbackFlags { main }
    } else {
        DirectBuild::Compiled { command: lines.join(" && ") }
    }
}

/// Each entry point, the likeliest first.
fn candidates<'a>(search: &mut Session<'a>, effort: Effort) -> Result<Vec<Candidate<'a>>, Pending> {
    let (sandbox, plan) = (search.sandbox, search.plan);
    let direct = &plan.direct;
    let start = move |file: &str| Session {
        entry_point: Some(file.to_owned()),
        ..Session::new(sandbox, plan)
    };
    let is_shell = |path: &str| Language::of(path).is_none_or(|it| it == Language::Shell);
    let has_other_code = !plan.files.paths().all(is_shell);
    let mut candidates = Vec::new();
    let mut entries = entry::find(search, effort)?;
    let is_sample = |entry: &Entry| is_sample(entry, direct, &plan.files);
    let has_driver = entries.iter().any(|entry| direct.drivers.contains(&entry.file));
    if has_driver {
        entries.retain(|entry| direct.drivers.contains(&entry.file));
    } else if entries.iter().any(|entry| !is_sample(entry) && could_be_meant(&entry.file, direct)) {
        entries.retain(|entry| !is_sample(entry));
    }
    for entry in entries {
        let file = entry.file.clone();
        let is_helper = has_other_code && entry::is_helper_script(&file, &direct.name);
        // A script that times the main program often calls the second, and would pass for it.
        if is_helper && direct.name != plan.program {
            continue;
        }
        let build = move || {
            let mut session = start(&entry.file);
            let program = finish(&mut session, entry.clone());
            session.finish(program)
        };
        let is_plausible = !is_helper && could_be_meant(&file, direct);
        candidates.push(Candidate::new(&file, build).plausible_if(is_plausible));
    }
    if let Some(script) = script_without_ending(&plan.files, direct).filter(|_| !has_driver) {
        let build = move || start(script).finish(Ok(Program::of_file(&plan.files, script)));
        let place = candidates.iter().take_while(|it| direct.is_wanted(&it.file)).count();
        // Beside a source file of the same name, it most likely only starts that file.
        candidates.insert(place, Candidate::new(script, build).plausible_if(place == 0));
    }
    Ok(candidates)
}

/// Whether the program would hold none of the student's code.
fn is_sample(entry: &Entry, plan: &DirectPlan, files: &Tree) -> bool {
    let called = match &entry.recipe {
        Recipe::Compile { broken_companion: Some(_), .. } => return false,
        Recipe::Compile { source_sets, .. } => source_sets.last().map_or(&[][..], |set| set),
        _ => &[],
    };
    plan.stands_alone(files, &entry.file) && called.iter().all(|path| plan.is_starter(files, path))
}

fn starters(spec: &BuildSpec) -> Vec<Bytes> {
    let trees: [&Tree; 3] = [&spec.provided, &spec.provided_fallback, &spec.protected];
    let files = trees.into_iter().flat_map(Tree::files);
    files.filter(|(path, _)| spec.is_source(path)).map(|(_, bytes)| bytes.clone()).collect()
}

/// Whether a file that was assumed to be a whole program failed to link.
fn may_need_other_files(files: &Tree, candidates: &[Candidate]) -> bool {
    let mut native = files.paths().filter(|path| sources::is_native(path));
    candidates.iter().any(has_link_error) && native.all(|path| sources::mentions_main(files, path))
}

/// A linker's error has no line in the source.
fn has_link_error(candidate: &Candidate) -> bool {
    let Some(CannotRun::BuildFailed(failure)) = candidate.error() else { return false };
    sources::is_native(&candidate.file) && failure.findings.iter().all(|found| found.at.is_none())
}

/// Whether the student could have meant this file as the program.
fn could_be_meant(path: &str, plan: &DirectPlan) -> bool {
    !entry::is_test(path) && !plan.other_programs.iter().any(|other| entry::resembles(path, other))
}

/// A `#!` script that has the program's name and no ending.
fn script_without_ending<'t>(files: &'t Tree, plan: &DirectPlan) -> Option<&'t str> {
    find_runnable(files, &plan.name).filter(|_| plan.languages.is_empty())
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

/// Does what is left to do to make a program from `entry`.
fn finish(session: &mut Session, entry: Entry) -> Result<Program, CannotRun> {
    let Entry { file, recipe } = entry;
    match recipe {
        Recipe::Done(program) => program,
        Recipe::Rivalled(rivals) => match entry::find_without_rivals(session, &file, &rivals)? {
            Some(entry) => finish(session, entry),
            None => Err(build_failed(format!("{file} has no main method"))),
        },
        Recipe::Compile { source_sets, broken_companion } => {
            let language = Language::of(&file).expect("only source files are searched");
            compile(session, language, &source_sets, broken_companion)
        }
    }
}

/// Tries each compile line with each set of sources.
fn compile(
    session: &mut Session,
    language: Language,
    source_sets: &[Vec<String>],
    broken_companion: Option<Failure>,
) -> Result<Program, CannotRun> {
    let plan = session.plan;
    let lines = plan.direct.lines(language);
    let output = output_name(&plan.files, &plan.direct.name);
    let run = plan
        .run
        .clone()
        .unwrap_or_else(|| sources::run_command(language, &[("{program}", &output)]));
    let mut first_failure: Option<Failure> = None;
    for (index, line) in lines.all().enumerate() {
        for sources in source_sets {
            let command = plan.direct.fill(line, &output, sources, &plan.files);
            let mut folder = plan.files.clone();
            let mut commands = vec![command];
            let mut result = session.run(&mut folder, &commands[0])?;
            if result.is_err() && mixes_c_and_cpp(sources) {
                commands = separate_commands(session, line, &output, sources);
                result = session.run_all(&mut folder, &commands)?.or(result);
            }
            let Err(error) = result else {
                if let Some(failure) = first_failure.filter(|_| index >= lines.usual.len()) {
                    let error = failure.message();
                    session.notices.push(BuildNotice::NeedsFallbackFlags { error });
                }
                return Ok(Program::new(folder, run).built_by(commands, plan.files.clone()));
            };
            // A compiler that passed a limit would pass it again.
            if error.status.is_none() {
                return Err(CannotRun::BuildFailed(first_failure.unwrap_or(error.failure)));
            }
            first_failure.get_or_insert(error.failure);
        }
    }
    // An error that has a line is in a file that was compiled, and so comes first.
    let is_link_error = first_failure.iter().all(|failure| failure.findings[0].at.is_none());
    let broken_companion = broken_companion.filter(|_| is_link_error);
    if let Some(failure) = &broken_companion {
        session.log.insert_str(0, &format!("{}\n", failure.message()));
    }
    let failure = broken_companion.or(first_failure);
    Err(CannotRun::BuildFailed(failure.expect("a compiled language has a compile line")))
}

fn mixes_c_and_cpp(sources: &[String]) -> bool {
    let languages: Vec<_> = sources.iter().filter_map(|path| Language::of(path)).collect();
    languages.contains(&Language::C) && languages.contains(&Language::Cpp)
}

/// Compiles each C file as C, as CMake would, and links the objects with the C++ files.
fn separate_commands(
    session: &Session,
    line: &[String],
    output: &str,
    sources: &[String],
) -> Vec<Vec<String>> {
    let plan = &session.plan.direct;
    let files = &session.plan.files;
    let (c_files, mut inputs): (Vec<_>, Vec<_>) =
        sources.iter().cloned().partition(|path| Language::of(path) == Some(Language::C));
    let is_main_in_c = Language::of(&sources[0]) == Some(Language::C);
    let mut commands = Vec::new();
    for path in c_files {
        let object = format!("{path}.o");
        let mut command = plan.fill(&plan.lines(Language::C).usual[0], &object, &[path], files);
        command.push("-c".to_owned());
        commands.push(command);
        inputs.push(object);
    }
    let link_line = if is_main_in_c { &plan.lines(Language::Cpp).usual[0] } else { line };
    commands.push(plan.fill(link_line, output, &inputs, files));
    commands
}

/// The program's own name, unless a folder or an old file already has it.
fn output_name(files: &Tree, program: &str) -> String {
    let is_taken = files.get(program).is_some() || files.folders().any(|path| path == program);
    if is_taken { format!("{program}.built") } else { program.to_owned() }
}
