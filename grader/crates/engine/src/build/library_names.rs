//! Keeps a student's functions from replacing the C library's in a unit-test harness.
//!
//! A student's own `write` or `vsnprintf` would be given the token, and could report a pass.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::session::Session;
use model::text::decode;
use model::{Pending, Tree};

/// The code that starts `main` calls this, so the harness's own object file does not list it.
const START_UP: &str = "__libc_start_main";

static UNIT_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"UNIT_CALL\(\s*(\w+)").expect("the pattern is valid"));
/// The functions with which a harness may read the token or write its report.
static INPUT_OR_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"^__|printf|scanf|^(f?(open|read|write|close|puts|putc|gets|getc)|fflush|fdopen",
        r"|putchar|getchar|getenv|dup2?|_?exit|std(in|out|err))$"
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// The functions that a harness tests. A course may ask students for their own `strlen`.
#[derive(Serialize)]
pub enum TestedNames {
    /// The harness announces each with `UNIT_CALL`.
    Announced(BTreeSet<String>),
    /// It may test any function that is not for input or output.
    Unknown,
}

impl TestedNames {
    /// Reads the names from a harness's files.
    pub fn of(harness: &Tree) -> TestedNames {
        let mut names = BTreeSet::new();
        for (_, bytes) in harness.files() {
            names.extend(UNIT_CALL.captures_iter(&decode(bytes)).map(|call| call[1].to_owned()));
        }
        if names.is_empty() { TestedNames::Unknown } else { TestedNames::Announced(names) }
    }

    fn may_include(&self, name: &str) -> bool {
        match self {
            TestedNames::Announced(names) => names.contains(name),
            TestedNames::Unknown => !INPUT_OR_OUTPUT.is_match(name),
        }
    }
}

/// The object files that are about to be linked.
pub struct Objects<'a> {
    pub compiler: &'a str,
    pub harness: &'a str,
    pub student: &'a [String],
}

/// Renames each of the student's symbols that the harness expects from a library.
/// The student's own files go on using it, under the new name.
pub fn protect(
    session: &mut Session,
    files: &mut Tree,
    objects: &Objects,
    tested: &TestedNames,
) -> Result<(), Pending> {
    let mut needed = symbols(session, files, "--undefined-only", &[objects.harness.to_owned()])?;
    needed.insert(START_UP.to_owned());
    needed.retain(|name| !tested.may_include(name));
    let mut clashes = symbols(session, files, "--defined-only", objects.student)?;
    clashes.retain(|symbol| needed.contains(without_version(symbol)));
    if clashes.is_empty() {
        return Ok(());
    }
    let not_in_libraries = link_errors(session, files, objects)?;
    let mut renames = Vec::new();
    for symbol in &clashes {
        if !is_undefined_in(&not_in_libraries, without_version(symbol)) {
            renames.push(format!("--redefine-sym={symbol}=student.{}", symbol.replace('@', ".")));
        }
    }
    if renames.is_empty() {
        return Ok(());
    }
    for object in objects.student {
        let mut argv = vec!["objcopy", object];
        argv.extend(renames.iter().map(String::as_str));
        if let Err(error) = session.run(files, &argv)? {
            return Err(Pending::fault(format!("objcopy failed: {}", error.failure.message())));
        }
    }
    Ok(())
}

/// The global symbols of one kind in some object files.
fn symbols(
    session: &Session,
    files: &Tree,
    kind: &str,
    objects: &[String],
) -> Result<BTreeSet<String>, Pending> {
    let mut names = BTreeSet::new();
    if objects.is_empty() {
        return Ok(names);
    }
    let mut argv = vec!["nm", "-P", "-g", kind];
    argv.extend(objects.iter().map(String::as_str));
    for line in session.output(files, &argv)?.lines() {
        if let Some((name, _)) = line.split_once(' ') {
            names.insert(name.to_owned());
        }
    }
    Ok(names)
}

fn without_version(symbol: &str) -> &str {
    symbol.split('@').next().unwrap_or(symbol)
}

/// What the linker says about the harness alone. It names each symbol that no library has.
fn link_errors(session: &Session, files: &Tree, objects: &Objects) -> Result<String, Pending> {
    // These errors are expected, so they stay out of the student's log.
    let mut quiet = Session::new(session.sandbox, session.plan);
    let argv = [objects.compiler, objects.harness, "-lm", "-Wl,--no-demangle"];
    match quiet.run(&mut files.clone(), &argv)? {
        Ok(()) => Ok(String::new()),
        Err(error) if error.output.contains("undefined") => Ok(error.output),
        Err(error) => {
            Err(Pending::fault(format!("the linker failed: {}", error.failure.message())))
        }
    }
}

/// Each linker ends such a line with the symbol, in quotes of its own choice.
fn is_undefined_in(link_errors: &str, name: &str) -> bool {
    for line in link_errors.lines().filter(|line| line.contains("undefined")) {
        let last_word = line.rsplit(' ').next().unwrap_or_default();
        if last_word.trim_matches(['`', '\'']) == name {
            return true;
        }
    }
    false
}
