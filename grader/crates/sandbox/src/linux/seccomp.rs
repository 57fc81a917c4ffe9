//! System calls that student code may not make, each with its reason.

use std::collections::BTreeMap;
use std::os::fd::{FromRawFd, OwnedFd};
use std::{env, io, process};

use libc::{c_long, c_ulong};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

use crate::check_errno;

/// What the other layers leave to seccomp.
#[derive(Clone, Copy)]
pub struct Exposure {
    /// Whether a command can see the machine's other processes.
    pub processes: bool,
    pub signals: Signals,
    /// The modes, times and lengths of the user's files, which Landlock does not guard.
    pub files: bool,
    /// Whether a command lacks the private `/tmp` that namespaces usually provide.
    pub temp_folders: bool,
}

/// Whom the kernel would let a command signal.
#[derive(Clone, Copy, PartialEq)]
pub enum Signals {
    OwnProcesses,
    /// The two share a user id that no other process has.
    AlsoSupervisor,
    AllOfTheUsers,
}

impl Exposure {
    /// Whether the [`questions`] include calls that the supervisor makes itself.
    pub fn involves_supervisors_calls(self) -> bool {
        self.signals == Signals::AllOfTheUsers || self.files || self.temp_folders
    }
}

/// Calls that coursework may make. The broker decides them, so that it can say what was refused.
/// Without a broker they fail.
const QUESTIONED: &[c_long] = &[
    // The network, and local services behind sockets.
    libc::SYS_socket,
    // Memory that is not counted as resident, or that outlives the run.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // Slowing the supervisor or the grader down.
    libc::SYS_setpriority,
    libc::SYS_sched_setscheduler,
];

/// Calls that always fail.
const FORBIDDEN: &[c_long] = &[
    // Giving an address to one of a pair of sockets.
    libc::SYS_connect,
    libc::SYS_bind,
    // io_uring does its work without passing this filter.
    libc::SYS_io_uring_setup,
    // The user's keys and Kerberos tickets.
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    // Rearranging the file system, or leaving the namespaces.
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_pivot_root,
    libc::SYS_chroot,
    libc::SYS_fsopen,
    libc::SYS_open_tree,
    libc::SYS_unshare,
    libc::SYS_setns,
    // Another program's shared memory.
    libc::SYS_shmat,
    // Slowing the supervisor or the grader down.
    libc::SYS_ioprio_set,
    libc::SYS_sched_setattr,
    // Reaching into other processes.
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    // Large parts of the kernel that no coursework needs.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];

/// Calls that are too new for the libc crate, and have one number on every architecture.
pub const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;

/// Changes to a file's mode and times. Where files are exposed, the broker makes them.
const MODE_AND_TIME_CALLS: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
];

/// Changes to a file's owner, and ways to set its times that libc no longer uses. Where files are
/// exposed, these report success and do nothing, because `cp` or `tar` would stop on an error.
const IGNORED_CALLS: &[c_long] = &[
    libc::SYS_fchown,
    libc::SYS_fchownat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

/// The calls that open a file, each with the place of its flags among the arguments.
const OPEN_CALLS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// The calls that send a signal. The first argument of each is its target.
const SIGNAL_CALLS: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// Changes to extended attributes. Landlock does not guard those, and they could carry a hidden
/// case's input to a later run.
const EXTENDED_ATTRIBUTE_CALLS: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SYS_SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SYS_REMOVEXATTRAT,
];

/// Filters this process, and so everything that it starts.
pub fn filter_supervisor(exposure: Exposure, has_broker: bool) -> io::Result<()> {
    let mut denied = always_denied()?;
    if !has_broker {
        add_questions_for_all(&mut denied, exposure)?;
    }
    if exposure.processes {
        // A lease on a file blocks other processes that open it.
        denied.add_if(libc::SYS_fcntl, 1, Eq, libc::F_SETLEASE as u64)?;
    }
    if exposure.signals != Signals::OwnProcesses {
        deny_signalling_supervisor(&mut denied)?;
    }
    if exposure.files {
        deny_changing_files(&mut denied, has_broker)?;
    }
    // `fallocate` fills a disk faster than it can be watched. Told that the file system does not
    // support these calls, linkers and `cp` do without them.
    let mut unsupported = Filter::matching(&[libc::SYS_fallocate]);
    if !exposure.files {
        unsupported.add(EXTENDED_ATTRIBUTE_CALLS);
    }
    unsupported.install(libc::EOPNOTSUPP)?;
    // A filter cannot read these calls' flags or target. Told that they do not exist, libraries
    // use the older ones.
    let mut missing = Filter::matching(&[libc::SYS_clone3, libc::SYS_openat2]);
    if exposure.signals != Signals::OwnProcesses {
        missing.add(&[libc::SYS_pidfd_send_signal]);
    }
    missing.install(libc::ENOSYS)?;
    denied.install(libc::EPERM)
}

