//! Decides the system calls that a seccomp filter cannot, because it sees only their numbers.
//!
//! The kernel holds such a call and asks the supervisor (see seccomp_unotify(2)). A command may
//! then act on its own processes and files, and on no others. Each refusal is noted, so that it
//! never costs points in silence.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::{self, MaybeUninit};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use libc::{c_int, c_long, c_ulong};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use rustix::process::getuid;

use super::own_files::OwnFiles;
use super::seccomp::{self, Exposure, Questions};
use super::{in_child, processes};
use crate::check_errno;
use model::Refusal;

/// The flags for a filter that asks, best first. With the first (Linux 5.19), a signal cannot
/// interrupt a call that is being decided. The second changes nothing, but a kernel that takes it
/// (Linux 5.7) can also let a call go on.
const FILTER_FLAGS: [c_ulong; 2] =
    [libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH];

/// A system call that waits for an answer.
pub struct Call {
    /// The thread that made it.
    pub thread: i32,
    pub number: c_long,
    pub args: [u64; 6],
    /// Whether it waits for the answer even if it gets a signal.
    can_be_held: bool,
}

impl Call {
    /// An argument of type `int`. The kernel ignores the upper bits too.
    pub fn int(&self, index: usize) -> c_int {
        self.args[index] as c_int
    }
}

/// What becomes of a call.
pub enum Answer {
    /// The kernel makes the call. This must rest only on registers, or else on another layer:
    /// the command can still change its memory.
    Allow,
    /// The supervisor has dealt with it, with this result.
    Done(io::Result<()>),
    /// It returns this file.
    Opened(OwnedFd),
    /// It fails with this error number.
    Refuse(c_int, Refusal),
}

/// Where a supervisor gets the descriptor on which the kernel asks it.
pub enum Broker {
    /// The supervisor makes none of the calls itself, so one filter serves all of its commands.
    Shared(Arc<OwnedFd>),
    /// Each child installs the filter, and sends the descriptor back.
    PerCommand { questions: Questions, flags: c_ulong, sender: UnixStream, receiver: UnixStream },
}

impl Broker {
    /// `None` if the kernel cannot ask, or if a container already uses the one filter that may.
    pub fn new(exposure: Exposure) -> Option<Broker> {
        let questions = seccomp::questions(exposure).ok()?;
        if !exposure.involves_supervisors_calls() {
            let listener = FILTER_FLAGS.iter().find_map(|&flags| questions.install(flags).ok())?;
            return Some(Broker::Shared(Arc::new(listener)));
        }
        let works = |&flags: &c_ulong| in_child(|| questions.install(flags).is_ok());
        let flags = FILTER_FLAGS.into_iter().find(works)?;
        let (sender, receiver) = UnixStream::pair().ok()?;
        Some(Broker::PerCommand { questions, flags, sender, receiver })
    }

    /// Runs between fork and exec.
    pub fn filter_child(&self) -> io::Result<()> {
        let Broker::PerCommand { questions, flags, sender, .. } = self else { return Ok(()) };
        let listener = questions.install(*flags)?;
        let descriptors = [listener.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(sender, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        Ok(())
    }

    /// The listener for the child that has just started.
    pub fn listener(&self, files: OwnFiles) -> io::Result<Listener> {
        let descriptor = match self {
            Broker::Shared(descriptor) => Arc::clone(descriptor),
            Broker::PerCommand { receiver, .. } => {
                // A child whose `exec` failed has sent one too.
                let newest = std::iter::from_fn(|| receive_descriptor(receiver)).last();
                Arc::new(newest.ok_or_else(|| io::Error::other("a command has no filter"))?)
            }
        };
        let can_hold =
            matches!(self, Broker::PerCommand { flags, .. } if *flags == FILTER_FLAGS[0]);
        Ok(Listener { descriptor, files, can_hold, last_kill: None, refusal: None })
    }
}

fn receive_descriptor(socket: &UnixStream) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
    match control.drain().next()? {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    }
}

/// Answers the calls of one command.
pub struct Listener {
    descriptor: Arc<OwnedFd>,
    files: OwnFiles,
    can_hold: bool,
    /// The id of the last call, if that was `kill`. Ids count up.
    last_kill: Option<u64>,
    /// The first refusal by the machine, or else the first by a rule.
    pub refusal: Option<Refusal>,
}

impl Listener {
    /// It is readable while a call waits.
    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }

