//! System calls that student code may not make, each with its reason.

use std::collections::BTreeMap;
use std::{env, io, process};

use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// What the other layers do not protect from a command.
#[derive(Clone, Copy)]
pub struct Exposure {
    /// The machine's other processes.
    pub processes: bool,
    /// The modes, times and lengths of the user's files, which Landlock does not guard.
    pub files: bool,
}

/// Calls that always fail.
const FORBIDDEN: &[c_long] = &[
    // The network, and local services behind sockets.
    libc::SYS_socket,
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
    // Memory that is not counted as resident, or that outlives the run.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // Slowing the supervisor or the grader down.
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    libc::SYS_sched_setscheduler,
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
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;

/// Changes to a file's attributes. Where files are exposed, these report success and do nothing,
/// because a linker or Makefile would stop on an error.
/// Every file in scratch is executable anyway.
const ATTRIBUTE_CALLS: &[c_long] =
    &[libc::SYS_fchmod, libc::SYS_fchmodat, SYS_FCHMODAT2, libc::SYS_fchown, libc::SYS_fchownat];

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

/// Older calls that change attributes too. Newer architectures do not have them.
#[cfg(target_arch = "x86_64")]
const LEGACY_ATTRIBUTE_CALLS: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const LEGACY_ATTRIBUTE_CALLS: &[c_long] = &[];

/// Filters this process, and so everything that it starts.
pub fn filter_supervisor(exposure: Exposure) -> io::Result<()> {
    let mut denied = always_denied()?;
    if exposure.processes {
        deny_affecting_processes(&mut denied)?;
    }
    if exposure.files {
        deny_changing_files(&mut denied)?;
        ignore_attribute_changes()?;
    }
    // `fallocate` fills a disk faster than it can be watched. Told that the file system does not
    // support these calls, linkers and `cp` do without them.
    let mut unsupported = Filter::matching(&[libc::SYS_fallocate]);
    if !exposure.files {
        unsupported.add(EXTENDED_ATTRIBUTE_CALLS);
    }
    unsupported.install(libc::EOPNOTSUPP)?;
    // A filter cannot read these calls' flags. Told that they do not exist, libc uses the older ones.
    Filter::matching(&[libc::SYS_clone3, libc::SYS_openat2]).install(libc::ENOSYS)?;
    denied.install(libc::EPERM)
}

fn always_denied() -> io::Result<Filter> {
    const NEW_USER: u64 = libc::CLONE_NEWUSER as u64;
    const SOCKET_TYPE_MASK: u64 = 0xf;
    let mut denied = Filter::matching(FORBIDDEN);
    // Changing another process's limits or processors.
    denied.add_if(libc::SYS_prlimit64, 0, Ne, 0)?;
    denied.add_if(libc::SYS_sched_setaffinity, 0, Ne, 0)?;
    // A new user namespace would give a command capabilities.
    denied.add_if(libc::SYS_clone, 0, MaskedEq(NEW_USER), NEW_USER)?;
    // A datagram socket can send to any address without connecting.
    denied.add_if(libc::SYS_socketpair, 1, MaskedEq(SOCKET_TYPE_MASK), libc::SOCK_DGRAM as u64)?;
    denied.add_if(libc::SYS_socketpair, 1, MaskedEq(SOCKET_TYPE_MASK), libc::SOCK_RAW as u64)?;
    Ok(denied)
}

fn deny_affecting_processes(denied: &mut Filter) -> io::Result<()> {
    // If a command stays in its process group, one signal ends all of its processes.
    denied.add(&[libc::SYS_setsid]);
    // A lease on a file blocks other processes that open it.
    denied.add_if(libc::SYS_fcntl, 1, Eq, libc::F_SETLEASE as u64)
}

fn deny_changing_files(denied: &mut Filter) -> io::Result<()> {
    const MODE_AND_TRUNCATE: u64 = (libc::O_ACCMODE | libc::O_TRUNC) as u64;
    const READ_AND_TRUNCATE: u64 = (libc::O_RDONLY | libc::O_TRUNC) as u64;
    denied.add(&[libc::SYS_truncate]);
    denied.add_if(libc::SYS_ioctl, 1, Eq, libc::FS_IOC_SETFLAGS as _)?;
    // Before version 3, Landlock lets a file be emptied by opening it to read and truncate.
    denied.add_if(libc::SYS_openat, 2, MaskedEq(MODE_AND_TRUNCATE), READ_AND_TRUNCATE)?;
    #[cfg(target_arch = "x86_64")]
    denied.add_if(libc::SYS_open, 1, MaskedEq(MODE_AND_TRUNCATE), READ_AND_TRUNCATE)?;
    Ok(())
}

fn ignore_attribute_changes() -> io::Result<()> {
    const SUCCESS: i32 = 0;
    let mut ignored = Filter::matching(ATTRIBUTE_CALLS);
    ignored.add(EXTENDED_ATTRIBUTE_CALLS);
    ignored.add(LEGACY_ATTRIBUTE_CALLS);
    // The supervisor sets times through open files, which passes no path.
    ignored.add_if(libc::SYS_utimensat, 1, Ne, 0)?;
    ignored.install(SUCCESS)
}

/// Keeps this process from signalling the user's other processes, where no other layer does.
pub fn deny_signals() -> io::Result<()> {
    const F_SETOWN_EX: u64 = 15;
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    let mut denied = Filter::matching(&[
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
        libc::SYS_pidfd_send_signal,
    ]);
    // It may signal itself, or a failed `assert` would show as a segmentation fault.
    let own_pid = u64::from(process::id());
    denied.add_if(libc::SYS_kill, 0, Ne, own_pid)?;
    denied.add_if(libc::SYS_tkill, 0, Ne, own_pid)?;
    denied.add_if(libc::SYS_tgkill, 0, Ne, own_pid)?;
    // Attaching to a process stops it.
    denied.add(&[libc::SYS_ptrace]);
    // The process that is set as a file's owner is sent SIGIO.
    denied.add_if(libc::SYS_fcntl, 1, Eq, libc::F_SETOWN as u64)?;
    denied.add_if(libc::SYS_fcntl, 1, Eq, F_SETOWN_EX)?;
    denied.add_if(libc::SYS_ioctl, 1, Eq, FIOSETOWN)?;
    denied.add_if(libc::SYS_ioctl, 1, Eq, SIOCSPGRP)?;
    denied.install(libc::EPERM)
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
    fn install(mut self, errno: i32) -> io::Result<()> {
        if cfg!(target_arch = "x86_64") {
            // The x32 interface offers the same calls again under other numbers.
            const X32_BIT: i64 = 0x4000_0000;
            let x32_calls: Vec<_> = self.rules.keys().map(|call| call | X32_BIT).collect();
            self.add(&x32_calls);
        }
        let program = self.compile(errno).map_err(io::Error::other)?;
        seccompiler::apply_filter(&program).map_err(io::Error::other)
    }

    fn compile(self, errno: i32) -> Result<BpfProgram, BackendError> {
        let architecture = env::consts::ARCH.try_into()?;
        let on_match = SeccompAction::Errno(errno as u32);
        SeccompFilter::new(self.rules, SeccompAction::Allow, on_match, architecture)?.try_into()
    }
}
