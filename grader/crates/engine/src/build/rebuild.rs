//! Repeats the commands that built a program, with changed sources or more flags.
//!
//! The flags reach a student's Makefile through a *shim*: a script that has the compiler's name
//! and comes first on `PATH`. So nothing is guessed again about which files make the program.

use super::Program;
use model::text::{decode, pattern};
use model::{Ending, Limits, Tree, is_makefile, join};
use sandbox::{Job, Sandbox};

/// The shim's folder. It includes a `runtime.h` and links a `runtime.c`, if it finds them there.
pub const SHIM_FOLDER: &str = ".pathgrade";
/// The flags that keep every line number.
pub const DEBUG_FLAGS: &str = "-g -O0 -w";
/// The flags that stop a program at its first memory error or undefined behaviour.
pub const SANITIZER_FLAGS: &str = "-g -O0 -w -fsanitize=address,undefined \
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS";
/// The flags that stop it only at the memory errors that valgrind would count too.
pub const ADDRESS_SANITIZER_FLAGS: &str = "-g -O0 -w -fsanitize=address";
const COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];

/// Builds `program` again, with `changed` over its sources, and `flags` for C and C++.
/// The error is what its commands printed.
pub fn rebuild(
    sandbox: &Sandbox,
    program: &Program,
    changed: &Tree,
    flags: &str,
    limits: Limits,
) -> Result<Program, String> {
    let mut folder = program.sources().clone();
    folder.graft("", changed);
    for name in compiler_names(program.sources()) {
        folder.insert(join(SHIM_FOLDER, &name), include_str!("shim.sh"));
    }
    let mut log = String::new();
    let mut has_failed = false;
    for command in &program.build_commands {
        let job = job(&folder, command, flags, limits);
        let (execution, after) = sandbox.run_and_keep(&job).map_err(|why| why.message)?;
        log += &decode(&execution.stdout);
        has_failed |= execution.ending != Ending::Exited(0);
        folder = after;
    }
    // A Makefile may fail on another target, and still make the program.
    let is_built = match program.argv[0].strip_prefix("./") {
        Some(path) if program.sources().get(path).is_none() => folder.get(path).is_some(),
        _ => !has_failed,
    };
    log::debug!("rebuild with `{flags}`: built: {is_built}");
    let mut rebuilt = program.clone();
    rebuilt.files = folder;
    if is_built { Ok(rebuilt) } else { Err(log) }
}

fn job(folder: &Tree, command: &[String], flags: &str, limits: Limits) -> Job {
    let script = format!(r#"export PATH="$PWD/{SHIM_FOLDER}:$PATH"; exec "$@""#);
    let argv = ["sh", "-c", &script, "sh"].into_iter().chain(command.iter().map(String::as_str));
    let mut job = Job::new(folder, argv, limits);
    job.env.insert("PATHGRADE_FLAGS".to_owned(), flags.to_owned());
    job.env.insert("JDK_JAVAC_OPTIONS".to_owned(), "-Xmaxerrs 10000".to_owned());
    Job { merge_stderr: true, has_report_channel: true, ..job }
}

/// The usual compilers, and any that a Makefile names with a version, such as `g++-12`.
fn compiler_names(files: &Tree) -> Vec<String> {
    let mut names = COMPILERS.map(String::from).to_vec();
    let with_version = pattern(r"\b(gcc|g\+\+|clang|clang\+\+)-\d+");
    for (_, makefile) in files.files().filter(|(path, _)| is_makefile(path)) {
        names.extend(with_version.find_iter(&decode(makefile)).map(|name| name.as_str().into()));
    }
    names
}
