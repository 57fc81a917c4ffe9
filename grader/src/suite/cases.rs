//! A part's cases: files in our naming, files in the instructor's, and generated ones.

use anyhow::{Context, Result, bail, ensure};

use super::home::{SuiteSource, fixed_folder};
use super::settings::{GenerateSettings, PartSettings};
use crate::courses::Course;
use crate::model::{Case, Expect, GeneratedInput, Invocation, extension, fingerprint, stem};
use crate::problem::{Recipe, Scope};

pub struct CaseReader<'a> {
    pub home: &'a SuiteSource,
    pub part: &'a PartSettings,
    pub assignment: Option<&'static dyn Course>,
    pub seed: u64,
}

impl CaseReader<'_> {
    fn case(&self, name: &str, input: &str, golden: &str) -> Result<Case> {
        Ok(Case {
            name: name.to_owned(),
            run: Invocation::new(&self.part.args, self.home.read(input)?),
            expect: Expect { stdout: self.home.read_if_there(golden)? },
            golden_path: self.home.on_disk(golden),
        })
    }

    /// `cases`: each input beside its `.out`, or the `.ans` of a Kattis package.
    pub fn listed(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for pattern in self.part.cases.iter() {
            for input in self.home.matching(pattern)? {
                let ending = extension(&input);
                ensure!(ending != "out", "{pattern:?} matches {input}, which is a golden file");
                let bare = input[..input.len() - ending.len()].trim_end_matches('.');
                let mut goldens = ["out", "OUT", "ans"].map(|ending| format!("{bare}.{ending}"));
                goldens.sort_by_key(|path| !matches!(self.home.read_if_there(path), Ok(Some(_))));
                let name = bare[fixed_folder(pattern).len()..].trim_start_matches('/');
                cases.push(self.case(name, &input, &goldens[0])?);
            }
        }
        Ok(cases)
    }

    /// `inputs` and `outputs`: two patterns whose `*` stands for the same text.
    pub fn own(&self) -> Result<Vec<Case>> {
        let (inputs, outputs) = match (&self.part.inputs, &self.part.outputs) {
            (Some(inputs), Some(outputs)) => (inputs, outputs),
            (None, None) => return Ok(Vec::new()),
            _ => bail!("`inputs` and `outputs` go together"),
        };
        let is_simple = |pattern: &str| {
            pattern.matches('*').count() == 1 && !pattern.contains(['?', '[', '{', '\\'])
        };
        ensure!(
            is_simple(inputs) && is_simple(outputs),
            "`inputs` and `outputs` each need one `*`"
        );
        let (before, after) = inputs.split_once('*').unwrap_or_default();
        let case = |input: &String| {
            let star = input.get(before.len()..input.len() - after.len()).unwrap_or_default();
            let name = if after.contains('/') { star } else { stem(input) };
            self.case(name, input, &outputs.replace('*', star))
        };
        self.home.matching(inputs)?.iter().map(case).collect()
    }

    /// `generate`: made now by a built-in assignment, or by the suite's own program on `bless`.
    pub fn generated(&self, orders: &mut Vec<GeneratedInput>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        let each = self.part.generate.iter().flat_map(|order| (0..order.count).map(move |_| order));
        for (number, order) in (1u32..).zip(each) {
            let digest = fingerprint(&(self.seed, self.part.name.get_ref(), number));
            // 31 bits, which every language's generator can be seeded with.
            let seed = u64::from_str_radix(&digest[..8], 16)? >> 1;
            let name = format!("random-{number}");
            let Some(program) = &order.program else {
                cases.push(self.built_in(name, order, seed)?);
                continue;
            };
            ensure!(order.size.is_none() && order.style.is_none(), "{program} takes `args` only");
            let generator = self.home.helper(program)?;
            let args: Vec<_> =
                order.args.iter().map(|arg| arg.replace("{seed}", &seed.to_string())).collect();
            ensure!(args != order.args, "the `args` of {program} need a {{seed}}");
            // The name changes with the order, so a stale input is never taken for a fresh one.
            let version = &fingerprint(&(generator.files.get(&generator.main), &args))[..8];
            let [input, golden] =
                ["in", "out"].map(|end| format!("generated/{name}-{version}.{end}"));
            let path = self.home.on_disk(&input).context("a built-in suite runs no generator")?;
            if path.exists() {
                cases.push(self.case(&name, &input, &golden)?);
            }
            orders.push(GeneratedInput { path, generator, args });
        }
        Ok(cases)
    }

    fn built_in(&self, name: String, order: &GenerateSettings, seed: u64) -> Result<Case> {
        let assignment =
            self.assignment.context("`generate` needs a `program` under this judge")?;
        let recipe = Recipe {
            size: order.size.context("`generate` needs a `size`")?,
            style: order.style.clone().unwrap_or_else(|| assignment.styles()[0].to_owned()),
            args: self.part.args.clone(),
            scope: if self.part.advisory { Scope::Advisory } else { Scope::Scored },
        };
        let problem = assignment.follow(&recipe, seed)?;
        let run = Invocation::new(&recipe.args, problem.text());
        let expect = Expect { stdout: Some(problem.answer().into()) };
        Ok(Case { name, run, expect, golden_path: None })
    }
}
