//! Markdown tables.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::race::Finish;

/// A table of our program against a textbook one, with a row for each input.
#[derive(Default)]
pub struct Comparison {
    rows: Vec<String>,
}

impl Comparison {
    pub fn add(&mut self, input: &str, ours: &Finish, textbook: &Finish) {
        let cells = [
            input.into(),
            times(ours),
            times(textbook),
            format!("{:.1}x", ours.speed_over(textbook)),
            memory(ours),
            memory(textbook),
        ];
        self.rows.push(cells.join(" | "));
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Input | Ours, ms | Textbook, ms | Speed-up | Ours, MiB | Textbook, MiB |")?;
        writeln!(f, "|---|--:|--:|--:|--:|--:|")?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {row} |"))
    }
}

/// The best time in milliseconds, with the median in brackets.
pub fn times(finish: &Finish) -> String {
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    format!("{:.1} ({:.1})", millis(finish.best), millis(finish.median))
}

/// The peak memory in MiB.
pub fn memory(finish: &Finish) -> String {
    format!("{:.1}", finish.peak_bytes as f64 / f64::from(1 << 20))
}
