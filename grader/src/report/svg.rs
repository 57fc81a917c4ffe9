//! A picture as SVG. The two paths differ in dash as well as in colour.

use askama::Template;

use crate::model::{Picture, Spot, Tiling};
use crate::text::{clip, one_line};

/// The width of a cell.
const CELL: f64 = 56.0;
const MARGIN: f64 = 34.0;
const LEGEND_WIDTH: f64 = 380.0;

#[derive(Template)]
#[template(path = "picture.svg", escape = "html")]
struct Drawing<'a> {
    width: f64,
    height: f64,
    caption: &'a str,
    cells: Vec<Cell>,
    rulers: Vec<(Point, i64)>,
    walls: String,
    yours: Vec<String>,
    best: Vec<String>,
    fault: Option<Point>,
}

struct Cell {
    centre: Point,
    outline: String,
    shade: u8,
    label: String,
    font_size: usize,
    letters: String,
}

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

impl Point {
    fn moved(self, x: f64, y: f64) -> Point {
        let tidy = |value: f64| (value * 10.0).round() / 10.0;
        Point { x: tidy(self.x + x), y: tidy(self.y + y) }
    }
}

fn joined(points: impl Iterator<Item = Point>) -> String {
    points.map(|Point { x, y }| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}

pub fn draw(picture: &Picture) -> askama::Result<String> {
    let (half, radius) = (CELL / 2.0, CELL / 3f64.sqrt());
    let (row_height, corners) = match picture.tiling {
        Tiling::Square => (CELL, vec![(-half, -half), (half, -half), (half, half), (-half, half)]),
        Tiling::Hexagonal => {
            let side = radius / 2.0;
            (
                1.5 * radius,
                vec![
                    (0.0, -radius),
                    (half, -side),
                    (half, side),
                    (0.0, radius),
                    (-half, side),
                    (-half, -side),
                ],
            )
        }
    };
    let centre = |spot: Spot| {
        let (across, down) = picture.position(spot);
        Point { x: MARGIN + half, y: MARGIN + half }
            .moved(across as f64 * half, down as f64 * row_height)
    };
    let cells = picture.spots().map(|(spot, patch)| Cell {
        centre: centre(spot),
        outline: joined(corners.iter().map(|&(x, y)| centre(spot).moved(x, y))),
        shade: patch.shade,
        label: one_line(&clip(&patch.label, 20)),
        font_size: (80 / patch.label.len().max(1)).clamp(4, 15),
        letters: picture.letters(spot),
    });
    let (top, left) = picture.origin;
    let columns =
        (left..left + picture.cols()).map(|col| (Point { y: 14.0, ..centre((top, col)) }, col));
    let rows = (top..top + picture.rows())
        .map(|row| (Point { x: 16.0, ..centre((row, left)) }, picture.row_number(row)));
    let walls = picture.walls.iter().map(|&(a, b)| {
        let ends =
            if a.0 == b.0 { [(half, -half), (half, half)] } else { [(-half, half), (half, half)] };
        format!("M{}", joined(ends.into_iter().map(|(x, y)| centre(a).moved(x, y))))
    });
    // The paths run on either side of the labels, and so never hide each other.
    let lines = |path: &[Vec<Spot>], shift: f64| {
        path.iter()
            .map(|piece| joined(piece.iter().map(|&spot| centre(spot).moved(shift, shift))))
            .collect()
    };
    let corner = centre((top + picture.rows() - 1, left + picture.cols() - 1));
    let drawing = Drawing {
        width: (corner.x + CELL + 4.0).max(LEGEND_WIDTH),
        height: (corner.y + half + 44.0).ceil(),
        caption: &picture.caption,
        cells: cells.collect(),
        rulers: columns.chain(rows).collect(),
        walls: walls.collect(),
        yours: lines(&picture.marks.yours, 14.0),
        best: lines(&picture.marks.best, -14.0),
        fault: picture.marks.fault.map(|spot| centre(spot).moved(14.0, 14.0)),
    };
    drawing.render()
}
