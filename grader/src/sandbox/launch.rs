//! Starts one command, with its own limits and restrictions.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::os::Confinement;
use super::protocol::Command;
use super::scratch::Scratch;
use crate::model::{Ending, Execution, Layer, Limits};

/// Marks a failure between fork and exec as ours. Exec itself never gives this error.
const SETUP_FAILED: i32 = libc::ECANCELED;

pub struct Process {
    pub pid: Pid,
    pub started: Instant,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
    pub report: Option<PipeReader>,
}

pub struct Launcher {
    confinement: Arc<Confinement>,
    limited: bool,
    search_path: OsString,
}

impl Launcher {
    pub fn new(confinement: Confinement, layers: &[Layer], search_path: OsString) -> Launcher {
        Launcher {
            confinement: Arc::new(confinement),
            limited: layers.contains(&Layer::Limits),
            search_path,
        }
    }

    /// The inner error is the whole story of a file that the kernel would not execute.
    pub fn launch(
        &self,
        command: &Command,
        stdin: File,
        scratch: &Scratch,
    ) -> io::Result<Result<Process, Execution>> {
        let (program, args) = command.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let (stdout, stdout_writer) = io::pipe()?;
        let (stderr, stderr_writer) = io::pipe()?;
        let mut child = process::Command::new(program);
        child
            .args(args)
            .current_dir(scratch.work())
            .env_clear()
            .env("PATH", &self.search_path)
            .env("HOME", scratch.temp())
            .env("TMPDIR", scratch.temp())
            .env("PATHGRADE_SANDBOX", "1")
            .env("LANG", "C.UTF-8")
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .envs(&command.env)
            .stdin(stdin)
            .stderr(if command.merge_stderr { stdout_writer.try_clone()? } else { stderr_writer })
            .stdout(stdout_writer)
            .process_group(0);
        let (report, report_writer) =
            command.has_report_channel.then(io::pipe).transpose()?.unzip();
        if let Some(writer) = &report_writer {
            // The command inherits it. Only one command runs at a time, so no other can.
            rustix::io::fcntl_setfd(writer, rustix::io::FdFlags::empty())?;
            child.env(super::REPORT_VARIABLE, format!("/dev/fd/{}", writer.as_raw_fd()));
        }
        let (confinement, limits, limited) =
            (self.confinement.clone(), command.limits, self.limited);
        let restrict = move || {
            apply_limits(limits, limited.then(|| confinement.process_ceiling(limits.processes)))?;
            confinement.restrict_child()
        };
        // SAFETY: the supervisor has one thread, so the child may do anything before exec.
        unsafe {
            child.pre_exec(move || {
                restrict().map_err(|_| io::Error::from_raw_os_error(SETUP_FAILED))
            })
        };
        let started = Instant::now();
        match child.spawn() {
            Ok(child) => {
                Ok(Ok(Process { pid: Pid::from_child(&child), started, stdout, stderr, report }))
            }
            Err(error) => match error.raw_os_error() {
                Some(libc::ENOENT | libc::ENOEXEC | libc::EACCES | libc::ELOOP | libc::ENOTDIR) => {
                    Ok(Err(Execution {
                        ending: Ending::Unstartable(error.to_string()),
                        stdout: Bytes::new(),
                        stderr: Bytes::new(),
                        report: Bytes::new(),
                        cpu: Duration::ZERO,
                        wall: Duration::ZERO,
                        peak_memory: 0,
                    }))
                }
                _ => Err(io::Error::other(format!("a command could not be set up: {error}"))),
            },
        }
    }
}

/// The watcher enforces the real limits. These are backstops for the gaps between its looks.
/// There is none on address space, which would break the JVM, valgrind and the sanitizers.
fn apply_limits(limits: Limits, process_ceiling: Option<u64>) -> io::Result<()> {
    lower(Resource::Core, 0)?;
    lower(Resource::Cpu, limits.time.as_secs() + 2)?;
    lower(Resource::Nofile, 512)?;
    // macOS refuses a stack of more than about 64 MiB, and keeps its default.
    let _ = lower(Resource::Stack, limits.stack);
    if let Some(processes) = process_ceiling {
        lower(Resource::Fsize, Limits::DISK)?;
        lower(Resource::Nproc, processes)?;
    }
    Ok(())
}

fn lower(resource: Resource, wanted: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(wanted, |ceiling| ceiling.min(wanted)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
