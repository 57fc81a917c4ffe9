//! The digests that users have stored: a suite's hash, and the seeds and names of generated cases.
//!
//! A batch folder holds its suite's hash, so the same suite must give the same hash in every
//! release. The layout is therefore written out here, and does not follow the types in `model`.
//! It is BLAKE3 over values in postcard's encoding: a struct is its fields in order, an enum is an
//! index and then its fields, and a list or a map is its length and then its items.
//!
//! Never reorder, remove or insert a call of `add`. To hash a new setting, call
//! [`Digest::add_later_setting`], and only when the setting is not at its default. It is appended
//! after everything else, so a suite that does not use it keeps its hash. A new variant of an enum
//! takes the next free index. Each struct is taken apart without `..`, so a new field does not
//! compile until it is hashed here or left out on purpose.

use std::time::Duration;

use bytes::Bytes;
use serde::Serialize;

use model::{
    AddedLanguage, BuildSpec, Case, Channel, Check, Checker, Checking, CommandTests, Convention,
    Deduction, Evidence, Expect, GeneratorTest, Golden, Harness, Hints, Invocation, JudgeSpec,
    Language, LeakKind, Leniency, Limits, Part, Pattern, PatternKind, Prompts, RubricItem, Rule,
    Scoring, SmallCases, Suite, SuiteProgram, Tree, UnitTests, Valgrind,
};

/// A digest of everything in a suite that can change what is run or how it is scored.
pub fn hash(suite: &Suite) -> String {
    let mut digest = Digest::default();
    add_suite(&mut digest, suite);
    digest.finish().to_hex()[..32].to_owned()
}

/// The seed of a part's generated case. `number` counts from 1 in each part.
pub fn case_seed(suite_seed: u64, part_name: &str, number: u32) -> u64 {
    let mut digest = Digest::default();
    digest.add((suite_seed, part_name, number));
    let [a, b, c, d, ..] = *digest.finish().as_bytes();
    // A generator in any language can be seeded with 31 bits.
    u64::from(u32::from_be_bytes([a, b, c, d]) >> 1)
}

/// Eight hex digits for a generated input's file name. `args` have the seed filled in.
pub fn input_version(generator: &SuiteProgram, args: &[String]) -> String {
    let mut digest = Digest::default();
    digest.add((generator.files.get(&generator.main), args));
    digest.finish().to_hex()[..8].to_owned()
}

/// Eight hex digits for the name of the file that lists a command's tests.
pub fn tests_version(tests: &CommandTests) -> String {
    let mut digest = Digest::default();
    digest.add((tree_layout(&tests.files), &tests.command, tests.report.setting()));
    digest.finish().to_hex()[..8].to_owned()
}

/// A digest in progress. Give it only numbers, text, bytes, and tuples, options and lists of those.
#[derive(Default)]
struct Digest {
    hasher: blake3::Hasher,
    later_settings: Vec<u8>,
}

impl Digest {
    fn add(&mut self, value: impl Serialize) {
        postcard::to_io(&value, &mut self.hasher)
            .expect("plain data always serialises, and hashing cannot fail");
    }

    fn add_variant(&mut self, index: u32) {
        self.add(index);
    }

    /// Adds a setting that the first release lacked. `key` must be unique, and never change.
    fn add_later_setting(&mut self, key: &str, value: impl Serialize) {
        // The position says which part or case the setting belongs to.
        let position = self.hasher.count();
        postcard::to_io(&(position, key, value), &mut self.later_settings)
            .expect("plain data always serialises, and writing to memory cannot fail");
    }

    fn finish(mut self) -> blake3::Hash {
        self.hasher.update(&self.later_settings).finalize()
    }
}

fn add_suite(digest: &mut Digest, suite: &Suite) {
    let Suite {
        name,
        title,
        judge,
        leniency,
        build,
        limits,
        parts,
        deductions,
        rules,
        evidence: Evidence { required, table_rows },
        hints,
        small_cases,
        // An extension changes nothing that was run.
        late: _,
        // The cases hold what these two printed.
        reference: _,
        generated_inputs: _,
        // These say what the suite needs and allows, and change no run.
        packages: _,
        validator: _,
        hunt: _,
        // A suite that is moved is the same suite.
        folders: _,
        // The parts and their patterns decide these.
        secrets: _,
    } = suite;
    digest.add((name, title));
    add_judge(digest, judge);
    add_build(digest, build);
    digest.add(limits_layout(limits));
    digest.add(parts.len());
    for part in parts {
        add_part(digest, part);
    }
    digest.add(deductions.len());
    for Deduction { name, max } in deductions {
        digest.add((name, max));
    }
    digest.add((required, table_rows));
    add_leniency(digest, leniency);
    for Rule { name, forbid_calls, forbid_includes, require_functions, files, within, deduct } in
        rules
    {
        let lists = (forbid_calls, forbid_includes, require_functions, files, within);
        digest.add_later_setting("rule", (name, lists, deduct));
    }
    if let Some(SmallCases { bytes, time }) = small_cases {
        digest.add_later_setting("small_cases", (bytes, duration_layout(*time)));
    }
    // Pages that were written under another setting show too much or too little.
    if !hints.shows_lines() {
        digest.add_later_setting("hints", *hints == Hints::None);
    }
}

