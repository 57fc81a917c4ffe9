//! Runs many short jobs. Those in Python share one interpreter, which forks for each.
//!
//! A program can tamper with the other runs of its batch. So these runs only choose what to try,
//! and never decide a score.

use std::collections::BTreeMap;
use std::time::Duration;

use engine::build::{CALL_FILE, SHIM_FOLDER};
use model::{Ending, Execution, Limits, MIB, Tree, join};
use rayon::prelude::*;
use sandbox::{Job, Sandbox};
use serde::{Deserialize, Serialize};

/// How many runs share an interpreter.
const BATCH: usize = 32;

/// Each text has one character for each byte.
#[derive(Serialize)]
struct Request<'a> {
    argv: &'a [String],
    env: &'a BTreeMap<String, String>,
    stdin: String,
    /// The files that are not the same in every run.
    files: BTreeMap<&'a str, String>,
    seconds: f64,
    most_bytes: u64,
}

#[derive(Deserialize)]
struct Reply {
    /// Negative for a signal.
    status: i32,
    stdout: String,
    stderr: String,
}

/// What each job did. `None` where the sandbox could not run one.
pub fn run_all(sandbox: &Sandbox, jobs: &[Job]) -> Vec<Option<Execution>> {
    let alone = |job: &Job| sandbox.run(job).ok();
    if jobs.len() < 3 || !jobs.iter().all(can_share) {
        return jobs.par_iter().map(alone).collect();
    }
    let batches = jobs.par_chunks(BATCH).flat_map_iter(|batch| {
        let mut done = Vec::from_iter(together(sandbox, batch).into_iter().flatten().map(Some));
        // A run that passes a limit of the sandbox ends its whole batch.
        done.extend(batch[done.len()..].iter().map(alone));
        done
    });
    batches.collect()
}

fn can_share(job: &Job) -> bool {
    matches!(&job.argv[..], [tool, script, ..] if tool == "python3" && script.ends_with(".py"))
        && job.collects.is_empty()
        // A harness reports on a channel of its own, which a batch has not got. A call's driver does not.
        && (!job.has_report_channel || job.files.get(CALL_FILE).is_some())
}

/// The runs of the first few `jobs`, which is usually all of them.
fn together(sandbox: &Sandbox, jobs: &[Job]) -> Option<Vec<Execution>> {
    let first = &jobs[0];
    let is_shared = |path: &str| jobs.iter().all(|it| it.files.get(path) == first.files.get(path));
    let mut requests = Vec::new();
    for job in jobs {
        let own_files = job.files.files().filter(|(path, _)| !is_shared(path));
        requests.push(Request {
            argv: &job.argv[1..],
            env: &job.env,
            stdin: as_text(&job.stdin),
            files: own_files.map(|(path, bytes)| (path, as_text(bytes))).collect(),
            seconds: job.limits.time.as_secs_f64(),
            most_bytes: job.limits.output,
        });
    }
    let (script, list) = (join(SHIM_FOLDER, "pathgrade_batch.py"), join(SHIM_FOLDER, "runs.json"));
    let mut files = first.files.clone();
    files.insert(&script, include_str!("batch.py"));
    files.insert(&list, serde_json::to_vec(&requests).ok()?);
    let time = jobs.iter().map(|job| job.limits.time).sum::<Duration>();
    let limits = Limits { time, output: 64 * MIB, ..first.limits };
    let whole = sandbox.run(&Job::new(&files, ["python3", &script, &list], limits)).ok()?;

    let lines = whole.stdout.split(|&byte| byte == b'\n').take(jobs.len());
    let replies = lines.map_while(|line| serde_json::from_slice::<Reply>(line).ok());
    let execution = |Reply { status, stdout, stderr }| Execution {
        ending: if status < 0 { Ending::Signalled(-status) } else { Ending::Exited(status) },
        stdout: as_bytes(&stdout).into(),
        stderr: as_bytes(&stderr).into(),
        report: Default::default(),
        written: Tree::default(),
        ..whole.clone()
    };
    Some(replies.map(execution).collect())
}

fn as_text(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| char::from(byte)).collect()
}

fn as_bytes(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}
