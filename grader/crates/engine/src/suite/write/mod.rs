//! Writes a suite out so that it needs no generator or seed: every case is a file.
//!
//! The copy is built from the loaded suite, and not from its folder, so that no file gets in by
//! accident. Each struct is taken apart without `..`, so a new field does not compile until it is
//! written here or left out on purpose.

mod build;
mod cases;
mod part;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::Spanned;

use super::read::SuiteReader;
use super::schema::{
    CheckerSettings, DeductionSettings, EvidenceSettings, FORMAT, LateSettings, LimitSettings,
    PromptSetting, RuleSettings, Settings, SmallCaseSettings, Strings, SupplySettings,
};
use super::{SETTINGS_FILE, SuiteOverrides, check_blessed, secrets};
use crate::judge::prompts::occurs_in;
use crate::problem::Catalog;
use model::{
    Channel, Check, Checker, Deduction, Digests, Evidence, JudgeSpec, Leniency, Limits, MIB, Part,
    PoolCase, Prompts, Reference, Rule, Suite, SuiteProgram, Tree, extension, join,
};

const PARTS: &str = "parts";
const CHECKER: &str = "checker";
const PROVIDED: &str = "provided";
const PROVIDED_FALLBACK: &str = "provided-fallback";
const PROTECTED: &str = "protected";
const INCLUDE: &str = "include";
const HARNESS: &str = "harness";
const SUPPLIED: &str = "supplied";
const POOL: &str = "pool";
const REFERENCE: &str = "reference";
const SECRETS_FILE: &str = "secrets.json";

/// Every folder that a suite for students can have.
pub const FOLDERS: [&str; 9] =
    [PARTS, CHECKER, PROVIDED, PROVIDED_FALLBACK, PROTECTED, INCLUDE, HARNESS, SUPPLIED, POOL];

/// The seed of the students' generated cases. It is too large for TOML, so no suite has it.
const PUBLIC_SEED: u64 = u64::MAX;

/// Who a written suite is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    Staff,
    /// They get no hidden part, nothing made from the suite's seed, and no other student's name.
    Students,
}

/// Loads a suite and writes it out for `recipient`. Returns the suite as written, and its files.
pub fn snapshot(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    recipient: Recipient,
    pool: Vec<PoolCase>,
) -> Result<(Suite, Tree)> {
    if recipient == Recipient::Students {
        let withheld = secrets::withheld_by_names(&super::load(catalog, name, overrides)?);
        let copy = student_copy(catalog, name, overrides, pool, &withheld)?;
        return Ok((copy.public, copy.files));
    }
    let reader = SuiteReader::open(catalog, name)?;
    let mut suite = reader.read(overrides)?;
    check_blessed(&suite, name)?;
    suite.hunt.pool = pool;
    let files = files(&suite, &reader.settings, recipient)?;
    Ok((suite, files))
}

/// A suite as it is written for students, and what it was made from.
pub struct StudentCopy {
    /// The staff's suite.
    pub whole: Suite,
    /// The students' suite.
    pub public: Suite,
    /// The files of the students' suite.
    pub files: Tree,
}

/// Loads a suite, and writes out its visible parts without the `withheld` files.
pub fn student_copy(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
    withheld: &Digests,
) -> Result<StudentCopy> {
    let mut reader = SuiteReader::open(catalog, name)?;
    let whole = reader.read(overrides)?;
    check_blessed(&whole, name)?;
    reader.settings.seed = PUBLIC_SEED;
    let mut public = secrets::for_students(&reader.read(overrides)?, withheld);
    public.parts.retain(is_public);
    // A rubric item may give away a written answer.
    public.parts.iter_mut().for_each(|part| part.items.clear());
    public.hunt.pool = pool;
    ensure!(
        !public.parts.is_empty(),
        "a kit of {} would have no parts, because each part is hidden or has only cases from the \
         suite's own generator: add a visible part with a few cases",
        name.display()
    );
    let files = files(&public, &reader.settings, Recipient::Students)?;
    Ok(StudentCopy { whole, public, files })
}

/// The folder of cases that a file of a written suite is in, if it is one of a case's files.
pub fn case_folder(path: &str) -> Option<&str> {
    if path.split('/').next() != Some(PARTS) {
        return None;
    }
    let (end, _) = path.match_indices('/').nth(1)?;
    let is_case_file = match path[end + 1..].split('/').next()? {
        cases::FOLDER => true,
        part::COMMAND_FILES => false,
        _ => matches!(extension(path).as_str(), "in" | "out"),
    };
    if is_case_file { Some(&path[..end]) } else { None }
}

