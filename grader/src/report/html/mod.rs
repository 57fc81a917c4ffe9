//! Pages that need no server or network. The templates escape markup, and `filters` the rest.

mod code;
mod feedback;
mod index;

pub use code::code;
pub use feedback::feedback;
pub use index::index;

mod filters {
    use std::borrow::Borrow;
    use std::fmt::Display;

    use askama::{Result, Values};

    use crate::text;

    pub fn line(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::one_line(&value.to_string()))
    }

    pub fn text(value: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::visible(&value.to_string()))
    }

    pub fn points(value: impl Borrow<f64>, _: &dyn Values) -> Result<String> {
        Ok(text::points(*value.borrow()))
    }
}
