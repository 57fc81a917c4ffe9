//! The supervisor's descendants, as `/proc` shows them.

use std::fs;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Signal, getpid, kill_process};

use crate::sandbox::watch::Census;

pub fn census() -> Option<Census> {
    let mut census = Census::default();
    let mut ticks = 0;
    visit_descendants(|pid, threads| {
        let Some(process) = Stat::read(&format!("/proc/{pid}/stat")) else { return };
        census.tasks += threads.len() as u32;
        ticks += process.ticks;
        // A process whose first thread has ended reports no memory, but its other threads do.
        let others = || {
            threads
                .iter()
                .skip(1)
                .filter_map(|thread| Stat::read(&format!("/proc/{pid}/task/{thread}/stat")))
        };
        let pages = if process.pages > 0 {
            process.pages
        } else {
            others().map(|thread| thread.pages).max().unwrap_or(0)
        };
        census.memory += pages * page_size() as u64;
        census.runnable =
            census.runnable || process.runnable || others().any(|thread| thread.runnable);
    })?;
    census.cpu = Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
    Some(census)
}

pub fn kill_descendants() {
    if getpid().is_init() {
        // SAFETY: for the first process of a namespace, -1 means all the others in it.
        unsafe { libc::kill(-1, libc::SIGKILL) };
        return;
    }
    visit_descendants(|pid, _| {
        if let Some(pid) = Pid::from_raw(pid) {
            let _ = kill_process(pid, Signal::KILL);
        }
    });
}

/// Calls `visit` with each process and its threads. `None` if this kernel does not list children.
fn visit_descendants(mut visit: impl FnMut(i32, &[i32])) -> Option<()> {
    let children = |list: String| {
        list.split_whitespace().filter_map(|pid| pid.parse().ok()).collect::<Vec<i32>>()
    };
    let mut waiting = children(fs::read_to_string("/proc/thread-self/children").ok()?);
    while let Some(pid) = waiting.pop() {
        let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let threads: Vec<i32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        for thread in &threads {
            waiting.extend(children(
                fs::read_to_string(format!("/proc/{pid}/task/{thread}/children"))
                    .unwrap_or_default(),
            ));
        }
        visit(pid, &threads);
    }
    Some(())
}

/// How many tasks exist, from the `running/total` field of the load average.
pub fn tasks_on_machine() -> u64 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(0)
}

struct Stat {
    runnable: bool,
    /// CPU time, with that of children already waited for.
    ticks: u64,
    pages: u64,
}

impl Stat {
    fn read(path: &str) -> Option<Stat> {
        let line = fs::read(path).ok()?;
        // The name comes in brackets, and the process chooses it: it may hold anything.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<_> = str::from_utf8(after_name).ok()?.split_whitespace().take(22).collect();
        // Numbered as in proc_pid_stat(5).
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        Some(Stat {
            runnable: *fields.first()? == "R",
            ticks: (14..=17).map(number).sum::<Option<u64>>()?,
            pages: number(24)?,
        })
    }
}
