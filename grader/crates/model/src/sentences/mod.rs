//! The words for each notice.

mod build;
mod enrolment;
mod evidence;
mod grading;
mod hunt;
mod intake;
mod score;

pub use hunt::{culprit, lack, suite_fault};

use crate::text::one_line;
use crate::{Audience, Notice};

/// A notice as one line of text.
pub fn sentence(notice: &Notice) -> String {
    let text = match notice {
        Notice::Intake(notice) => intake::sentence(notice),
        Notice::Enrolment(notice) => enrolment::sentence(notice),
        Notice::Build(notice) => build::sentence(notice),
        Notice::Grading(notice) => grading::sentence(notice),
        Notice::Evidence(notice) => evidence::sentence(notice),
        Notice::Score(notice) => score::sentence(notice),
        Notice::Stored { text, .. } => text.clone(),
    };
    one_line(&text)
}

/// The sentences of the notices that are for `audience`.
pub fn sentences(notices: &[Notice], audience: Audience) -> Vec<String> {
    notices.iter().filter(|notice| notice.audience() == audience).map(sentence).collect()
}
