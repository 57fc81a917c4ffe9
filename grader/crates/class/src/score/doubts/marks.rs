//! Doubts about whether a mark or a patch is right for the work that counts.

use crate::holds::Doubt;
use crate::score::choice::{Chooser, Pick};
use crate::score::group::Counted;
use crate::score::record_key;
use crate::score::submission::marked;
use model::text::{list, points};
use model::{Grade, HoldKind, Versions, Work, version_label};

/// One doubt for each such mark, so that accepting one accepts no mark that arrives later.
pub(super) fn marks_for_other_files(counted: &Counted) -> Vec<Doubt> {
    let mut stale = Vec::new();
    for place in 0..counted.members.len() {
        let marks = counted.marks_of(place);
        for (name, seen) in &marks.seen {
            if !seen.iter().any(|versions| still_fits(counted, place, name, versions)) {
                let number = marks.overrides.get(name).or(marks.points.get(name));
                stale.push((
                    name,
                    points(number.copied().unwrap_or_default()).replace('-', "+"),
                    marks.overrides.contains_key(name),
                ));
            }
        }
    }
    stale.sort();
    stale.dedup();
    let subjects = stale.iter().map(|(name, number, is_override)| {
        format!("{}{name} ({number})", if *is_override { "the override of " } else { "" })
    });
    let message = format!(
        "resubmitted after it was marked, so {} may be for other files. Mark it again, or accept \
         the marks as they are",
        list(subjects, 5)
    );
    stale.iter().map(|mark| Doubt::new(HoldKind::Resubmitted, &message).about(mark)).collect()
}

/// Whether a mark of the member at `place`, given for `versions`, is about the files that count.
///
/// An override is about the code. A person may have judged any file, so other marks are about all.
fn still_fits(counted: &Counted, place: usize, name: &str, versions: &Versions) -> bool {
    let scorer = counted.chooser.scorer;
    if let Some(Pick { counted: author, .. }) = counted.author() {
        if !scorer.saw_code(versions, author.member, author.work) {
            return false;
        }
        if counted.marks_of(place).overrides.contains_key(name) {
            return true;
        }
    }
    let is_personal = scorer.rubric.part(name).is_some_and(|part| part.each_person);
    let members = counted.members.iter().zip(&counted.picks).enumerate();
    members.filter(|&(at, _)| at == place || !is_personal).all(|(_, (member, pick))| {
        match (versions.get(&member.id), pick) {
            (None, _) => true,
            (Some(label), None) => *label == version_label(&Work::Absent.version()),
            (Some(label), Some(pick)) => scorer
                .labelled(member, label)
                .is_some_and(|it| it.has_same_files(pick.counted.work)),
        }
    })
}

/// An override that gave points may come to take some, or the reverse, when a case is corrected.
pub(super) fn overtaken_overrides(counted: &Counted, grade: &Grade) -> Vec<Doubt> {
    let marks = counted.marks_of(0);
    let each = grade.result.parts.iter().filter_map(|part| {
        let (name, now) = (&part.name, part.automatic_score);
        let (given, then) = (marks.overrides.get(name)?, marks.overridden.get(name)?);
        // One for other code, or for none, has its own doubt.
        counted.author()?;
        marks.seen.get(name)?.iter().find(|seen| still_fits(counted, 0, name, seen))?;
        let message = format!(
            "{name} was overridden from {} to {}, but now earns {} by itself. Take the override \
             back, or accept it",
            points(*then),
            points(*given),
            points(now)
        );
        (now != *given && now.partial_cmp(given) != then.partial_cmp(given))
            .then(|| Doubt::new(HoldKind::Marks, message).about(&(name, given, now)))
    });
    each.collect()
}

/// A patch may have been made to fit a case that has since been corrected.
pub(super) fn harmful_patch(counted: &Counted) -> Option<Doubt> {
    let own = &counted.author()?.counted;
    let Chooser { scorer, marks, shared, .. } = counted.chooser;
    own.patch?;
    let original = scorer.records.get(&record_key(&own.member.id, &own.attempt.work, None))?;
    let [without, with] = [original, &own.record]
        .map(|record| marked(scorer.rubric, record, shared, &marks.voided).result.score);
    let message = "the work earns more without its patch. Take the patch back, or accept the grade";
    (without > with)
        .then(|| Doubt::new(HoldKind::Marks, message).about(&own.patch.map(|it| &it.files)))
}

pub(super) fn patch_for_other_files(counted: &Counted, pick: &Pick) -> Option<Doubt> {
    let marks = counted.chooser.marks.students.get(&pick.counted.member.id)?;
    let patch = marks.patch.as_ref().filter(|_| pick.counted.patch.is_none())?;
    let message = format!(
        "resubmitted after {} was patched, so the patch is not used. Patch it again, or accept the \
         grade without it",
        list(patch.files.keys(), 3)
    );
    Some(Doubt::new(HoldKind::Resubmitted, message).about(&patch.files))
}

/// A column that was filled down must not become a grade for those who handed in nothing.
pub(super) fn marks_without_work(counted: &Counted) -> Option<Doubt> {
    let parts = counted.chooser.scorer.rubric.parts.iter();
    let unmarked =
        parts.filter(|part| !part.advisory && !part.bonus && part.points > 0.0).filter(|part| {
            let mut everyone = (0..counted.members.len()).map(|place| counted.marks_of(place));
            everyone.any(|own| {
                !own.points.contains_key(&part.name) && !own.overrides.contains_key(&part.name)
            })
        });
    let names: Vec<_> = unmarked.map(|part| &part.name).collect();
    let message = format!(
        "handed in nothing, and has marks for some parts but not for {}. Mark or override the \
         rest, or accept them as 0",
        list(&names, 5)
    );
    (!names.is_empty()).then(|| Doubt::new(HoldKind::NoWork, message))
}
