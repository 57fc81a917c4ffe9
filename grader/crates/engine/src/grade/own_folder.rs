//! Commands that repeat a run in the student's own folder, without the grader.
//!
//! The grader builds a cleaned copy of the work, so a command first repeats that cleaning. Where
//! that would change a file, it works in a temporary copy. It never holds a file of the course's
//! build, which may be private: work that needs one gets `grader run` instead.

use std::collections::HashMap;

use model::shell::{self, words};
use model::text::{as_utf8, decode, with_unix_line_ends};
use model::{
    Channel, ContentDigest, INPUT_FILE, IntakeNotice, Invocation, Language, Notice, RestoredName,
    Tree, Work, extension, file_name, is_header, is_makefile, is_runnable, is_write_up, join,
    parent, stem,
};

use super::{Runner, Task};
use crate::build::Program;
use crate::judge::PreparedCase;

/// The longest command that is kept with a check. Every check of a part may have one.
const LONGEST_COMMAND: usize = 8 << 10;
const ENTER_COPY: &str = r#"copy=$(mktemp -d) && cp -R . "$copy" && cd "$copy" || exit"#;

/// The steps of a command, before its build.
#[derive(Default)]
struct Setup {
    /// Steps at the top of what was handed in. They change files, so they need a copy.
    unpacking: Vec<String>,
    /// The folder that holds the work, if that is not the top.
    folder: Option<String>,
    /// Steps inside that folder, which need a copy too.
    changes: Vec<String>,
    /// The files that the run must write. It does so in a copy, and they are then shown.
    written: Vec<String>,
}

impl Runner<'_> {
    /// A command that builds `program` and runs it as `case` does, under `tool` if there is one.
    /// It reads the case's input on stdin. `None` if the student's own files are not enough.
    pub fn own_command(
        &self,
        program: &Program,
        tool: &[String],
        case: &PreparedCase,
    ) -> Option<String> {
        if case.is_call() {
            return None;
        }
        let mut setup = self.setup_for(program)?;
        for (path, bytes) in case.run().files.files() {
            self.is_public_data(path, bytes).then_some(())?;
            setup.make_parent(path);
            setup.changes.push(shell::write_file(path, bytes)?);
        }
        setup.written = case.expect.written_files();
        for path in setup.written.clone() {
            setup.make_parent(&path);
        }
        let run =
            Invocation { args: self.spec.passed(&case.run().args).to_vec(), ..case.run().clone() };
        run.env.is_empty().then(|| self.build_and_run(&setup, program, tool, &run))
    }

    /// The same, for a run with only arguments and stdin.
    pub(super) fn own_plain_command(&self, program: &Program, run: &Invocation) -> Option<String> {
        Some(self.build_and_run(&self.setup_for(program)?, program, &[], run))
    }

    /// The whole command for a failed check. `own` is one of the above, which reads `input`.
    pub(super) fn check_command(&self, task: &Task, own: Option<String>, input: &[u8]) -> String {
        let whole = own.and_then(|command| shell::with_input(&command, input));
        whole.filter(|command| command.len() <= LONGEST_COMMAND).unwrap_or_else(|| {
            let name = format!("{}/{}", self.grader.part_of(task).name, task.name);
            self.grader_command(&["--case", &name])
        })
    }

    /// `grader run` with these arguments, for what [`Runner::own_command`] cannot do.
    pub fn grader_command(&self, arguments: &[&str]) -> String {
        words(["grader", "run", &self.grader.suite_argument, "."].iter().chain(arguments))
    }

    /// The file that the grader took for the program, from the top of what was handed in.
    pub fn own_main_file(&self) -> Option<String> {
        let folder = intake(&self.submission.notices).find_map(|notice| match notice {
            IntakeNotice::FoundInFolder(folder) => Some(folder.as_str()),
            _ => None,
        });
        let file = self.main_build().entry_point.as_ref()?;
        Some(operand(&format!("{}{file}", folder.unwrap_or_default())))
    }

    fn setup_for(&self, program: &Program) -> Option<Setup> {
        let Work::Sources(submitted) = &self.submission.work else { return None };
        if program.is_harnessed() {
            return None;
        }
        // A Java program's sources leave out the course's compiled classes.
        Setup::default().change_files(submitted, &self.prepared()?.files)?;
        let mut setup = Setup::as_intake(submitted, &self.submission.notices)?;
        setup.change_files(submitted, program.sources())?;
        Some(setup)
    }

    /// Whether a visible case's file is only input: not code, and not also a hidden part's.
    fn is_public_data(&self, path: &str, bytes: &[u8]) -> bool {
        let secrets = &self.grader.suite.secrets.files;
        let is_code = self.spec.is_source(path) || is_header(path) || is_runnable(bytes);
        !is_code && ContentDigest::of(bytes).is_none_or(|digest| !secrets.contains_key(&digest))
    }

    fn build_and_run(
        &self,
        setup: &Setup,
        program: &Program,
        tool: &[String],
        run: &Invocation,
    ) -> String {
        let answer_file = match run.answer_channel() {
            Channel::File(path) => Some(path),
            _ => None,
        };
        let is_grouped = setup.folder.is_some()
            || setup.needs_copy()
            || run.has_input_file()
            || answer_file.is_some();
        let mut line = String::new();
        if run.has_input_file() {
            line += &format!("cat > {INPUT_FILE} && ");
        }
        line += &build_steps(program, &self.submission.notices, is_grouped);
        // The sandbox fixes the order of Python's sets, and the failure may depend on it.
        if program.argv[0] == "python3" {
            line += "PYTHONHASHSEED=0 ";
        }
        let args = run.filled_args();
        line += &words(tool.iter().chain(&program.argv).chain(&args));
        if let Some(path) = &answer_file {
            line += &format!(" && cat {path}");
        }
        for path in setup.written.iter().filter(|path| Some(*path) != answer_file.as_ref()) {
            line += &format!("\necho {}; cat {}", words([format!("== {path}")]), operand(path));
        }
        if is_grouped { setup.around(&line) } else { line }
    }
}

