//! Pages that need no server or network. Templates escape markup, and `filters` control codes.

mod charts;
mod code;
mod feedback;
pub mod gradebook;
mod index;
pub mod listing;
mod markdown;
pub mod mask;
mod people;
pub mod similar;
mod site;
pub mod term;

pub use code::code;
pub use feedback::{FEEDBACK_STYLE, feedback, results};
pub use index::{index, script_nonce};
pub use listing::image_type;
pub use site::{Bar, Head, Served, Site, Tab, handle};

/// The ES module that matches what is typed in a filter. It exports `hasWords(text, wanted)`.
pub const SEARCH_SCRIPT: &str = include_str!("../../../templates/search.js");

/// The filters that the templates use, as in `{{ name|line }}`.
pub mod filters {
    use std::borrow::Borrow;
    use std::fmt::Display;

    use askama::{Result, Values};

    use super::mask::Mask;
    use model::text;

    /// The name of the site's [`Mask`] among a template's values.
    pub(super) const MASK: &str = "mask";

    /// Hides names if the site does, and escapes control codes and line breaks.
    pub fn line(value: impl Display, values: &dyn Values) -> Result<String> {
        Ok(text::one_line(&masked(value, values)))
    }

    /// The same, but it keeps line breaks.
    pub fn text(value: impl Display, values: &dyn Values) -> Result<String> {
        Ok(text::visible(&masked(value, values)))
    }

    /// Only escapes control codes. It is for the staff's own words, and for what is masked already.
    pub fn code(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::visible(&value.to_string()))
    }

    /// Writes a number of points.
    pub fn points(value: impl Borrow<f64>, _: &dyn Values) -> Result<String> {
        Ok(text::points(*value.borrow()))
    }

    fn masked(value: impl Display, values: &dyn Values) -> String {
        match askama::get_value::<Mask>(values, MASK) {
            Ok(mask) => mask.apply(&value.to_string()).into_owned(),
            Err(_) => value.to_string(),
        }
    }
}
