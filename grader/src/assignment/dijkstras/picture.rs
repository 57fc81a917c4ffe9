//! A map of costs, with the printed path beside a best one.

use super::Trip;
use super::judge::{Claim, Place, cell, place};
use crate::assignment::{parting, spot};
use crate::model::{Marks, Patch, Picture, Scene, Tiling};

pub fn draw(trip: &Trip, output: Option<&[u8]>, window: u16) -> Picture {
    let map = &trip.map;
    let best: Vec<Place> = trip.best().path.iter().copied().map(place).collect();
    let claim = output.and_then(Claim::read);
    let fault = claim.as_ref().and_then(|claim| {
        let is_dearer = claim.true_cost(map) != Some(trip.best().cost as i128);
        let step = claim.first_bad_step(map).map(|(step, _)| step);
        let step = step.or_else(|| parting(&claim.path, &best).filter(|_| is_dearer))?;
        // A step off the map is marked where it leaves.
        claim.path.iter().take(step + 1).copied().rfind(|&place| cell(map, place).is_some())
    });
    let mut costs: Vec<_> = map.tiles().iter().map(|tile| tile.cost).collect();
    costs.sort_unstable();
    costs.dedup();
    let trail = |path: &[Place]| path.iter().copied().map(spot).collect();
    let scene = Scene {
        tiling: Tiling::Square,
        top_left: (0, 0),
        bottom_right: (map.rows() as i64 - 1, map.cols() as i64 - 1),
        patch: &|(row, col)| {
            cell(map, (row.into(), col.into()))
                .map_or_else(Patch::default, |at| Patch::costing(map.cost(at), &costs))
        },
        is_walled: &|_, _| false,
        marks: Marks {
            start: spot(place(map.start())),
            goals: vec![spot(place(map.end()))],
            yours: claim.iter().map(|claim| trail(&claim.path)).collect(),
            best: vec![trail(&best)],
            fault: fault.map(spot),
        },
        caption: format!(
            "Each number is the cost of leaving that tile. A best path costs {}.",
            trip.best().cost
        ),
    };
    scene.crop(window)
}
