//! A picture as SVG. The two paths differ in their dashes as well as in colour.

use askama::Template;

use model::text::{clip, one_line};
use model::{Picture, PictureCell, Spot, Tiling};

const CELL_WIDTH: f64 = 56.0;
const HALF_CELL: f64 = CELL_WIDTH / 2.0;
/// The room for the row and column numbers.
const MARGIN: f64 = 34.0;
const LEGEND_WIDTH: f64 = 380.0;
const LEGEND_HEIGHT: f64 = 64.0;
/// The paths run this far to either side of the labels, so that they never hide each other.
const PATH_OFFSET: f64 = 14.0;

#[derive(Template)]
#[template(path = "picture.svg", escape = "html")]
struct Drawing<'a> {
    width: f64,
    height: f64,
    caption: &'a str,
    cells: Vec<Cell>,
    /// The column and row numbers, each with its place.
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
    /// Rounds the result, to keep the file short.
    fn moved(self, right: f64, down: f64) -> Point {
        Point { x: round_to_tenth(self.x + right), y: round_to_tenth(self.y + down) }
    }
}

fn round_to_tenth(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The picture as an `<svg>` element, which is also a whole file.
pub fn draw(picture: &Picture) -> askama::Result<String> {
    let (top, left) = picture.origin;
    let last_cell = centre(picture, (top + picture.rows() - 1, left + picture.cols() - 1));
    let marks = &picture.marks;
    let drawing = Drawing {
        width: (last_cell.x + CELL_WIDTH + 4.0).max(LEGEND_WIDTH),
        height: (last_cell.y + HALF_CELL + LEGEND_HEIGHT).ceil(),
        caption: &picture.caption,
        cells: picture.spots().map(|(spot, patch)| cell(picture, spot, patch)).collect(),
        rulers: rulers(picture),
        walls: walls(picture),
        yours: polylines(picture, &marks.yours, PATH_OFFSET),
        best: polylines(picture, &marks.best, -PATH_OFFSET),
        fault: marks.fault.map(|spot| centre(picture, spot).moved(PATH_OFFSET, PATH_OFFSET)),
    };
    drawing.render()
}

/// The distance from a hexagon's centre to each corner.
fn hexagon_radius() -> f64 {
    CELL_WIDTH / 3f64.sqrt()
}

fn centre(picture: &Picture, spot: Spot) -> Point {
    let row_height = match picture.tiling {
        Tiling::Square => CELL_WIDTH,
        Tiling::Hexagonal => 1.5 * hexagon_radius(),
    };
    let (half_cells_across, rows_down) = picture.position(spot);
    let first_cell = Point { x: MARGIN + HALF_CELL, y: MARGIN + HALF_CELL };
    first_cell.moved(half_cells_across as f64 * HALF_CELL, rows_down as f64 * row_height)
}

/// The corners of a cell, clockwise.
fn corners(tiling: Tiling, centre: Point) -> Vec<Point> {
    let radius = hexagon_radius();
    match tiling {
        Tiling::Square => vec![
            centre.moved(-HALF_CELL, -HALF_CELL),
            centre.moved(HALF_CELL, -HALF_CELL),
            centre.moved(HALF_CELL, HALF_CELL),
            centre.moved(-HALF_CELL, HALF_CELL),
        ],
        Tiling::Hexagonal => vec![
            centre.moved(0.0, -radius),
            centre.moved(HALF_CELL, -radius / 2.0),
            centre.moved(HALF_CELL, radius / 2.0),
            centre.moved(0.0, radius),
            centre.moved(-HALF_CELL, radius / 2.0),
            centre.moved(-HALF_CELL, -radius / 2.0),
        ],
    }
}

fn cell(picture: &Picture, spot: Spot, patch: &PictureCell) -> Cell {
    let centre = centre(picture, spot);
    Cell {
        centre,
        outline: point_list(&corners(picture.tiling, centre)),
        shade: patch.shade,
        label: one_line(&clip(&patch.label, 20)),
        // A long label gets small letters, so that it fits in its cell.
        font_size: (80 / patch.label.len().max(1)).clamp(4, 15),
        letters: picture.letters(spot),
    }
}

fn rulers(picture: &Picture) -> Vec<(Point, i64)> {
    let (top, left) = picture.origin;
    let mut rulers = Vec::new();
    for col in left..left + picture.cols() {
        let above = Point { x: centre(picture, (top, col)).x, y: 14.0 };
        rulers.push((above, col));
    }
    for row in top..top + picture.rows() {
        let beside = Point { x: 16.0, y: centre(picture, (row, left)).y };
        rulers.push((beside, picture.row_number(row)));
    }
    rulers
}

/// One SVG path for all the walls. Each lies to the right of its first cell, or below it.
fn walls(picture: &Picture) -> String {
    let mut path = String::new();
    for &(first, second) in &picture.walls {
        let centre = centre(picture, first);
        let in_same_row = first.0 == second.0;
        let start = if in_same_row {
            centre.moved(HALF_CELL, -HALF_CELL)
        } else {
            centre.moved(-HALF_CELL, HALF_CELL)
        };
        let bottom_right = centre.moved(HALF_CELL, HALF_CELL);
        path += &format!("M{}", point_list(&[start, bottom_right]));
    }
    path
}

/// The points of each piece of a path, moved right and down by `offset`.
fn polylines(picture: &Picture, path: &[Vec<Spot>], offset: f64) -> Vec<String> {
    let mut lines = Vec::new();
    for piece in path {
        let points: Vec<_> =
            piece.iter().map(|&spot| centre(picture, spot).moved(offset, offset)).collect();
        lines.push(point_list(&points));
    }
    lines
}

/// Points as SVG writes them: "1,2 3,4".
fn point_list(points: &[Point]) -> String {
    let pairs: Vec<_> = points.iter().map(|Point { x, y }| format!("{x},{y}")).collect();
    pairs.join(" ")
}
