//! One marker's way through the class.

use serde::Deserialize;

use super::team::pieces;
use super::{QueuedGroup, Snapshot};

/// How a marker has set up the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// The one manual part that is being marked.
    pub part: Option<String>,
    /// Whether a marker who has a share wants the whole class.
    pub is_everyone: bool,
    pub hides_names: bool,
}

/// Where to go from one group.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    #[default]
    Stay,
    Previous,
    Next,
    NextUnmarked,
}

/// The class as one marker goes through it.
pub struct Route<'a> {
    /// Every group: by name, or by number if names are hidden.
    pub stops: Vec<Stop<'a>>,
    /// The parts that they mark of a group that is not theirs.
    parts: Vec<String>,
    /// The marker, if they keep to their share.
    sharer: Option<&'a str>,
    snapshot: &'a Snapshot,
}

/// One group on a route.
pub struct Stop<'a> {
    pub group: &'a QueuedGroup,
    pub is_theirs: bool,
    /// Whether it still needs a marker.
    pub is_left: bool,
}

impl Snapshot {
    /// The route of the marker with this name.
    pub fn route<'a>(&'a self, marker: &'a str, scope: &Scope) -> Route<'a> {
        let mut parts = pieces(&self.class);
        if let Some(only) = scope.part.as_ref().filter(|only| parts.contains(only)) {
            parts = vec![only.clone()];
        }
        let sharer = Some(marker).filter(|marker| !scope.is_everyone && self.team.has(marker));
        let mut route = Route { stops: Vec::new(), parts, sharer, snapshot: self };
        let mut stops = Vec::from_iter(self.queue.groups.iter().map(|group| {
            let is_theirs = !route.own_parts(group).is_empty();
            Stop { group, is_theirs, is_left: group.needs_marks(&route.parts_of(group)) }
        }));
        if scope.hides_names {
            stops.sort_by_key(|stop| stop.group.number);
        }
        route.stops = stops;
        route
    }
}

impl<'a> Route<'a> {
    fn own_parts(&self, group: &QueuedGroup) -> Vec<&str> {
        let mut parts = Vec::from_iter(self.parts.iter().map(String::as_str));
        if let Some(marker) = self.sharer {
            let own = self.snapshot.team.parts_for(marker, group);
            parts.retain(|part| own.contains(part));
        }
        parts
    }

    /// The names of the parts that the marker is shown of a group.
    pub fn parts_of(&self, group: &QueuedGroup) -> Vec<&str> {
        let own = self.own_parts(group);
        if own.is_empty() { self.parts.iter().map(String::as_str).collect() } else { own }
    }

    /// How many of the marker's groups are left, and how many they have.
    pub fn left_and_total(&self) -> (usize, usize) {
        let theirs = self.stops.iter().filter(|stop| stop.is_theirs);
        (theirs.clone().filter(|stop| stop.is_left).count(), theirs.count())
    }

    /// The group after a step. With no `from`, it is the first to mark. The next unmarked group is
    /// never one that `is_taken` by another marker.
    pub fn step(
        &self,
        step: Step,
        from: Option<&QueuedGroup>,
        is_taken: impl Fn(&QueuedGroup) -> bool,
    ) -> &'a QueuedGroup {
        let stops = &self.stops;
        let here = from.and_then(|from| stops.iter().position(|it| it.group.ids == from.ids));
        let (before, after) = stops.split_at(here.map_or(0, |here| here + 1));
        let is_theirs = |stop: &&Stop| stop.is_theirs;
        let found = match (step, here) {
            (Step::Stay, Some(_)) => None,
            (Step::Previous, Some(here)) => stops[..here].iter().rfind(is_theirs),
            (Step::Next, Some(_)) => after.iter().find(is_theirs),
            _ => {
                let mut round = after.iter().chain(before).filter(is_theirs);
                round.find(|stop| stop.is_left && !is_taken(stop.group))
            }
        };
        let otherwise = here.map_or(stops.iter().find(is_theirs), |here| stops.get(here));
        found.or(otherwise).unwrap_or(&stops[0]).group
    }
}
