//! Lets a command signal, trace and adjust its own processes, and no others.

use std::time::{Duration, Instant};
use std::{io, thread};

use rustix::process::getuid;

use super::broker::{Answer, Call};
use super::processes;
use crate::check_errno;
use model::Refusal;

/// The longest wait for a process that a signal woke to end, or to sleep again.
const SLEEPER_PATIENCE: Duration = Duration::from_millis(100);
/// The same for one that was running, and may never sleep.
const BUSY_PATIENCE: Duration = Duration::from_millis(2);

/// `None` if the call is not about a process.
pub fn decide(call: &Call) -> Option<Answer> {
    Some(match call.number {
        libc::SYS_kill if call.can_be_held => kill_and_hold(call),
        libc::SYS_kill
        | libc::SYS_tkill
        | libc::SYS_tgkill
        | libc::SYS_rt_sigqueueinfo
        | libc::SYS_rt_tgsigqueueinfo
        | libc::SYS_prlimit64
        | libc::SYS_sched_setaffinity => allow_if_own(call.int(0)),
        libc::SYS_ptrace => allow_if_own(call.int(1)),
        libc::SYS_setpriority if call.int(0) == libc::PRIO_PROCESS as i32 => {
            allow_if_own(call.int(1))
        }
        libc::SYS_fcntl if call.int(1) == libc::F_SETOWN => allow_if_own(call.int(2)),
        // These name the process in memory, which could change after it was checked.
        libc::SYS_fcntl | libc::SYS_ioctl => {
            let why = "without namespaces, this machine's sandbox allows SIGIO only by F_SETOWN";
            Answer::Refuse(libc::EPERM, Refusal::ByMachine(why.to_owned()))
        }
        _ => return None,
    })
}

/// As for `kill`, 0 is the caller, and a negative number is a process group.
fn allow_if_own(target: i32) -> Answer {
    let is_own = match target {
        0 => true,
        -1 => false,
        ..0 => processes::is_own_group(target.wrapping_neg()),
        _ => processes::is_descendant(target),
    };
    // With namespaces too, other processes seem not to exist.
    if is_own {
        Answer::Allow
    } else {
        Answer::Done(Err(io::Error::from_raw_os_error(libc::ESRCH)))
    }
}

/// Sends a signal for the caller, and holds the caller until the target has reacted.
///
/// A signal that reaches a caller before we have taken up its call makes the call fail with
/// `EINTR`, which `kill` otherwise never does. In a loop that ends children, that would be the
/// `SIGCHLD` from the child before. While the caller is held, a signal only waits.
fn kill_and_hold(call: &Call) -> Answer {
    let (target, signal) = (call.int(0), call.int(1));
    let Some(sender) = processes::process_of(call.thread) else { return allow_if_own(target) };
    if signal == 0 || target == sender || !processes::is_descendant(target) {
        return allow_if_own(target);
    }
    let patience = if processes::is_busy(target) { BUSY_PATIENCE } else { SLEEPER_PATIENCE };
    let sent = send_as(sender, target, signal);
    let started = Instant::now();
    while sent.is_ok() && processes::is_busy(target) && started.elapsed() < patience {
        thread::sleep(Duration::from_micros(50));
    }
    Answer::Done(sent)
}

/// Sends a signal that names `sender`, because a handler may reply to it.
fn send_as(sender: i32, target: i32, signal: i32) -> io::Result<()> {
    // The start of a `siginfo_t` on a 64-bit machine. The fourth number is padding.
    let start = [signal, 0, libc::SI_QUEUE, 0, sender, getuid().as_raw() as i32];
    let mut info = [0; size_of::<libc::siginfo_t>() / size_of::<i32>()];
    info[..start.len()].copy_from_slice(&start);
    // SAFETY: the call reads one `siginfo_t`.
    check_errno(unsafe {
        libc::syscall(libc::SYS_rt_sigqueueinfo, target, signal, info.as_ptr())
    })?;
    Ok(())
}