fn add_leniency(digest: &mut Digest, leniency: &Leniency) {
    let Leniency { ignores_case, any_order, prompts } = leniency;
    if *ignores_case || *any_order {
        digest.add_later_setting("leniency", (ignores_case, any_order));
    }
    match prompts {
        None => {}
        // The golden files, or the reference that wrote them, decide which prompts they have.
        Some(Prompts::BeforeReads(list)) if list.is_guessed => {
            digest.add_later_setting("prompts", ())
        }
        Some(Prompts::BeforeReads(list)) => digest.add_later_setting("prompts.list", &list.texts),
        Some(Prompts::Matching(pattern)) => digest.add_later_setting("prompts.regex", pattern),
    }
}

fn add_judge(digest: &mut Digest, judge: &JudgeSpec) {
    match judge {
        JudgeSpec::Exact => digest.add_variant(0),
        JudgeSpec::Tokens { tolerance } => {
            digest.add_variant(1);
            digest.add(tolerance);
        }
        JudgeSpec::Assignment(name) => {
            digest.add_variant(2);
            digest.add(name);
        }
        JudgeSpec::Checker(Checker { convention, program, args }) => {
            digest.add_variant(3);
            digest.add_variant(convention_index(*convention));
            digest.add((program_layout(program), args));
        }
    }
}

fn add_build(digest: &mut Digest, build: &BuildSpec) {
    let BuildSpec {
        program,
        command,
        run,
        makefile,
        compile,
        other_programs,
        provided,
        provided_fallback,
        protected,
        included,
        limits,
        passes_args,
        harness,
        languages,
        added_languages,
    } = build;
    digest.add((program, command, run, makefile));
    digest.add(compile.len());
    for (language, lines) in compile {
        digest.add_variant(language_index(*language));
        digest.add(lines);
    }
    digest.add((other_programs, tree_layout(provided), tree_layout(protected)));
    digest.add((limits_layout(limits), passes_args));
    digest.add(harness.is_some());
    if let Some(harness) = harness {
        add_harness(digest, harness);
    }
    if !languages.is_empty() {
        let indexes: Vec<_> = languages.iter().copied().map(language_index).collect();
        digest.add_later_setting("languages", indexes);
    }
    for AddedLanguage { name, endings, build, run } in added_languages {
        digest.add_later_setting("language", (name, endings, build, run));
    }
    if !provided_fallback.is_empty() {
        digest.add_later_setting("provided_fallback", tree_layout(provided_fallback));
    }
    if !included.is_empty() {
        digest.add_later_setting("include", tree_layout(included));
    }
}

fn add_harness(digest: &mut Digest, harness: &Harness) {
    // The names of the stand-ins are only for messages.
    let Harness {
        file,
        files,
        build,
        run,
        pace,
        time,
        supplied,
        is_stand_in,
        stand_in_names: _,
        missing,
    } = harness;
    digest.add((file, tree_layout(files), build, run, pace, time.map(duration_layout)));
    digest.add((tree_layout(supplied), is_stand_in, missing));
}

fn add_part(digest: &mut Digest, part: &Part) {
    let Part {
        name,
        points,
        scoring,
        requires,
        bonus,
        hidden,
        advisory,
        each_person,
        needs_harness,
        limits,
        weights,
        check,
        program,
        interactor,
        validator_args: _,
        secret_cases: _,
        items,
    } = part;
    digest.add((name, points));
    digest.add_variant(scoring_index(*scoring));
    if let Scoring::Capped { cap } = scoring {
        digest.add(cap);
    }
    digest.add((bonus, hidden, advisory, each_person, needs_harness));
    digest.add((limits_layout(limits), weights));
    add_check(digest, check);
    for RubricItem { text, deduct } in items {
        digest.add_later_setting("part.item", (text, deduct));
    }
    if !requires.is_empty() {
        digest.add_later_setting("part.requires", requires);
    }
    if let Some(program) = program {
        digest.add_later_setting("part.program", program);
    }
    if let Some(Checker { convention, program, args }) = interactor {
        let layout = (convention_index(*convention), program_layout(program), args);
        digest.add_later_setting("part.interactor", layout);
    }
}

