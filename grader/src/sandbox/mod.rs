//! Runs untrusted commands.
//!
//! ```text
//! grader ──pipe──▶ supervisor ──fork──▶ command
//! ```
//!
//! A *supervisor* is this program, executed afresh. It is small and single-threaded, so it
//! can fork safely and lends no memory to what it measures. It pays once for what is slow
//! (namespaces, mounts, the seccomp filter, giving up root), then runs one command at a
//! time. Between commands it ends every descendant and restores its scratch folder, so
//! nothing passes from one to the next.
//!
//! Files travel through the pipe in both directions, so the grader never opens a path that
//! student code could have touched. A supervisor has its own session and watches the pipe:
//! however the grader dies, it sees the pipe close, ends the command and cleans up.
#![allow(unsafe_code)]

mod cell;
pub mod fair;
mod launch;
#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(target_os = "linux"))]
#[path = "portable.rs"]
mod os;
mod protocol;
mod scratch;
mod supervisor;
pub mod tools;
mod view;
mod watch;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;
use std::{env, io};

use bytes::Bytes;
use clap::ValueEnum;

use crate::model::{Ending, Execution, Layer, Limits, Pending, Tree};
use cell::Cell;
use protocol::{Command, Setup};
pub use supervisor::{SUPERVISOR_ARGUMENT, supervise};
use tools::Tools;
use view::View;
pub use view::{SYSTEM_FOLDERS, Secrets};

/// Names layers to do without, so that tests can run every fallback.
pub const DISABLE_VARIABLE: &str = "PATHGRADE_DISABLE";

/// The environment variable that holds the path of the report channel.
pub const REPORT_VARIABLE: &str = "PATHGRADE_REPORT";

/// A command, with the files that it finds in its working folder.
#[derive(Clone)]
pub struct Job {
    pub files: Tree,
    /// `./name` is one of `files`; anything else is a tool on this machine.
    pub argv: Vec<String>,
    pub stdin: Bytes,
    pub limits: Limits,
    /// Sends stderr to stdout, as for a build log.
    pub merge_stderr: bool,
    /// Environment variables to set, besides the sandbox's own.
    pub env: BTreeMap<String, String>,
    /// Opens the pipe on which a harness reports. [`REPORT_VARIABLE`] holds its path.
    pub has_report_channel: bool,
}

impl Job {
    pub fn new(
        files: &Tree,
        argv: impl IntoIterator<Item = impl Into<String>>,
        limits: Limits,
    ) -> Job {
        let argv = argv.into_iter().map(Into::into).collect();
        Job {
            files: files.clone(),
            argv,
            stdin: Bytes::new(),
            limits,
            merge_stderr: false,
            env: BTreeMap::new(),
            has_report_channel: false,
        }
    }

    pub fn stdin(self, stdin: impl Into<Bytes>) -> Job {
        Job { stdin: stdin.into(), ..self }
    }
}

/// A pool of supervisors, which any number of threads may share.
pub struct Sandbox {
    setup: Setup,
    tools: Tools,
    idle: Mutex<Vec<Cell>>,
    /// Shared by ordinary runs, and taken whole by a run that needs the machine to itself.
    floor: RwLock<()>,
    /// Why namespaces are off, if a trial of them failed.
    namespace_refusal: Option<String>,
    cpu_used: Mutex<Duration>,
}

impl Sandbox {
    /// Finds the layers that work here. `secrets` stay out of sight wherever they lie.
    pub fn new(secrets: Secrets) -> Result<Sandbox, Pending> {
        let tools = Tools::discover();
        let mut setup = Setup {
            layers: wanted_layers()?,
            view: View::new(tools.folders(), secrets),
            search_path: tools.search_path(),
            temp_folder: env::temp_dir(),
        };
        let mut namespace_refusal = None;
        let first = Cell::try_out(&setup).or_else(|refusal| {
            namespace_refusal = Some(refusal.to_string());
            setup.layers.retain(|&layer| layer != Layer::Namespaces);
            Cell::try_out(&setup)
        });
        let first = first
            .map_err(|error| Pending::fault(format!("the sandbox could not start: {error}")))?;
        setup.layers.clone_from(&first.layers);
        Ok(Sandbox {
            setup,
            tools,
            idle: Mutex::new(vec![first]),
            floor: RwLock::new(()),
            namespace_refusal,
            cpu_used: Mutex::default(),
        })
    }

    pub fn layers(&self) -> &[Layer] {
        &self.setup.layers
    }

