//! Builds a driver around a student's functions, for the suite's calls and doctests.
//!
//! The driver is the same for every call. It reads one from a file, and knows no answer.

mod cut;
mod homes;
mod java;
mod native;
mod thunks;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use cut::Cut;
pub(super) use homes::ways;
use serde::{Deserialize, Serialize};

use super::session::{Session, build_failed};
use super::{CannotRun, Program};
use model::{Language, Signatures, Tree, join};

/// Where the driver's files go.
const FOLDER: &str = ".calls";
/// The file from which the driver reads the call.
pub const CALL_FILE: &str = ".calls/call";
const MANIFEST_FILE: &str = ".calls/manifest.json";
const PYTHON_DRIVER: [(&str, &str); 5] = [
    ("pathgrade_main.py", include_str!("drivers/pathgrade_main.py")),
    ("pathgrade_driver.py", include_str!("drivers/pathgrade_driver.py")),
    ("pathgrade_loader.py", include_str!("drivers/pathgrade_loader.py")),
    ("pathgrade_sets.py", include_str!("drivers/pathgrade_sets.py")),
    ("pathgrade_values.py", include_str!("drivers/pathgrade_values.py")),
];

/// One reading of which file has which function.
#[derive(Serialize)]
pub struct CallsPlan {
    signatures: Arc<Signatures>,
    /// The file that is taken for the student's work. `None` if no file is in the language.
    main: Option<String>,
    homes: BTreeMap<String, String>,
    /// How much of the code at the top of a Python file runs: `needed`, `import` or `script`.
    top_level: &'static str,
}

/// What a build knows that a message about a call may need. It is among the program's files.
#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    /// For each name that calls use, the file that has it, or else the main file.
    pub homes: BTreeMap<String, String>,
    pub cuts: Vec<Cut>,
}

impl Manifest {
    pub fn of(program: &Program) -> Manifest {
        let text = program.files.get(MANIFEST_FILE);
        text.and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default()
    }
}

pub fn build(session: &mut Session, plan: &CallsPlan) -> Result<Program, CannotRun> {
    let language = plan.signatures.language;
    let Some(main) = &plan.main else {
        return Err(build_failed(format!("no file in {} was handed in", language.name())));
    };
    session.entry_point = Some(main.clone());
    let files = session.plan.files.only(|path| path.split('/').next() != Some(FOLDER));
    let (mut program, cuts) = match language {
        Language::Python => (python(session, plan, main, files)?, Vec::new()),
        Language::Java => java::build(session, plan, main, files)?,
        _ => native::build(session, plan, files)?,
    };
    let manifest = Manifest { homes: plan.homes.clone(), cuts };
    program.files.insert(MANIFEST_FILE, serde_json::json!(manifest).to_string());
    Ok(program.in_harness(language.spec().launch_cost))
}

fn python(
    session: &mut Session,
    plan: &CallsPlan,
    main: &str,
    mut files: Tree,
) -> Result<Program, CannotRun> {
    let mut driver = Tree::from_iter(PYTHON_DRIVER.map(|(name, text)| (join(FOLDER, name), text)));
    // Compiling the driver once saves a third of each call. It works without that too.
    let compile = "import glob, py_compile as it\n\
        for path in glob.glob('.calls/*.py'): \
        it.compile(path, invalidation_mode=it.PycInvalidationMode.UNCHECKED_HASH)";
    let _ = session.apart().run(&mut driver, &["python3", "-S", "-c", compile])?;
    files.graft("", &driver);
    let start = join(FOLDER, PYTHON_DRIVER[0].0);
    let mut argv = Vec::from(["python3", &start, plan.top_level, main].map(String::from));
    argv.extend(plan.homes.iter().map(|(name, path)| format!("{name}={path}")));
    Ok(Program::new(files, argv))
}