/// A part whose cases all come from the suite's own generator has none with the public seed.
fn is_public(part: &Part) -> bool {
    let is_empty = !matches!(part.check, Check::Manual) && part.check_names().is_empty();
    !part.hidden && !is_empty
}

/// The `assignment.toml` of `suite`, and the files that it names.
///
/// `original` is what the suite was read from. Only `[late]` and the list of supplies are taken
/// from it, because a loaded suite holds those with the command line's overrides applied.
pub fn files(suite: &Suite, original: &Settings, recipient: Recipient) -> Result<Tree> {
    let late = match recipient {
        Recipient::Staff => original.late.clone(),
        Recipient::Students => LateSettings::default(),
    };
    let supplies = match &original.build.harness {
        Some(harness) => harness.supplies.as_slice(),
        None => &[],
    };
    let mut writer = SuiteWriter { files: Tree::default(), recipient };
    let settings = writer.settings(suite, late, supplies)?;
    writer.files.insert(SETTINGS_FILE, toml::to_string(&settings)?);
    Ok(writer.files)
}

/// Turns each piece of a suite into settings, and collects the files that those settings name.
struct SuiteWriter {
    files: Tree,
    recipient: Recipient,
}

impl SuiteWriter {
    fn settings(
        &mut self,
        suite: &Suite,
        late: LateSettings,
        supplies: &[SupplySettings],
    ) -> Result<Settings> {
        let Suite {
            name,
            title,
            judge,
            leniency: Leniency { ignores_case, any_order, prompts },
            rules,
            packages,
            build,
            limits,
            parts,
            deductions,
            evidence,
            hints,
            small_cases,
            late: _,
            reference,
            secrets,
            // The generators are secret, and the cases already hold what they printed.
            generated_inputs: _,
            // The cases have passed it already.
            validator: _,
            hunt,
            folders: _,
        } = suite;
        let mut settings = Settings {
            format: FORMAT,
            name: name.clone(),
            title: Some(title.clone()),
            program: Some(build.program.clone()),
            judge: Some(judge_name(judge).to_owned()),
            ignore_case: *ignores_case,
            ignore_prompts: prompts.as_ref().map(|it| prompt_setting(it, suite, self.recipient)),
            any_order: *any_order,
            validator: None,
            pool: self.pool(&hunt.pool)?,
            secrets: None,
            hints: *hints,
            small_cases: small_cases.map(|small| SmallCaseSettings {
                bytes: small.bytes,
                time: small.time.as_secs_f64(),
            }),
            packages: packages.clone(),
            rules: rules.iter().map(rule_settings).collect(),
            languages: build.added_languages.iter().map(build::language).collect::<Result<_>>()?,
            tolerance: None,
            checker: None,
            reference: None,
            seed: 0,
            // The parts are already rearranged.
            only_own_files: false,
            build: self.build(build, supplies)?,
            limits: limit_settings(*limits, Limits::CASE),
            evidence: evidence_settings(evidence),
            late,
            parts: Vec::new(),
            deductions: deductions.iter().map(deduction_settings).collect(),
        };
        if self.recipient == Recipient::Staff {
            // The copy grades on another machine, where the reference must prove it again.
            settings.reference = reference.as_ref().map(|reference| self.reference(reference));
            // The copy has other patterns, so its secrets cannot be found from those.
            self.files.insert(SECRETS_FILE, serde_json::to_string_pretty(secrets)?);
            settings.secrets = Some(SECRETS_FILE.to_owned());
        }
        match judge {
            JudgeSpec::Exact | JudgeSpec::Assignment(_) => {}
            JudgeSpec::Tokens { tolerance } => settings.tolerance = *tolerance,
            JudgeSpec::Checker(checker) => settings.checker = Some(self.checker(CHECKER, checker)),
        }
        for (index, part) in parts.iter().enumerate() {
            let mut written = self
                .part(index + 1, part, *limits)
                .with_context(|| format!("cannot write the part {:?}", part.name))?;
            // A kit lacks the hidden parts.
            written.requires.retain(|name| parts.iter().any(|part| part.name == *name));
            settings.parts.push(written);
        }
        Ok(settings)
    }

