//! Turns a rubric, records, marks and an enrolment into grades. It does no I/O.

mod class;
mod group;
mod late;
mod part;
#[cfg(test)]
pub mod samples;
mod submission;
#[cfg(test)]
mod tests;

pub use class::class;
pub use group::AuthorRule;
#[cfg(test)]
pub use submission::marked;
pub use submission::unmarked;

/// The points that a record earns before any marks or lateness.
pub fn points(rubric: &model::Rubric, record: &model::Record) -> f64 {
    unmarked(rubric, record).score
}

/// Rounds to two decimal places. Adding zero turns -0 into 0.
fn to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// Removes the floating-point error of a sum, and nothing more.
fn without_float_error(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
