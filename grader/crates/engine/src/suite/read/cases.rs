//! Reads a part's cases: from `cases`, from `inputs` and `outputs`, and from `generate`.

use anyhow::{Context, Result, bail, ensure};
use model::{
    Case, Channel, Expect, GenerateSettings, GeneratedInput, Golden, Invocation, Part,
    SEED_PLACEHOLDER, extension, fill_seed, stem,
};

use super::SuiteReader;
use crate::problem::{Recipe, Scope};
use crate::suite::hash;
use crate::suite::source::{SuiteSource, below_fixed_folder};

/// The endings of a golden file, the preferred one first. A Kattis package uses `ans`.
const GOLDEN_ENDINGS: [&str; 3] = ["out", "OUT", "ans"];

/// Reads the cases of one part.
pub struct CaseReader<'a> {
    pub suite: &'a SuiteReader<'a>,
    pub source: &'a SuiteSource,
    /// The part's keys.
    pub part: &'a Part,
    /// The part's place in `assignment.toml`.
    pub index: usize,
}

impl CaseReader<'_> {
    /// The cases from `cases`: each input file is beside its golden file.
    pub fn listed(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for pattern in &self.part.case_patterns {
            for input in self.source.matching(pattern)? {
                let ending = extension(&input);
                ensure!(ending != "out", "{pattern:?} matches {input}, which is a golden file");
                let base = input[..input.len() - ending.len()].trim_end_matches('.');
                let name = below_fixed_folder(base, pattern);
                cases.push(self.case_from_files(name, &input, &self.golden_file(base))?);
            }
        }
        Ok(cases)
    }

    /// The cases from `inputs` and `outputs`: two patterns whose `*` stands for the same text.
    pub fn own(&self) -> Result<Vec<Case>> {
        let (inputs, outputs) = match (&self.part.inputs, &self.part.outputs) {
            (Some(inputs), Some(outputs)) => (inputs, outputs),
            (None, None) => return Ok(Vec::new()),
            _ => bail!("`inputs` and `outputs` must be used together"),
        };
        ensure!(
            has_only_one_star(inputs) && has_only_one_star(outputs),
            "`inputs` and `outputs` each need one `*`, and no other wildcard"
        );
        let (before, after) = inputs.split_once('*').unwrap_or_default();
        let mut cases = Vec::new();
        for input in self.source.matching(inputs)? {
            let starred = input.get(before.len()..input.len() - after.len()).unwrap_or_default();
            // With a folder for each case, every input file has the same name.
            let name = if after.contains('/') { starred } else { stem(&input) };
            cases.push(self.case_from_files(name, &input, &outputs.replace('*', starred))?);
        }
        Ok(cases)
    }

    /// The cases from `generate`.
    ///
    /// A built-in assignment makes its cases here. The suite's own generator runs only in `bless`:
    /// its inputs are added to `generated_inputs`, and each becomes a case once it is written.
    pub fn generated(&self, generated_inputs: &mut Vec<GeneratedInput>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        let mut number = 0;
        for settings in &self.part.generate {
            for _ in 0..settings.count {
                number += 1;
                let name = format!("random-{number}");
                let seed = hash::case_seed(self.suite.settings.seed, &self.part.name, number);
                let Some(program) = &settings.program else {
                    cases.push(self.built_in_case(name, settings, seed)?);
                    continue;
                };
                let (input, base) = self.generated_input(&name, program, settings, seed)?;
                if self.source.read_optional(&format!("{base}.in"))?.is_some() {
                    let golden = format!("{base}.out");
                    cases.push(self.case_from_files(&name, &format!("{base}.in"), &golden)?);
                }
                generated_inputs.push(input);
            }
        }
        Ok(cases)
    }

    /// An input from the suite's own generator, and its path in the suite without the ending.
    fn generated_input(
        &self,
        name: &str,
        program: &str,
        settings: &GenerateSettings,
        seed: u64,
    ) -> Result<(GeneratedInput, String)> {
        ensure!(
            settings.size.is_none() && settings.style.is_none(),
            "{program} takes `args` only, and no `size` or `style`"
        );
        let generator = self.source.read_program(program)?;
        let args = settings.args.clone();
        ensure!(
            args.iter().any(|arg| arg.contains(SEED_PLACEHOLDER)),
            "the `args` of {program} need a {SEED_PLACEHOLDER}"
        );
        // The name changes with the generator and its arguments, so a stale input is never used.
        let version = hash::input_version(&generator, &fill_seed(&args, seed));
        let base = format!("generated/{name}-{version}");
        let Some(path) = self.source.on_disk(&format!("{base}.in")) else {
            bail!("a built-in suite cannot have a generator program");
        };
        Ok((GeneratedInput { path, generator, args, seed }, base))
    }

    fn built_in_case(&self, name: String, settings: &GenerateSettings, seed: u64) -> Result<Case> {
        let Some(course) = self.suite.catalog.find(self.suite.settings.judge_name()) else {
            bail!("`generate` needs a `program` under this judge");
        };
        let recipe = Recipe {
            size: settings.size.context("`generate` needs a `size`")?,
            style: settings.style.clone().unwrap_or_else(|| course.styles()[0].to_owned()),
            args: self.part.args.clone(),
            scope: if self.part.advisory { Scope::Advisory } else { Scope::Scored },
        };
        let puzzle = course.follow(&recipe, seed).map_err(model::Pending::from)?;
        let run = Invocation::new(&recipe.args, puzzle.text());
        Ok(Case::new(name, run, Some(puzzle.answer().into())))
    }

    fn case_from_files(&self, name: &str, input: &str, golden: &str) -> Result<Case> {
        let run = Invocation::new(&self.part.args, self.source.read(input)?);
        let mut goldens = vec![self.golden_from_file(run.answer_channel(), golden)?];
        // An interactor is given the answer file if there is one, but `bless` never writes it.
        if self.part.interactor.is_some() {
            goldens[0].path = None;
            goldens[0].bytes.get_or_insert_default();
        }
        let expect = Expect { goldens, ..Expect::default() };
        Ok(Case { expect, ..Case::new(name.to_owned(), run, None) })
    }

    /// What the suite's file at `path` says that `channel` should hold.
    pub fn golden_from_file(&self, channel: Channel, path: &str) -> Result<Golden> {
        Ok(Golden {
            channel,
            bytes: self.source.read_optional(path)?,
            path: self.source.on_disk(path),
        })
    }

    /// The golden file at `base` with the first ending that exists, or else the one for `bless`.
    fn golden_file(&self, base: &str) -> String {
        let mut existing = Vec::new();
        // Every one is read, so that the sandbox hides the folder of each that is a link.
        for ending in GOLDEN_ENDINGS {
            let path = format!("{base}.{ending}");
            if let Ok(Some(_)) = self.source.read_optional(&path) {
                existing.push(path);
            }
        }
        existing.into_iter().next().unwrap_or_else(|| format!("{base}.{}", GOLDEN_ENDINGS[0]))
    }
}

/// Whether `pattern` has one `*`, and no other wildcard.
pub fn has_only_one_star(pattern: &str) -> bool {
    pattern.matches('*').count() == 1 && !pattern.contains(['?', '[', '{', '\\'])
}
