//! System calls that student code may not make, each with its reason.

use std::collections::BTreeMap;
use std::io;

use libc::c_long;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// What the other layers leave within a command's reach.
#[derive(Clone, Copy)]
pub struct Exposure {
    /// The machine's other processes.
    pub processes: bool,
    /// The modes, times and lengths of the user's files, which Landlock does not guard.
    pub files: bool,
}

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
    // Fills a disk faster than it can be watched.
    libc::SYS_fallocate,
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

/// Changes to a file's attributes. These report success and do nothing, because a linker
/// or Makefile would stop on an error. Every file in scratch is executable anyway.
const IGNORED_WHEN_EXPOSED: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SYS_SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SYS_REMOVEXATTRAT,
];

#[cfg(target_arch = "x86_64")]
const OLD_SPELLINGS: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_SPELLINGS: &[c_long] = &[];

/// Filters this process, and so everything that it starts.
pub fn filter_supervisor(exposure: Exposure) -> io::Result<()> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let new_user = libc::CLONE_NEWUSER as u64;
    let mut denied = Calls::always(FORBIDDEN)
        // Changing another process's limits or processors.
        .when(libc::SYS_prlimit64, 0, Ne, 0)?
        .when(libc::SYS_sched_setaffinity, 0, Ne, 0)?
        .when(libc::SYS_clone, 0, MaskedEq(new_user), new_user)?
        // A datagram socket can send to any address without connecting.
        .when(libc::SYS_socketpair, 1, MaskedEq(0xf), libc::SOCK_DGRAM as u64)?
        .when(libc::SYS_socketpair, 1, MaskedEq(0xf), libc::SOCK_RAW as u64)?;
    if exposure.processes {
        // A command that stays in its process group is ended in one stroke.
        denied = denied.and(&[libc::SYS_setsid]).when(
            libc::SYS_fcntl,
            1,
            Eq,
            libc::F_SETLEASE as u64,
        )?;
    }
    if exposure.files {
        denied = denied.and(&[libc::SYS_truncate]).when(
            libc::SYS_ioctl,
            1,
            Eq,
            libc::FS_IOC_SETFLAGS as _,
        )?;
        // Before version 3, Landlock lets a file be emptied by opening it to read and truncate.
        let (mask, emptying) = ((libc::O_ACCMODE | libc::O_TRUNC) as u64, libc::O_TRUNC as u64);
        denied = denied.when(libc::SYS_openat, 2, MaskedEq(mask), emptying)?;
        #[cfg(target_arch = "x86_64")]
        {
            denied = denied.when(libc::SYS_open, 1, MaskedEq(mask), emptying)?;
        }
        // The supervisor sets times through open files, which passes no path.
        Calls::always(IGNORED_WHEN_EXPOSED)
            .and(OLD_SPELLINGS)
            .when(libc::SYS_utimensat, 1, Ne, 0)?
            .answer(0)?;
    }
    // A filter cannot read these calls' flags. Told that they do not exist, libc uses the older ones.
    Calls::always(&[libc::SYS_clone3, libc::SYS_openat2]).answer(libc::ENOSYS)?;
    denied.answer(libc::EPERM)
}

/// For a command that nothing else keeps from signalling the user's other processes.
pub fn deny_signals() -> io::Result<()> {
    use SeccompCmpOp::{Eq, Ne};
    const F_SETOWN_EX: u64 = 15;
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    // It may signal itself, or a failed `assert` would show as a segmentation fault.
    let itself = u64::from(std::process::id());
    Calls::always(&[
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
        libc::SYS_pidfd_send_signal,
    ])
    .when(libc::SYS_kill, 0, Ne, itself)?
    .when(libc::SYS_tkill, 0, Ne, itself)?
    .when(libc::SYS_tgkill, 0, Ne, itself)?
    // Attaching stops a process, and a file's owner is sent SIGIO.
    .and(&[libc::SYS_ptrace])
    .when(libc::SYS_fcntl, 1, Eq, libc::F_SETOWN as u64)?
    .when(libc::SYS_fcntl, 1, Eq, F_SETOWN_EX)?
    .when(libc::SYS_ioctl, 1, Eq, FIOSETOWN)?
    .when(libc::SYS_ioctl, 1, Eq, SIOCSPGRP)?
    .answer(libc::EPERM)
}

/// Calls to intercept. One with no rules always matches; one with several matches on any.
struct Calls(BTreeMap<i64, Vec<SeccompRule>>);

impl Calls {
    fn always(calls: &[c_long]) -> Calls {
        Calls(BTreeMap::new()).and(calls)
    }

    fn and(mut self, calls: &[c_long]) -> Calls {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
        self
    }

    fn when(
        mut self,
        call: c_long,
        argument: u8,
        test: SeccompCmpOp,
        value: u64,
    ) -> io::Result<Calls> {
        let rule = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)
            .and_then(|condition| SeccompRule::new(vec![condition]));
        self.0.entry(call).or_default().push(rule.map_err(io::Error::other)?);
        Ok(self)
    }

    /// From now on these calls do nothing and give `errno`.
    fn answer(mut self, errno: i32) -> io::Result<()> {
        if cfg!(target_arch = "x86_64") {
            // The x32 interface offers the same calls again under other numbers.
            const X32: i64 = 0x4000_0000;
            let twins: Vec<_> = self.0.keys().map(|call| (call | X32, Vec::new())).collect();
            self.0.extend(twins);
        }
        let compile = || -> Result<BpfProgram, BackendError> {
            let architecture = std::env::consts::ARCH.try_into()?;
            SeccompFilter::new(
                self.0,
                SeccompAction::Allow,
                SeccompAction::Errno(errno as u32),
                architecture,
            )?
            .try_into()
        };
        seccompiler::apply_filter(&compile().map_err(io::Error::other)?).map_err(io::Error::other)
    }
}
