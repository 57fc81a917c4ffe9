//! Pages that need no server or network. Templates escape markup, and `filters` control codes.

mod feedback;
mod index;
pub mod listing;
mod markdown;
pub mod mask;
pub mod similar;

pub use feedback::feedback;
pub use index::{index, script_nonce};
pub use listing::{code, image_type};

/// The styles that the marking page shares with these pages.
pub const SHARED_STYLES: [&str; 2] =
    [include_str!("../../../templates/theme.css"), include_str!("../../../templates/listing.css")];

/// The filters that the templates use, as in `{{ name|line }}`.
pub mod filters {
    use std::borrow::Borrow;
    use std::fmt::Display;

    use askama::{Result, Values};

    use model::text;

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
