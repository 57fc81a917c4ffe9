//! Finds the first error in what a compiler, a linker or make printed.

use model::text::{clip, one_line};
use model::{Failure, FailureKind, SourceSpan};

const LINKER_ERRORS: [&str; 2] = ["undefined reference", "multiple definition"];
const OTHER_ERRORS: [&str; 4] = ["error:", "error[", "not found", "***"];

/// The failure of `tool`, which printed `log` and exited with an error.
pub fn first_error(tool: &str, log: &str) -> Failure {
    let line = log.lines().find(|line| is_error(line));
    let Some(line) = line.or_else(|| log.lines().rfind(|line| !line.trim().is_empty())) else {
        return Failure::new(FailureKind::BuildFailed, format!("{tool} failed and said nothing"));
    };
    // The linker names temporary files, which differ from run to run.
    let start = LINKER_ERRORS.iter().find_map(|error| line.find(error)).unwrap_or(0);
    let line = line[start..].split("; /").next().unwrap_or_default();
    let message = one_line(&clip(line.trim().trim_start_matches("make: *** "), 200));
    Failure::new(FailureKind::BuildFailed, message).at(place(line))
}

fn is_error(line: &str) -> bool {
    LINKER_ERRORS.iter().chain(&OTHER_ERRORS).any(|sign| line.contains(sign))
}

/// The place in a line that starts `FILE:LINE:`.
fn place(line: &str) -> Option<SourceSpan> {
    let (file, rest) = line.split_once(':')?;
    let (number, _) = rest.split_once(':')?;
    Some(SourceSpan { file: file.trim_start_matches("./").to_owned(), line: number.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compile_error_has_its_file_and_line() {
        let log = "sum.c:2:9: warning: unused\n./src/sum.c:3:5: error: expected ';'\n";
        let at = first_error("cc", log).findings.remove(0).at;
        assert_eq!(at, Some(SourceSpan { file: "src/sum.c".to_owned(), line: 3 }));
    }

    #[test]
    fn a_link_error_does_not_name_a_temporary_file() {
        let failure = first_error("cc", "/tmp/cc12.o:(.text+0x5): undefined reference to `f'\n");
        assert_eq!(failure.message(), "undefined reference to `f'");
        assert_eq!(failure.findings[0].at, None);
    }
}
