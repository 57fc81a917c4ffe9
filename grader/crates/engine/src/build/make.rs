//! Building with the student's Makefile, or with the suite's own command.
//!
//! The failure of a Makefile that a kit gave says nothing about the student. It leaves the build to
//! make's own rules, which know only one C or C++ file with the program's name. Students change its
//! flags and add targets, so it is recognised by what `make` would do.

use super::session::{Session, build_failed};
use super::{CannotRun, Chooser, Program, direct, find_runnable};
use crate::intake::safe_path;
use model::text::{decode, pattern};
use model::{BuildNotice, Failure, KIT, Pending, Tree, file_name, join, parent};

/// The status with which a shell says that it did not find a command.
const COMMAND_NOT_FOUND: i32 = 127;
const MOST_FOLDERS_MADE: usize = 4;

/// The first line of the Makefile that a kit writes.
const FIRST_LINE: &str = "VPATH = src";
/// The start of the `test` target that a kit adds to any Makefile.
const TEST_TARGET: &str = "# Builds and tests the work in this folder";

/// What came of running make.
enum Made {
    Program(Program),
    Failed(Failure),
    /// It succeeded, but the program is not there.
    Nothing,
}

/// Runs the suite's shell command in `folder`.
pub fn by_command(
    session: &mut Session,
    command: &str,
    folder: &mut Tree,
) -> Result<Program, CannotRun> {
    if let Err(error) = session.run(folder, &["sh", "-c", command])? {
        // The command is the instructor's, so a missing tool is not the student's fault.
        let tool = command.split_whitespace().next().unwrap_or_default();
        if error.status == Some(COMMAND_NOT_FOUND) && !tool.contains(['/', '=']) {
            session.sandbox.tools().find(tool)?;
        }
        return Err(error.into());
    }
    let argv = ["sh", "-c", command].map(String::from);
    find_program(session, folder, &argv, true).ok_or_else(|| {
        build_failed(format!("the build made no program called {}", session.plan.program))
    })
}

/// Runs make in `folder`. If that gives no program, compiles the sources directly.
pub fn with_fallback(
    session: &mut Session,
    makefile: &str,
    folder: &mut Tree,
    choose: Chooser,
) -> Result<Program, CannotRun> {
    let make_failure = match make(session, makefile, folder)? {
        Made::Program(program) => return Ok(program),
        Made::Failed(failure) => Some(failure),
        Made::Nothing => None,
    };
    let program = match &make_failure {
        None => direct::build_or_fail(session, choose)?,
        // With nothing to compile, make's own error says the most.
        Some(failure) => {
            let built = direct::build(session, choose)?;
            built.ok_or_else(|| CannotRun::BuildFailed(failure.clone()))?
        }
    };
    let instead = direct::describe(session, &program);
    session.notices.push(match make_failure {
        Some(failure) => BuildNotice::MakeFailed { error: failure.message(), instead },
        None => BuildNotice::MakeBuiltNothing { program: session.plan.program.clone(), instead },
    });
    Ok(program)
}

/// Like [`with_fallback`], for a Makefile that is not the student's. Its failure leaves no trace.
pub fn with_silent_fallback(
    session: &mut Session,
    makefile: &str,
    folder: &mut Tree,
    choose: Chooser,
) -> Result<Program, CannotRun> {
    let mut attempt = session.apart();
    let Made::Program(program) = make(&mut attempt, makefile, folder)? else {
        return direct::build_or_fail(session, choose);
    };
    session.log += &attempt.log;
    Ok(program)
}

fn make(session: &mut Session, makefile: &str, folder: &mut Tree) -> Result<Made, Pending> {
    let name = session.plan.program.clone();
    let mut argv = make_command(makefile);
    let mut result = session.run(folder, &argv)?;
    // Where the sandbox ignores chmod, a new program can be run only by a later command.
    if result.is_err() && session.log.contains("Permission denied") {
        result = session.run(folder, &argv)?;
    }
    // Neither git nor a browser carries an empty folder, such as the one for object files.
    let mut made = Vec::new();
    while let Some(path) = result.as_ref().err().and_then(|it| missing_folder(makefile, &it.output))
        && made.len() < MOST_FOLDERS_MADE
        && !made.contains(&path)
    {
        folder.insert_folder(&path);
        made.push(path);
        result = session.run(folder, &argv)?;
    }
    let mut program = find_program(session, folder, &argv, result.is_ok());
    if let Some(program) = program.as_mut().filter(|_| !made.is_empty()) {
        made.iter().for_each(|path| program.build_folder.insert_folder(path));
        session.notices.push(BuildNotice::MadeFolders(made));
    }
    match (program, result) {
        (Some(program), Ok(())) => return Ok(Made::Program(program)),
        (Some(mut program), Err(error)) => {
            program.build_partly_fails = true;
            let error = error.failure.message();
            session.notices.push(BuildNotice::MakePartlyFailed { program: name, error });
            return Ok(Made::Program(program));
        }
        (None, Err(error)) => return Ok(Made::Failed(error.failure)),
        (None, Ok(())) => {}
    }
    argv.push(name.clone());
    // The Makefile may have no such target, and only the program that it leaves matters.
    let result = session.run(folder, &argv)?;
    let Some(mut program) = find_program(session, folder, &argv, true) else {
        return Ok(Made::Nothing);
    };
    program.build_partly_fails = result.is_err();
    session.notices.push(BuildNotice::NeedsMakeTarget { program: name });
    Ok(Made::Program(program))
}

