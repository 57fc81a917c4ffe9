//! Compiles a student's Java classes with the driver, which finds their methods by reflection.

use super::cut::{self, Cut, Cutter, MOST_ROUNDS};
use super::{CallsPlan, FOLDER, homes};
use crate::build::session::Session;
use crate::build::sources::{code, run_command};
use crate::build::{CannotRun, Program};
use model::{Language, Tree, join, parent, stem};

const DRIVER: [(&str, &str); 2] = [
    ("PathgradeDriver.java", include_str!("drivers/PathgradeDriver.java")),
    ("PathgradeSpeller.java", include_str!("drivers/PathgradeSpeller.java")),
];
/// Without this, the first `+` on a string costs each call as much as starting Java does.
const QUICK_STRINGS: &str = "-XDstringConcat=inline";

pub fn build(
    session: &mut Session,
    plan: &CallsPlan,
    main: &str,
    all: Tree,
) -> Result<(Program, Vec<Cut>), CannotRun> {
    // Left to itself, javac would also compile an old copy that it finds.
    let mut files = all.only(|path| Language::of(path) != Some(Language::Java));
    let mut sources = Vec::new();
    for file in homes::with_companions(&all, plan) {
        let code = code(&all, file.path);
        let public = code.classes.iter().find(|class| class.is_public && !class.is_nested);
        let name = public.map_or(stem(file.path), |class| &class.name);
        let path = join(parent(file.path), &format!("{name}.java"));
        if files.get(&path).is_none() {
            files.insert(&path, code.bytes.clone());
            sources.push(path);
        }
    }
    for (name, text) in DRIVER {
        files.insert(join(FOLDER, name), text);
        sources.push(join(FOLDER, name));
    }
    let direct = &session.plan.direct;
    let lines =
        direct.lines(Language::Java).all().map(|line| direct.fill(line, "", &sources, &files));
    let commands =
        Vec::from_iter(lines.map(|line| [line, vec![QUICK_STRINGS.to_owned()]].concat()));
    let mut cutter = Cutter::default();
    let mut first_error = None;
    for _ in 0..MOST_ROUNDS {
        match session.run_any(&files, commands.iter().cloned())? {
            Ok((command, built)) => {
                session.notices.extend(cutter.notice());
                let argv = argv(&built, &code(&all, main).classes);
                return Ok((Program::new(built, argv).built_by(vec![command], files), cutter.cuts));
            }
            Err(error) => {
                let mut errors = cut::errors(&error.output, &files);
                errors.retain(|error| !error.at.file.starts_with(FOLDER));
                first_error.get_or_insert(error);
                if !cutter.cut(&mut files, &errors) {
                    break;
                }
            }
        }
    }
    Err(first_error.expect("a round has failed").into())
}

/// The command that starts the driver. The classes of the main file come first.
fn argv(built: &Tree, main_classes: &[source::code::Class]) -> Vec<String> {
    let compiled = built.paths().filter_map(|path| path.strip_suffix(".class"));
    let mut classes = Vec::from_iter(compiled.filter(|path| !path.starts_with("pathgrade/")));
    classes.sort_by_key(|path| main_classes.iter().all(|class| class.name != stem(path)));
    let start = [("{class_path}", "."), ("{class}", "pathgrade.PathgradeDriver")];
    let mut argv = run_command(Language::Java, &start);
    argv.extend(classes.into_iter().map(|path| path.replace('/', ".")));
    argv
}
