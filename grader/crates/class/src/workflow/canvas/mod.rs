//! Takes a class from Canvas, and sends its grades back. Either can be stopped and run again.

mod fetch;
mod pull;
mod push;

pub use pull::pull;
pub use push::{Delivery, Push};
