//! Removes the chance that the kernel adds to a run, so that a faulty program gets one grade.
//!
//! A variable with no value holds what was on the stack before: addresses, and copies of the
//! random bytes from which libc makes its stack protector and pointer guard.

use std::{fs, io};

use libc::c_ulong;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::ptrace;
use crate::check_errno;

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

/// Makes this process stop after its next `exec`, until its parent lets it go on.
pub fn stop_after_exec() -> io::Result<()> {
    ptrace(libc::PTRACE_TRACEME, 0, 0)
}

/// Waits for `child` to stop before its first instruction. Returns false if it could not be
/// loaded, and is left for the watcher to reap.
pub fn wait_for_exec(child: Pid) -> io::Result<bool> {
    let options = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let status = retry_on_intr(|| waitid(WaitId::Pid(child), options))?;
    match status.and_then(|status| status.trapping_signal()) {
        Some(libc::SIGTRAP) => return Ok(true),
        // It has stopped for SIGSEGV, and must still get that signal.
        Some(signal) => ptrace(libc::PTRACE_DETACH, child.as_raw_nonzero().get(), signal as usize)?,
        None => {}
    }
    Ok(false)
}

/// Replaces the random bytes of a traced process that has stopped after its `exec`.
pub fn fix_random_bytes(pid: i32) {
    if let Some(start) = random_bytes_address(pid) {
        for address in (start..start + RANDOM_SIZE).step_by(WORD_SIZE) {
            // SAFETY: this writes only to the child's memory.
            unsafe { libc::ptrace(libc::PTRACE_POKEDATA, pid, address, FIXED_WORD) };
        }
    }
}

/// The value of `AT_RANDOM`, in the list of keys and values that the kernel gave to a process.
fn random_bytes_address(pid: i32) -> Option<usize> {
    let list = fs::read(format!("/proc/{pid}/auxv")).ok()?;
    let key = (libc::AT_RANDOM as usize).to_ne_bytes();
    let pair = list.chunks_exact(2 * WORD_SIZE).find(|pair| pair.starts_with(&key))?;
    Some(usize::from_ne_bytes(pair[WORD_SIZE..].try_into().ok()?))
}
