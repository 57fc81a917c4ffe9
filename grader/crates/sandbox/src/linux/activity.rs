//! Tells from `/proc` whether the supervisor's descendants are waiting for input.

use std::fs;

use libc::c_long;

use super::processes::{sample_usage, visit_descendants};
use crate::pacer::Activity;

/// The calls that wait for any of several files. Their first argument is 0 in a plain sleep.
const POLLING_CALLS: &[c_long] = &[
    libc::SYS_ppoll,
    libc::SYS_pselect6,
    libc::SYS_epoll_pwait,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_poll,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_select,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

#[derive(PartialEq)]
enum Thread {
    Running,
    ReadsStdin,
    Polls,
    Blocked,
    /// Its call is hidden, as by Yama's stricter settings and by gVisor, or it has just ended.
    Unknown,
}

/// `stdin` is the inode of the command's empty pipe. `None` if this kernel does not list children.
pub fn activity(stdin: u64) -> Option<Activity> {
    let mut processes: Vec<Vec<Thread>> = Vec::new();
    visit_descendants(|pid, threads| {
        processes.push(threads.iter().map(|&thread| state(pid, thread, stdin)).collect());
    })?;
    let any = |wanted: Thread| processes.iter().flatten().any(|thread| *thread == wanted);
    if processes.iter().flatten().all(|thread| *thread == Thread::Unknown) {
        return Some(if sample_usage()?.is_runnable { Activity::Other } else { Activity::Asleep });
    }
    // A reader's other threads, such as the JVM's compiler, may go on. Another process of a
    // pipeline may still be about to print.
    let is_at_work = processes.iter().any(|threads| {
        threads.contains(&Thread::Running) && !threads.contains(&Thread::ReadsStdin)
    });
    let is_reading = !is_at_work && (any(Thread::ReadsStdin) || any(Thread::Polls));
    Some(if is_reading { Activity::Reading } else { Activity::Other })
}

/// The file has `running`, or else the number of the blocked call and its arguments in hex.
fn state(pid: i32, thread: i32, stdin: u64) -> Thread {
    let Ok(line) = fs::read_to_string(format!("/proc/{pid}/task/{thread}/syscall")) else {
        return Thread::Unknown;
    };
    let mut fields = line.split_whitespace();
    let Some(Ok(call)) = fields.next().map(str::parse::<c_long>) else { return Thread::Running };
    let first_argument = fields.next().and_then(|hex| u64::from_str_radix(hex.get(2..)?, 16).ok());
    match (call, first_argument) {
        (libc::SYS_read | libc::SYS_readv, Some(fd)) if is_pipe(pid, fd, stdin) => {
            Thread::ReadsStdin
        }
        (_, Some(1..)) if POLLING_CALLS.contains(&call) => Thread::Polls,
        _ => Thread::Blocked,
    }
}

fn is_pipe(pid: i32, fd: u64, inode: u64) -> bool {
    let file = fs::read_link(format!("/proc/{pid}/fd/{fd}"));
    file.is_ok_and(|file| file.as_os_str() == format!("pipe:[{inode}]").as_str())
}