fn always_denied() -> io::Result<Filter> {
    const NEW_USER: u64 = libc::CLONE_NEWUSER as u64;
    const SOCKET_TYPE_MASK: u64 = 0xf;
    let mut denied = Filter::matching(FORBIDDEN);
    // A new user namespace would give a command capabilities.
    denied.add_if(libc::SYS_clone, 0, MaskedEq(NEW_USER), NEW_USER)?;
    // A datagram socket can send to any address without connecting.
    denied.add_if(libc::SYS_socketpair, 1, MaskedEq(SOCKET_TYPE_MASK), libc::SOCK_DGRAM as u64)?;
    denied.add_if(libc::SYS_socketpair, 1, MaskedEq(SOCKET_TYPE_MASK), libc::SOCK_RAW as u64)?;
    Ok(denied)
}

/// It runs in the supervisor, which leads its own process group.
fn deny_signalling_supervisor(denied: &mut Filter) -> io::Result<()> {
    let supervisor = process::id();
    for call in SIGNAL_CALLS {
        denied.add_if(call, 0, Eq, supervisor.into())?;
    }
    // The supervisor's group, and then every process.
    for group in [supervisor, 1] {
        denied.add_if(libc::SYS_kill, 0, Eq, group.wrapping_neg().into())?;
    }
    // From inside that group, `kill(0, ...)` would reach it.
    denied.add_if(libc::SYS_setpgid, 1, Eq, supervisor.into())
}

fn deny_changing_files(denied: &mut Filter, has_broker: bool) -> io::Result<()> {
    const MODE_AND_TRUNCATE: u64 = (libc::O_ACCMODE | libc::O_TRUNC) as u64;
    const READ_AND_TRUNCATE: u64 = (libc::O_RDONLY | libc::O_TRUNC) as u64;
    const SUCCESS: i32 = 0;
    denied.add_if(libc::SYS_ioctl, 1, Eq, libc::FS_IOC_SETFLAGS as _)?;
    // Before version 3, Landlock lets a file be emptied by opening it to read and truncate.
    for &(call, flags) in OPEN_CALLS {
        denied.add_if(call, flags, MaskedEq(MODE_AND_TRUNCATE), READ_AND_TRUNCATE)?;
    }
    let mut ignored = Filter::matching(IGNORED_CALLS);
    ignored.add(EXTENDED_ATTRIBUTE_CALLS);
    if !has_broker {
        denied.add(&[libc::SYS_truncate]);
        for &call in MODE_AND_TIME_CALLS {
            match call {
                // The supervisor sets times through open files, which passes no path.
                libc::SYS_utimensat => ignored.add_if(call, 1, Ne, 0)?,
                _ => ignored.add(&[call]),
            }
        }
    }
    ignored.install(SUCCESS)
}

/// The filter that passes calls to the broker.
pub struct Questions(BpfProgram);

