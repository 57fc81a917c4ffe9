//! Keeps a panic on one submission from ending the whole run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use model::{GradingNotice, Submission, Work};

/// What `work` returns, or the message of its panic.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        message.unwrap_or("it gave no reason").to_owned()
    })
}

/// Stands for a submission on which the grader failed. All its checks are pending.
pub fn failed_submission(id: &str, reason: String) -> Submission {
    log::error!("{}: grading failed: {reason}", id.escape_debug());
    Submission {
        id: id.to_owned(),
        work: Work::Unopened {
            why: "the grader itself failed on this submission".to_owned(),
            is_at_fault: false,
            version: "0".repeat(32),
        },
        notices: vec![GradingNotice::GraderFailed(reason).into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_its_message() {
        let cells = std::hint::black_box(3);
        assert_eq!(without_panic(|| cells), Ok(3));
        assert_eq!(without_panic(|| assert!(cells > 5, "no map")), Err("no map".to_owned()));
        assert_eq!(without_panic(|| assert!(cells > 5, "{cells} cells")), Err("3 cells".into()));
    }
}
