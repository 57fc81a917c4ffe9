//! Hands jobs to Slurm. Each is one `srun`, which gets all that it needs on stdin and prints a record.
//!
//! So a node needs only this program at the same path. It never opens the store, since SQLite's
//! locks cannot be trusted across machines.

use std::io::{Read, Seek, Write};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::LiveCourse;
use super::assignment::new_pipeline;
use super::job::{Job, Stage, Task, is_unfinished};
use super::queue::Worker;
use crate::panics::without_panic;
use crate::roster::StoredWork;
use crate::score::Subject;
use crate::store::Store;
use crate::workflow::batch::{Settings, grading};
use engine::grade::hash_of_this_program;
use engine::problem::Catalog;
use model::text::{clip, decode};
use model::{Patch, Record};

/// The subcommand that does one job.
pub const NODE_ARGUMENT: &str = "grade-for-server";
/// The variable that has the OpenID Connect client's secret. No node gets it.
pub const SECRET_VARIABLE: &str = "PATHGRADE_CLIENT_SECRET";

/// A job that waits longer than this for a node goes back to the server's queue.
const IMMEDIATE: &str = "--immediate=20";
const REST_AFTER_FAILURE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Parcel {
    grader_hash: String,
    /// The server's compilers and interpreters.
    tools: String,
    settings: Settings,
    suite_hash: String,
    student: String,
    work: StoredWork,
    patch: Option<Patch>,
    stage: Stage,
    record: Option<Record>,
    /// Those of the suite and the work, in base64.
    files: Vec<String>,
}

/// Fails unless Slurm's client is there.
pub fn check() -> Result<()> {
    let found = Command::new("srun").arg("--version").output();
    ensure!(found.is_ok_and(|it| it.status.success()), "--slurm needs a working `srun` on PATH");
    Ok(())
}

impl LiveCourse {
    /// Does jobs on the cluster until the process ends.
    pub(super) fn work_on_cluster(&self) {
        loop {
            let ticket = self.queue.take(Worker::Cluster);
            let sent = without_panic(|| {
                let Some(task) = ticket.job.task()? else { return Ok(None) };
                send(&ticket.job, &task).map(|record| Some((task, record)))
            });
            match sent.map_err(anyhow::Error::msg).flatten() {
                // Whatever a node lacks, this machine may have.
                Ok(Some((task, record)))
                    if task.stage == Stage::Grade && is_unfinished(&record) =>
                {
                    self.queue.put_back(&ticket.key);
                }
                Ok(done) => {
                    let saved = done.iter().try_for_each(|(task, it)| ticket.job.save(task, it));
                    self.log.note(format!(
                        "{}: {}: back from Slurm",
                        ticket.assignment, ticket.student
                    ));
                    self.finish(ticket, saved.map(|()| done));
                }
                Err(error) => {
                    self.queue.put_back(&ticket.key);
                    self.log.warn(format!("Slurm did not do a job, so it is done here: {error:#}"));
                    sleep(REST_AFTER_FAILURE);
                }
            }
        }
    }
}

fn send(job: &Job, task: &Task) -> Result<Record> {
    let store = &job.assignment().store;
    let settings = task.run.settings.at(&store.folder)?;
    let settings = Settings { roster: None, groups: None, times: None, ..settings };
    let hashes = settings.copied_files().chain(task.work.files.values());
    let files =
        hashes.map(|hash| Ok(BASE64_STANDARD.encode(store.read(|facts| facts.file(hash))?)));
    let parcel = Parcel {
        files: files.collect::<Result<_>>()?,
        grader_hash: hash_of_this_program()?,
        tools: task.pipeline.grader.sandbox.tools().versions().to_owned(),
        settings,
        suite_hash: task.run.suite_hash.clone(),
        student: task.subject.student.clone(),
        work: task.work.clone(),
        patch: task.subject.patch.clone(),
        stage: task.stage,
        record: task.record.clone(),
    };
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(&serde_json::to_vec(&parcel)?)?;
    stdin.rewind()?;
    let ran = Command::new("srun")
        .args(["--job-name=pathgrade", "--ntasks=1", "--quiet", "--chdir=/", IMMEDIATE])
        .arg(std::env::current_exe()?)
        .arg(NODE_ARGUMENT)
        .env_remove(SECRET_VARIABLE)
        .stdin(stdin)
        .output()
        .context("cannot start srun")?;
    ensure!(ran.status.success(), "{}", clip(decode(&ran.stderr).trim(), 400));
    serde_json::from_slice(&ran.stdout).context("it printed no record")
}

/// Does the job that a server sent, and returns its record.
pub fn on_node(catalog: &'static Catalog, input: impl Read) -> Result<Record> {
    let parcel: Parcel = serde_json::from_reader(std::io::BufReader::new(input))?;
    ensure!(parcel.grader_hash == hash_of_this_program()?, "this node has another grader");
    let store = Store::frozen(&parcel.settings.folder, |store| {
        let mut files = parcel.files.iter();
        store.write(|facts| {
            files.try_for_each(|it| facts.add_file(&BASE64_STANDARD.decode(it)?).map(drop))
        })
    })?;
    let suite = parcel.settings.load_suite(catalog, &store)?;
    let pipeline = new_pipeline(catalog, suite, &parcel.settings, &parcel.suite_hash)?;
    let tools = pipeline.grader.sandbox.tools().versions();
    ensure!(
        *tools == parcel.tools,
        "this node has other compilers, which could give another grade"
    );
    let subject = Subject { student: parcel.student, work: String::new(), patch: parcel.patch };
    let work = grading::submission(&store, &parcel.work, &subject)?;
    Ok(parcel.stage.perform(&pipeline, work, parcel.record))
}
