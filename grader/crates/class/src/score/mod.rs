//! Turns a rubric, records, marks and an enrolment into grades. It does no I/O.

mod author;
mod class;
mod group;
mod late;
mod part;
mod rounding;
#[cfg(test)]
pub mod samples;
mod submission;
#[cfg(test)]
mod tests;

pub use author::AuthorRule;
pub use class::class;
#[cfg(test)]
pub use submission::marked;
pub use submission::unmarked;

/// The points that a record earns before any marks or lateness.
pub fn points(rubric: &model::Rubric, record: &model::Record) -> f64 {
    unmarked(rubric, record).score
}