fn add_check(digest: &mut Digest, check: &Check) {
    match check {
        Check::Manual => digest.add_variant(0),
        Check::Output { cases, valgrind } => {
            digest.add_variant(1);
            digest.add(cases.len());
            for case in cases {
                add_case(digest, case);
            }
            digest.add(valgrind.as_ref().map(valgrind_layout));
        }
        Check::Unit(UnitTests { harness, sources, tests, flags }) => {
            digest.add_variant(2);
            digest.add((program_layout(harness), sources, tests));
            if !flags.is_empty() {
                digest.add_later_setting("unit.flags", flags);
            }
        }
        Check::Command(CommandTests { files, command, report, tests, list_path: _ }) => {
            digest.add_variant(4);
            digest.add((tree_layout(files), command, report.setting(), tests));
        }
        Check::Generator(GeneratorTest { program, sizes, optional }) => {
            digest.add_variant(3);
            digest.add((program, sizes, optional));
        }
    }
}

fn add_case(digest: &mut Digest, case: &Case) {
    let Case { name, run, expect } = case;
    let Invocation { args, stdin, files, env } = run;
    let Expect { goldens, patterns, checking } = expect;
    digest.add((name, args, stdin, case.answer().and_then(|golden| golden.bytes.as_ref())));
    for Golden { channel, bytes, path: _ } in goldens {
        if *channel != run.answer_channel() {
            digest.add_later_setting("case.golden", (channel_layout(channel), bytes));
        }
    }
    for Pattern { channel, kind, text, ignores_case } in patterns {
        let is_regex = *kind == PatternKind::Regex;
        let layout = (channel_layout(channel), is_regex, text, ignores_case);
        digest.add_later_setting("case.pattern", layout);
    }
    if *files != Tree::default() {
        digest.add_later_setting("case.files", tree_layout(files));
    }
    if !env.is_empty() {
        digest.add_later_setting("case.env", env);
    }
    if *checking != Checking::default() {
        let Checking { args, full_score } = checking;
        digest.add_later_setting("case.checking", (args, full_score));
    }
}

fn channel_layout(channel: &Channel) -> (u32, &str) {
    match channel {
        Channel::Stdout => (0, ""),
        Channel::File(path) => (1, path),
        Channel::Stderr => (2, ""),
        Channel::ExitStatus => (3, ""),
    }
}

fn limits_layout(limits: &Limits) -> ((u64, u32), u64, u64, u64, u32) {
    let Limits { time, memory, output, stack, processes } = *limits;
    (duration_layout(time), memory, output, stack, processes)
}

fn duration_layout(duration: Duration) -> (u64, u32) {
    (duration.as_secs(), duration.subsec_nanos())
}

fn program_layout(program: &SuiteProgram) -> impl Serialize {
    let SuiteProgram { main, files } = program;
    (main, tree_layout(files))
}

/// The files and then the folders, each sorted by path.
fn tree_layout(tree: &Tree) -> (Vec<(&str, &Bytes)>, Vec<&str>) {
    (tree.files().collect(), tree.folders().collect())
}

fn valgrind_layout(valgrind: &Valgrind) -> Vec<u32> {
    let Valgrind { leaks } = valgrind;
    leaks.iter().copied().map(leak_index).collect()
}

fn convention_index(convention: Convention) -> u32 {
    match convention {
        Convention::Kattis => 0,
        Convention::Testlib => 1,
        Convention::KattisPackage => 2,
    }
}

fn language_index(language: Language) -> u32 {
    match language {
        Language::C => 0,
        Language::Cpp => 1,
        Language::Java => 2,
        Language::Rust => 3,
        Language::Python => 4,
        Language::Shell => 5,
        Language::Assembly => 6,
        Language::Added => 7,
    }
}

fn scoring_index(scoring: Scoring) -> u32 {
    match scoring {
        Scoring::Proportional => 0,
        Scoring::AllOrNothing => 1,
        Scoring::Capped { .. } => 2,
        Scoring::Lowest => 3,
    }
}

fn leak_index(leak: LeakKind) -> u32 {
    match leak {
        LeakKind::Definite => 0,
        LeakKind::Indirect => 1,
        LeakKind::Possible => 2,
        LeakKind::Reachable => 3,
    }
}
