//! The benchmark's sections, one module each.

mod class;
mod dijkstras;
mod frameworks;
mod hunts;
mod marking;
mod others;
mod peers;
mod prog5;
mod similar;

use crate::workshop::Workshop;

/// Takes its measurements, checks the answers that it timed, and returns Markdown.
type Section = fn(&Workshop) -> anyhow::Result<String>;

pub const SECTIONS: &[(&str, Section)] = &[
    ("peers", peers::run),
    ("frameworks", frameworks::run),
    ("class", class::mixed),
    ("scale", class::scale),
    ("marking", marking::run),
    ("similar", similar::run),
    ("hunts", hunts::run),
    ("dijkstras", dijkstras::run),
    ("prog5", prog5::run),
    ("hexastar", others::hexastar),
    ("micromouse", others::micromouse),
    ("pathfinder", others::pathfinder),
];
