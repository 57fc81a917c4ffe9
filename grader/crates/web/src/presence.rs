//! Which student each marker has open. It is only in memory, and bears on no grade.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use class::marks::log::Marker;

/// A browser lets a tab in the background ask only once a minute.
const GONE_AFTER: Duration = Duration::from_secs(75);

#[derive(Default)]
pub struct Presence(Mutex<HashMap<Marker, Seat>>);

/// Where one marker is.
pub struct Seat {
    /// The id of the group's first member.
    pub student: String,
    /// The parts that they are marking.
    pub parts: Vec<String>,
    pub since: Instant,
}

impl Presence {
    /// Those who are here now. While this is held, nobody else can take a student.
    pub fn seats(&self) -> MutexGuard<'_, HashMap<Marker, Seat>> {
        let mut seats = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|_, seat| seat.since.elapsed() < GONE_AFTER);
        seats
    }
}
