//! Flags students who submitted the very same code.

use std::collections::HashMap;

use crate::roster::Enrolment;
use model::{Record, ScoreNotice};

/// How many students a flag names.
const MOST_NAMED: usize = 3;

/// Flags each record whose code someone outside its group has, unless most of the class has it.
pub fn flag(records: &mut [Record], enrolment: &Enrolment) {
    let mut holders: HashMap<String, Vec<String>> = HashMap::new();
    for record in records.iter().filter(|record| !record.code_hash.is_empty()) {
        holders.entry(record.code_hash.clone()).or_default().push(record.id.clone());
    }
    let with_code: usize = holders.values().map(Vec::len).sum();
    holders.retain(|_, ids| 2 * ids.len() <= with_code);
    holders.values_mut().for_each(|ids| ids.sort());
    for record in records {
        let (Some(ids), Some(place)) =
            (holders.get(&record.code_hash), enrolment.place_of(&record.id))
        else {
            continue;
        };
        let group = &enrolment.members[place].group;
        if ids.iter().any(|id| *id != record.id && !group.contains(id)) {
            let first = ids.iter().take(MOST_NAMED).cloned().collect();
            record.notices.push(ScoreNotice::IdenticalCode { first, count: ids.len() }.into());
        }
    }
}
