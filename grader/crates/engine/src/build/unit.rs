//! Linking a suite's C unit tests with the student's files.
//!
//! A student's function must not replace the C library's in the harness. Their own `write` or
//! `vsnprintf` would be given the token, and could report a pass.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::plan::Method;
use super::session::{CommandResult, Session, build_failed};
use super::{BuildPlan, CannotRun, Program, sources};
use crate::harness::migrated;
use model::text::{decode, pattern};
use model::{BuildSpec, Language, Pending, Tree, UnitTests, join};

/// Where the harness's files and the object files go.
const FOLDER: &str = ".harness";
const HARNESS_OBJECT: &str = ".harness/harness.o";
/// The harness has the real `main`.
const RENAME_MAIN: &str = "-Dmain=student_main";
/// With these, a function that is missing fails only the tests that call it.
const LENIENT_LINK: [&str; 2] =
    ["-no-pie", "-Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition"];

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

/// How to build one part's unit tests.
#[derive(Serialize)]
pub struct UnitPlan {
    /// The compiler, with the flag for its dialect.
    compiler: [&'static str; 2],
    include_flags: Vec<String>,
    /// The suite's own flags. They come last, so that they win.
    flags: Vec<String>,
    under_test: Vec<String>,
    harness: String,
    /// Whether the harness includes one of the student's headers, and so can fail by their fault.
    uses_student_header: bool,
    /// The student's other files, which the files under test may call.
    companions: Vec<String>,
    announced: BTreeSet<String>,
}

/// Plans the build of `tests` with a submission's `files`.
pub fn plan_unit_tests(
    files: &Tree,
    tests: &UnitTests,
    spec: &BuildSpec,
) -> Result<BuildPlan, CannotRun> {
    let mut under_test = Vec::new();
    for name in &tests.sources {
        let path = files.find(name).ok_or_else(|| build_failed(format!("there is no {name}")))?;
        under_test.push(path.to_owned());
    }
    let mut companions = Vec::new();
    if let Some(first) = under_test.first() {
        companions.extend(sources::companions(files, first).into_iter().map(String::from));
        companions.retain(|path| !under_test.contains(path));
    }
    let harness = join(FOLDER, &tests.harness.main);
    let is_cpp =
        under_test.iter().chain([&harness]).any(|path| Language::of(path) == Some(Language::Cpp));
    // A file of the student's in this folder could take the place of a header.
    let mut with_harness = files.only(|path| path.split('/').next() != Some(FOLDER));
    with_harness.graft(FOLDER, &tests.harness.files);
    let included = sources::included(&tests.harness.files);
    let plan = UnitPlan {
        compiler: if is_cpp { ["g++", "-std=gnu++17"] } else { ["cc", "-std=gnu17"] },
        include_flags: sources::include_flags(&with_harness),
        flags: tests.flags.clone(),
        under_test,
        harness,
        uses_student_header: included.iter().any(|name| tests.harness.files.get(name).is_none()),
        companions,
        announced: announced_names(&tests.harness.files),
    };
    Ok(BuildPlan::new(&migrated(&with_harness), spec, Method::UnitTests(plan)))
}

/// Compiles and links the tests.
pub fn build(session: &mut Session, plan: &UnitPlan) -> Result<Program, CannotRun> {
    let files = session.plan.files.clone();
    let mut linker = Linker { session, plan, files, objects: Vec::new() };
    for source in &plan.under_test {
        linker.compile_student_file(source)??;
    }
    if let Err(error) = linker.compile(&plan.harness, HARNESS_OBJECT, &[])? {
        if plan.uses_student_header {
            return Err(error.into());
        }
        let message = format!("the suite's harness does not build: {}", error.failure.message());
        return Err(Pending::fault(message).into());
    }
    let first_error = match linker.link(&[])? {
        Ok(program) => return Ok(program),
        Err(error) => error,
    };
    for companion in &plan.companions {
        // One that does not compile is left out, since the tests may not need it.
        let _ = linker.compile_student_file(companion)?;
    }
    linker.link(&LENIENT_LINK)?.map_err(|_| first_error.into())
}

/// A build of unit tests that is in progress.
struct Linker<'a, 'b> {
    session: &'a mut Session<'b>,
    plan: &'a UnitPlan,
    files: Tree,
    /// The student's object files.
    objects: Vec<String>,
}

impl Linker<'_, '_> {
    fn compile_student_file(&mut self, source: &str) -> CommandResult {
        let object = format!("{FOLDER}/{}.o", self.objects.len());
        let result = self.compile(source, &object, &[RENAME_MAIN])?;
        if result.is_ok() {
            self.objects.push(object);
        }
        Ok(result)
    }

    fn compile(&mut self, source: &str, object: &str, flags: &[&str]) -> CommandResult {
        let source = sources::as_argument(source);
        let [compiler, dialect] = self.plan.compiler;
        let mut argv = vec![compiler, "-g", "-w", dialect, "-fcommon", "-fpermissive"];
        argv.extend(["-c", "-o", object]);
        argv.extend(flags);
        argv.extend(self.plan.include_flags.iter().map(String::as_str));
        argv.push(&source);
        argv.extend(self.plan.flags.iter().map(String::as_str));
        self.session.run(&mut self.files, &argv)
    }

    fn link(&mut self, flags: &[&str]) -> CommandResult<Program> {
        protect_library_names(self)?;
        let path = format!("./{FOLDER}/tests");
        // The harness comes first, so that its start-up code runs first and its names win.
        let mut argv = vec![self.plan.compiler[0], HARNESS_OBJECT];
        argv.extend(self.objects.iter().map(String::as_str));
        argv.extend(["-o", &path, "-lm"]);
        argv.extend(flags);
        argv.extend(self.plan.flags.iter().map(String::as_str));
        let result = self.session.run(&mut self.files, &argv)?;
        Ok(result.map(|()| Program::new(self.files.clone(), vec![path]).in_harness(1)))
    }
}

/// The functions that a harness announces with `UNIT_CALL`.
fn announced_names(harness: &Tree) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (_, bytes) in harness.files() {
        names.extend(UNIT_CALL.captures_iter(&decode(bytes)).map(|call| call[1].to_owned()));
    }
    names
}

/// A course may ask students for their own `strlen`. A harness that announces no name may test any
/// function that is not for input or output.
fn may_be_tested(name: &str, announced: &BTreeSet<String>) -> bool {
    if announced.is_empty() { !INPUT_OR_OUTPUT.is_match(name) } else { announced.contains(name) }
}

/// Renames each of the student's symbols that the harness expects from a library.
/// The student's own files go on using it, under the new name.
fn protect_library_names(linker: &mut Linker) -> Result<(), Pending> {
    let mut needed = symbols(linker, "--undefined-only", &[HARNESS_OBJECT.to_owned()])?;
    needed.insert(START_UP.to_owned());
    needed.retain(|name| !may_be_tested(name, &linker.plan.announced));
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
        let argv = sources::fill(&["objcopy", object, "{sources}"], &[], &renames);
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
    let argv = sources::fill(&["nm", "-P", "-g", kind, "{sources}"], &[], objects);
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
