//! Which scope of the store each assignment has, so that its marks follow it to a new name.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::inputs::suite_path;
use crate::course::{Assignment, COURSE_FILE, Course};
use crate::platform::gradebook::excused_rows;
use crate::store::{Facts, Kind, Store};
use crate::workflow::batch::is_a_batch;
use engine::files::STORE;
use engine::problem::Catalog;
use engine::suite;
use model::text::quote;

/// The key of the fact that lists every assignment that the course has ever had.
const ASSIGNMENTS: &str = "assignments";

/// An assignment as course.toml last had it. Its scope is its place in the list, from 1.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Known {
    name: String,
    /// The name that its suite gives itself, which stays when the suite's folder is renamed.
    suite: String,
    /// As course.toml has it. It tells apart two suites that have one name.
    #[serde(default)]
    suite_path: PathBuf,
    due: i64,
    submissions: Option<String>,
    was: Option<String>,
    #[serde(default)]
    former_names: Vec<String>,
    is_removed: bool,
    /// The places of the removed assignments that it had something in common with, when it was new.
    #[serde(default)]
    resembles: Vec<usize>,
}

/// What the store has for the assignments that the course has now.
pub struct Scopes {
    /// Each one's part of it.
    pub stores: Vec<Arc<Store>>,
    /// For each one: the removed assignments that it may be, with their names.
    pub lookalikes: Vec<Vec<(String, Arc<Store>)>>,
    /// One for each assignment that was renamed or removed.
    pub notes: Vec<String>,
}

impl Known {
    fn new(catalog: &Catalog, course: &Course, assignment: &Assignment) -> Known {
        let keys = &assignment.keys;
        let title = suite::name(catalog, &suite_path(catalog, course, assignment));
        Known {
            name: keys.name.clone(),
            suite: title.unwrap_or_else(|_| keys.suite.display().to_string()),
            suite_path: keys.suite.clone(),
            due: assignment.due.timestamp().as_second(),
            submissions: keys.submissions.clone(),
            was: keys.was.clone(),
            former_names: Vec::new(),
            is_removed: false,
            resembles: Vec::new(),
        }
    }

    /// How many of the suite, the deadline and the submissions are `old`'s, and whether the name is.
    fn shares(&self, old: &Known, all: &[Known]) -> (usize, bool) {
        let has_same_name = self.name.to_lowercase() == old.name.to_lowercase();
        let has_same_source = self.submissions.is_some() && self.submissions == old.submissions;
        let is_anothers = all.iter().any(|it| it.suite_path == self.suite_path);
        let has_same_suite =
            self.suite == old.suite && (self.suite_path == old.suite_path || !is_anothers);
        let same = [has_same_suite, self.due == old.due, has_same_source];
        (same.into_iter().filter(|&it| it).count(), has_same_name)
    }

    /// How sure it is that this is `old`. It is 0 unless they share two things. A name alone would
    /// give a new assignment the release of an old one.
    fn likeness(&self, old: &Known, all: &[Known]) -> usize {
        // Once the rename is followed, another assignment may take that name.
        let is_followed = all.iter().any(|it| {
            it.name == self.name
                && !it.is_removed
                && (it.was == self.was || it.former_names.last() == self.was.as_ref())
        });
        let is_itself = self.name == old.name && !old.is_removed;
        // A `was` that was wrong, and is now mended, has a name that no assignment has any more.
        let is_named = self.was.as_ref().is_some_and(|was| {
            *was == old.name
                || (old.former_names.contains(was) && all.iter().all(|it| it.name != *was))
        });
        if is_named && (is_itself || !is_followed) {
            // Of two with that name: the one that has it now, unless that is this one.
            return 100 + usize::from(old.is_removed == (self.name == old.name));
        }
        let (same, has_same_name) = self.shares(old, all);
        if same + usize::from(has_same_name && !old.is_removed) >= 2 {
            6 * same + 4 * usize::from(has_same_name) + usize::from(!old.is_removed)
        } else {
            0
        }
    }
}

/// The course's store: the one that was `found` in `folder`, or a new one.
pub fn own_store(
    found: Option<Arc<Store>>,
    folder: &Path,
    is_a_courses: bool,
) -> Result<Arc<Store>> {
    let shown = folder.display();
    let is_batch = match &found {
        Some(store) => !is_a_courses && store.read(|facts| facts.last_number(Kind::Start))? > 0,
        None => is_a_batch(folder),
    };
    ensure!(!is_batch, "{shown} is a batch's folder, and the course needs that name: rename it");
    found.map(Ok).unwrap_or_else(|| {
        ensure!(
            marked_folders(folder).is_empty(),
            "{shown} has lost its {STORE}, which holds the marks: put it back, or move {shown} away"
        );
        fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
        Store::create(folder, |_| Ok(())).map(Arc::new)
    })
}

