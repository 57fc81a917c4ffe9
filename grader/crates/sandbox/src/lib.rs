//! Runs an untrusted command within its limits. All of pathgrade's `unsafe` code is here.
//!
//! It never knows what a suite is, or whether an output is right.
//!
//! ```text
//! grader ──pipe──▶ supervisor ──fork──▶ command
//! ```
//!
//! A *supervisor* is a new process of this same program. It has one thread, so it can fork
//! safely. It is small, so it adds little to the memory that it measures. It does the slow steps
//! once (namespaces, mounts, the seccomp filter, giving up root), then runs one command at a
//! time. Between commands it ends every descendant and restores its scratch folder, so
//! nothing passes from one command to the next.
//!
//! While a command runs, its supervisor holds it to its limits (`supervisor.rs`), decides the
//! system calls that a filter cannot (`linux/broker.rs`), and traces a script to see a crash behind
//! it (`linux/launchers.rs`). The grader then asks whether the machine was at fault (`machine.rs`).
//!
//! Files travel through the pipe in both directions, so the grader never opens a path that
//! student code could have touched. A supervisor has its own session and watches the pipe:
//! however the grader dies, it sees the pipe close, ends the command and cleans up.
#![allow(unsafe_code)]

mod closed_stdout;
mod dialogue;
pub mod fair;
mod handle;
mod job;
mod launch;
mod machine;
#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(target_os = "linux"))]
#[path = "portable.rs"]
mod os;
mod pacer;
mod peer;
mod protocol;
mod running;
mod scratch;
mod supervisor;
pub mod tools;
mod view;

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;
use std::{env, io};

use rustix::process::geteuid;

pub use closed_stdout::stdout_was_closed;
pub use dialogue::{Dialogue, Speaker, Worker};
use handle::{Pool, SupervisorHandle};
pub use job::{JAVA_OPTIONS_VARIABLE, Job, REPORT_VARIABLE};
use machine::Machine;
use model::{Ending, Execution, Layer, Limit, Limits, Pending, Tree};
use protocol::Setup;
pub use supervisor::{SUPERVISOR_ARGUMENT, supervise};
use tools::Tools;
use view::View;
pub use view::{SYSTEM_FOLDERS, Secrets};

/// The environment variable that lists layers to turn off, so that tests can run every fallback.
const DISABLE_VARIABLE: &str = "PATHGRADE_DISABLE";

/// The signals that a program gets for a fault of its own.
const CRASH_SIGNALS: [i32; 7] = [
    libc::SIGSEGV,
    libc::SIGABRT,
    libc::SIGFPE,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGTRAP,
    libc::SIGSYS,
];

/// A pool of supervisors, which any number of threads may share.
pub struct Sandbox {
    setup: Setup,
    tools: Tools,
    machine: Machine,
    /// What the supervisors say about their layers.
    remarks: Vec<String>,
    idle: Mutex<Pool>,
    /// An ordinary run holds this for reading. A run that must be alone holds it for writing.
    run_lock: RwLock<()>,
    /// Why namespaces are off, if a test of them failed.
    namespace_error: Option<String>,
    cpu_used: Mutex<Duration>,
}

/// Whether a caller wants the working folder back after a run.
#[derive(Clone, Copy, PartialEq)]
enum FilesAfterRun {
    Discard,
    Keep,
}

impl Sandbox {
    /// Finds the layers that work here. `secrets` are hidden from commands, wherever they are.
    pub fn new(secrets: Secrets) -> Result<Sandbox, Pending> {
        Sandbox::with_tools(secrets, &[])
    }

