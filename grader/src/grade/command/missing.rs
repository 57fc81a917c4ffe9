//! Tells whether a course's tests failed because this machine lacks their framework.
//!
//! An error message is only a lead, since the student's code can print anything. The missing thing
//! must also be named by the suite, and be absent when the grader looks for it.

use super::files::text_of;
use crate::build::is_named;
use crate::grade::Runner;
use crate::model::{CommandTests, Ending, Limits, Pending, Reference, Tree, file_name, stem};
use crate::sandbox::Job;
use crate::text::{has_word, pattern};

const NO_COMMAND: &str = r"(?m): ([\w.+-]+): (?:command )?not found$|^make.*: ([\w.+-]+): No such";
const NO_MAIN_MODULE: &str = r"(?m)python[\d.]*: No module named (\w+)|specification for '(\w+)";
const NO_MODULE: &str = r"No module named '(\w+)";
const NO_HEADER: &str = r"fatal error: '?([\w./+-]+)(?:: No such file|' file not found)";
const NO_LIBRARY: &str = r"cannot find (-l[\w+-]+)";
const NO_JAR: &str = r"Unable to access jarfile (/\S+|\S*junit\S*)";
const NO_PACKAGE: &str = r"package (org\.junit[\w.]*) does not exist|main class (org\.junit[\w.]*)";

/// At most this many messages of one kind are followed up.
const MOST_LEADS: usize = 20;
/// No assignment asks students to write a module with one of these names.
const PYTHON_LIBRARIES: &str = "pytest hypothesis nose nose2 mock parameterized xmlrunner tap \
    gradescope_utils timeout_decorator numpy scipy pandas matplotlib networkx sympy";
/// How the names of frameworks' headers start.
const FRAMEWORK_HEADERS: [&str; 7] =
    ["catch", "doctest", "gtest", "gmock", "boost/", "criterion/", "cmocka"];

/// An error if what the command `printed` in `folder` shows that the machine lacks something.
pub fn check(
    runner: &Runner,
    tests: &CommandTests,
    folder: &Tree,
    printed: &str,
) -> Result<(), Pending> {
    let own_text = text_of(tests);
    let search = Search { runner, folder, printed, own_text: &own_text };
    for tool in search.leads(NO_COMMAND) {
        runner.grader.sandbox.tools().find(tool)?;
    }
    let mut modules = search.leads(NO_MAIN_MODULE);
    modules.extend(search.leads(NO_MODULE).into_iter().filter(|name| search.is_library(name)));
    for module in modules {
        if !search.succeeds(&["python3", "-c", &format!("import {module}")])? {
            return Err(lacks(&format!("the Python module {module}")));
        }
    }
    for header in search.leads(NO_HEADER) {
        let is_library = FRAMEWORK_HEADERS.iter().any(|start| header.starts_with(start))
            || own_text.contains(&format!("<{header}>"));
        if is_library
            && !search.succeeds(&["g++", "-M", "-xc++", "-include", header, "/dev/null"])?
        {
            return Err(lacks(&format!("the header {header}")));
        }
    }
    // Only the command knows where to look for these, so its word is taken.
    for error in [NO_LIBRARY, NO_JAR, NO_PACKAGE] {
        if let Some(library) = search.leads(error).first() {
            return Err(lacks(&format!("the library {library}")));
        }
    }
    Ok(())
}

struct Search<'a> {
    runner: &'a Runner<'a>,
    folder: &'a Tree,
    printed: &'a str,
    /// The command, and the suite's files.
    own_text: &'a str,
}

impl<'a> Search<'a> {
    /// The names in messages that match `error`, if the suite names them and they are not the work.
    fn leads(&self, error: &str) -> Vec<&'a str> {
        let suite = &self.runner.grader.suite;
        let mut names = Vec::new();
        for found in pattern(error).captures_iter(self.printed).take(MOST_LEADS) {
            let Some(name) = found.iter().skip(1).flatten().next() else { continue };
            let name = name.as_str();
            let is_the_work = is_named(name, &suite.build.program)
                || is_named(name, &suite.name)
                || self.folder.find(file_name(name)).is_some();
            if has_word(self.own_text, name) && !is_the_work && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether a module that the tests import is a library, and not a file that students write.
    fn is_library(&self, module: &str) -> bool {
        match &self.runner.grader.suite.reference {
            _ if has_word(PYTHON_LIBRARIES, module) => true,
            Some(Reference::Folder(files)) => {
                !files.paths().chain(files.folders()).any(|path| stem(path) == module)
            }
            _ => false,
        }
    }

    /// Runs a command with none of the student's files.
    fn succeeds(&self, argv: &[&str]) -> Result<bool, Pending> {
        let job = Job::new(&Tree::default(), argv.iter().copied(), Limits::BUILD);
        Ok(self.runner.grader.sandbox.run(&job)?.ending == Ending::Exited(0))
    }
}

fn lacks(what: &str) -> Pending {
    Pending::missing_tool(format!("the suite's tests need {what}, which is not installed"))
}