/// Finds each assignment in the store, and moves the folder of one that was renamed or removed.
pub fn scopes(catalog: &Catalog, course: &Course, store: &Store) -> Result<Scopes> {
    let now = Vec::from_iter(course.assignments.iter().map(|it| Known::new(catalog, course, it)));
    let follow_in = |facts: &Facts| {
        let before: Vec<Known> = facts.get(Kind::Course, ASSIGNMENTS)?.unwrap_or_default();
        Ok((follow(&before, &now), before))
    };
    let ((mut after, mut places), mut before) = store.read(follow_in)?;
    if after != before {
        for (assignment, &place) in course.assignments.iter().zip(&places) {
            before.get(place).map_or(Ok(()), |old| check_keeps_excuses(course, assignment, old))?;
        }
        check_keeps_work(store, &before, &after)?;
        ((after, places), before) = store.write(|facts| {
            let followed = follow_in(facts)?;
            facts.add(Kind::Course, ASSIGNMENTS, &followed.0.0)?;
            Ok(followed)
        })?;
    }
    move_folders(&store.folder, &after)?;
    let scoped = |place: usize| {
        store.scoped(&(place + 1).to_string(), &store.folder.join(folder_name(place, &after)))
    };
    let changed = before.iter().zip(&after).enumerate();
    let notes = changed.filter(|(place, _)| scoped(*place).folder.exists());
    let notes = notes.filter_map(|(_, (old, new))| note(old, new)).collect();
    let lookalikes = places.iter().map(|&place| {
        let Known { name, resembles, .. } = &after[place];
        let removed = (0..after.len()).filter(|&old| after[old].is_removed);
        // A later one may have had the name while this one was away.
        let alike = removed
            .filter(|old| resembles.contains(old) || (*old > place && after[*old].name == *name));
        alike.map(|old| (after[old].name.clone(), Arc::new(scoped(old)))).collect()
    });
    let stores = places.iter().map(|&place| Arc::new(scoped(place))).collect();
    Ok(Scopes { stores, lookalikes: lookalikes.collect(), notes })
}

/// A download can be read again under a new name, but what was handed in on the server cannot. So
/// that is set aside only by a change that could mean nothing else.
fn check_keeps_work(store: &Store, before: &[Known], after: &[Known]) -> Result<()> {
    let changed = after.iter().enumerate().filter(|(place, new)| {
        let key = |it: &Known| (it.name.clone(), it.suite.clone(), it.due, it.is_removed);
        !new.is_removed && before.get(*place).is_none_or(|old| key(old) != key(new))
    });
    for (place, old) in before.iter().enumerate().filter(|(place, _)| after[*place].is_removed) {
        let may_be_it = |(at, new): &(usize, &Known)| match new.shares(old, before) {
            (same, has_same_name) if old.is_removed => {
                *at >= before.len() && has_same_name && same > 0
            }
            shared => shared != (0, false),
        };
        let Some((_, new)) = changed.clone().find(may_be_it) else { continue };
        let own = store.scoped(&(place + 1).to_string(), &store.folder);
        let (was, is) = (quote(&old.name), quote(&new.name));
        let otherwise = match old.is_removed {
            true => "give it another name".to_owned(),
            false => format!(
                "only remove {was} for now, and make the other changes once that has taken effect"
            ),
        };
        ensure!(
            own.read(|facts| facts.last_number(Kind::HandIn))? == 0,
            "students have handed in to {was}, and this change would leave their work aside. If {is} \
             is that assignment, give it `was = {was}`. If not, {otherwise}"
        );
    }
    Ok(())
}

/// Fails if the assignment that `own` is of has moved to another folder since `own` was opened.
pub fn check_has_not_moved(course: &Store, own: &Store) -> Result<()> {
    let all: Vec<Known> = course.read(|it| it.get(Kind::Course, ASSIGNMENTS))?.unwrap_or_default();
    let name = folder_name(own.scope().parse::<usize>()? - 1, &all);
    ensure!(own.folder.ends_with(name), "{COURSE_FILE} has just changed: try again");
    Ok(())
}