    /// Like [`Sandbox::new`], where commands may also use the programs on `PATH` with these names.
    pub fn with_tools(secrets: Secrets, names: &[String]) -> Result<Sandbox, Pending> {
        let tools = Tools::discover(&secrets.paths, names);
        let mut setup = Setup {
            layers: wanted_layers()?,
            view: View::new(tools.folders(), secrets),
            tool_variables: tools.variables(),
            temp_folder: env::temp_dir(),
            peer: None,
        };
        let mut namespace_error = None;
        let mut started = SupervisorHandle::start_and_test(&setup);
        if let Err(error) = &started {
            namespace_error = Some(error.to_string());
            setup.layers.retain(|&layer| layer != Layer::Namespaces);
            started = SupervisorHandle::start_and_test(&setup);
        }
        let supervisor = started
            .map_err(|error| Pending::fault(format!("the sandbox could not start: {error}")))?;
        setup.layers.clone_from(&supervisor.protection.layers);
        Ok(Sandbox {
            machine: Machine::find(setup.wants(Layer::User)),
            remarks: supervisor.protection.remarks.clone(),
            setup,
            tools,
            idle: Mutex::new(Pool::of(supervisor)),
            run_lock: RwLock::new(()),
            namespace_error,
            cpu_used: Mutex::default(),
        })
    }

    /// The layers that are on.
    pub fn layers(&self) -> &[Layer] {
        &self.setup.layers
    }

    /// Why a layer is off, and how to get it. `None` if it is on.
    pub fn absence(&self, layer: Layer) -> Option<String> {
        if self.layers().contains(&layer) {
            return None;
        }
        Some(why_off(layer, self.namespace_error.as_deref()))
    }

    /// Each way in which a command with `limits` gets less here than on the best machine.
    pub fn shortcomings(&self, limits: Limits) -> Vec<String> {
        [self.remarks.clone(), self.machine.lacks(limits)].concat()
    }

    /// Whether student code is kept from the machine's files.
    pub fn confines_files(&self) -> bool {
        self.layers().iter().any(|layer| matches!(layer, Layer::Landlock | Layer::Namespaces))
    }

    /// The CPU time of all commands so far.
    pub fn cpu_used(&self) -> Duration {
        *lock(&self.cpu_used)
    }

    /// The compilers and interpreters that commands can use.
    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    /// Runs a job. An error is a fault of the machine or a missing tool, never the command's.
    pub fn run(&self, job: &Job) -> Result<Execution, Pending> {
        Ok(self.shared(|| self.run_with_retry(job, FilesAfterRun::Discard))?.0)
    }

    /// Runs a job, and also returns the working folder as the command left it.
    /// After a command that passed the disk limit, it returns the job's own files.
    pub fn run_and_keep(&self, job: &Job) -> Result<(Execution, Tree), Pending> {
        self.shared(|| self.run_with_retry(job, FilesAfterRun::Keep))
    }

    /// Calls `run` beside other runs. If the machine runs out of memory or processes meanwhile,
    /// any of them may have suffered, so it is called again alone.
    fn shared<T>(&self, run: impl Fn() -> Result<T, Pending>) -> Result<T, Pending> {
        let shared = self.run_lock.read();
        let (result, shortage) = self.machine.watch(&run);
        drop(shared);
        if shortage.is_none() {
            return result;
        }
        self.alone(|| {
            // The files of an idle supervisor are in memory.
            lock(&self.idle).clear();
            run()
        })
    }

    /// Calls `run` while nothing else is running.
    fn alone<T>(&self, run: impl FnOnce() -> Result<T, Pending>) -> Result<T, Pending> {
        let _exclusive = self.run_lock.write();
        match self.machine.watch(run) {
            (result, None) => result,
            (_, Some(shortage)) => Err(self.machine.blame(shortage)),
        }
    }

    fn run_with_retry(
        &self,
        job: &Job,
        after: FilesAfterRun,
    ) -> Result<(Execution, Tree), Pending> {
        let local_job = self.for_this_machine(job)?;
        let idle = lock(&self.idle).take(&job.files);
        // An earlier student may have left a scratch folder that cannot be cleared. That must not
        // affect this student, so a new supervisor tries again.
        let (mut execution, files) = self
            .run_once(idle, &local_job, after)
            .or_else(|_| self.run_once(None, &local_job, after))
            .map_err(failed)?;
        self.interpret(job, &mut execution)?;
        Ok((execution, files))
    }

