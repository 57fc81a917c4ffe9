//! The supervisor's descendants, as `/proc` shows them.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{fs, iter};

use libc::c_long;
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Signal, getpid, getuid, kill_process};

use crate::pacer::Activity;
use crate::running::UsageSample;

/// What all descendants use at this moment. `None` if this kernel does not list children.
pub fn sample_usage() -> Option<UsageSample> {
    let mut usage = UsageSample::default();
    let mut ticks = 0;
    visit_descendants(|pid, threads| {
        let Some(process) = Stat::read(&format!("/proc/{pid}/stat")) else { return };
        usage.tasks += threads.len() as u32;
        ticks += process.cpu_ticks;
        let mut pages = process.resident_pages;
        if pages == 0 {
            // A process whose first thread has ended reports no memory, but its other threads do.
            let others = other_threads(pid, threads);
            pages = others.map(|thread| thread.resident_pages).max().unwrap_or(0);
        }
        usage.memory += pages * page_size() as u64;
        if !usage.is_runnable {
            usage.is_runnable =
                process.is_runnable() || other_threads(pid, threads).any(|it| it.is_runnable());
        }
    })?;
    usage.cpu = Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
    Some(usage)
}

/// Reads the state of each thread but the first, only as far as the caller asks.
fn other_threads(pid: i32, threads: &[i32]) -> impl Iterator<Item = Stat> {
    let others = threads.iter().skip(1);
    others.filter_map(move |thread| Stat::read(&format!("/proc/{pid}/task/{thread}/stat")))
}

/// Sends `SIGKILL` to every descendant.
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

/// Whether the process or thread `id` descends from us.
pub fn is_descendant(id: i32) -> bool {
    let parent_of = |id: &i32| Some(Stat::read(&format!("/proc/{id}/stat"))?.parent);
    let own = getpid().as_raw_nonzero().get();
    iter::successors(parent_of(&id), parent_of).any(|ancestor| ancestor == own)
}

/// Whether `group` is a process group of our descendants. A group lies within one session, and a
/// descendant's session is ours or its own. So if one member is a descendant, all are.
pub fn is_own_group(group: i32) -> bool {
    let mut has_member = false;
    visit_descendants(|pid, _| {
        has_member |= Stat::read(&format!("/proc/{pid}/stat")).is_some_and(|it| it.group == group);
    });
    has_member && group != getpid().as_raw_nonzero().get()
}

/// Whether a process is running, or waits for a core or a disk.
pub fn is_busy(pid: i32) -> bool {
    Stat::read(&format!("/proc/{pid}/stat")).is_some_and(|stat| matches!(stat.state, 'R' | 'D'))
}

/// The process that a thread belongs to.
pub fn process_of(thread: i32) -> Option<i32> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok())
}

/// Calls `visit` with each process and its threads. `None` if this kernel does not list children.
fn visit_descendants(mut visit: impl FnMut(i32, &[i32])) -> Option<()> {
    let mut unvisited = read_children("/proc/thread-self/children")?;
    while let Some(pid) = unvisited.pop() {
        let threads = thread_ids(pid);
        // The children are listed first, because `visit` may end their parent.
        for thread in &threads {
            let path = format!("/proc/{pid}/task/{thread}/children");
            unvisited.extend(read_children(&path).unwrap_or_default());
        }
        visit(pid, &threads);
    }
    Some(())
}

fn read_children(path: &str) -> Option<Vec<i32>> {
    let list = fs::read_to_string(path).ok()?;
    Some(list.split_whitespace().filter_map(|pid| pid.parse().ok()).collect())
}

fn thread_ids(pid: i32) -> Vec<i32> {
    let Ok(entries) = fs::read_dir(format!("/proc/{pid}/task")) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// How many tasks exist, from the `running/total` field of the load average.
pub fn tasks_on_machine() -> u64 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(0)
}

/// How many more tasks this user may start, if the user may have `limit`.
pub fn tasks_left_for_user(limit: u64) -> u64 {
    // Counting is slow, and with so much room a lower bound will do.
    let at_least = limit.saturating_sub(tasks_on_machine());
    if at_least > super::SPARE_TASKS {
        return at_least;
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let own = entries.filter(|it| it.metadata().is_ok_and(|it| it.uid() == getuid().as_raw()));
    let pids = own.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    limit.saturating_sub(pids.map(|pid| thread_ids(pid).len() as u64).sum())
}

/// What we use of a task's `stat` file.
struct Stat {
    state: char,
    parent: i32,
    group: i32,
    /// CPU time, with that of children already waited for.
    cpu_ticks: u64,
    resident_pages: u64,
}

impl Stat {
    // The fields' numbers in proc_pid_stat(5). The state is the first field after the name.
    const STATE: usize = 3;
    const PARENT: usize = 4;
    const GROUP: usize = 5;
    const CPU_TIMES: [usize; 4] = [14, 15, 16, 17];
    const RESIDENT_PAGES: usize = 24;

    fn read(path: &str) -> Option<Stat> {
        let line = fs::read(path).ok()?;
        // The name comes in brackets, and the process chooses it: it may hold anything.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let words = str::from_utf8(after_name).ok()?.split_whitespace();
        let fields: Vec<_> = words.take(Stat::RESIDENT_PAGES - Stat::STATE + 1).collect();
        let mut cpu_ticks = 0;
        for field in Stat::CPU_TIMES {
            cpu_ticks += Stat::number(&fields, field)?;
        }
        Some(Stat {
            state: fields.first()?.chars().next()?,
            parent: Stat::number(&fields, Stat::PARENT).unwrap_or(0) as i32,
            group: Stat::number(&fields, Stat::GROUP).unwrap_or(0) as i32,
            cpu_ticks,
            resident_pages: Stat::number(&fields, Stat::RESIDENT_PAGES)?,
        })
    }

    fn is_runnable(&self) -> bool {
        self.state == 'R'
    }

    /// `fields` start at the state.
    fn number(fields: &[&str], field: usize) -> Option<u64> {
        fields.get(field - Stat::STATE)?.parse().ok()
    }
}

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

/// Tells whether the descendants are waiting for input.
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
