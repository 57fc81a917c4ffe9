//! Notices that the program was started with its standard output closed, as by `>&-`.
//!
//! Rust opens `/dev/null` in its place before `main`, and every write then succeeds. So the check
//! runs earlier, when the program is loaded.

use std::sync::atomic::{AtomicBool, Ordering};

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static CHECK_AT_LOAD: extern "C" fn() = check;

extern "C" fn check() {
    // SAFETY: F_GETFD only reads a descriptor's flags, and fails if it is not open.
    let flags = unsafe { libc::fcntl(libc::STDOUT_FILENO, libc::F_GETFD) };
    WAS_CLOSED.store(flags == -1, Ordering::Relaxed);
}

/// Whether the standard output was closed when the program started.
pub fn stdout_was_closed() -> bool {
    WAS_CLOSED.load(Ordering::Relaxed)
}
