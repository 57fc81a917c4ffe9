//! A program that comes with a suite, such as a checker, a validator or a generator.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::failure;
use crate::build::{self, Program};
use model::text::{clip, decode, excerpt, one_line};
use model::{Ending, Execution, Invocation, Limits, Pending, Suite, SuiteProgram, Tree, fill_seed};
use sandbox::{Sandbox, Secrets};

/// The status with which a Kattis validator accepts an input.
const KATTIS_VALID: i32 = 42;
/// Python's errors for a mistake in the program itself.
const OWN_BUGS: [&str; 5] =
    ["NameError", "ModuleNotFoundError", "ImportError", "SyntaxError", "IndentationError"];

/// A sandbox that starts when it is first needed. Clones share it.
#[derive(Clone)]
pub struct LazySandbox {
    secrets: Secrets,
    tools: Vec<String>,
    started: Arc<OnceLock<Result<Arc<Sandbox>, Pending>>>,
}

impl LazySandbox {
    /// A sandbox that will hide `secrets`, and show the tools that `suite` uses.
    pub fn new(secrets: Secrets, suite: &Suite) -> LazySandbox {
        LazySandbox { secrets, tools: suite.tools(), started: Arc::default() }
    }

    /// The sandbox, started now if it was not yet.
    pub fn get(&self) -> Result<Arc<Sandbox>, Pending> {
        let started = self
            .started
            .get_or_init(|| Sandbox::with_tools(self.secrets.clone(), &self.tools).map(Arc::new));
        started.clone()
    }
}

/// An instructor's program, which is built when it is first run.
#[derive(Clone)]
pub struct OutsideProgram {
    source: SuiteProgram,
    limits: Limits,
    sandbox: LazySandbox,
    built: Arc<OnceLock<Result<Program, Pending>>>,
}

/// Why a validator does not allow an input.
pub struct Objection {
    pub why: String,
    /// Whether it crashed or hung, and so gave no verdict.
    pub is_crash: bool,
}

impl OutsideProgram {
    /// A program that runs under the limits of a build.
    pub fn new(source: &SuiteProgram, sandbox: &LazySandbox) -> OutsideProgram {
        OutsideProgram {
            source: source.clone(),
            limits: Limits::BUILD,
            sandbox: sandbox.clone(),
            built: Arc::default(),
        }
    }

    /// The same program under other limits. The two share one build.
    pub fn with_limits(&self, limits: Limits) -> OutsideProgram {
        OutsideProgram { limits, ..self.clone() }
    }

    /// Runs it once, and returns its working folder too.
    pub fn run(&self, run: &Invocation) -> Result<(Execution, Tree), Pending> {
        self.run_as(&self.program()?, run)
    }

    pub fn program(&self) -> Result<Program, Pending> {
        let sandbox = self.sandbox.get()?;
        self.built.get_or_init(|| build::suite_program(&sandbox, &self.source)).clone()
    }

    /// Like [`OutsideProgram::run`], for a changed copy of the built program.
    pub(super) fn run_as(
        &self,
        program: &Program,
        run: &Invocation,
    ) -> Result<(Execution, Tree), Pending> {
        self.sandbox.get()?.run_and_keep(&program.job(run, self.limits))
    }

    /// As a validator with these `args`: why `input` is not valid. `None` if it is valid.
    pub fn objection(
        &self,
        args: &[String],
        input: &Invocation,
    ) -> Result<Option<Objection>, Pending> {
        let (execution, _) = self.run(&Invocation { args: args.to_vec(), ..input.clone() })?;
        if let Ending::Exited(0 | KATTIS_VALID) = execution.ending {
            return Ok(None);
        }
        let said = decode(&execution.stderr) + &decode(&execution.stdout);
        let last_line = said.trim().lines().next_back().unwrap_or("it gives no reason");
        // A failed assertion or a number that cannot be read is a verdict on the input. These are not.
        let is_crash = match execution.ending {
            Ending::Exited(_) => OWN_BUGS.iter().any(|name| last_line.starts_with(name)),
            Ending::Signalled(_) => !said.contains("ssertion") && !said.contains("terminat"),
            _ => true,
        };
        Ok(Some(Objection { why: one_line(&clip(last_line, 200)), is_crash }))
    }

    /// As a generator: what it prints, with `{seed}` filled in in `args`. It must exit with status 0.
    pub fn generate(&self, args: &[String], seed: u64) -> Result<Bytes, Pending> {
        let (execution, _) = self.run(&Invocation::new(&fill_seed(args, seed), Bytes::new()))?;
        if let Some(failure) = failure(&execution, &self.limits) {
            return Err(Pending::fault(failure));
        }
        if let Ending::Exited(status @ 1..) = execution.ending {
            let stderr = excerpt(&decode(&execution.stderr), 10);
            return Err(Pending::fault(format!("it exited with status {status}\n{stderr}")));
        }
        Ok(execution.stdout)
    }
}
