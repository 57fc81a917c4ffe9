//! A supervisor's side of a dialogue: its command's pipes, and a line to the other supervisor.
//!
//! A command that waits while the other one works is not idle. So each supervisor sends the other
//! a byte whenever it sees its own command at work.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::{FdFlags, fcntl_setfd};
use serde::{Deserialize, Serialize};

/// The descriptors that a supervisor inherits for a dialogue.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PeerDescriptors {
    pub stdin: RawFd,
    pub stdout: RawFd,
    pub heartbeat_in: RawFd,
    pub heartbeat_out: RawFd,
    /// The command is ended when both sides have been idle for this long without a break.
    pub deadlock_after: Duration,
}

impl PeerDescriptors {
    pub fn all(self) -> [RawFd; 4] {
        [self.stdin, self.stdout, self.heartbeat_in, self.heartbeat_out]
    }

    /// Lets `child`, and no other process, inherit them. They must stay open until it starts.
    pub fn pass_to(self, child: &mut Command) {
        // SAFETY: `fcntl` may be called between fork and exec, and the descriptors are open.
        unsafe {
            child.pre_exec(move || {
                for fd in self.all() {
                    fcntl_setfd(BorrowedFd::borrow_raw(fd), FdFlags::empty())?;
                }
                Ok(())
            });
        }
    }

    /// Takes the descriptors over, in the supervisor. Call it only once.
    pub fn open(self) -> io::Result<Peer> {
        // SAFETY: this process inherited them, and nothing else in it uses them.
        let all = self.all().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) });
        for fd in &all {
            fcntl_setfd(fd, FdFlags::CLOEXEC)?;
        }
        let [stdin, stdout, incoming, outgoing] = all;
        fcntl_setfl(&incoming, OFlags::NONBLOCK)?;
        fcntl_setfl(&outgoing, OFlags::NONBLOCK)?;
        let heartbeat = Heartbeat {
            incoming: incoming.into(),
            outgoing: outgoing.into(),
            silence: Duration::ZERO,
            deadlock_after: self.deadlock_after,
        };
        Ok(Peer { stdin, stdout, heartbeat })
    }
}

/// A command's stdin and stdout in a dialogue, and the line to the other side.
pub struct Peer {
    pub stdin: OwnedFd,
    pub stdout: OwnedFd,
    pub heartbeat: Heartbeat,
}

/// Tells whether either side of a dialogue is at work.
pub struct Heartbeat {
    incoming: File,
    outgoing: File,
    silence: Duration,
    deadlock_after: Duration,
}

impl Heartbeat {
    /// Notes one sample of our own command. Returns whether either side has worked since the last.
    pub fn exchange(&mut self, is_working: bool, since_last_sample: Duration) -> bool {
        if is_working {
            // The pipe may be full, or the other side may have ended.
            let _ = self.outgoing.write(&[0]);
        }
        let is_peer_working = self.incoming.read(&mut [0; 256]).is_ok_and(|count| count > 0);
        let is_active = is_working || is_peer_working;
        self.silence = if is_active { Duration::ZERO } else { self.silence + since_last_sample };
        is_active
    }

    /// Whether both sides have been idle for too long.
    pub fn is_deadlocked(&self) -> bool {
        self.silence > self.deadlock_after
    }
}
