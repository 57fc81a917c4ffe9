//! A picture in characters. Arrows and letters carry the meaning, so it needs no colour.

use anstyle::{AnsiColor, Style};

use super::{BAD, HEADING, PLAIN, QUIET, Screen};
use crate::model::{Patch, Picture, Spot, Tiling};
use crate::text::{clip, one_line};

const YOURS: Style = AnsiColor::Yellow.on_default().bold();
const BEST: Style = AnsiColor::Cyan.on_default().bold();
const SCREEN_WIDTH: usize = 80;

pub fn draw(screen: &mut Screen, picture: &Picture) {
    let marks = &picture.marks;
    let mut panels = Vec::new();
    if !marks.yours.is_empty() {
        panels.push(Panel::new(picture, "Your path", &marks.yours, marks.fault, YOURS));
    }
    let has_best = marks.best.iter().any(|piece| !piece.is_empty());
    let fault = marks.fault.filter(|_| marks.yours.is_empty());
    panels.push(Panel::new(
        picture,
        if has_best { "A best path" } else { "The map" },
        &marks.best,
        fault,
        BEST,
    ));
    let fit_side_by_side = panels.iter().map(Panel::width).sum::<usize>() <= SCREEN_WIDTH;
    for row in panels.chunks(if fit_side_by_side { 2 } else { 1 }) {
        screen.gap();
        for y in 0..row[0].lines.len() {
            screen.spans(row.iter().flat_map(|panel| panel.lines[y].iter().copied()));
        }
    }
    let fault = if marks.fault.is_some() { ", X the first bad step" } else { "" };
    screen.heading(QUIET, format!("S is the start, E the end{fault}."));
    screen.line(QUIET, &picture.caption);
}

struct Panel<'a> {
    picture: &'a Picture,
    /// Characters from one cell's centre to the next.
    pitch: i64,
    margin: i64,
    lines: Vec<Vec<(char, Style)>>,
}

impl<'a> Panel<'a> {
    fn new(
        picture: &'a Picture,
        title: &str,
        path: &[Vec<Spot>],
        fault: Option<Spot>,
        style: Style,
    ) -> Self {
        let text = |spot: Spot, patch: &Patch, fault: Option<Spot>| {
            let fault = if fault == Some(spot) { "X" } else { "" };
            format!("{fault}{}{}", picture.letters(spot), one_line(&clip(&patch.label, 20)))
        };
        let labels = picture
            .spots()
            .map(|(spot, patch)| text(spot, patch, picture.marks.fault).chars().count());
        let numbers = [picture.origin.1, picture.origin.1 + picture.cols() - 1]
            .map(|col| col.to_string().len());
        let widest = labels.chain(numbers).max().unwrap_or(1).max(3) as i64;
        let pitch = (widest + 1 + 3) / 4 * 4;
        let rows = picture.origin.0..picture.origin.0 + picture.rows();
        let margin =
            rows.clone().map(|row| picture.row_number(row).to_string().len()).max().unwrap_or(1)
                as i64
                + 3;
        let width = (margin + pitch * picture.cols() + pitch / 2 + 3).max(16);
        let lines = vec![vec![(' ', PLAIN); width as usize]; 2 * picture.rows() as usize + 3];
        let mut panel = Panel { picture, pitch, margin, lines };
        panel.put((margin, 0), title, HEADING);
        for col in picture.origin.1..picture.origin.1 + picture.cols() {
            panel.centre(
                (margin + pitch / 2 + (col - picture.origin.1) * pitch, 1),
                &col.to_string(),
                QUIET,
            );
        }
        for row in rows {
            let number = format!("{:>1$}", picture.row_number(row), margin as usize - 1);
            panel.put((0, panel.place((row, 0)).1), &number, QUIET);
        }
        panel.outline();
        for (spot, patch) in picture.spots() {
            let style = match () {
                () if fault == Some(spot) => BAD,
                () if path.iter().flatten().any(|&on| on == spot) => style,
                () => PLAIN,
            };
            panel.centre(panel.place(spot), &text(spot, patch, fault), style);
        }
        path.iter()
            .flat_map(|piece| piece.windows(2))
            .for_each(|step| panel.arrow(step[0], step[1], style));
        panel
    }

    fn width(&self) -> usize {
        self.lines[0].len()
    }

    fn place(&self, spot: Spot) -> (i64, i64) {
        let (across, down) = self.picture.position(spot);
        (self.margin + (across + 1) * self.pitch / 2, 2 * down + 3)
    }

    fn between(&self, a: Spot, b: Spot) -> (i64, i64) {
        let (a, b) = (self.place(a), self.place(b));
        ((a.0 + b.0) / 2, (a.1 + b.1) / 2)
    }

    fn put(&mut self, (x, y): (i64, i64), text: &str, style: Style) {
        for (x, glyph) in (x..).zip(text.chars()) {
            if let Some(cell) =
                self.lines.get_mut(y as usize).and_then(|line| line.get_mut(x as usize))
            {
                *cell = (glyph, style);
            }
        }
    }

    fn centre(&mut self, (x, y): (i64, i64), text: &str, style: Style) {
        self.put((x - text.chars().count() as i64 / 2, y), text, style);
    }

    fn outline(&mut self) {
        let (half, quarter) = (self.pitch / 2, self.pitch / 4);
        for (spot, _) in self.picture.spots().filter(|_| self.picture.tiling == Tiling::Hexagonal) {
            let (x, y) = self.place(spot);
            let sides = [
                (-half, 0, "|"),
                (half, 0, "|"),
                (-quarter, -1, "/"),
                (quarter, -1, "\\"),
                (-quarter, 1, "\\"),
                (quarter, 1, "/"),
            ];
            sides.into_iter().for_each(|(dx, dy, glyph)| self.put((x + dx, y + dy), glyph, QUIET));
        }
        for &(a, b) in &self.picture.walls {
            let (x, y) = self.between(a, b);
            if a.0 == b.0 {
                [(-1, "+"), (0, "|"), (1, "+")]
                    .into_iter()
                    .for_each(|(dy, glyph)| self.put((x, y + dy), glyph, PLAIN));
            } else {
                self.put(
                    (x - half, y),
                    &format!("+{}+", "-".repeat(self.pitch as usize - 1)),
                    PLAIN,
                );
            }
        }
    }

    /// A jump to a cell that does not touch gets no arrow.
    fn arrow(&mut self, from: Spot, to: Spot, style: Style) {
        let (a, b) = (self.picture.position(from), self.picture.position(to));
        let (across, down) = (b.0 - a.0, b.1 - a.1);
        if across.abs() <= 2 && down.abs() <= 1 && from != to {
            let arrows = [["↖", "↑", "↗"], ["←", " ", "→"], ["↙", "↓", "↘"]];
            self.put(
                self.between(from, to),
                arrows[(down + 1) as usize][(across.signum() + 1) as usize],
                style,
            );
        }
    }
}