    /// Writes the pool, if there is one. All else that a hunt uses is secret.
    fn pool(&mut self, pool: &[PoolCase]) -> Result<Option<String>> {
        if pool.is_empty() {
            return Ok(None);
        }
        let path = join(POOL, "inputs.json");
        self.files.insert(&path, serde_json::to_string_pretty(pool)?);
        Ok(Some(path))
    }

    fn reference(&mut self, reference: &Reference) -> String {
        match reference {
            Reference::File(program) => self.add_program(REFERENCE, program),
            Reference::Folder(files) => {
                self.files.graft(REFERENCE, files);
                REFERENCE.to_owned()
            }
        }
    }

    fn checker(&mut self, folder: &str, checker: &Checker) -> CheckerSettings {
        let Checker { convention, program, args } = checker;
        CheckerSettings {
            convention: *convention,
            program: self.add_program(folder, program),
            args: args.clone(),
        }
    }

    /// Puts the files in `folder`, and returns the patterns that find them.
    fn add_files(&mut self, folder: &str, files: &Tree) -> Strings {
        if files.is_empty() {
            // A pattern that matches nothing is an error.
            return Strings::default();
        }
        self.files.graft(folder, files);
        Strings::One(join(folder, "**"))
    }

    /// Puts the program in `folder`, and returns the path of its main file.
    fn add_program(&mut self, folder: &str, program: &SuiteProgram) -> String {
        let SuiteProgram { main, files } = program;
        self.files.graft(folder, files);
        join(folder, main)
    }
}

fn judge_name(judge: &JudgeSpec) -> &str {
    match judge {
        JudgeSpec::Exact => "exact",
        JudgeSpec::Tokens { .. } => "tokens",
        JudgeSpec::Checker(_) => "checker",
        JudgeSpec::Assignment(name) => name,
    }
}

fn prompt_setting(prompts: &Prompts, suite: &Suite, recipient: Recipient) -> PromptSetting {
    let goldens = suite.cases().filter_map(|(_, case)| case.expect.golden(&Channel::Stdout));
    let mut answers: Vec<_> = goldens.filter_map(|golden| golden.bytes.as_deref()).collect();
    answers.extend(suite.hunt.pool.iter().map(|case| case.answer.as_bytes()));
    match prompts {
        Prompts::BeforeReads(list) if list.is_guessed => PromptSetting::Usual(true),
        Prompts::BeforeReads(list) => {
            let mut texts = list.texts.clone();
            // A prompt that only a hidden case brings out is a secret.
            texts.retain(|text| recipient == Recipient::Staff || occurs_in(text, &answers));
            PromptSetting::Listed(texts)
        }
        Prompts::Matching(pattern) => PromptSetting::Regex(pattern.clone()),
    }
}

fn rule_settings(rule: &Rule) -> RuleSettings {
    let Rule { name, forbid_calls, forbid_includes, require_functions, files, within, deduct } =
        rule.clone();
    RuleSettings {
        name: Spanned::new(0..0, name),
        forbid_calls: Strings::Many(forbid_calls),
        forbid_includes: Strings::Many(forbid_includes),
        require_functions: Strings::Many(require_functions),
        files: Strings::Many(files),
        within: Strings::Many(within),
        deduct,
    }
}

fn evidence_settings(evidence: &Evidence) -> EvidenceSettings {
    let Evidence { required, table_rows } = evidence.clone();
    EvidenceSettings { required, table_rows }
}

fn deduction_settings(deduction: &Deduction) -> DeductionSettings {
    let Deduction { name, max } = deduction.clone();
    DeductionSettings { name, max }
}

/// The limits that differ from the `inherited` ones.
fn limit_settings(limits: Limits, inherited: Limits) -> LimitSettings {
    let Limits { time, memory, output, stack, processes } = limits;
    LimitSettings {
        time: unless_default(time, inherited.time).map(|time| time.as_secs_f64()),
        memory: unless_default(memory, inherited.memory).map(in_mib),
        output: unless_default(output, inherited.output).map(in_mib),
        stack: unless_default(stack, inherited.stack).map(in_mib),
        processes: unless_default(processes, inherited.processes),
    }
}

fn unless_default<T: PartialEq>(value: T, default: T) -> Option<T> {
    if value == default { None } else { Some(value) }
}

fn in_mib(bytes: u64) -> f64 {
    bytes as f64 / MIB as f64
}
