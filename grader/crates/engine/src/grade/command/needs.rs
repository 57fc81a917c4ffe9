//! Looks on this machine for what a course's tests name: tools, modules, headers and libraries.

use std::path::Path;

use super::files::{scripts_of, text_of};
use super::session::TestRuns;
use model::text::{has_word, pattern};
use model::{Ending, Limits, Outcome, Pending, extension, file_name, stem};
use sandbox::Job;
use source::imports::imported_files;

/// No assignment asks students to write a module with one of these names.
const PYTHON_LIBRARIES: &str = "pytest hypothesis nose nose2 mock parameterized xmlrunner tap \
    gradescope_utils timeout_decorator numpy scipy pandas matplotlib networkx sympy";
/// How the names of frameworks' headers start.
const FRAMEWORK_HEADERS: [&str; 7] =
    ["catch", "doctest", "gtest", "gmock", "boost/", "criterion/", "cmocka"];

/// An error if the machine lacks something that the tests name. None of them has passed.
pub fn check(session: &TestRuns) -> Result<(), Pending> {
    let TestRuns { grader, tests, folder, .. } = session;
    let run = session.together();
    let scripts = scripts_of(tests);
    let is_the_work = |name: &str| {
        [&grader.suite.name, &grader.suite.build.program].iter().any(|own| *own == stem(name))
            || folder.files.paths().chain(folder.files.folders()).any(|it| stem(it) == stem(name))
    };
    // Only the shell knows which words of a script are commands.
    let not_found = r"(?m): ([\w.+-]+): (?:command )?not found$|^make.*: ([\w.+-]+): No such";
    for tool in captured(not_found, &run.printed) {
        if has_word(&scripts, &tool) && !is_the_work(&tool) {
            grader.sandbox.tools().find(&tool)?;
        }
    }
    // A framework that has loaded every file of tests lacks nothing.
    if run.events.has_whole_list() && run.events.broken.is_empty() {
        return Ok(());
    }
    let mut modules = captured(r"\bpython[\d.]* (?:-\w )*-m (\w+)", &scripts);
    for (path, bytes) in tests.files.files().filter(|(path, _)| extension(path) == "py") {
        let imported = imported_files(path, bytes).into_iter().map(|file| stem(&file).to_owned());
        modules.extend(imported.filter(|module| has_word(PYTHON_LIBRARIES, module)));
    }
    modules.sort();
    modules.dedup();
    for module in modules.iter().filter(|module| !is_the_work(module) && *module != "unittest") {
        require_module(session, module)?;
    }
    if run.build_error().is_some() {
        // The command and its scripts may write C of their own, so this is a search of all the text.
        for found in pattern(r#"#\s*include\s*(["<])([\w./+-]+)"#).captures_iter(&text_of(tests)) {
            let header = &found[2];
            let is_library =
                &found[1] == "<" || FRAMEWORK_HEADERS.iter().any(|start| header.starts_with(start));
            if is_library && !is_the_work(header) && run.printed.contains(header) {
                let argv = ["g++", "-M", "-xc++", "-include", header, "/dev/null"];
                require(session, &format!("the header {header}"), &argv)?;
            }
        }
        // With -L, a library may be one that the student's work makes.
        for library in captured(r"\s(-l[\w+-]+)", &scripts) {
            if !scripts.contains(" -L") && run.printed.contains(&library) {
                let argv = ["cc", "-shared", "-xc", "-", &library];
                require(session, &format!("the library {library}"), &argv)?;
            }
        }
    }
    for jar in captured(r#"(?:^|[\s:="'])([\w./-]+\.jar)\b"#, &scripts) {
        let is_there = if jar.starts_with('/') {
            Path::new(&jar).exists()
        } else {
            !jar.contains("junit") || folder.files.find(file_name(&jar)).is_some()
        };
        if !is_there {
            return Err(missing(&format!("the library {jar}")));
        }
    }
    Ok(())
}

/// An error if a test failed because it imports a library that the machine lacks.
pub fn check_import(session: &TestRuns, outcome: &Outcome) -> Result<(), Pending> {
    for module in captured(r"No module named '(\w+)", &outcome.message()) {
        if has_word(PYTHON_LIBRARIES, &module) && has_word(&text_of(session.tests), &module) {
            require_module(session, &module)?;
        }
    }
    Ok(())
}

fn require_module(session: &TestRuns, module: &str) -> Result<(), Pending> {
    let find = format!("import importlib.util as u; exit(not u.find_spec('{module}'))");
    require(session, &format!("the Python module {module}"), &["python3", "-c", &find])
}

/// Runs `argv` with none of the student's files. If it fails, `what` is missing.
fn require(session: &TestRuns, what: &str, argv: &[&str]) -> Result<(), Pending> {
    let job = Job::new(&session.tests.files, argv.to_vec(), Limits::BUILD);
    let execution = session.grader.sandbox.run(&job)?;
    if execution.ending == Ending::Exited(0) { Ok(()) } else { Err(missing(what)) }
}

/// The first group that has text, in each match.
fn captured(regex: &str, text: &str) -> Vec<String> {
    const MOST: usize = 20;
    let regex = pattern(regex);
    let found = regex.captures_iter(text).take(MOST);
    found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().into())).collect()
}

fn missing(what: &str) -> Pending {
    Pending::missing_tool(format!("the suite's tests need {what}, which is not installed"))
}