impl Setup {
    /// The steps that lead from what was handed in to `files`, as intake's `notices` tell them.
    fn as_intake(files: &Tree, notices: &[Notice]) -> Option<Setup> {
        let mut setup = Setup::default();
        let is_one_of_several = |path: &String| {
            intake(notices)
                .any(|it| matches!(it, IntakeNotice::SeveralArchives(all) if all.contains(path)))
        };
        for notice in intake(notices) {
            match notice {
                // Nothing says whether Canvas added the number, or the student did.
                IntakeNotice::RestoredNames(names) => {
                    for RestoredName { downloaded, original } in names {
                        let unpacked = IntakeNotice::UnpackedArchive(original.clone());
                        let is_used = files.get(original).is_some() && !is_write_up(original);
                        if is_used || intake(notices).any(|it| *it == unpacked) {
                            setup.unpacking.push(copy_if_missing(&operand(downloaded), original));
                        }
                    }
                }
                IntakeNotice::UnpackedArchive(path) => {
                    let name = if is_one_of_several(path) { stem(path) } else { "." };
                    setup.unpacking.push(unpack(path, &join(parent(path), name))?);
                }
                IntakeNotice::FoundInFolder(folder) => {
                    setup.folder = Some(operand(folder.trim_end_matches('/')));
                }
                _ => {}
            }
        }
        // Intake gives a lone Java file the name of its class, and forgets where it was.
        if let [path] = files.paths().collect::<Vec<_>>()[..]
            && Language::of(path) == Some(Language::Java)
        {
            let found = r#""$(find . -name '[!.]*.java' | head -n 1)""#;
            setup.changes.push(copy_if_missing(found, path));
        }
        Some(setup)
    }

    /// Adds the steps that make `built` out of `submitted`. `None` if a file is not the student's.
    fn change_files(&mut self, submitted: &Tree, built: &Tree) -> Option<()> {
        let mut moved: HashMap<&str, &str> = HashMap::new();
        let mut fixes = Vec::new();
        for (path, bytes) in built.files().filter(|&(path, it)| submitted.get(path) != Some(it)) {
            let is_kin = |own: &str| extension(own) == extension(path) || stem(own) == stem(path);
            let others = submitted.files().filter(|(own, _)| is_kin(own));
            let mut origins = submitted.get(path).map(|it| (path, it)).into_iter().chain(others);
            let (origin, filters) =
                origins.find_map(|(own, it)| Some((own, filters(it, bytes)?)))?;
            let to = operand(path);
            if origin != path {
                self.make_parent(path);
                let from = operand(moved.get(origin).unwrap_or(&origin));
                let moves = built.get(origin).is_none() && moved.insert(origin, path).is_none();
                self.changes.push(format!("{} {from} {to}", if moves { "mv" } else { "cp" }));
            }
            let fix = |filter| format!("{filter} < {to} > fixed.tmp && mv fixed.tmp {to}");
            fixes.extend(filters.into_iter().map(fix));
        }
        self.changes.extend(fixes);
        Some(())
    }

    fn make_parent(&mut self, path: &str) {
        let step = format!("mkdir -p {}", operand(parent(path)));
        if !parent(path).is_empty() && !self.changes.contains(&step) {
            self.changes.push(step);
        }
    }

    fn needs_copy(&self) -> bool {
        !self.unpacking.is_empty() || !self.changes.is_empty() || !self.written.is_empty()
    }

