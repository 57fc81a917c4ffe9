//! Sees a crash behind a launcher, whatever the launcher then prints or returns.
//!
//! A *launcher* is a script, or one of the machine's tools that a script starts. Launchers are
//! traced, and so is each program that they start. A compiled program's own children are not:
//! their crashes are its own business, as they are when there is no launcher.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::mem;
use std::path::PathBuf;

use libc::c_int;
use memchr::memmem;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::{chance, ptrace};
use crate::{CRASH_SIGNALS, check_errno};

const TRACE_PROGRAM: c_int = libc::PTRACE_O_TRACEEXEC;
const TRACE_LAUNCHER: c_int = TRACE_PROGRAM | libc::PTRACE_O_TRACEFORK | libc::PTRACE_O_TRACEVFORK;
/// A process can have only one tracer, so these tools and sanitized programs are let go.
const DEBUGGERS: [&str; 4] = ["gdb", "lldb", "ltrace", "strace"];
const SANITIZER_NAMES: [&str; 3] = ["__asan_init", "__lsan_", "liblsan"];
/// A program's dynamic symbols are within this many bytes of its start.
const SYMBOLS_WITHIN: u64 = 1 << 20;

/// The launchers of one command.
pub struct Launchers {
    leader: i32,
    /// What the leader runs, such as the shell.
    interpreter: PathBuf,
    /// The submission's programs are in this folder.
    own_folder: PathBuf,
    /// The processes whose crash would count.
    programs: HashMap<i32, Origin>,
    /// The signal of the first crash.
    pub crash: Option<c_int>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Submission,
    Machine,
}

impl Launchers {
    /// Lets `leader` start, which we trace and which is stopped after its `exec`.
    /// `None` if it runs untraced.
    pub fn follow(leader: Pid, own_folder: PathBuf) -> io::Result<Option<Launchers>> {
        let pid = leader.as_raw_nonzero().get();
        // Only `PTRACE_SEIZE` leaves job control as it is, and it needs an untraced process.
        ptrace(libc::PTRACE_DETACH, pid, libc::SIGSTOP as usize)?;
        let options = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        retry_on_intr(|| waitid(WaitId::Pid(leader), options))?;
        let is_traced = ptrace(libc::PTRACE_SEIZE, pid, TRACE_LAUNCHER as usize).is_ok();
        kill_process(leader, Signal::CONT)?;
        Ok(is_traced.then(|| Launchers {
            leader: pid,
            interpreter: program_of(pid),
            own_folder,
            programs: HashMap::new(),
            crash: None,
        }))
    }

    /// Lets a traced process go on. An error only means that it has been killed meanwhile.
    pub fn resume(&mut self, pid: i32, wait_status: c_int) -> io::Result<()> {
        let signal = libc::WSTOPSIG(wait_status);
        match wait_status >> 16 {
            0 => {
                self.note_signal(pid, signal)?;
                ptrace(libc::PTRACE_CONT, pid, signal as usize)
            }
            libc::PTRACE_EVENT_EXEC => self.start_program(pid),
            // It was stopped by a signal, and must stay so until `SIGCONT`.
            libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => {
                ptrace(libc::PTRACE_LISTEN, pid, 0)
            }
            _ => ptrace(libc::PTRACE_CONT, pid, 0),
        }
    }

    /// Notes that a process has ended, by `signal` if there is one.
    pub fn note_end(&mut self, pid: i32, signal: Option<c_int>) {
        if self.programs.remove(&pid).is_some() {
            self.crash = self.crash.or(signal.filter(|signal| CRASH_SIGNALS.contains(signal)));
        }
    }

    fn start_program(&mut self, pid: i32) -> io::Result<()> {
        let program = program_of(pid);
        let is_own = program.starts_with(&self.own_folder);
        let is_debugger = DEBUGGERS.iter().any(|name| program.ends_with(name));
        if is_own {
            chance::fix_random_bytes(pid);
        }
        self.programs.remove(&pid);
        if pid == self.leader {
            self.interpreter = program;
        } else if is_own {
            self.programs.insert(pid, Origin::Submission);
        } else if program != self.interpreter {
            // A script's children in its own language are its own business too.
            self.programs.insert(pid, Origin::Machine);
        }
        if is_debugger || (is_own && (pid == self.leader || is_sanitized(pid))) {
            return ptrace(libc::PTRACE_DETACH, pid, 0);
        }
        let options = if is_own { TRACE_PROGRAM } else { TRACE_LAUNCHER };
        ptrace(libc::PTRACE_SETOPTIONS, pid, options as usize)?;
        ptrace(libc::PTRACE_CONT, pid, 0)
    }

    fn note_signal(&mut self, pid: i32, signal: c_int) -> io::Result<()> {
        // SAFETY: this is plain integers.
        let mut info: libc::siginfo_t = unsafe { mem::zeroed() };
        // SAFETY: the request writes one `siginfo_t`.
        check_errno(unsafe { libc::ptrace(libc::PTRACE_GETSIGINFO, pid, 0_usize, &mut info) })?;
        // SAFETY: both fields are integers, whichever signal this is.
        let (sender, status) = unsafe { (info.si_pid(), info.si_status()) };
        if signal == libc::SIGCHLD && matches!(info.si_code, libc::CLD_KILLED | libc::CLD_DUMPED) {
            // This is the only news of a program that was let go.
            self.note_end(sender, Some(status));
        } else if CRASH_SIGNALS.contains(&signal)
            && matches!(info.si_code, libc::SI_USER | libc::SI_QUEUE)
        {
            // A script that uses `kill` means it. A program that kills itself has crashed.
            if sender != pid || self.programs.get(&pid) == Some(&Origin::Machine) {
                self.programs.remove(&pid);
            }
        }
        Ok(())
    }
}

fn program_of(pid: i32) -> PathBuf {
    fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default()
}

/// LeakSanitizer traces its own process when that exits.
fn is_sanitized(pid: i32) -> bool {
    let mut start = Vec::new();
    let file = File::open(format!("/proc/{pid}/exe"));
    file.and_then(|file| file.take(SYMBOLS_WITHIN).read_to_end(&mut start)).is_ok()
        && SANITIZER_NAMES.iter().any(|name| memmem::find(&start, name.as_bytes()).is_some())
}