    /// Runs a job in `idle`, or else in a new supervisor. The supervisor then joins the pool,
    /// unless it failed or the command spoiled it.
    fn run_once(
        &self,
        idle: Option<SupervisorHandle>,
        job: &Job,
        after: FilesAfterRun,
    ) -> io::Result<(Execution, Tree)> {
        let mut supervisor = idle.map_or_else(|| SupervisorHandle::start(&self.setup), Ok)?;
        let execution = supervisor.run(job)?;
        let keeps =
            after == FilesAfterRun::Keep && execution.ending != Ending::Exceeded(Limit::Disk);
        let files = if keeps { supervisor.read_files()? } else { job.files.clone() };
        if !supervisor.is_spoiled {
            lock(&self.idle).put_back(supervisor);
        }
        Ok((execution, files))
    }

    /// The job, with its tool's path, and the limits at which it is really stopped.
    fn for_this_machine(&self, job: &Job) -> Result<Job, Pending> {
        let mut local_job = Job { limits: self.machine.allow(job.limits), ..job.clone() };
        if let Some(tool) = job.tool() {
            local_job.argv[0] = self.tools.find(tool)?.to_string_lossy().into_owned();
        }
        Ok(local_job)
    }

    /// Counts a finished run's CPU time, and says what really ended it.
    fn interpret(&self, job: &Job, execution: &mut Execution) -> Result<(), Pending> {
        *lock(&self.cpu_used) += execution.cpu;
        log::trace!("{} ms for {:?}", execution.cpu.as_millis(), job.argv);
        machine::interpret(&self.machine, job, execution)
    }
}

/// Every layer that [`DISABLE_VARIABLE`] does not name.
fn wanted_layers() -> Result<Vec<Layer>, Pending> {
    layers_except(&env::var(DISABLE_VARIABLE).unwrap_or_default())
}

/// `disabled` is a list of names, separated by commas.
fn layers_except(disabled: &str) -> Result<Vec<Layer>, Pending> {
    let mut layers = Layer::ALL.to_vec();
    for name in disabled.split(',').filter(|name| !name.is_empty()) {
        let Some(disabled_layer) = Layer::from_name(name.trim()) else {
            let known = Layer::ALL.map(Layer::name).join(", ");
            return Err(Pending::fault(format!(
                "{DISABLE_VARIABLE} names {name:?}, but the layers are {known}"
            )));
        };
        layers.retain(|&layer| layer != disabled_layer);
    }
    Ok(layers)
}

/// Why `layer` is off, and how to get it. `namespace_error` is why namespaces failed, if they did.
fn why_off(layer: Layer, namespace_error: Option<&str>) -> String {
    if wanted_layers().is_ok_and(|wanted| !wanted.contains(&layer)) {
        return format!("{DISABLE_VARIABLE} names it");
    }
    if layer == Layer::User && !geteuid().is_root() {
        return "only root needs it".to_owned();
    }
    if !cfg!(target_os = "linux") {
        return "it needs Linux".to_owned();
    }
    match (layer, namespace_error) {
        (Layer::Landlock, _) => {
            "this kernel takes none of its rules; it needs Linux 5.13 or later, with `landlock` in \
             the `lsm=` boot setting"
                .to_owned()
        }
        (Layer::Namespaces, Some(error)) => {
            format!("{error}; an administrator can allow unprivileged user namespaces")
        }
        _ => "this kernel or container does not allow it".to_owned(),
    }
}

fn failed(error: io::Error) -> Pending {
    Pending::fault(format!("the sandbox failed: {error}"))
}

/// Whether the command printed one of `words`, which are in lower case.
fn has_printed(execution: &Execution, words: &[&str]) -> bool {
    [&execution.stderr, &execution.stdout, &execution.report].iter().any(|bytes| {
        let text = bytes.to_ascii_lowercase();
        words.iter().any(|word| memchr::memmem::find(&text, word.as_bytes()).is_some())
    })
}

/// Locks a mutex, even if another thread panicked while holding it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a C function's -1 into the error that `errno` holds.
fn check_errno<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_are_turned_off_by_name_in_any_letter_case() {
        assert_eq!(layers_except("").ok(), Some(Layer::ALL.to_vec()));
        let left = vec![Layer::Seccomp, Layer::Namespaces, Layer::Limits, Layer::Sweep];
        assert_eq!(layers_except("Landlock, USER,").ok(), Some(left));
    }

    #[test]
    fn an_unknown_layer_is_an_error() {
        assert!(layers_except("landlock,network").is_err());
    }
}
