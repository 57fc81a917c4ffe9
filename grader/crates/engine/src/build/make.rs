//! Building with the student's Makefile, or with the suite's own command.

use super::direct;
use super::session::{Session, build_failed};
use super::{CannotRun, Chooser, Program, find_runnable};
use model::{BuildNotice, Failure, Pending, Tree, file_name, parent};

/// The status with which a shell says that it did not find a command.
const COMMAND_NOT_FOUND: i32 = 127;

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
    match (find_program(session, folder, &argv, result.is_ok()), result) {
        (Some(program), Ok(())) => return Ok(Made::Program(program)),
        (Some(program), Err(error)) => {
            let error = error.failure.message();
            session.notices.push(BuildNotice::MakePartlyFailed { program: name, error });
            return Ok(Made::Program(program));
        }
        (None, Err(error)) => return Ok(Made::Failed(error.failure)),
        (None, Ok(())) => {}
    }
    argv.push(name.clone());
    // The Makefile may have no such target, and only the program that it leaves matters.
    let _ = session.run(folder, &argv)?;
    let Some(program) = find_program(session, folder, &argv, true) else {
        return Ok(Made::Nothing);
    };
    session.notices.push(BuildNotice::NeedsMakeTarget { program: name });
    Ok(Made::Program(program))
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
