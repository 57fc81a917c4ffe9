//! Takes a class from Canvas, and sends its grades back. Either can be stopped and run again.

mod plan;
mod pull;
mod push;

pub use plan::{Delivery, Push};
pub use pull::pull;
