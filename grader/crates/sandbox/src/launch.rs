//! Starts one command, with its own environment, limits and restrictions.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::os::Confinement;
use super::running::RunningCommand;
use super::scratch::Scratch;
use super::{Job, REPORT_VARIABLE};
use model::{Ending, Execution, Layer, Limits};

/// Marks a failure between fork and exec as the sandbox's own. `exec` never gives this error.
const SETUP_FAILED: i32 = libc::ECANCELED;

/// How many files a command may have open.
pub const OPEN_FILES: u64 = 512;

/// The result of trying to start a command.
pub enum Launch {
    Started(Box<RunningCommand>),
    /// `exec` failed, so there is no output to report.
    ExecFailed(Box<Execution>),
}

/// Starts the commands of one supervisor.
pub struct Launcher {
    restrictions: Arc<Restrictions>,
    variables: Variables,
}

impl Launcher {
    /// `layers` are those that took effect. Every command gets `variables`.
    pub fn new(confinement: Confinement, layers: &[Layer], variables: Variables) -> Launcher {
        let has_limits_layer = layers.contains(&Layer::Limits);
        let restrictions = Arc::new(Restrictions { confinement, has_limits_layer });
        Launcher { restrictions, variables }
    }

    /// Starts `job` in the scratch folder. An error is the sandbox's, never the command's.
    ///
    /// With `other_stdout`, the command prints there, and its output is not collected.
    ///
    /// Our copy of each pipe's writing end is closed on return, so a pipe reaches its end when
    /// the command and its descendants have exited.
    pub fn launch(
        &self,
        job: &Job,
        stdin: OwnedFd,
        other_stdout: Option<OwnedFd>,
        scratch: &Scratch,
    ) -> io::Result<Launch> {
        let (program, args) = job.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let (stdout, stdout_writer) = io::pipe()?;
        let (stderr, stderr_writer) = io::pipe()?;
        let mut child = process::Command::new(program);
        child
            .args(args)
            .current_dir(scratch.work_folder())
            .env_clear()
            .envs(&self.variables)
            .envs(&job.env)
            .stdin(stdin)
            .stderr(if job.merge_stderr { stdout_writer.try_clone()? } else { stderr_writer })
            .stdout(other_stdout.unwrap_or(stdout_writer.into()))
            .process_group(0);
        // The writing end has to stay open until the fork.
        let channel = job.has_report_channel.then(|| open_report_channel(&mut child));
        let (report, _report_writer) = channel.transpose()?.unzip();
        self.restrict_before_exec(&mut child, job.limits);

        let started = Instant::now();
        match child.spawn() {
            Ok(child) => {
                let pid = Pid::from_child(&child);
                let escort =
                    self.restrictions.confinement.release_child(pid, job.is_launcher, scratch)?;
                let pipes = [Some(stdout), Some(stderr), report];
                Ok(Launch::Started(Box::new(RunningCommand::new(
                    job, pid, started, pipes, escort,
                )?)))
            }
            Err(error) if is_not_executable(&error) => {
                Ok(Launch::ExecFailed(Box::new(unstartable(&error))))
            }
            Err(error) => Err(io::Error::other(format!("a command could not be set up: {error}"))),
        }
    }

    fn restrict_before_exec(&self, child: &mut process::Command, limits: Limits) {
        let restrictions = Arc::clone(&self.restrictions);
        // SAFETY: the supervisor has one thread, so the child may do anything before exec.
        unsafe {
            child.pre_exec(move || {
                restrictions.apply(limits).map_err(|_| io::Error::from_raw_os_error(SETUP_FAILED))
            });
        }
    }
}

/// Makes a pipe whose writing end `child` inherits, and puts that end's path in its environment.
///
/// The path works under every layer. It leads through `/proc/self/fd` to a pipe that belongs to
/// the command's own user, and Landlock does not restrict pipes.
fn open_report_channel(child: &mut process::Command) -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    // This clears close-on-exec. Only one command runs at a time, so no other can inherit it.
    fcntl_setfd(&writer, FdFlags::empty())?;
    child.env(REPORT_VARIABLE, format!("/dev/fd/{}", writer.as_raw_fd()));
    Ok((reader, writer))
}

/// Whether `exec` failed because the file is missing or is not a program.
fn is_not_executable(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(libc::ENOENT | libc::ENOEXEC | libc::EACCES | libc::ELOOP | libc::ENOTDIR)
    )
}

fn unstartable(error: &io::Error) -> Execution {
    Execution {
        ending: Ending::Unstartable(error.to_string()),
        stdout: Bytes::new(),
        stderr: Bytes::new(),
        report: Bytes::new(),
        cpu: Duration::ZERO,
        written: Default::default(),
        wall: Duration::ZERO,
        peak_memory: 0,
        waits: None,
        refusal: None,
    }
}

/// What each child applies to itself between fork and exec.
struct Restrictions {
    confinement: Confinement,
    has_limits_layer: bool,
}

impl Restrictions {
    fn apply(&self, limits: Limits) -> io::Result<()> {
        self.set_resource_limits(limits)?;
        self.confinement.restrict_child()
    }

    /// The watcher enforces the real limits. These cover the time between two of its samples.
    /// There is none on address space, which would break the JVM, valgrind and the sanitizers.
    fn set_resource_limits(&self, limits: Limits) -> io::Result<()> {
        set_resource_limit(Resource::Core, 0)?;
        // The kernel samples CPU time, and on a busy machine counts far more than was used.
        set_resource_limit(Resource::Cpu, 4 * limits.time.as_secs() + 4)?;
        set_resource_limit(Resource::Nofile, OPEN_FILES)?;
        // macOS refuses a stack of more than about 64 MiB, and keeps its default.
        let _ = set_resource_limit(Resource::Stack, limits.stack);
        if self.has_limits_layer {
            set_resource_limit(Resource::Fsize, Limits::DISK)?;
            set_resource_limit(Resource::Nproc, self.confinement.max_tasks(limits.processes))?;
        }
        Ok(())
    }
}

/// Sets the soft and the hard limit to `wanted`, or to the present hard limit if that is lower.
fn set_resource_limit(resource: Resource, wanted: u64) -> io::Result<()> {
    let limit = match getrlimit(resource).maximum {
        Some(hard_limit) => hard_limit.min(wanted),
        None => wanted,
    };
    Ok(setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?)
}

/// Environment variables, by name.
pub type Variables = BTreeMap<String, OsString>;

const FIXED_VARIABLES: [(&str, &str); 6] = [
    ("PATHGRADE_SANDBOX", "1"),
    ("LANG", "C.UTF-8"),
    ("TZ", "UTC"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    // Without these, the order of a set or a hash table differs from run to run.
    ("PYTHONHASHSEED", "0"),
    ("PERL_HASH_SEED", "0"),
];

/// The environment is padded to a multiple of this many bytes.
const PADDED_SIZE: usize = 4096;

/// The tools' variables, and the sandbox's own. `home` is the command's temporary folder.
pub fn variables_for_commands(tool_variables: Variables, home: &Path) -> Variables {
    let mut variables = tool_variables;
    for name in ["HOME", "TMPDIR"] {
        variables.insert(name.to_owned(), home.into());
    }
    for (name, value) in FIXED_VARIABLES {
        variables.insert(name.to_owned(), value.into());
    }
    // The stack starts below the environment, so a longer PATH would move every local variable.
    let size: usize = variables.iter().map(|(name, value)| name.len() + value.len()).sum();
    let padding = "x".repeat(PADDED_SIZE - size % PADDED_SIZE);
    variables.insert("PATHGRADE_PADDING".to_owned(), padding.into());
    variables
}
