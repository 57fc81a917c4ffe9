//! Course platforms' downloads, each known by how it names its files.

use anyhow::Result;

use super::{blackboard, canvas, gradescope, moodle};
use crate::intake::Class;
use crate::intake::entry::{Entry, Item};
use crate::model::Platform;

/// What one platform made of a listing.
pub struct Sorted {
    pub entries: Vec<Entry>,
    pub left_over: Vec<Item>,
}

type Sorter = fn(&[Item]) -> Sorted;

/// `None` for a plain folder of hand-ins.
pub fn recognise(items: &[Item]) -> Result<Option<Class>> {
    if let Some(sorted) = gradescope::download::sort(items)? {
        return Ok(Some(sorted.into_class(Platform::Gradescope)));
    }
    let sorters: [(_, Sorter); 3] = [
        (Platform::Moodle, moodle::download::sort),
        (Platform::Blackboard, blackboard::download::sort),
        (Platform::Canvas, canvas::download::sort),
    ];
    Ok(sorters.into_iter().find_map(|(platform, sort)| {
        let sorted = sort(items);
        // One student's file in a plain folder may well have a platform's name.
        let fits = !sorted.entries.is_empty()
            && sorted.left_over.iter().filter(|item| item.is_hand_in()).count()
                <= sorted.entries.len();
        fits.then(|| sorted.into_class(platform))
    }))
}

impl Sorted {
    fn into_class(self, platform: Platform) -> Class {
        let strays = self.left_over.into_iter().map(|item| item.name).collect();
        Class { entries: self.entries, strays, platform: Some(platform) }
    }
}

/// Each item whose name fits, with the name's parts; then the others.
pub fn split<'a>(items: &'a [Item], pattern: &str) -> (Vec<(&'a Item, Parts<'a>)>, Vec<Item>) {
    let pattern = regex::Regex::new(pattern).expect("the pattern is valid");
    let (mut fitting, mut others) = (Vec::new(), Vec::new());
    for item in items {
        match pattern.captures(&item.name) {
            Some(parts) => fitting.push((item, Parts(parts))),
            None => others.push(item.clone()),
        }
    }
    (fitting, others)
}

pub struct Parts<'a>(regex::Captures<'a>);

impl<'a> Parts<'a> {
    /// Empty for a part that is not there.
    pub fn get(&self, name: &str) -> &'a str {
        self.0.name(name).map_or("", |part| part.as_str())
    }
}