/// The folder in which gcc, clang or their linker could not write, as their `output` says.
fn missing_folder(makefile: &str, output: &str) -> Option<String> {
    let error = pattern(
        r"(?:can't create|open output file|opening dependency file) '?([^\s']+)/[^\s/]+: '?No such file",
    );
    safe_path(&join(parent(makefile), &error.captures(output)?[1])).ok()
}

fn make_command(makefile: &str) -> Vec<String> {
    let mut argv = vec!["make".to_owned(), "-k".to_owned()];
    if !parent(makefile).is_empty() {
        argv.extend(["-C".to_owned(), format!("./{}", parent(makefile))]);
    }
    if !["Makefile", "makefile", "GNUmakefile"].contains(&file_name(makefile)) {
        argv.extend(["-f", file_name(makefile)].map(String::from));
    }
    argv
}

/// The program that `command` left in `folder`.
fn find_program(
    session: &mut Session,
    folder: &Tree,
    command: &[String],
    has_succeeded: bool,
) -> Option<Program> {
    let name = &session.plan.program;
    let program = match &session.plan.run {
        Some(argv) => {
            let is_there = match argv[0].strip_prefix("./") {
                Some(path) => folder.get(path).is_some(),
                // The command starts a tool, so only the build's status shows what it made.
                None => has_succeeded,
            };
            is_there.then(|| Program::new(folder.clone(), argv.clone()))?
        }
        None => {
            let path = find_runnable(folder, name)?;
            if path != name && path.strip_prefix("src/") != Some(name) {
                let program = name.clone();
                session.notices.push(BuildNotice::ProgramElsewhere { program, path: path.into() });
            }
            Program::of_file(folder, path)
        }
    };
    Some(program.built_by(vec![command.to_vec()], session.plan.files.clone()))
}

/// One rule of a Makefile.
struct Rule<'t> {
    targets: Vec<&'t str>,
    prerequisites: &'t str,
    has_recipe: bool,
}

/// Whether it is from a kit, and nobody has since given it a rule that builds `program`.
pub fn is_kits(makefile: &[u8], program: &str) -> bool {
    let text = decode(makefile);
    let is_from_kit = text.contains(KIT) || text.starts_with(FIRST_LINE);
    if !is_from_kit || text.lines().any(|line| line.starts_with("include ")) {
        return false;
    }
    let rules = rules(&text);
    let could_build = |target: &&str| *target == program || target.contains(['$', '%']);
    let Some((goal, rest)) = rules.split_first() else { return true };
    let is_kits_goal = match goal.targets[..] {
        ["all"] => goal.prerequisites == program && !goal.has_recipe,
        ["test"] => text.contains(TEST_TARGET),
        _ => false,
    };
    is_kits_goal && !rest.iter().flat_map(|rule| &rule.targets).any(could_build)
}

/// The Makefile without the `test` target that a kit added at its end.
pub fn without_test_target(makefile: &[u8]) -> &[u8] {
    let start = memchr::memmem::find(makefile, TEST_TARGET.as_bytes());
    &makefile[..start.unwrap_or(makefile.len())]
}

/// The rules in order, so the first is the one that plain `make` runs.
fn rules(text: &str) -> Vec<Rule<'_>> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in text.lines() {
        if line.starts_with('\t') {
            if let Some(rule) = rules.last_mut() {
                rule.has_recipe = true;
            }
            continue;
        }
        let code = line.split('#').next().unwrap_or_default();
        if let Some((targets, prerequisites)) = code.split_once(':')
            && !code.contains('=')
            && targets != ".PHONY"
        {
            let targets = targets.split_whitespace().collect();
            rules.push(Rule { targets, prerequisites: prerequisites.trim(), has_recipe: false });
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: &str =
        "VPATH = src\nCFLAGS = -g\nCXXFLAGS = -g\nLDLIBS = -lm\n\n.PHONY: all\nall: sum\n";
    const TEST: &str = include_str!("../../templates/kit/test.mk");

    #[test]
    fn it_is_the_kits_until_it_has_a_rule_for_the_program() {
        let kit = format!("{RULES}{TEST}");
        for same in [
            kit.clone(),
            TEST.to_owned(),
            RULES.to_owned(),
            kit.replace('\n', "\r\n"),
            kit.replace("-lm", "-lm -lpthread"),
            format!("{kit}run:\n\tpython3 sum.py\n"),
        ] {
            assert!(is_kits(same.as_bytes(), "sum"), "{same}");
        }
        for own in [
            "all: sum\n".to_owned(),
            format!("{kit}sum: sum.o list.o\n"),
            format!("{kit}%: %.py\n\tcp $< $@\n"),
            format!("build:\n\tjavac Sum.java\n{kit}"),
            kit.replace("all: sum\n", "all: sum\n\tstrip sum\n"),
        ] {
            assert!(!is_kits(own.as_bytes(), "sum"), "{own}");
        }
        assert_eq!(without_test_target(kit.as_bytes()).trim_ascii(), RULES.trim().as_bytes());
    }
}
