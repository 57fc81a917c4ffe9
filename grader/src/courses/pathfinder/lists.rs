//! Whether the lists that a search left are ones that A* could leave, in any visiting order.

use super::pictures::Checked;
use super::{Lab, order};

/// A parent, g and h.
pub type Entry = [i64; 3];

const UNVISITED: Entry = [-1, 0, 0];

/// Where the search has to expand a cell, and where it may.
struct Reach<'a> {
    lab: &'a Lab,
    distances: Vec<Option<usize>>,
}

impl Reach<'_> {
    /// How a cell's true f compares with the goal's. A cell below it is expanded, and one above is not.
    fn rank(&self, cell: usize) -> std::cmp::Ordering {
        let map = &self.lab.map;
        match (self.distances[cell], self.distances[map.goal()]) {
            (None, _) => std::cmp::Ordering::Greater,
            (Some(_), None) => std::cmp::Ordering::Less,
            (Some(g), Some(least)) => (g + map.manhattan(cell, map.goal())).cmp(&least),
        }
    }
}

pub fn closed(lab: &Lab, closed: &[Entry]) -> Checked {
    let (map, reach) = (&lab.map, Reach { lab, distances: order::distances(&lab.map) });
    let step_from = |cell: usize| reach.distances[cell].map(|g| g as i64 + 1);
    for (cell, &entry @ [parent, g, h]) in closed.iter().enumerate() {
        let is_due = cell == map.start() || (cell == map.goal() && lab.best.path.is_some());
        let sure_parents =
            map.neighbours(cell).filter(|&from| !map.is_water(cell) && reach.rank(from).is_lt());
        let at_most = sure_parents.filter_map(step_from).min();
        let from = map.neighbours(cell).find(|&from| from as i64 == parent);
        let estimate = map.manhattan(cell, map.goal()) as i64;
        let fault = match from {
            _ if entry == UNVISITED && !is_due && at_most.is_none() => continue,
            _ if entry == UNVISITED => "it should have been visited".to_owned(),
            _ if parent == -1 || map.is_water(cell) => {
                "a cell that is not visited should have -1, 0, 0".to_owned()
            }
            _ if h != estimate => format!("its h is {estimate}"),
            _ if cell == map.start() && [parent, g] == [cell as i64, 0] => continue,
            _ if cell == map.start() => "the start is its own parent, with g 0".to_owned(),
            None => "its parent should be a grass cell beside it".to_owned(),
            Some(from)
                if reach.rank(from).is_gt() || from == map.goal() || closed[from] == UNVISITED =>
            {
                format!("A* does not expand cell {from}")
            }
            Some(from) if step_from(from) != Some(g) => {
                format!("by way of cell {from} its g is {}", step_from(from).unwrap_or(0))
            }
            Some(_)
                if at_most.is_some_and(|most| g > most)
                    || (cell == map.goal() && Some(g + 1) != step_from(cell)) =>
            {
                "a shorter way to it was found".to_owned()
            }
            Some(_) => continue,
        };
        return Err(format!(
            "in the closed list, cell {cell} has parent {parent}, g {g} and h {h}, but {fault}"
        ));
    }
    Ok(())
}

pub fn open(lab: &Lab, open: &[i64], closed: &[Entry]) -> Checked {
    let (map, reach) = (&lab.map, Reach { lab, distances: order::distances(&lab.map) });
    let mut cells = Vec::new();
    for &listed in open {
        let cell = usize::try_from(listed)
            .ok()
            .filter(|&cell| closed.get(cell).is_some_and(|entry| entry[0] != -1));
        let fault = match cell {
            None => "was never visited",
            Some(cell) if cells.contains(&cell) => "is there twice",
            Some(cell)
                if cell == map.goal()
                    || reach.rank(cell).is_lt()
                    || closed.iter().any(|entry| entry[0] == listed) =>
            {
                "should have been taken off"
            }
            Some(cell)
                if map.is_water(cell)
                    || map.neighbours(cell).all(|from| reach.rank(from).is_gt()) =>
            {
                "is not one that A* reaches"
            }
            Some(cell) => {
                cells.push(cell);
                continue;
            }
        };
        return Err(format!("the open list ends with cell {listed} in it, which {fault}"));
    }
    let is_waiting = |&cell: &usize| {
        !map.is_water(cell)
            && reach.rank(cell).is_gt()
            && (closed[cell][0] != -1 || map.neighbours(cell).any(|from| reach.rank(from).is_lt()))
    };
    if let Some(lost) = (0..lab.cells()).filter(is_waiting).find(|cell| !cells.contains(cell)) {
        return Err(format!(
            "cell {lost} is visited but never expanded, and is missing from the open list"
        ));
    }
    let f = |place: usize| closed[cells[place]][1].saturating_add(closed[cells[place]][2]);
    let misplaced = (1..cells.len()).find(|&place| f(place) < f((place - 1) / 2));
    misplaced.map_or(Ok(()), |place| {
        Err(format!(
            "the open list is not a heap: cell {} has a lower f than its parent in it",
            cells[place]
        ))
    })
}
