//! Compiles a student's C or C++ files with the driver.
//!
//! Each file is included in a *unit* of its own, above the thunks that call its functions. So a
//! `static` function and a class with no header can be called, as the reference's caller would.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use super::cut::{self, Cut, Cutter, MOST_ROUNDS};
use super::homes::{self, SourceFile};
use super::{CallsPlan, FOLDER, thunks};
use crate::build::session::{Session, build_failed};
use crate::build::{CannotRun, Program};
use model::text::{decode, has_word};
use model::{BuildNotice, Failure, Language, Pending, Routine, RoutineKind, Tree, Value, join};
use source::definitions::Definition;

const PROGRAM: &str = ".calls/driver";
/// With DWARF 5, GNU ld puts an error in an included file at the unit's line.
const OLDER_DWARF: &str = "-gdwarf-4";
/// What only the student's `main` used is unused now.
const UNIT_START: &str = "#include \"pathgrade_calls.h\"\n\
    #pragma GCC diagnostic ignored \"-Wunused-function\"\n\
    #pragma GCC diagnostic ignored \"-Wunused-variable\"\n";

struct Units<'a> {
    plan: &'a CallsPlan,
    /// The files to compile, as they were handed in.
    sources: Vec<SourceFile<'a>>,
    /// Every file, headers too.
    all: Vec<SourceFile<'a>>,
    /// Why a routine cannot be called, by its place.
    unusable: BTreeMap<usize, String>,
    /// For each thunk: its unit, its lines there, and its routine's place.
    thunks: Vec<(String, Range<u32>, usize)>,
}

pub fn build(
    session: &mut Session,
    plan: &CallsPlan,
    submitted: Tree,
) -> Result<(Program, Vec<Cut>), CannotRun> {
    let mut units = Units::new(plan, &submitted);
    let mut files = submitted.clone();
    for file in &units.all {
        for main in
            file.definitions.iter().rev().filter(|it| it.name == "main" && it.class.is_empty())
        {
            cut::replace(&mut files, file.path, main.span.clone(), "");
        }
    }
    let mut cutter = Cutter::default();
    let mut first_failure = None;
    for _ in 0..MOST_ROUNDS {
        match compile(session, &mut units, &mut files)? {
            Round::Built(program) => {
                session.notices.extend(cutter.notice());
                return Ok((program, cutter.cuts));
            }
            Round::Unusable => {}
            Round::Failed(failure, errors) => {
                first_failure.get_or_insert(errors.first().map_or(failure, Cut::failure));
                if !cutter.cut(&mut files, &errors) {
                    break;
                }
            }
        }
    }
    Err(first_failure
        .map_or_else(|| build_failed("its functions do not fit the calls"), CannotRun::BuildFailed))
}

enum Round {
    Built(Program),
    /// More routines were found not to fit their calls.
    Unusable,
    /// It has the errors in the student's files that even the most lenient compile line gives.
    Failed(Failure, Vec<Cut>),
}

/// Tries each compile line on the files as they now are.
fn compile(session: &mut Session, units: &mut Units, files: &mut Tree) -> Result<Round, Pending> {
    let paths = units.write(files);
    let direct = &session.plan.direct;
    let lines = direct.lines(units.plan.signatures.language);
    // A student's own `abs` or `strlen` must be called, and not the compiler's.
    let names = BTreeSet::from_iter(units.plan.signatures.routines.iter().map(|it| &it.name));
    let mut flags = Vec::from_iter(names.into_iter().map(|name| format!("-fno-builtin-{name}")));
    flags.push(OLDER_DWARF.to_owned());
    let (mut first_failure, mut errors) = (None::<Failure>, Vec::new());
    for (place, line) in lines.all().enumerate() {
        let command = [direct.fill(line, PROGRAM, &paths, files), flags.clone()].concat();
        let (mut built, logged) = (files.clone(), session.log.len());
        let Err(error) = session.run(&mut built, &command)? else {
            let needed = first_failure.filter(|_| place >= lines.usual.len());
            session
                .notices
                .extend(needed.map(|it| BuildNotice::NeedsFallbackFlags { error: it.message() }));
            let program = Program::new(built, vec![format!("./{PROGRAM}")]);
            return Ok(Round::Built(program.built_by(vec![command], files.clone())));
        };
        let ours;
        (ours, errors) = cut::errors(&error.output, files)
            .into_iter()
            .partition(|it| it.at.file.starts_with(FOLDER));
        // The compiler may notice a missing brace only in our code after it.
        if errors.is_empty() {
            errors.extend(units.all.iter().find_map(|file| cut::unpaired_brace(files, file.path)));
        }
        // Lenient flags would let an argument of the wrong type through.
        let is_unusable = errors.is_empty() && units.give_up(files, &ours);
        if is_unusable || place > 0 {
            session.log.truncate(logged);
        }
        if is_unusable {
            return Ok(Round::Unusable);
        }
        first_failure.get_or_insert(error.failure);
        if error.status.is_none() {
            break;
        }
    }
    Ok(Round::Failed(first_failure.expect("a compiled language has a compile line"), errors))
}

