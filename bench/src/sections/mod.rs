//! The benchmark's sections, one module each.

mod dijkstras;
mod prog5;

use crate::workshop::Workshop;

/// Takes its measurements, checks the answers that it timed, and returns Markdown.
type Section = fn(&Workshop) -> anyhow::Result<String>;

pub const SECTIONS: &[(&str, Section)] = &[("dijkstras", dijkstras::run), ("prog5", prog5::run)];