    /// The steps and then `line`, in a subshell, so that the student's shell stays where it is.
    fn around(&self, line: &str) -> String {
        let enter = self.folder.iter().map(|folder| format!("cd {folder} || exit"));
        if !self.needs_copy() {
            let steps: Vec<_> = enter.chain([line.to_owned()]).collect();
            return format!("({})", steps.join("; "));
        }
        let mut steps = vec![ENTER_COPY.to_owned()];
        steps.extend(self.unpacking.iter().cloned().chain(enter).chain(self.changes.clone()));
        format!("(\n{}\n{line}\n)", steps.join("\n"))
    }
}

/// The steps that build `program`, each followed by `&&` or `;`.
fn build_steps(program: &Program, notices: &[Notice], shares_stdin: bool) -> String {
    let sources = program.sources();
    let mut steps = String::new();
    let mut on_files = |verb: &str, paths: Vec<&str>| {
        if !paths.is_empty() {
            let paths: Vec<_> = paths.into_iter().map(operand).collect();
            steps += &format!("{verb} {} && ", paths.join(" "));
        }
    };
    let is_scripted = program.build_commands.iter().any(|argv| matches!(&*argv[0], "make" | "sh"));
    // An old program or object may look up to date, or outlive a build that fails.
    let is_stale = |path: &&str| {
        let was_handed_in = intake(notices).any(|it| {
            let IntakeNotice::IgnoredBuiltFiles(paths) = it else { return false };
            paths.iter().any(|own| file_name(own) == file_name(path))
        });
        is_scripted && sources.get(path).is_none() && (was_handed_in || program.build_partly_fails)
    };
    on_files("rm -f", program.files.paths().filter(is_stale).collect());
    // The sandbox runs any script, and an archive may have lost its mode.
    let scripts = started_scripts(program);
    let (own, made): (Vec<_>, Vec<_>) = scripts.iter().partition(|it| sources.get(it).is_some());
    on_files("chmod +x", own);
    for argv in &program.build_commands {
        // A Makefile may run a program, which must not eat the input.
        let stdin = if is_scripted && shares_stdin { " < /dev/null" } else { "" };
        let then = if program.build_partly_fails { ";" } else { " &&" };
        steps += &format!("{}{stdin}{then} ", words(argv));
    }
    if let Some(path) = made.iter().find(|path| program.argv[0] == format!("./{path}")) {
        steps += &format!("chmod +x {} && ", operand(path));
    }
    steps
}

/// The `#!` scripts that the program's commands or its Makefiles start by their paths.
fn started_scripts(program: &Program) -> Vec<&str> {
    let mut text = program.argv[0].clone();
    for argv in &program.build_commands {
        if argv[0] == "make" {
            let makefiles = program.sources().files().filter(|(path, _)| is_makefile(path));
            text.extend(makefiles.map(|(_, bytes)| decode(bytes)));
        } else if argv[0] == "sh" {
            text += &argv.join(" ");
        }
    }
    let scripts = program.files.files().filter(|(_, bytes)| bytes.starts_with(b"#!"));
    let paths = scripts.map(|(path, _)| path);
    paths.filter(|path| text.contains(&format!("/{}", file_name(path)))).collect()
}

/// The shell filters that turn `own` into `built`. `None` if there are no such filters.
fn filters(own: &[u8], built: &[u8]) -> Option<Vec<&'static str>> {
    if own == built {
        return Some(Vec::new());
    }
    let mut filters = Vec::from_iter(match own {
        [0xef, 0xbb, 0xbf, ..] => Some("tail -c +4"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("iconv -f UTF-16 -t UTF-8"),
        _ => None,
    });
    if as_utf8(own) != built {
        (with_unix_line_ends(own) == built).then_some(())?;
        filters.push(r"tr -d '\r'");
    }
    Some(filters)
}

/// A command that unpacks an archive into `folder`. `None` for a rare format.
fn unpack(path: &str, folder: &str) -> Option<String> {
    let is_tar =
        [extension(path), extension(stem(path))].iter().any(|it| it == "tar" || it == "tgz");
    let [archive, folder] = [path, folder].map(operand);
    if extension(path) == "zip" {
        return Some(format!("unzip -qo {archive} -d {folder}"));
    }
    is_tar.then(|| format!("mkdir -p {folder} && tar -xf {archive} -C {folder}"))
}

/// `from` is shell text already.
fn copy_if_missing(from: &str, path: &str) -> String {
    let path = operand(path);
    format!("test -e {path} || cp {from} {path}")
}

/// A path for the shell, which no program takes for an option.
fn operand(path: &str) -> String {
    words([if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }])
}

fn intake(notices: &[Notice]) -> impl Iterator<Item = &IntakeNotice> {
    notices.iter().filter_map(|notice| match notice {
        Notice::Intake(notice) => Some(notice),
        _ => None,
    })
}
