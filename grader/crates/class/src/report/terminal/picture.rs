//! A picture in characters. Arrows and letters carry the meaning, so it needs no colour.

use std::slice;

use anstyle::{AnsiColor, Style};

use super::screen::Glyph;
use super::{BAD, HEADING, PLAIN, QUIET, Screen};
use model::text::{clip, one_line};
use model::{Picture, PictureCell, Spot, Tiling};

const YOURS: Style = AnsiColor::Yellow.on_default().bold();
const BEST: Style = AnsiColor::Cyan.on_default().bold();
const SCREEN_WIDTH: usize = 80;
const MIN_PANEL_WIDTH: i64 = 16;
const BLANK: Glyph = Glyph { character: ' ', style: PLAIN };
/// Indexed by the step down and then the step across, each plus 1.
const ARROWS: [[&str; 3]; 3] = [["↖", "↑", "↗"], ["←", " ", "→"], ["↙", "↓", "↘"]];

/// Adds the map with the student's path, if there is one, and the map with a best path.
pub fn draw(screen: &mut Screen, picture: &Picture) {
    let panels = panels(picture);
    if panels.iter().map(Panel::width).sum::<usize>() <= SCREEN_WIDTH {
        show_side_by_side(screen, &panels);
    } else {
        for panel in &panels {
            show_side_by_side(screen, slice::from_ref(panel));
        }
    }
    let fault = if picture.marks.fault.is_some() { ", X the first bad step" } else { "" };
    screen.heading(QUIET, format!("S is the start, E the end{fault}."));
    screen.line(QUIET, &picture.caption);
}

/// One or two panels. Only the first one marks the first bad step.
fn panels(picture: &Picture) -> Vec<Panel<'_>> {
    let marks = &picture.marks;
    let has_best = marks.best.iter().any(|piece| !piece.is_empty());
    let best_title = if has_best { "A best path" } else { "The map" };
    if marks.yours.is_empty() {
        return vec![Panel::new(picture, best_title, &marks.best, marks.fault, BEST)];
    }
    vec![
        Panel::new(picture, "Your path", &marks.yours, marks.fault, YOURS),
        Panel::new(picture, best_title, &marks.best, None, BEST),
    ]
}

fn show_side_by_side(screen: &mut Screen, panels: &[Panel]) {
    screen.gap();
    for y in 0..panels[0].lines.len() {
        let mut line = Vec::new();
        for panel in panels {
            line.extend_from_slice(&panel.lines[y]);
        }
        screen.glyph_line(line);
    }
}

/// The text in one cell, such as "S1" or "X7".
fn cell_text(picture: &Picture, spot: Spot, patch: &PictureCell, fault: Option<Spot>) -> String {
    let cross = if fault == Some(spot) { "X" } else { "" };
    format!("{cross}{}{}", picture.letters(spot), one_line(&clip(&patch.label, 20)))
}

/// Room for the widest text or column number, and for an arrow. It is a multiple of 4, because a
/// hexagon's slanted sides are a quarter of a cell from its centre.
fn cell_width(picture: &Picture) -> i64 {
    let first_col = picture.origin.1;
    let last_col = first_col + picture.cols() - 1;
    let mut widest = first_col.to_string().len().max(last_col.to_string().len());
    for (spot, patch) in picture.spots() {
        widest = widest.max(cell_text(picture, spot, patch, picture.marks.fault).chars().count());
    }
    (widest + 1).next_multiple_of(4) as i64
}

/// Room for the widest row number, with spaces around it.
fn margin_width(picture: &Picture) -> i64 {
    let top = picture.origin.0;
    let mut widest = 1;
    for row in top..top + picture.rows() {
        widest = widest.max(picture.row_number(row).to_string().len());
    }
    widest as i64 + 3
}

/// One copy of the map, with one path on it. A place in it is `(x, y)`, in characters and lines.
struct Panel<'a> {
    picture: &'a Picture,
    /// Characters from one cell's centre to the next.
    cell_width: i64,
    /// Characters to the left of the map.
    margin: i64,
    /// The title, the column numbers, and then the rows of cells with a line around each.
    lines: Vec<Vec<Glyph>>,
}

