//! Writes a `[[part]]` and its check.

use anyhow::Result;
use toml::Spanned;

use super::{PARTS, Recipient, SuiteWriter, limit_settings};
use crate::suite::schema::{
    GeneratorSettings, PartSettings, ScoringSetting, Strings, UnitSettings,
};
use model::{
    Check, CommandTests, GeneratorTest, Limits, Part, ReportFormat, Scoring, UnitTests, Valgrind,
    join,
};

/// The folder, in a part's own, that holds the files of its command.
pub const COMMAND_FILES: &str = "command-files";

impl SuiteWriter {
    /// Writes a part. `number` is its place in the rubric, counted from 1.
    pub(super) fn part(
        &mut self,
        number: usize,
        part: &Part,
        suite_limits: Limits,
    ) -> Result<PartSettings> {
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
            // The validator is not written.
            validator_args: _,
            // These are written with the other secrets.
            secret_cases: _,
            items,
        } = part;
        let folder = part_folder(number, name);
        let usual_limits =
            if matches!(check, Check::Command(_)) { Limits::BUILD } else { suite_limits };
        // A part can have lost cases, to `only_own_files` or to the public seed.
        let check_names = part.check_names();
        let mut weights = weights.clone();
        weights.retain(|name, _| check_names.contains(name));

        let mut settings = PartSettings {
            name: Spanned::new(0..0, name.clone()),
            points: Some(*points),
            scoring: scoring_setting(*scoring).0,
            cap: scoring_setting(*scoring).1,
            requires: requires.clone(),
            full_score: part.cases().first().and_then(|case| case.expect.checking.full_score),
            bonus: *bonus,
            hidden: *hidden,
            advisory: *advisory,
            each_person: *each_person,
            needs_harness: *needs_harness,
            limits: limit_settings(*limits, usual_limits),
            weights,
            program: program.clone(),
            interactor: interactor.as_ref().map(|talker| self.checker(&folder, talker)),
            validator_args: Vec::new(),
            items: items.clone(),
            // `add_check` sets the keys that the part's kind of check has.
            manual: false,
            cases: Strings::default(),
            inputs: None,
            outputs: None,
            generate: Vec::new(),
            args: Vec::new(),
            valgrind: false,
            leaks: None,
            unit: None,
            generator: None,
            exit: None,
            command: None,
            files: Strings::default(),
            files_from: None,
            report: None,
            tests: None,
            whole_cases: Vec::new(),
        };
        self.add_check(&mut settings, &folder, check)?;
        Ok(settings)
    }

    fn add_check(
        &mut self,
        settings: &mut PartSettings,
        folder: &str,
        check: &Check,
    ) -> Result<()> {
        match check {
            Check::Manual => settings.manual = true,
            Check::Unit(unit) => settings.unit = Some(self.unit(folder, unit)),
            Check::Generator(test) => settings.generator = Some(self.generator(test)),
            Check::Command(tests) => self.add_command(settings, folder, tests),
            Check::Output { cases, valgrind } => {
                self.add_cases(settings, folder, cases)?;
                if let Some(Valgrind { leaks }) = valgrind {
                    settings.valgrind = true;
                    settings.leaks = Some(leaks.clone());
                }
            }
        }
        Ok(())
    }

    fn unit(&mut self, folder: &str, unit: &UnitTests) -> UnitSettings {
        let UnitTests { harness, sources, tests, flags } = unit;
        UnitSettings {
            harness: self.add_program(folder, harness),
            sources: sources.clone(),
            tests: tests.clone(),
            flags: Strings::Many(flags.clone()),
        }
    }

    fn add_command(&mut self, settings: &mut PartSettings, folder: &str, tests: &CommandTests) {
        let CommandTests { files, command, report, tests, list_path: _ } = tests;
        settings.command = Some(command.clone());
        if !files.is_empty() {
            let root = join(folder, COMMAND_FILES);
            self.files.graft(&root, files);
            settings.files = Strings::One("**".to_owned());
            settings.files_from = Some(root);
        }
        if *report != ReportFormat::Exit {
            settings.report = Some(report.setting().to_owned());
            settings.tests = Some(tests.clone());
        }
    }

    fn generator(&self, test: &GeneratorTest) -> GeneratorSettings {
        let GeneratorTest { program, sizes, optional } = test.clone();
        // Students test their solver before they have started on a generator.
        let optional = optional || self.recipient == Recipient::Students;
        GeneratorSettings { program, sizes, optional }
    }
}

/// The folder for a part's files, such as `parts/2-largemaps`.
fn part_folder(number: usize, name: &str) -> String {
    let mut short_name = name.to_lowercase();
    short_name.retain(|c| c.is_ascii_alphanumeric());
    format!("{PARTS}/{number}-{short_name}")
}

/// The values of `scoring` and `cap`.
fn scoring_setting(scoring: Scoring) -> (ScoringSetting, Option<f64>) {
    match scoring {
        Scoring::Proportional => (ScoringSetting::Proportional, None),
        Scoring::AllOrNothing => (ScoringSetting::AllOrNothing, None),
        Scoring::Lowest => (ScoringSetting::Lowest, None),
        Scoring::Capped { cap } => (ScoringSetting::Capped, Some(cap)),
    }
}
