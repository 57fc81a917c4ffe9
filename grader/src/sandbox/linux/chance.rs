//! Removes the chance that the kernel adds to a run, so that a faulty program gets one grade.
//!
//! A variable with no value holds what was on the stack before: addresses, and copies of the
//! random bytes from which libc makes its stack protector and pointer guard.

use std::{fs, io, ptr};

use libc::{c_ulong, c_void};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, WaitOptions, waitid, waitpid};

use crate::sandbox::check_errno;

const WORD_SIZE: usize = size_of::<usize>();
/// How many random bytes the kernel gives to a new program.
const RANDOM_SIZE: usize = 16;
/// Replaces each word of them. It is not text or a small number, which an overflow could write.
const FIXED_WORD: usize = 0x9e37_79b9_7f4a_7c15_u64 as usize;

/// Turns address randomisation off for all that this process starts. Docker does not allow it.
pub fn fix_addresses() {
    const ASK: c_ulong = 0xffff_ffff;
    // SAFETY: these calls only read and set flags of this process.
    unsafe {
        if let Ok(flags) = check_errno(libc::personality(ASK)) {
            libc::personality((flags | libc::ADDR_NO_RANDOMIZE) as c_ulong);
        }
    }
}

/// Whether this system lets a child call [`stop_after_exec`].
pub fn can_stop_children() -> bool {
    // SAFETY: the process has one thread.
    let Ok(child) = check_errno(unsafe { libc::fork() }) else { return false };
    if child == 0 {
        // SAFETY: this ends the child without running the parent's destructors.
        unsafe { libc::_exit(i32::from(stop_after_exec().is_err())) };
    }
    let ended = retry_on_intr(|| waitpid(Pid::from_raw(child), WaitOptions::empty()));
    matches!(ended, Ok(Some((_, status))) if status.exit_status() == Some(0))
}

/// Makes this process stop after its next `exec`, until its parent calls [`fix_random_bytes`].
pub fn stop_after_exec() -> io::Result<()> {
    let none = ptr::null_mut::<c_void>();
    // SAFETY: this request uses no memory.
    check_errno(unsafe { libc::ptrace(libc::PTRACE_TRACEME, 0, none, none) })?;
    Ok(())
}

/// Waits for `child` to stop before its first instruction, replaces its random bytes, and lets
/// it run. A child that has ended instead is left for the watcher to reap.
pub fn fix_random_bytes(child: Pid) -> io::Result<()> {
    let options = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let status = retry_on_intr(|| waitid(WaitId::Pid(child), options))?;
    if !status.is_some_and(|status| status.trapped()) {
        return Ok(());
    }
    let pid = child.as_raw_nonzero().get();
    if let Some(start) = random_bytes_address(pid) {
        for address in (start..start + RANDOM_SIZE).step_by(WORD_SIZE) {
            // SAFETY: this writes only to the child's memory.
            unsafe { libc::ptrace(libc::PTRACE_POKEDATA, pid, address, FIXED_WORD) };
        }
    }
    // A program that could not be loaded stops for SIGSEGV, and must still get that signal.
    let signal = status.and_then(|status| status.trapping_signal());
    let signal = signal.filter(|&signal| signal != libc::SIGTRAP).unwrap_or(0);
    // SAFETY: this request uses no memory.
    check_errno(unsafe { libc::ptrace(libc::PTRACE_DETACH, pid, 0_usize, signal as usize) })?;
    Ok(())
}

/// The value of `AT_RANDOM`, in the list of keys and values that the kernel gave to a process.
fn random_bytes_address(pid: i32) -> Option<usize> {
    let list = fs::read(format!("/proc/{pid}/auxv")).ok()?;
    let key = (libc::AT_RANDOM as usize).to_ne_bytes();
    let pair = list.chunks_exact(2 * WORD_SIZE).find(|pair| pair.starts_with(&key))?;
    Some(usize::from_ne_bytes(pair[WORD_SIZE..].try_into().ok()?))
}
