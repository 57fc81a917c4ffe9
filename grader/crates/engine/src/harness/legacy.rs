//! Translates harnesses that report on stdout into the lines of the report channel.
//!
//! Format-1 suites may hold such harnesses, so these forms work in every release.

use model::text::decode;
use model::{Ending, Execution};

const PREFIX: &str = "harness: ";

/// A build prints `harness: note: ...` on any line.
pub fn build_lines(execution: &Execution) -> String {
    let mut lines = String::new();
    for line in decode(&execution.stdout).lines() {
        if let Some(note) = line.strip_prefix(PREFIX).and_then(|rest| rest.strip_prefix("note: ")) {
            lines += &format!("note {note}\n");
        }
    }
    lines
}

/// A program may start its output with one `harness: KIND: ...` line, which this removes.
pub fn take_program_line(execution: &mut Execution) -> String {
    let Some(rest) = execution.stdout.strip_prefix(PREFIX.as_bytes()) else {
        return String::new();
    };
    let line = rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let text = decode(line);
    execution.stdout = execution.stdout.slice(PREFIX.len() + line.len()..);
    match text.split_once(": ") {
        Some(("crashed", why)) => format!("crashed {why}"),
        Some(("wrong", why)) => format!("fail {why}"),
        Some(("if wrong", why)) => format!("if-failed {why}"),
        _ => String::new(),
    }
}

/// A unit test starts each line of its report with the token.
pub fn unit_test_lines(execution: &Execution, token: &str) -> String {
    let mut lines = String::new();
    for line in decode(&execution.stdout).lines() {
        match line.strip_prefix(token).map(str::trim) {
            Some(said) if said.split(' ').next() == Some("pass") => {
                lines += &format!("pass {token}\n");
            }
            Some(said) => lines += &format!("{said}\n"),
            None => {}
        }
    }
    let is_unknown_test =
        execution.ending == Ending::Exited(2) && execution.stderr.starts_with(b"no test is named");
    if lines.is_empty() && is_unknown_test {
        return format!("no-such-test {token}");
    }
    lines
}
