//! Reads valgrind's log.

use crate::model::{Failure, FailureKind, SourceSpan, Tree, file_name};
use crate::text::{clip, one_line};

/// Whether valgrind ran the program to its end.
pub fn is_complete(log: &str) -> bool {
    log.contains("ERROR SUMMARY") && !log.contains("unhandled instruction")
}

/// Whether any process had an error.
pub fn has_errors(log: &str) -> bool {
    log.lines().any(|line| line.contains("ERROR SUMMARY") && !line.contains(": 0 errors"))
}

/// The first error, at the first place in its stack that is in the student's `sources`.
pub fn first_error(log: &str, sources: Option<&Tree>) -> Failure {
    let lines: Vec<_> =
        log.lines().filter_map(|line| Some(line.split_once("== ")?.1.trim())).collect();
    let Some(top @ 1..) = lines.iter().position(|line| is_frame(line)) else {
        return Failure::new(FailureKind::MemoryError, "valgrind reports an error");
    };
    let stack = lines[top..].iter().take_while(|line| is_frame(line));
    let place = stack.filter_map(|frame| place(frame)).find(|at| is_own(&at.file, sources));
    let headline = lines[top - 1];
    let kind = lower_first(headline.split(" in loss record").next().unwrap_or_default());
    let is_leak = headline.contains("loss record");
    let message = match &place {
        Some(at) if is_leak => format!("leak: {kind}, allocated at {}:{}", at.file, at.line),
        Some(at) => format!("{kind} at {}:{}", at.file, at.line),
        None if is_leak => format!("leak: {kind}"),
        None => kind,
    };
    Failure::new(FailureKind::MemoryError, one_line(&clip(&message, 300))).at(place)
}

fn is_frame(line: &str) -> bool {
    line.starts_with("at 0x") || line.starts_with("by 0x")
}

/// The `(FILE:LINE)` at the end of a frame.
fn place(frame: &str) -> Option<SourceSpan> {
    let (_, inside) = frame.strip_suffix(')')?.rsplit_once('(')?;
    let (file, line) = inside.rsplit_once(':')?;
    Some(SourceSpan { file: file.to_owned(), line: line.parse().ok()? })
}

fn is_own(name: &str, sources: Option<&Tree>) -> bool {
    match sources {
        Some(files) => files.paths().any(|path| file_name(path) == name),
        None => !name.starts_with("vg_") && name.contains(".c"),
    }
}

fn lower_first(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_placed_at_the_students_own_line() {
        let log = "==7== 8 bytes in 1 blocks are definitely lost in loss record 1 of 1\n\
                   ==7==    at 0x48: malloc (vg_replace_malloc.c:381)\n\
                   ==7==    by 0x10: main (sum.c:4)\n";
        let failure = first_error(log, Some(&Tree::from_iter([("src/sum.c", "")])));
        assert_eq!(
            failure.message(),
            "leak: 8 bytes in 1 blocks are definitely lost, allocated at sum.c:4"
        );
        assert_eq!(failure.findings[0].at, Some(SourceSpan { file: "sum.c".into(), line: 4 }));
    }
}
