//! Tells an uncaught exception in a testlib checker from a wrong answer.
//!
//! Python and Java exit with status 1 after an uncaught exception, and to testlib that means a
//! wrong answer. Stderr cannot settle it, because a checker may quote the student's output there.
//! So each runtime is made to exit with another status.

use crate::judge::OutsideProgram;
use model::text::decode;
use model::{Ending, Execution, Invocation, Pending, Tree};

/// The exit status after an uncaught exception. No testlib verdict has it.
pub const STATUS: i32 = 254;

const FOLDER: &str = "case/runtime";

/// Python imports this by itself when it starts.
const PYTHON_HOOK: &str = "\
import os, sys
def stop(*error):
    sys.__excepthook__(*error)
    sys.stderr.flush()
    os._exit({status})
sys.excepthook = stop
";

/// Calls the `main` of the class that its first argument names.
const JAVA_LAUNCHER: &str = r#"
class PathgradeLauncher {
    public static void main(String[] args) throws Exception {
        java.lang.reflect.Method main = Class.forName(args[0], false,
            ClassLoader.getSystemClassLoader()).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) java.util.Arrays.copyOfRange(args, 1, args.length));
        } catch (java.lang.reflect.InvocationTargetException | LinkageError error) {
            System.err.println(error.getCause());
            System.exit({status});
        }
    }
}
"#;

/// Runs `checker` so that an uncaught exception ends it with [`STATUS`].
pub fn run(checker: &OutsideProgram, mut run: Invocation) -> Result<(Execution, Tree), Pending> {
    add_python_hook(&mut run);
    let (execution, files) = checker.run(&run)?;
    let mut program = checker.program()?;
    // The launcher is compiled at each start, so it is used only when there is a doubt.
    let is_in_doubt = program.argv[0] == "java"
        && execution.ending == Ending::Exited(1)
        && decode(&execution.stderr).contains("Exception in thread");
    if !is_in_doubt {
        return Ok((execution, files));
    }
    let launcher = format!("{FOLDER}/PathgradeLauncher.java");
    run.files.insert(&launcher, with_status(JAVA_LAUNCHER));
    let class_place = program.argv.len() - 1;
    program.argv.insert(class_place, launcher);
    let (second, second_files) = checker.run_as(&program, &run)?;
    if second.ending == Ending::Exited(STATUS) {
        return Ok((second, second_files));
    }
    Ok((execution, files))
}

/// Makes an uncaught exception end a Python program with [`STATUS`].
pub fn add_python_hook(run: &mut Invocation) {
    run.files.insert(format!("{FOLDER}/sitecustomize.py"), with_status(PYTHON_HOOK));
    run.env.insert("PYTHONPATH".to_owned(), FOLDER.to_owned());
}

fn with_status(source: &str) -> String {
    source.replace("{status}", &STATUS.to_string())
}
