//! The rubric items, and the score that a part's items give.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Board;
use crate::marks::log::{Item, Mark, PartMark, Value};
use model::{RubricItem, fingerprint};

impl Board {
    /// The suite's items, and then the markers' own, each with its latest words and points.
    pub(super) fn collect_items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for part in &self.rubric.parts {
            for RubricItem { text, deduct } in part.items.iter().cloned() {
                let id = format!("suite-{}", &fingerprint(&(&part.name, &text))[..12]);
                items.push(Item { id, part: part.name.clone(), text, deduct, is_deleted: false });
            }
        }
        // An item that has left the suite stays for those who have it.
        let mut others = BTreeMap::new();
        for value in self.live.values().flatten() {
            if let Mark::Part { value: Some(mark), .. } = &value.mark {
                others.extend(mark.items.iter().map(|item| (&item.id, item)));
            }
        }
        for values in self.item_values() {
            if let Mark::Item { id, value: Some(edited) } = &values[0].mark {
                match items.iter_mut().find(|item| item.id == *id) {
                    Some(item) => item.clone_from(edited),
                    None => drop(others.insert(id, edited)),
                }
            }
        }
        others.retain(|id, _| items.iter().all(|item| item.id != **id));
        items.extend(others.into_values().cloned());
        items.retain(|item| !item.is_deleted);
        items
    }

    pub(super) fn item_values(&self) -> impl Iterator<Item = &Vec<Arc<Value>>> {
        self.owned_by("").filter(|values| matches!(values[0].mark, Mark::Item { .. }))
    }

    /// Every item that can be chosen, in the order in which they are numbered.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The item with this id.
    pub fn item(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.id == id)
    }

    /// A mark's items, as they are now.
    pub fn items_in<'a>(&'a self, mark: &'a PartMark) -> impl Iterator<Item = &'a Item> {
        self.items.iter().filter(|item| mark.items.iter().any(|chosen| chosen.id == item.id))
    }

    /// The points that a mark gives in the part called `part`.
    pub fn score(&self, part: &str, mark: &PartMark) -> f64 {
        let full = self.rubric.part(part).map_or(f64::MAX, |part| part.points);
        let deducted: f64 = self.items_in(mark).map(|item| item.deduct).sum();
        let score = (mark.start.unwrap_or(full) - deducted).clamp(0.0, full);
        // This removes the floating-point error of the sum.
        if deducted == 0.0 { score } else { (score * 1e6).round() / 1e6 }
    }
}
