//! Writes a `[[part]]` and its cases.

use anyhow::{Result, bail, ensure};
use toml::Spanned;

use super::{PARTS, Recipient, SuiteWriter, limit_settings};
use crate::model::Scoring;
use crate::model::{
    Case, Check, Expect, GeneratorTest, Invocation, Limits, Part, UnitTests, Valgrind,
};
use crate::suite::schema::ScoringSetting;
use crate::suite::schema::{GeneratorSettings, PartSettings, Strings, UnitSettings};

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
            bonus,
            hidden,
            advisory,
            each_person,
            needs_harness,
            limits,
            weights,
            check,
        } = part;
        // A part can have lost cases, to `only_own_files` or to the public seed.
        let check_names = part.check_names();
        let mut weights = weights.clone();
        weights.retain(|name, _| check_names.contains(name));

        let mut settings = PartSettings {
            name: Spanned::new(0..0, name.clone()),
            points: Some(*points),
            scoring: scoring_setting(*scoring).0,
            cap: scoring_setting(*scoring).1,
            bonus: *bonus,
            hidden: *hidden,
            advisory: *advisory,
            each_person: *each_person,
            needs_harness: *needs_harness,
            limits: limit_settings(*limits, suite_limits),
            weights,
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
        };
        self.add_check(&mut settings, &part_folder(number, name), check)?;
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
            Check::Output { cases, valgrind } => {
                settings.cases = Strings::One(format!("{folder}/**/*.in"));
                if let Some(first) = cases.first() {
                    settings.args = first.run.args.clone();
                }
                for case in cases {
                    self.add_case(folder, case, &settings.args)?;
                }
                if let Some(Valgrind { leaks }) = valgrind {
                    settings.valgrind = true;
                    settings.leaks = Some(leaks.clone());
                }
            }
        }
        Ok(())
    }

    fn unit(&mut self, folder: &str, unit: &UnitTests) -> UnitSettings {
        let UnitTests { harness, sources, tests } = unit;
        UnitSettings {
            harness: self.add_program(folder, harness),
            sources: sources.clone(),
            tests: tests.clone(),
        }
    }

    fn generator(&self, test: &GeneratorTest) -> GeneratorSettings {
        let GeneratorTest { program, sizes, optional } = test.clone();
        // Students test their solver before they have started on a generator.
        let optional = optional || self.recipient == Recipient::Students;
        GeneratorSettings { program, sizes, optional }
    }

    /// Writes a case's input and golden file. Fails if the format has no way to hold the case.
    fn add_case(&mut self, folder: &str, case: &Case, part_args: &[String]) -> Result<()> {
        let Case { name, run, expect, golden_path: _ } = case;
        let Invocation { args, stdin, files, env } = run;
        let Expect { stdout } = expect;
        ensure!(args == part_args, "the case {name:?} has other arguments than its part");
        ensure!(
            files.is_empty(),
            "the case {name:?} has input files, and there is no key for them"
        );
        ensure!(
            env.is_empty(),
            "the case {name:?} sets environment variables, and there is no key for them"
        );
        let Some(stdout) = stdout else { bail!("the case {name:?} has no golden file") };
        self.files.insert(format!("{folder}/{name}.in"), stdin.clone());
        self.files.insert(format!("{folder}/{name}.out"), stdout.clone());
        Ok(())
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
        Scoring::Capped { cap } => (ScoringSetting::Capped, Some(cap)),
    }
}
