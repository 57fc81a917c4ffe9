//! Shows a program another time of day, so that a rerun need not wait for the next second.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use memchr::memmem;

use crate::build::Program;
use crate::grade::Grader;
use model::{Limits, Tree};
use sandbox::{Job, Sandbox};

const LIBRARY: &str = "./.pathgrade-clock.so";
/// A prime, so that the seconds, the minutes and the hours all change between reruns.
const SECONDS_BETWEEN_RERUNS: usize = 7919;

/// The library made from `clock.c`. It is built when a program first needs it.
#[derive(Default)]
pub struct ClockLibrary(OnceLock<Option<Bytes>>);

/// Makes rerun `number` of `program` see a time that no earlier run saw.
pub fn change_time(grader: &Grader, program: &Program, job: &mut Job, number: usize) {
    if can_preload(program)
        && let Some(library) = grader.clock_library.0.get_or_init(|| build(&grader.sandbox))
    {
        let seconds = (number + 1) * SECONDS_BETWEEN_RERUNS;
        job.files.insert(LIBRARY.trim_start_matches("./"), library.clone());
        job.env.insert("LD_PRELOAD".to_owned(), LIBRARY.to_owned());
        job.env.insert("PATHGRADE_SECONDS_BACK".to_owned(), seconds.to_string());
        return;
    }
    thread::sleep(Duration::from_secs(1));
}

/// A static program loads no library, and AddressSanitizer refuses to start after another one.
fn can_preload(program: &Program) -> bool {
    let Some(code) = program.native_code() else { return true };
    memmem::find(code, b"libc.so").is_some() && memmem::find(code, b"__asan_init").is_none()
}

/// `None` on a machine that has no C compiler, or that is not Linux.
fn build(sandbox: &Sandbox) -> Option<Bytes> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let files = Tree::from_iter([("clock.c", include_str!("clock.c"))]);
    let command = ["cc", "-shared", "-fPIC", "-o", "clock.so", "clock.c"];
    let (_, built) = sandbox.run_and_keep(&Job::new(&files, command, Limits::BUILD)).ok()?;
    built.get("clock.so").cloned()
}
