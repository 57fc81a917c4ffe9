//! What a folder's reports show. A mark that is typed in a sheet is taken to be for that.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::MarkedClass;
use super::columns::VERSION;
use super::files::MARKS;
use super::log::{Basis, Mark};
use super::read::{Cell, Parsed};
use crate::roster::Member;
use model::{HoldKind, Rubric, SubmissionResult, Versions, Work, version_label};

/// Its key among the store's facts about sheets.
pub const SHOWN: &str = "shown";

/// It is empty until this release has written the reports.
#[derive(Default, Serialize, Deserialize)]
pub struct Shown {
    /// By id.
    students: BTreeMap<String, ShownStudent>,
    /// Each part's maximum, by its name.
    points: BTreeMap<String, f64>,
}

#[derive(Serialize, Deserialize)]
struct ShownStudent {
    version: String,
    partners: Vec<String>,
    /// Whether theirs is the code that counts.
    is_author: bool,
    keeps_old_version: bool,
    /// The score of each automatic part, by its name.
    scores: BTreeMap<String, f64>,
}

/// Whether the student's row in `marks.csv` goes on naming the work that its held marks were for.
pub fn keeps_old_version(result: &SubmissionResult) -> bool {
    result.holds.iter().any(|hold| hold.kind == HoldKind::Resubmitted)
}

impl Shown {
    /// What the reports show of these `students`. The code of the `authors` counts.
    pub fn new(
        students: &[&SubmissionResult],
        authors: &HashSet<String>,
        rubric: &Rubric,
    ) -> Shown {
        let students = students.iter().map(|result| {
            let automatic = result.parts.iter().filter(|part| !part.manual && !part.advisory);
            let shown = ShownStudent {
                scores: automatic.map(|part| (part.name.clone(), part.automatic_score)).collect(),
                version: version_label(&result.version),
                partners: result.partners.clone(),
                is_author: authors.contains(&result.id),
                keeps_old_version: keeps_old_version(result),
            };
            (result.id.clone(), shown)
        });
        Shown {
            students: students.collect(),
            points: rubric.parts.iter().map(|it| (it.name.clone(), it.points)).collect(),
        }
    }

    /// The group and the work that the marker of a cell had before them.
    pub fn versions_for(&self, cell: &Cell, class: &MarkedClass, parsed: &Parsed) -> Versions {
        let Some(owner) = cell.mark.students().first().and_then(|id| class.enrolment.member(id))
        else {
            return Versions::new();
        };
        let shown = self.student(owner);
        let partners = shown.map_or(&owner.group, |shown| &shown.partners);
        let partners = partners.iter().filter_map(|id| class.enrolment.member(class.names.id(id)));
        let mut versions: Versions = partners
            .chain([owner])
            .map(|it| (it.id.clone(), self.version(it, class, parsed)))
            .collect();
        // A row's own version is older than the reports if its sheet is an old copy.
        let is_ours = cell.sheets[0] == MARKS && shown.is_some_and(|shown| shown.keeps_old_version);
        versions.extend(
            cell.version.clone().filter(|_| !is_ours).map(|label| (owner.id.clone(), label)),
        );
        versions
    }

    /// What the marker of a cell with this mark knew of its part.
    pub fn basis_for(&self, mark: &Mark, class: &MarkedClass) -> Basis {
        let shown =
            mark.students().first().and_then(|id| self.student(class.enrolment.member(id)?));
        let basis = Basis::of(mark, &class.rubric, |part| shown?.scores.get(part).copied());
        let out_of = mark.part_and_points().and_then(|(part, _)| self.points.get(part).copied());
        Basis { out_of: out_of.or(basis.out_of), ..basis }
    }

    /// Whose code counted for a marker who saw `versions`. In an old copy of a sheet, it is taken
    /// to be that of the row which is out of date.
    pub fn author_among(&self, versions: &Versions, class: &MarkedClass) -> Option<String> {
        let mut shown = versions.iter().filter_map(|(id, label)| {
            Some((id, label, self.student(class.enrolment.member(id)?)?))
        });
        let outdated = shown.clone().find(|(_, label, shown)| **label != shown.version);
        outdated.or_else(|| shown.find(|(.., shown)| shown.is_author)).map(|(id, ..)| id.clone())
    }

    fn student(&self, member: &Member) -> Option<&ShownStudent> {
        [&member.id]
            .into_iter()
            .chain(member.former_ids.iter().rev())
            .find_map(|id| self.students.get(id))
    }

    fn version(&self, member: &Member, class: &MarkedClass, parsed: &Parsed) -> String {
        // An earlier release listed the versions only in `marks.csv`.
        let listed = || {
            let (sheet, rows) = parsed.sheets.get(MARKS)?;
            Some(sheet.cell(*rows.get(&member.id)?, VERSION).to_lowercase())
                .filter(|it| !it.is_empty())
        };
        let latest = || {
            let work =
                member.attempts.last().map(|attempt| class.works[&attempt.work].version.clone());
            version_label(&work.unwrap_or_else(|| Work::Absent.version()))
        };
        self.student(member)
            .map(|shown| shown.version.clone())
            .or_else(listed)
            .unwrap_or_else(latest)
    }
}
