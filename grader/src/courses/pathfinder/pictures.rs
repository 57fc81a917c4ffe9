//! What should be on the screen: the first map, the grey cells in their order, and the last picture.

use pathgrade_bins::internal::pathfinder::Colour;

use super::stream::{self, Stroke};
use super::text::Claim;
use super::{Lab, order};
use crate::model::{FailureKind, Outcome, Pending};

/// `Err` is the first fault, in a sentence.
pub type Checked = Result<(), String>;

fn name(code: u16) -> String {
    let colour = Colour::ALL.into_iter().find(|&colour| colour as u16 == code);
    colour.map_or(format!("colour {code}"), |colour| format!("{colour:?}").to_lowercase())
}

fn role(lab: &Lab, cell: usize) -> &'static str {
    match Colour::of(&lab.map, cell) {
        Colour::Red => "the start",
        Colour::Yellow => "the goal",
        Colour::Blue => "water",
        _ => "grass",
    }
}

fn number(lab: &Lab, &Stroke { row, col, colour }: &Stroke) -> Result<usize, String> {
    let outside =
        || format!("row {row}, column {col} is outside the map but was painted {}", name(colour));
    (row < lab.map.rows() && col < lab.map.cols())
        .then_some(row * lab.map.cols() + col)
        .ok_or_else(outside)
}

/// The colour that each cell is left in.
fn picture(lab: &Lab, strokes: &[Stroke]) -> Result<Vec<Option<u16>>, String> {
    let mut colours = vec![None; lab.cells()];
    for stroke in strokes {
        colours[number(lab, stroke)?] = Some(stroke.colour);
    }
    Ok(colours)
}

fn miscoloured(lab: &Lab, cell: usize, found: Option<u16>) -> String {
    let fate =
        found.map_or("never painted".to_owned(), |colour| format!("painted {}", name(colour)));
    format!("cell {cell} is {} but was {fate}", role(lab, cell))
}

pub fn first_map(lab: &Lab, strokes: &[Stroke]) -> Checked {
    let mut cells = picture(lab, strokes)?.into_iter().enumerate();
    let wrong = cells.find(|&(cell, found)| found != Some(Colour::of(&lab.map, cell) as u16));
    wrong.map_or(Ok(()), |(cell, found)| Err(miscoloured(lab, cell, found)))
}

pub fn expansions(lab: &Lab, strokes: &[Stroke]) -> Checked {
    let mut grey = Vec::new();
    for stroke in strokes {
        let cell = number(lab, stroke)?;
        let is_grey = stroke.colour == Colour::Grey as u16;
        // Keeping the two ends in their own colours does no harm.
        if (is_grey && lab.map.is_water(cell))
            || (!is_grey && stroke.colour != Colour::of(&lab.map, cell) as u16)
        {
            return Err(miscoloured(lab, cell, Some(stroke.colour)));
        }
        grey.extend(is_grey.then_some(cell));
    }
    // In its prose, the handout has the search end by expanding the goal.
    grey.pop_if(|last| *last == lab.map.goal());
    if grey.is_empty() {
        return Err("no cell was painted grey, not even the start".to_owned());
    }
    order::replay(&lab.map, &grey).map_err(|(_, fault)| fault)
}

/// The strokes after the search: a shortest path in purple, and the two ends again.
pub fn solution(lab: &Lab, strokes: &[Stroke]) -> Checked {
    let (map, colours) = (&lab.map, picture(lab, strokes)?);
    for (cell, &found) in colours.iter().enumerate() {
        let allowed = match Colour::of(map, cell) {
            Colour::Green => [None, Some(Colour::Purple)],
            Colour::Blue => [None, Some(Colour::Blue)],
            end => [Some(end); 2],
        };
        if !allowed.map(|colour| colour.map(|colour| colour as u16)).contains(&found) {
            let end =
                || format!("cell {cell} is {}, and was not redrawn at the end", role(lab, cell));
            return Err(if allowed[0].is_some() { end() } else { miscoloured(lab, cell, found) });
        }
    }
    let purple: Vec<_> =
        (0..lab.cells()).filter(|&cell| colours[cell] == Some(Colour::Purple as u16)).collect();
    let path = through(lab, &purple);
    match (&lab.best.path, purple.iter().find(|cell| !path.contains(cell))) {
        (None, _) => purple.first().map_or(Ok(()), |cell| {
            Err(format!("cell {cell} was painted purple, but there is no path"))
        }),
        (Some(_), _) if path.last() != Some(&map.goal()) => {
            Err(format!("the purple path breaks off at cell {}", path[path.len() - 1]))
        }
        (Some(_), Some(stray)) => {
            Err(format!("cell {stray} was painted purple, but is not on the path"))
        }
        (Some(_), None) => {
            Claim { path: Some(path), ..Claim::default() }.path_fault(lab).map_or(Ok(()), Err)
        }
    }
}

