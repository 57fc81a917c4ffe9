//! Keeps a student's functions from replacing the C library's in a unit-test harness.
//!
//! A student's own `write` or `vsnprintf` would be given the token, and could report a pass.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::sources::fill;
use super::unit::{HARNESS_OBJECT, Linker};
use model::text::{decode, pattern};
use model::{Pending, Tree};

/// The code that starts `main` calls this, so the harness's own object file does not list it.
const START_UP: &str = "__libc_start_main";

static UNIT_CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"UNIT_CALL\(\s*(\w+)"));
/// The functions with which a harness may read the token or write its report.
static INPUT_OR_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^__|printf|scanf|^(f?(open|read|write|close|puts|putc|gets|getc)|fflush|fdopen",
        r"|putchar|getchar|getenv|dup2?|_?exit|std(in|out|err))$"
    ))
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

/// Renames each of the student's symbols that the harness expects from a library.
/// The student's own files go on using it, under the new name.
pub fn protect(linker: &mut Linker) -> Result<(), Pending> {
    let mut needed = symbols(linker, "--undefined-only", &[HARNESS_OBJECT.to_owned()])?;
    needed.insert(START_UP.to_owned());
    needed.retain(|name| !linker.plan.tested.may_include(name));
    let mut clashes = symbols(linker, "--defined-only", &linker.objects)?;
    clashes.retain(|symbol| needed.contains(without_version(symbol)));
    if clashes.is_empty() {
        return Ok(());
    }
    let not_in_libraries = link_errors(linker)?;
    let mut renames = Vec::new();
    for symbol in &clashes {
        if !is_undefined_in(&not_in_libraries, without_version(symbol)) {
            renames.push(format!("--redefine-sym={symbol}=student.{}", symbol.replace('@', ".")));
        }
    }
    if renames.is_empty() {
        return Ok(());
    }
    for object in &linker.objects {
        let argv = fill(&["objcopy", object, "{sources}"], &[], &renames);
        if let Err(error) = linker.session.run(&mut linker.files, &argv)? {
            return Err(Pending::fault(format!("objcopy failed: {}", error.failure.message())));
        }
    }
    Ok(())
}

/// The global symbols of one kind in some object files.
fn symbols(linker: &Linker, kind: &str, objects: &[String]) -> Result<BTreeSet<String>, Pending> {
    if objects.is_empty() {
        return Ok(BTreeSet::new());
    }
    let argv = fill(&["nm", "-P", "-g", kind, "{sources}"], &[], objects);
    let table = linker.session.output(&linker.files, &argv)?;
    Ok(table.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect())
}

fn without_version(symbol: &str) -> &str {
    symbol.split('@').next().unwrap_or(symbol)
}

/// What the linker says about the harness alone. It names each symbol that no library has.
fn link_errors(linker: &Linker) -> Result<String, Pending> {
    // These errors are expected, so they stay out of the student's log.
    let argv = [linker.plan.compiler[0], HARNESS_OBJECT, "-lm", "-Wl,--no-demangle"];
    match linker.session.apart().run(&mut linker.files.clone(), &argv)? {
        Ok(()) => Ok(String::new()),
        Err(error) if error.output.contains("undefined") => Ok(error.output),
        Err(error) => {
            Err(Pending::fault(format!("the linker failed: {}", error.failure.message())))
        }
    }
}

/// Each linker ends such a line with the symbol, in quotes of its own choice.
fn is_undefined_in(link_errors: &str, name: &str) -> bool {
    let mut lines = link_errors.lines().filter(|line| line.contains("undefined"));
    lines.any(|line| line.rsplit(' ').next().unwrap_or_default().trim_matches(['`', '\'']) == name)
}
