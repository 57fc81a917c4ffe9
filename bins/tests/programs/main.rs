//! Drives the real programs, as a user would.

mod damaged;
mod dijkstras;
mod generate_map;
mod hexastar;
mod micromouse;
mod pathfinder;
mod plumbing;
mod prog5;
mod support;
