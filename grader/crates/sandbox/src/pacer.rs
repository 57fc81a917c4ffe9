//! Gives a command its input a little at a time, and notes what it had printed at each read.
//!
//! More input is given only once the kernel shows the command blocked on its empty stdin. So the
//! result does not depend on how fast the command or the machine is.

use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rustix::fs::{OFlags, fcntl_setfl, fstat};
use rustix::io::ioctl_fionread;

use super::os;
use model::Wait;

/// The pause between two looks at the command doubles from the first of these to the second.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);
/// Where the kernel does not say what a command waits for, a sleep this long counts as a read.
const LONG_SLEEP: Duration = Duration::from_millis(40);

/// What a command's processes are doing at one moment.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Activity {
    /// It is blocked until there is more input.
    Reading,
    /// It is at work, or waits for something else.
    Other,
    /// It is asleep, and the kernel does not say why.
    Asleep,
}

/// Our end of one command's stdin.
pub struct Pacer {
    /// `None` once the command has been told that the input is over.
    pipe: Option<PipeWriter>,
    inode: u64,
    input: Bytes,
    given: usize,
    /// `None` on a system that does not show what a command is doing.
    waits: Option<Vec<Wait>>,
    pause: Duration,
    asleep_since: Option<Instant>,
    has_given_lately: bool,
}

impl Pacer {
    /// A pacer, and the command's stdin.
    pub fn new(input: Bytes) -> io::Result<(Pacer, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfl(&writer, OFlags::NONBLOCK)?;
        let pacer = Pacer {
            inode: fstat(&writer)?.st_ino,
            pipe: Some(writer),
            input,
            given: 0,
            waits: Some(Vec::new()),
            pause: SHORTEST_PAUSE,
            asleep_since: None,
            has_given_lately: false,
        };
        Ok((pacer, reader.into()))
    }

    /// How long the watcher may sleep before it calls [`Pacer::step`] again.
    pub fn pause(&self) -> Duration {
        if self.pipe.is_some() { self.pause } else { Duration::MAX }
    }

    /// Gives more input if the command waits for it. `printed` gives the size of all its stdout.
    pub fn step(&mut self, printed: impl FnOnce() -> usize) {
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        if self.pipe.is_none() {
            return;
        }
        if self.waits.as_ref().is_none_or(|waits| waits.len() == Wait::MOST) {
            self.give(self.input.len() - self.given);
        } else if self.is_command_reading() {
            let wait = Wait { printed: printed(), given: self.given };
            self.waits.get_or_insert_default().push(wait);
            self.give(next_portion(&self.input, self.given));
        }
    }

    /// Whether input was given since the last call. To wait for us is not to be idle.
    pub fn has_given_lately(&mut self) -> bool {
        std::mem::take(&mut self.has_given_lately)
    }

    /// Each time that the command waited for input. `None` if this system does not show that.
    pub fn into_waits(self) -> Option<Vec<Wait>> {
        self.waits
    }

    fn is_command_reading(&mut self) -> bool {
        if !self.pipe.as_ref().is_some_and(|pipe| ioctl_fionread(pipe) == Ok(0)) {
            return false;
        }
        match os::activity(self.inode) {
            Some(Activity::Reading) => return true,
            Some(Activity::Asleep) => {
                return self.asleep_since.get_or_insert_with(Instant::now).elapsed() > LONG_SLEEP;
            }
            Some(Activity::Other) => self.asleep_since = None,
            None => self.waits = None,
        }
        false
    }

    /// Gives up to `length` more bytes. To give none ends the input.
    fn give(&mut self, length: usize) {
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.write(&self.input[self.given..][..length]) {
            Ok(written @ 1..) => self.given += written,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
            _ => self.pipe = None,
        }
        self.pause = SHORTEST_PAUSE;
        self.asleep_since = None;
        self.has_given_lately = true;
    }
}

/// How many bytes to give next: a word's first byte, or its rest with one byte of white space.
///
/// With a whole line in its buffer, a program could prompt for the line's second word and never
/// wait. The first byte goes alone because `scanf("%d ")` takes it from the next word.
fn next_portion(input: &[u8], given: usize) -> usize {
    let rest = &input[given..];
    if input[..given].last().is_none_or(u8::is_ascii_whitespace) {
        return rest.len().min(1);
    }
    rest.iter().position(u8::is_ascii_whitespace).map_or(rest.len(), |space| space + 1)
}