/// The calls that the broker decides on a machine with this `exposure`.
pub fn questions(exposure: Exposure) -> io::Result<Questions> {
    const NEW_LISTENER: u64 = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let mut asked = Filter::matching(&[]);
    add_questions_for_all(&mut asked, exposure)?;
    // A command must never answer for itself, even after the supervisor has died.
    asked.add_if(libc::SYS_seccomp, 1, MaskedEq(NEW_LISTENER), NEW_LISTENER)?;
    if exposure.signals == Signals::AllOfTheUsers {
        add_signals_to_others(&mut asked, 0)?;
        add_attaching(&mut asked)?;
    }
    if exposure.files {
        asked.add(MODE_AND_TIME_CALLS);
        asked.add(&[libc::SYS_truncate]);
    }
    if exposure.temp_folders {
        asked.add(&[libc::SYS_mkdirat]);
        #[cfg(target_arch = "x86_64")]
        asked.add(&[libc::SYS_mkdir, libc::SYS_creat]);
        for &(call, flags) in OPEN_CALLS {
            for creates in [libc::O_CREAT as u64, libc::O_TMPFILE as u64] {
                asked.add_if(call, flags, MaskedEq(creates), creates)?;
            }
        }
    }
    // seccompiler has no action that asks, so another one stands in for it.
    let stand_in = SeccompAction::Trace(0);
    let mut program = asked.compile(stand_in.clone()).map_err(io::Error::other)?;
    for step in &mut program {
        if step.code == RETURN && step.k == u32::from(stand_in.clone()) {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    Ok(Questions(program))
}

impl Questions {
    /// Filters this process, and returns the descriptor on which the kernel asks.
    pub fn install(&self, flags: c_ulong) -> io::Result<OwnedFd> {
        let filter = self.0.as_ptr().cast_mut().cast();
        let program = libc::sock_fprog { len: self.0.len() as u16, filter };
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel only reads the program, and returns a new descriptor.
        unsafe {
            let result =
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program);
            Ok(OwnedFd::from_raw_fd(check_errno(result)? as i32))
        }
    }
}

/// The questions about calls that the supervisor never makes.
fn add_questions_for_all(filter: &mut Filter, exposure: Exposure) -> io::Result<()> {
    const F_SETOWN_EX: u64 = 15;
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    filter.add(QUESTIONED);
    // Changing another process's limits or processors.
    filter.add_if(libc::SYS_prlimit64, 0, Ne, 0)?;
    filter.add_if(libc::SYS_sched_setaffinity, 0, Ne, 0)?;
    if exposure.signals != Signals::OwnProcesses {
        // The process that is set as a file's owner is sent SIGIO.
        filter.add_if(libc::SYS_fcntl, 1, Eq, libc::F_SETOWN as u64)?;
        filter.add_if(libc::SYS_fcntl, 1, Eq, F_SETOWN_EX)?;
        filter.add_if(libc::SYS_ioctl, 1, Eq, FIOSETOWN)?;
        filter.add_if(libc::SYS_ioctl, 1, Eq, SIOCSPGRP)?;
    }
    Ok(())
}

fn add_signals_to_others(filter: &mut Filter, allowed_target: u32) -> io::Result<()> {
    SIGNAL_CALLS.iter().try_for_each(|&call| filter.add_if(call, 0, Ne, allowed_target.into()))
}

/// Attaching to a process stops it, and gives control of it.
fn add_attaching(filter: &mut Filter) -> io::Result<()> {
    filter.add_if(libc::SYS_ptrace, 0, Eq, libc::PTRACE_ATTACH as u64)?;
    filter.add_if(libc::SYS_ptrace, 0, Eq, libc::PTRACE_SEIZE as u64)
}

/// Without a broker, keeps this process from signalling any other. Landlock already lets it trace
/// only its own.
pub fn deny_signals(has_landlock: bool) -> io::Result<()> {
    let mut denied = Filter::matching(&[]);
    // It may signal itself, or a failed `assert` would show as a segmentation fault.
    add_signals_to_others(&mut denied, process::id())?;
    if !has_landlock {
        add_attaching(&mut denied)?;
    }
    denied.install(libc::EPERM)
}

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

/// The start of every filter. The x32 interface offers the same calls again under much larger
/// numbers, and is told that none of them exists.
fn refuse_x32() -> BpfProgram {
    const X32_BIT: u32 = 0x4000_0000;
    let load_number = (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16;
    let if_at_least = (libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K) as u16;
    vec![
        sock_filter { code: load_number, jt: 0, jf: 0, k: 0 },
        sock_filter { code: if_at_least, jt: 0, jf: 1, k: X32_BIT },
        sock_filter {
            code: RETURN,
            jt: 0,
            jf: 0,
            k: libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
        },
    ]
}

/// System calls to intercept.
struct Filter {
    /// By call number. A call with no rules always matches; one with several matches on any.
    rules: BTreeMap<i64, Vec<SeccompRule>>,
}

impl Filter {
    fn matching(calls: &[c_long]) -> Filter {
        let mut filter = Filter { rules: BTreeMap::new() };
        filter.add(calls);
        filter
    }

    /// Matches each of `calls`, whatever its arguments are.
    fn add(&mut self, calls: &[c_long]) {
        for &call in calls {
            self.rules.insert(call, Vec::new());
        }
    }

    /// Matches `call` if its argument number `argument`, counted from 0, compares so with `value`.
    fn add_if(
        &mut self,
        call: c_long,
        argument: u8,
        comparison: SeccompCmpOp,
        value: u64,
    ) -> io::Result<()> {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)
            .map_err(io::Error::other)?;
        let rule = SeccompRule::new(vec![condition]).map_err(io::Error::other)?;
        self.rules.entry(call).or_default().push(rule);
        Ok(())
    }

    /// After this, a matching call does nothing and gives `errno`.
    fn install(self, errno: i32) -> io::Result<()> {
        let program = self.compile(SeccompAction::Errno(errno as u32)).map_err(io::Error::other)?;
        seccompiler::apply_filter(&program).map_err(io::Error::other)
    }

    fn compile(self, on_match: SeccompAction) -> Result<BpfProgram, BackendError> {
        let architecture = env::consts::ARCH.try_into()?;
        let filter = SeccompFilter::new(self.rules, SeccompAction::Allow, on_match, architecture)?;
        Ok([refuse_x32(), filter.try_into()?].concat())
    }
}
