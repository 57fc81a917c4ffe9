//! Writes a suite's generated inputs and golden files.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use super::Referee;
use crate::build;
use crate::files::write_whole;
use crate::judge::failure;
use crate::model::{Case, Ending, Limits, Suite, fill_seed};
use crate::sandbox::{Job, Sandbox};
use crate::text::{as_utf8, decode, excerpt};

/// Runs the suite's own generators for the inputs that are not there yet. Returns how many.
pub fn write_inputs(suite: &Suite) -> Result<usize> {
    let orders: Vec<_> =
        suite.generated_inputs.iter().filter(|order| !order.path.exists()).collect();
    let mut built: Option<(&str, _)> = None;
    let sandbox = (!orders.is_empty()).then(|| Sandbox::new(Default::default())).transpose()?;
    for (order, sandbox) in orders.iter().zip(sandbox.iter().cycle()) {
        let name = order.generator.main.as_str();
        let program = match built.take() {
            Some((same, program)) if same == name => program,
            _ => build::helper(sandbox, &order.generator)?,
        };
        let limits = Limits { output: Limits::DISK, ..Limits::BUILD };
        write_whole(
            &order.path,
            printed(sandbox, &program.job(&fill_seed(&order.args, order.seed), limits))
                .context(name.to_owned())?,
        )?;
        built = Some((name, program));
    }
    Ok(orders.len())
}

/// Returns the golden files that changed. Nothing is written unless every case has an answer.
pub fn write_golden_files(suite: &Suite) -> Result<Vec<&Path>> {
    let referee = Referee::new(suite);
    let reference = match (&suite.reference, referee.assignment) {
        (Some(reference), _) => {
            let sandbox = Sandbox::new(Default::default())?;
            Some((build::helper(&sandbox, reference)?, sandbox))
        }
        (None, Some(_)) => None,
        (None, None) => {
            bail!("bless needs `reference = \"FILE\"` in assignment.toml, naming a right program")
        }
    };
    let mut answers: Vec<(&Path, Bytes, &Case)> = Vec::new();
    for (part, case) in suite.cases() {
        let Some(path) = &case.golden_path else { continue };
        let answer = reference.as_ref().map(|(program, sandbox)| {
            let job = program
                .job(suite.build.passed(&case.run.args), part.limits)
                .stdin(as_utf8(&case.run.stdin));
            printed(sandbox, &job)
                .with_context(|| format!("the reference program, on {}", case.name))
        });
        let answer = referee
            .standard(&Case {
                expect: crate::model::Expect { stdout: answer.transpose()? },
                ..case.clone()
            })?
            .golden;
        match answers.iter().find(|(earlier, ..)| earlier == path) {
            Some((_, earlier, _)) => ensure!(
                *earlier == answer,
                "two parts need different answers in {}: give each its own `inputs` and `outputs`",
                path.display()
            ),
            None => answers.push((path, answer, case)),
        }
    }
    answers.retain(|(_, answer, case)| case.expect.stdout.as_ref() != Some(answer));
    answers.iter().map(|(path, answer, _)| write_whole(path, answer).map(|()| *path)).collect()
}

fn printed(sandbox: &Sandbox, job: &Job) -> Result<Bytes> {
    let run = sandbox.run(job)?;
    if let Some(failure) = failure(&run, &job.limits) {
        bail!("{failure}");
    }
    if let Ending::Exited(status @ 1..) = run.ending {
        bail!("it exited with status {status}\n{}", excerpt(&decode(&run.stderr), 10));
    }
    Ok(run.stdout)
}
