//! Pages that need no server or network. Templates escape markup, and `filters` control codes.

mod code;
mod feedback;
mod index;
mod listing;
mod markdown;
pub mod marking;
mod mask;
pub mod similar;

pub use code::code;
pub use feedback::feedback;
pub use index::{index, script_nonce};
pub use listing::image_type;

/// The filters that the templates use, as in `{{ name|line }}`.
mod filters {
    use std::borrow::Borrow;
    use std::fmt::Display;

    use askama::{Result, Values};

    use crate::text;

    /// Escapes control codes and line breaks.
    pub fn line(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::one_line(&value.to_string()))
    }

    /// Escapes control codes, and keeps line breaks.
    pub fn text(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::visible(&value.to_string()))
    }

    /// Writes a number of points.
    pub fn points(value: impl Borrow<f64>, _: &dyn Values) -> Result<String> {
        Ok(text::points(*value.borrow()))
    }
}
