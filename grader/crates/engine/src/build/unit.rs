//! Linking a suite's C unit tests with the student's files.

use serde::Serialize;

use super::library_names::{self, TestedNames};
use super::plan::Method;
use super::session::{CommandResult, Session, build_failed};
use super::{BuildPlan, CannotRun, Program, sources};
use crate::harness::migrated;
use model::{BuildSpec, Language, Pending, Tree, UnitTests, join};

/// Where the harness's files and the object files go.
const FOLDER: &str = ".harness";
pub const HARNESS_OBJECT: &str = ".harness/harness.o";
/// The harness has the real `main`.
const RENAME_MAIN: &str = "-Dmain=student_main";
/// With these, a function that is missing fails only the tests that call it.
const LENIENT_LINK: [&str; 2] =
    ["-no-pie", "-Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition"];

/// How to build one part's unit tests.
#[derive(Serialize)]
pub struct UnitPlan {
    /// The compiler, with the flag for its dialect.
    pub compiler: [&'static str; 2],
    include_flags: Vec<String>,
    /// The suite's own flags. They come last, so that they win.
    flags: Vec<String>,
    under_test: Vec<String>,
    harness: String,
    /// Whether the harness includes one of the student's headers, and so can fail by their fault.
    uses_student_header: bool,
    /// The student's other files, which the files under test may call.
    companions: Vec<String>,
    pub tested: TestedNames,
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
        tested: TestedNames::of(&tests.harness.files),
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
pub struct Linker<'a, 'b> {
    pub session: &'a mut Session<'b>,
    pub plan: &'a UnitPlan,
    pub files: Tree,
    /// The student's object files.
    pub objects: Vec<String>,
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
        library_names::protect(self)?;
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