/// A shortest way from the start over purple cells: to the goal, or else as far as they lead.
fn through(lab: &Lab, purple: &[usize]) -> Vec<usize> {
    let map = &lab.map;
    let onward =
        |cell| map.neighbours(cell).filter(|next| purple.contains(next) || *next == map.goal());
    let steps = crate::courses::steps_from(lab.cells(), map.start(), onward);
    let furthest = (0..lab.cells())
        .max_by_key(|&cell| (cell == map.goal() && steps[cell].is_some(), steps[cell]));
    let back = |&cell: &usize| {
        map.neighbours(cell).find(|&from| steps[from].map(|from| from + 1) == steps[cell])
    };
    let mut path: Vec<_> = std::iter::successors(furthest, back).collect();
    path.reverse();
    path
}

/// The first map, the search, and what follows it.
fn phases(strokes: &[Stroke]) -> [&[Stroke]; 3] {
    let is = |colour: Colour| move |stroke: &Stroke| stroke.colour == colour as u16;
    let from = strokes
        .iter()
        .position(is(Colour::Grey))
        .or(strokes.iter().position(is(Colour::Purple)))
        .unwrap_or(strokes.len());
    let to = strokes.iter().rposition(is(Colour::Grey)).map_or(from, |last| last + 1);
    [&strokes[..from], &strokes[from..to], &strokes[to..]]
}

pub fn overall(lab: &Lab, strokes: &[Stroke]) -> Checked {
    let [map, search, ending] = phases(strokes);
    first_map(lab, map)?;
    expansions(lab, search)?;
    solution(lab, ending)
}

pub fn claim(lab: &Lab, strokes: &[Stroke]) -> Claim {
    let painted = |colour: Colour| -> Vec<_> {
        strokes
            .iter()
            .filter(|stroke| stroke.colour == colour as u16)
            .filter_map(|stroke| number(lab, stroke).ok())
            .collect()
    };
    let purple = painted(Colour::Purple);
    Claim {
        distance: None,
        path: (!purple.is_empty()).then(|| through(lab, &purple)),
        expanded: painted(Colour::Grey),
    }
}

/// Everything that the lab's program sent to its terminal.
pub fn judge_stream(lab: &Lab, output: &[u8]) -> Outcome {
    let seen = stream::read(output);
    if seen.is_garbled {
        let advice = "run RARS with -Dfile.encoding=UTF-8";
        return Pending::fault(format!(
            "the stream has an encoding problem: its blocks came out as \"?\"; {advice}"
        ))
        .into();
    }
    if seen.text.contains("maximum step limit") {
        return Outcome::failed(
            FailureKind::TimeLimit,
            "the program never ends: RARS stopped it at its step limit",
        );
    }
    let found = ["Solution path not found.", "Solution path found!"]
        .iter()
        .position(|line| seen.text.contains(line));
    if !seen.is_closed && found.is_none() {
        return Outcome::failed(
            FailureKind::Crashed,
            "the stream breaks off before the terminal is restored",
        );
    }
    let ending = || match found {
        Some(found) => Claim::found_fault(lab, found == 1).map_or(Ok(()), Err),
        None => Err("pathFinder returned neither 0 nor 1".to_owned()),
    };
    overall(lab, &seen.strokes)
        .and_then(|()| ending())
        .map_or_else(Outcome::wrong, |()| Outcome::passed())
}
