//! Runs a suite's reference solution.

use std::sync::OnceLock;

use super::{Grader, Runner, command};
use crate::build::{CannotRun, Program};
use crate::harness::Report;
use crate::intake;
use crate::judge::{exception, failure};
use crate::model::{
    CommandTests, Execution, Expect, Failure, Golden, Invocation, Part, Pending, Reference,
    Submission, Tree,
};

/// A suite's reference, which is built when it is first needed.
pub struct ReferenceSolution {
    reference: Reference,
    /// For each part, the program that it runs.
    programs: Vec<OnceLock<Result<Program, Pending>>>,
}

impl ReferenceSolution {
    /// `None` if the suite has no reference.
    pub fn of(grader: &Grader) -> Option<ReferenceSolution> {
        let programs = grader.suite.parts.iter().map(|_| OnceLock::new()).collect();
        Some(ReferenceSolution { reference: grader.suite.reference.clone()?, programs })
    }

    /// What it does on `run`, in `part`. It may exit with any status, but it must not crash.
    pub fn run(
        &self,
        grader: &Grader,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Execution, Pending> {
        match self.run_or_crash(grader, part, run, expect)? {
            Ok(execution) => Ok(execution),
            Err(crash) => Err(Pending::fault(crash)),
        }
    }

    /// Like [`ReferenceSolution::run`], with a crash apart from a failure to run it at all.
    pub fn run_or_crash(
        &self,
        grader: &Grader,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Result<Execution, Failure>, Pending> {
        let program = self.program(grader, part)?;
        let args = grader.suite.build.passed(&run.args).to_vec();
        let mut limits = part.limits;
        if let Some(time) = grader.suite.build.harness.as_ref().and_then(|harness| harness.time) {
            limits.time = limits.time.max(time);
        }
        let job = program.case_job(&Invocation { args, ..run.clone() }, expect, limits);
        let mut execution = grader.sandbox.run(&job)?;
        if program.is_harnessed() {
            Report::of_program(&mut execution);
        }
        let crash = failure(&execution, &limits)
            .or_else(|| exception::uncaught(&execution, &program.files))
            .or_else(|| exception::rust_panic(&execution, &program.files));
        Ok(crash.map_or(Ok(execution), Err))
    }

    /// The names of the tests that a part's command reports for it.
    pub fn list_tests(
        &self,
        grader: &Grader,
        part: &Part,
        tests: &CommandTests,
    ) -> Result<Vec<String>, Pending> {
        let submission = self.as_submission(grader);
        command::list_tests(&Runner::new(grader, &submission), tests, part.limits).map_err(as_fault)
    }

    /// The program that it has for `part`.
    pub fn program(&self, grader: &Grader, part: &Part) -> Result<&Program, Pending> {
        // Parts that run the same program share its build.
        let place = grader.suite.parts.iter().position(|other| other.program == part.program);
        let program =
            self.programs[place.unwrap_or_default()].get_or_init(|| self.build(grader, part));
        program.as_ref().map_err(Pending::clone)
    }

    fn build(&self, grader: &Grader, part: &Part) -> Result<Program, Pending> {
        if let Reference::File(source) = &self.reference {
            if let Some(name) = &part.program {
                return Err(Pending::fault(format!("it must be a folder that has {name} too")));
            }
            if grader.suite.build.added_language(&source.main).is_none() {
                return grader.outside_program(source).program();
            }
        }
        let submission = self.as_submission(grader);
        Runner::new(grader, &submission).for_part(part).program().cloned().map_err(as_fault)
    }

    fn as_submission(&self, grader: &Grader) -> Submission {
        let files: &Tree = match &self.reference {
            Reference::File(source) => &source.files,
            Reference::Folder(files) => files,
        };
        intake::from_files("reference", files.clone(), &grader.suite.build)
    }
}

/// `golden`, with what the reference's run put on its channel.
pub fn answered(golden: &Golden, execution: &Execution) -> Result<Golden, Pending> {
    let channel = &golden.channel;
    let bytes = channel
        .of(execution)
        .ok_or_else(|| Pending::fault(format!("it did not write {channel}")))?;
    Ok(Golden { bytes: Some(bytes), ..golden.clone() })
}

fn as_fault(error: CannotRun) -> Pending {
    match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(failure) => Pending::fault(failure),
    }
}