/// The roster's excuses are found by the column's title, which a new name changes.
fn check_keeps_excuses(course: &Course, assignment: &Assignment, old: &Known) -> Result<()> {
    let has_excuses = |title| !excused_rows(&course.roster, title).is_empty();
    let keys = &assignment.keys;
    ensure!(
        keys.column.is_some() || !has_excuses(&old.name) || has_excuses(&keys.name),
        "{} has excuses in the column {was}: give {} `column = {was}`",
        course.roster.sheet.name,
        quote(&keys.name),
        was = quote(&old.name)
    );
    Ok(())
}

/// The new list, and the place in it of each assignment that the course has `now`.
fn follow(before: &[Known], now: &[Known]) -> (Vec<Known>, Vec<usize>) {
    let mut pairs = Vec::new();
    for (at, new) in now.iter().enumerate() {
        let each = before.iter().enumerate().map(|(old, it)| (new.likeness(it, before), at, old));
        pairs.extend(each.filter(|pair| pair.0 > 0));
    }
    pairs.sort_by_key(|&pair| Reverse(pair));
    let mut places = vec![None; now.len()];
    for equals in pairs.chunk_by(|a, b| a.0 == b.0) {
        let is_free = |it: &&(_, usize, _)| places[it.1].is_none() && !places.contains(&Some(it.2));
        let free = Vec::from_iter(equals.iter().filter(is_free));
        // Marks never go to one of two that are equally likely.
        for &&(_, at, old) in &free {
            if free.iter().filter(|other| other.1 == at || other.2 == old).count() == 1 {
                places[at] = Some(old);
            }
        }
    }
    let mut after =
        Vec::from_iter(before.iter().map(|it| Known { is_removed: true, ..it.clone() }));
    let removed = Vec::from_iter((0..before.len()).filter(|&old| !places.contains(&Some(old))));
    let places = places.into_iter().zip(now).map(|(place, new)| {
        let Some(place) = place else {
            let alike = removed
                .iter()
                .copied()
                .filter(|&old| new.shares(&before[old], before) != (0, false));
            after.push(Known { resembles: alike.collect(), ..new.clone() });
            return after.len() - 1;
        };
        let Known { name, mut former_names, resembles, .. } = before[place].clone();
        former_names.extend((name != new.name).then_some(name));
        after[place] = Known { resembles, former_names, ..new.clone() };
        place
    });
    let places = places.collect();
    (after, places)
}

fn note(old: &Known, new: &Known) -> Option<String> {
    let (was, is) = (quote(&old.name), quote(&new.name));
    if new.is_removed && !old.is_removed {
        return Some(format!(
            "the earlier {was} is no longer in {COURSE_FILE}. Its marks are kept: put it back, or give the \
             assignment that it has become `was = {was}`"
        ));
    }
    (old.name != new.name).then(|| format!("{was} is now called {is}, and keeps its marks"))
}

fn folder_name(place: usize, all: &[Known]) -> String {
    let Known { name, is_removed, .. } = &all[place];
    if *is_removed { format!("_removed-{}-{name}", place + 1) } else { name.clone() }
}

/// The name of each assignment's folder in `grades`, with its place in the list.
fn marked_folders(grades: &Path) -> Vec<(String, usize)> {
    let entries = fs::read_dir(grades).into_iter().flatten().flatten();
    let marked = entries.filter_map(|entry| {
        let place = Store::scope_of(&entry.path())?.parse::<usize>().ok()?.checked_sub(1)?;
        Some((entry.file_name().into_string().ok()?, place))
    });
    marked.collect()
}

/// It takes two steps, since two assignments may have swapped their names.
fn move_folders(grades: &Path, all: &[Known]) -> Result<()> {
    let found = marked_folders(grades);
    let rename = |from: &str, to: &str| {
        let (from, to) = (grades.join(from), grades.join(to));
        fs::rename(&from, &to)
            .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
    };
    let mut moving = Vec::new();
    for place in 0..all.len() {
        let wanted = folder_name(place, all);
        let mut own = found.iter().filter(|it| it.1 == place).map(|it| &it.0);
        if !own.clone().any(|name| *name == wanted)
            && let Some(name) = own.next()
        {
            let aside = format!("_moving-{place}");
            rename(name, &aside)?;
            moving.push((aside, wanted));
        }
    }
    moving.iter().try_for_each(|(aside, wanted)| rename(aside, wanted))
}