    /// Why a layer is off, and how to get it.
    pub fn absence(&self, layer: Layer) -> Option<String> {
        let why = match (layer, &self.namespace_refusal) {
            _ if self.layers().contains(&layer) => return None,
            _ if wanted_layers().is_ok_and(|wanted| !wanted.contains(&layer)) => {
                &format!("{DISABLE_VARIABLE} names it")
            }
            (Layer::User, _) if !rustix::process::geteuid().is_root() => "only root needs it",
            _ if !cfg!(target_os = "linux") => "it needs Linux",
            (Layer::Landlock, _) => {
                "it needs Linux 5.13 or later, with `landlock` in the `lsm=` boot setting"
            }
            (Layer::Namespaces, Some(refusal)) => {
                &format!("{refusal}; an administrator can allow unprivileged user namespaces")
            }
            _ => "this kernel or container does not allow it",
        };
        Some(why.to_owned())
    }

    /// Whether student code is kept from the machine's files.
    pub fn confines_files(&self) -> bool {
        self.layers().iter().any(|layer| matches!(layer, Layer::Landlock | Layer::Namespaces))
    }

    /// By every command so far.
    pub fn cpu_used(&self) -> Duration {
        *self.cpu_used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    pub fn run(&self, job: &Job) -> Result<Execution, Pending> {
        let _shared = self.floor.read();
        self.dispatch(job, |_, run| Ok(run))
    }

    /// Waits for every other run to end, and holds new ones back until this one has.
    pub fn run_alone(&self, job: &Job) -> Result<Execution, Pending> {
        let _whole = self.floor.write();
        self.dispatch(job, |_, run| Ok(run))
    }

    /// Also returns the working folder as the command left it.
    pub fn run_and_keep(&self, job: &Job) -> Result<(Execution, Tree), Pending> {
        let _shared = self.floor.read();
        self.dispatch(job, |cell, run| match run.ending {
            Ending::Exceeded(crate::model::Limit::Disk) => Ok((run, job.files.clone())),
            _ => Ok((run, cell.save()?)),
        })
    }

    fn dispatch<T>(
        &self,
        job: &Job,
        finish: impl Fn(&mut Cell, Execution) -> io::Result<T>,
    ) -> Result<T, Pending> {
        let mut argv = job.argv.clone();
        let tool = argv.first().filter(|name| !name.starts_with("./")).cloned();
        if let Some(tool) = &tool {
            argv[0] = self.tools.find(tool)?.to_string_lossy().into_owned();
        }
        let command = Command {
            argv,
            limits: job.limits,
            merge_stderr: job.merge_stderr,
            env: job.env.clone(),
            has_report_channel: job.has_report_channel,
        };
        let attempt = |cell: Option<Cell>| {
            let mut cell = cell.map_or_else(|| Cell::start(&self.setup), Ok)?;
            let run = cell.run(&job.files, &command, &job.stdin)?;
            *self.cpu_used.lock().unwrap_or_else(PoisonError::into_inner) += run.cpu;
            let outcome = match (&run.ending, &tool) {
                (Ending::Unstartable(why), Some(tool)) => Err(Pending::missing_tool(format!(
                    "{tool} cannot be started inside the sandbox: {why}"
                ))),
                _ => Ok(finish(&mut cell, run)?),
            };
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(cell);
            io::Result::Ok(outcome)
        };
        // An earlier student may have left a scratch folder that cannot be cleared, and
        // that must not cost this one anything.
        attempt(self.take_idle(&job.files))
            .or_else(|_| attempt(None))
            .map_err(|error| Pending::fault(format!("the sandbox failed: {error}")))?
    }

    fn take_idle(&self, files: &Tree) -> Option<Cell> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        match idle.iter().position(|cell| cell.holds(files)) {
            Some(ready) => Some(idle.swap_remove(ready)),
            None => idle.pop(),
        }
    }
}

fn wanted_layers() -> Result<Vec<Layer>, Pending> {
    let mut layers = Layer::value_variants().to_vec();
    for name in
        env::var(DISABLE_VARIABLE).unwrap_or_default().split(',').filter(|name| !name.is_empty())
    {
        let off = Layer::from_str(name.trim(), true).map_err(|_| {
            let known: Vec<_> = Layer::value_variants().iter().map(|layer| layer.name()).collect();
            Pending::fault(format!(
                "{DISABLE_VARIABLE} names {name:?}, but the layers are {}",
                known.join(", ")
            ))
        })?;
        layers.retain(|&layer| layer != off);
    }
    Ok(layers)
}

/// Turns a C function's -1 into the error that it stands for.
fn checked<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}