    /// Answers one call. An error here only means that its thread has stopped waiting.
    pub fn answer(&mut self) -> io::Result<()> {
        let listener = self.descriptor.as_raw_fd();
        // SAFETY: this is plain integers, and the kernel wants them zeroed.
        let mut asked: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the request writes one `seccomp_notif`.
        check_errno(unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut asked) })?;
        let call = Call {
            thread: asked.pid as i32,
            number: asked.data.nr.into(),
            args: asked.data.args,
            can_be_held: self.can_hold,
        };
        if self.last_kill.is_some_and(|id| asked.id != id.wrapping_add(1)) {
            self.note_interruption();
        }
        self.last_kill = (call.number == libc::SYS_kill).then_some(asked.id);
        let mut reply = libc::seccomp_notif_resp { id: asked.id, val: 0, error: 0, flags: 0 };
        let result = match self.decide(&call) {
            Answer::Allow => {
                reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                Ok(0)
            }
            Answer::Done(result) => result.map(|()| 0),
            Answer::Opened(file) => self.give_file(asked.id, &file),
            Answer::Refuse(errno, refusal) => {
                self.note(refusal);
                Err(io::Error::from_raw_os_error(errno))
            }
        };
        match result {
            Ok(value) => reply.val = value.into(),
            Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // SAFETY: the request reads one `seccomp_notif_resp`.
        check_errno(unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) })?;
        Ok(())
    }

    /// A call has failed with `EINTR` before we could take it up.
    fn note_interruption(&mut self) {
        let why = "a signal interrupted the program's `kill`, which happens only without the \
                   sandbox's namespaces layer (see `grader doctor`)";
        self.note(Refusal::ByMachine(why.to_owned()));
    }

    fn decide(&self, call: &Call) -> Answer {
        let answer = decide_about_process(call).or_else(|| self.files.decide(call));
        answer.unwrap_or_else(|| match forbidden_thing(call) {
            Some(thing) => Answer::Refuse(libc::EPERM, Refusal::ByRule(thing.to_owned())),
            None => Answer::Done(Err(io::Error::from_raw_os_error(libc::EPERM))),
        })
    }

    fn note(&mut self, refusal: Refusal) {
        match (&self.refusal, &refusal) {
            (None, _) | (Some(Refusal::ByRule(_)), Refusal::ByMachine(_)) => {
                self.refusal = Some(refusal);
            }
            _ => {}
        }
    }

    /// Copies `file` into the process that made the call `id`, and returns its number there.
    fn give_file(&self, id: u64, file: &OwnedFd) -> io::Result<c_int> {
        let srcfd = file.as_raw_fd() as u32;
        let gift = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
        let listener = self.descriptor.as_raw_fd();
        // SAFETY: the request reads one `seccomp_notif_addfd`.
        check_errno(unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) })
    }
}

/// What a call asks for that no machine allows. `None` if it is not worth telling a student.
fn forbidden_thing(call: &Call) -> Option<&'static str> {
    match call.number {
        libc::SYS_socket if !is_runtimes_own_socket(call) => Some("sockets"),
        libc::SYS_shmget => Some("System V shared memory (shmget)"),
        libc::SYS_semget => Some("System V semaphores (semget)"),
        libc::SYS_msgget | libc::SYS_mq_open => Some("message queues"),
        libc::SYS_memfd_create => Some("memfd_create"),
        libc::SYS_sched_setscheduler => Some("changing the scheduler"),
        _ => None,
    }
}

/// glibc tries a socket to look up a user's name, and the JVM tries one to see if there is a
/// network. Both do without.
fn is_runtimes_own_socket(call: &Call) -> bool {
    let is_lookup = call.int(0) == libc::AF_UNIX && call.int(1) & libc::SOCK_NONBLOCK != 0;
    is_lookup
        || fs::read_link(format!("/proc/{}/exe", call.thread)).is_ok_and(|it| it.ends_with("java"))
}

/// The longest wait for a process that a signal woke to end, or to sleep again.
const SLEEPER_PATIENCE: Duration = Duration::from_millis(100);
/// The same for one that was running, and may never sleep.
const BUSY_PATIENCE: Duration = Duration::from_millis(2);

/// Lets a command signal, trace and adjust its own processes, and no others.
/// `None` if the call is not about a process.
fn decide_about_process(call: &Call) -> Option<Answer> {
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