impl<'a> Units<'a> {
    fn new(plan: &'a CallsPlan, files: &'a Tree) -> Units<'a> {
        let (sources, all) =
            (homes::with_companions(files, plan), homes::source_files(files, &plan.signatures));
        let mut units = Units { plan, sources, all, unusable: BTreeMap::new(), thunks: Vec::new() };
        for (place, routine) in plan.signatures.routines.iter().enumerate() {
            // The library may have a function of the same name, and C lets `f()` take anything.
            let why = match units.definition(routine) {
                None if routine.kind == RoutineKind::Function => "",
                Some(own)
                    if plan.signatures.language == Language::C
                        && routine.kind == RoutineKind::Function
                        && own.parameters.is_empty() != routine.parameters.is_empty()
                        && own.parameters != "void" =>
                {
                    "parameters"
                }
                _ => continue,
            };
            units.unusable.insert(place, why.to_owned());
        }
        units
    }

    fn home(&self, routine: &Routine) -> &'a str {
        &self.plan.homes[routine.top_level_name()]
    }

    fn definition(&self, routine: &Routine) -> Option<&Definition> {
        let mut files = Vec::from_iter(&self.all);
        files.sort_by_key(|file| file.path != self.home(routine));
        let mut all = files.into_iter().flat_map(|file| &file.definitions);
        all.find(|it| it.is_function && it.name == routine.name && it.class == routine.class)
    }

    /// Notes each routine whose thunk has one of `errors`. Returns whether any is new.
    fn give_up(&mut self, files: &Tree, errors: &[Cut]) -> bool {
        let before = self.unusable.len();
        for Cut { message, at, .. } in errors {
            let mut thunks = self.thunks.iter();
            if let Some((.., place)) =
                thunks.find(|(unit, lines, _)| *unit == at.file && lines.contains(&at.line))
            {
                let text = files.get(&at.file).map(|text| decode(text)).unwrap_or_default();
                let line = text.lines().nth(at.line as usize - 1).unwrap_or_default();
                let is_about_parameters = line.starts_with(thunks::ARGUMENT_INDENT)
                    || ["too many arguments", "too few arguments", "no matching"]
                        .iter()
                        .any(|it| message.contains(it));
                let why = if is_about_parameters { "parameters" } else { message };
                self.unusable.entry(*place).or_insert(why.to_owned());
            }
        }
        self.unusable.len() > before
    }

    /// Writes the units and the driver into `files`, and returns their paths.
    fn write(&mut self, files: &mut Tree) -> Vec<String> {
        let signatures = &self.plan.signatures;
        let language = signatures.language;
        let path_of =
            |name: &str| join(FOLDER, &format!("pathgrade_{name}.{}", language.spec().endings[0]));
        let mut texts = Vec::new();
        let mut placed = Vec::new();
        for (number, source) in self.sources.iter().enumerate() {
            let unit = path_of(&format!("unit_{number}"));
            let mut own = Vec::from_iter(signatures.routines.iter().enumerate());
            own.retain(|(place, it)| {
                self.home(it) == source.path && !self.unusable.contains_key(place)
            });
            let mut text = UNIT_START.to_owned() + &thunks::includes(own.iter().map(|(_, it)| *it));
            for name in homes::repeated(source, &self.sources[..number]).into_iter().chain(["main"])
            {
                let _ = writeln!(text, "#define {name} pathgrade_{number}_{name}");
            }
            let _ = write!(text, "#include \"../{}\"\n{}", source.path, thunks::start(language));
            for (place, routine) in own {
                let first = text.lines().count() as u32 + 1;
                let is_void = self.definition(routine).is_some_and(returns_nothing);
                text += &thunks::thunk(language, place, routine, is_void);
                placed.push((unit.clone(), first..text.lines().count() as u32 + 1, place));
            }
            texts.push((unit, text));
        }
        self.thunks = placed;
        texts.push((
            path_of("calls"),
            include_str!("drivers/pathgrade_calls.c").to_owned() + &self.table(),
        ));
        files.insert(join(FOLDER, "pathgrade_calls.h"), include_str!("drivers/pathgrade_calls.h"));
        let paths = texts.iter().map(|(path, _)| path.clone()).collect();
        texts.into_iter().for_each(|(path, text)| files.insert(path, text));
        paths
    }

    /// The list of thunks, with one that says why for each routine that cannot be called.
    fn table(&self) -> String {
        let mut text = String::new();
        let routines = &self.plan.signatures.routines;
        for (place, routine) in routines.iter().enumerate() {
            let _ = writeln!(text, "pathgrade_routine pathgrade_{place};");
            if let Some(why) = self.unusable.get(&place) {
                let payload =
                    Value::Tuple(vec![Value::Text(routine.name.clone()), Value::Text(why.clone())]);
                let _ = writeln!(
                    text,
                    "void pathgrade_{place}(int place, int slot, void **arguments) {{ (void)place; \
                     (void)slot; (void)arguments; pathgrade_stop(\"unusable\", {}); }}",
                    crate::calls::c_string(&payload.to_string())
                );
            }
        }
        let names = Vec::from_iter((0..routines.len()).map(|place| format!("pathgrade_{place}")));
        text + &format!(
            "pathgrade_routine *const pathgrade_routines[] = {{ {} }};\n",
            names.join(", ")
        )
    }
}

fn returns_nothing(function: &Definition) -> bool {
    let before_name = function.header.split('(').next().unwrap_or_default();
    has_word(before_name, "void") && !before_name.contains('*')
}