impl<'a> Panel<'a> {
    fn new(
        picture: &'a Picture,
        title: &str,
        path: &[Vec<Spot>],
        fault: Option<Spot>,
        path_style: Style,
    ) -> Panel<'a> {
        let mut panel = Panel::blank(picture);
        panel.put((panel.margin, 0), title, HEADING);
        panel.draw_rulers();
        if picture.tiling == Tiling::Hexagonal {
            panel.draw_hexagons();
        }
        panel.draw_walls();
        panel.draw_cells(path, fault, path_style);
        for piece in path {
            for step in piece.windows(2) {
                panel.draw_arrow(step[0], step[1], path_style);
            }
        }
        panel
    }

    fn blank(picture: &'a Picture) -> Panel<'a> {
        let cell_width = cell_width(picture);
        let margin = margin_width(picture);
        // The half cell is for the shifted rows of hexagons.
        let map_width = cell_width * picture.cols() + cell_width / 2;
        let width = (margin + map_width + 3).max(MIN_PANEL_WIDTH);
        let height = 2 * picture.rows() + 3;
        let lines = vec![vec![BLANK; width as usize]; height as usize];
        Panel { picture, cell_width, margin, lines }
    }

    fn width(&self) -> usize {
        self.lines[0].len()
    }

    fn centre_of(&self, spot: Spot) -> (i64, i64) {
        let (half_cells_across, rows_down) = self.picture.position(spot);
        (self.margin + (half_cells_across + 1) * self.cell_width / 2, 2 * rows_down + 3)
    }

    fn midpoint(&self, one: Spot, other: Spot) -> (i64, i64) {
        let (x1, y1) = self.centre_of(one);
        let (x2, y2) = self.centre_of(other);
        ((x1 + x2) / 2, (y1 + y2) / 2)
    }

    /// Writes `text` from a place to the right. Whatever is outside the panel is dropped.
    fn put(&mut self, (left, y): (i64, i64), text: &str, style: Style) {
        let Some(line) = self.lines.get_mut(y as usize) else {
            return;
        };
        for (x, character) in (left..).zip(text.chars()) {
            if let Some(glyph) = line.get_mut(x as usize) {
                *glyph = Glyph { character, style };
            }
        }
    }

    fn put_centred(&mut self, (x, y): (i64, i64), text: &str, style: Style) {
        let half_length = text.chars().count() as i64 / 2;
        self.put((x - half_length, y), text, style);
    }

    fn draw_rulers(&mut self) {
        let (top, left) = self.picture.origin;
        for col in left..left + self.picture.cols() {
            let x = self.margin + self.cell_width / 2 + (col - left) * self.cell_width;
            self.put_centred((x, 1), &col.to_string(), QUIET);
        }
        let width = self.margin as usize - 1;
        for row in top..top + self.picture.rows() {
            let (_, y) = self.centre_of((row, left));
            self.put((0, y), &format!("{:>width$}", self.picture.row_number(row)), QUIET);
        }
    }

    fn draw_hexagons(&mut self) {
        let half = self.cell_width / 2;
        let quarter = self.cell_width / 4;
        for (spot, _) in self.picture.spots() {
            let (x, y) = self.centre_of(spot);
            self.put((x - half, y), "|", QUIET);
            self.put((x + half, y), "|", QUIET);
            self.put((x - quarter, y - 1), "/", QUIET);
            self.put((x + quarter, y - 1), "\\", QUIET);
            self.put((x - quarter, y + 1), "\\", QUIET);
            self.put((x + quarter, y + 1), "/", QUIET);
        }
    }

    fn draw_walls(&mut self) {
        let horizontal_wall = format!("+{}+", "-".repeat(self.cell_width as usize - 1));
        for &(one, other) in &self.picture.walls {
            let (x, y) = self.midpoint(one, other);
            let in_same_row = one.0 == other.0;
            if in_same_row {
                self.put((x, y - 1), "+", PLAIN);
                self.put((x, y), "|", PLAIN);
                self.put((x, y + 1), "+", PLAIN);
            } else {
                self.put((x - self.cell_width / 2, y), &horizontal_wall, PLAIN);
            }
        }
    }

    fn draw_cells(&mut self, path: &[Vec<Spot>], fault: Option<Spot>, path_style: Style) {
        for (spot, patch) in self.picture.spots() {
            let style = if fault == Some(spot) {
                BAD
            } else if path.iter().any(|piece| piece.contains(&spot)) {
                path_style
            } else {
                PLAIN
            };
            let text = cell_text(self.picture, spot, patch, fault);
            self.put_centred(self.centre_of(spot), &text, style);
        }
    }

    /// A jump between cells that do not touch gets no arrow.
    fn draw_arrow(&mut self, from: Spot, to: Spot, style: Style) {
        let (from_across, from_down) = self.picture.position(from);
        let (to_across, to_down) = self.picture.position(to);
        let half_cells_across = to_across - from_across;
        let rows_down = to_down - from_down;
        if from != to && half_cells_across.abs() <= 2 && rows_down.abs() <= 1 {
            let arrow = ARROWS[(rows_down + 1) as usize][(half_cells_across.signum() + 1) as usize];
            self.put(self.midpoint(from, to), arrow, style);
        }
    }
}
