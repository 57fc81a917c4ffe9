//! Makes an upload from the grades that may leave, and remembers what has been sent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::settings::Prefer;
use super::{GradedClass, Refreshed, Release, Released};
use crate::holds::Doubt;
use crate::platform::upload::{self, Format, FormatKind, Upload, UploadOptions};
use crate::roster::{Member, Roster, read_roster};
use crate::store::{Kind, Store};
use model::text::list;
use model::{Extension, HoldKind, SubmissionResult};

/// What the user asked `export` to do.
pub struct ExportRequest {
    pub format: Format,
    /// Replaces the one that the batch was given.
    pub roster: Option<PathBuf>,
    pub release: Release,
    /// Whether to export only what changed since the last export in this format.
    pub changed: bool,
    pub options: UploadOptions,
}

/// What has been exported in one format. The store holds it under the format's name.
#[derive(Default, Serialize, Deserialize)]
pub struct Exported {
    /// The heading of the gradebook column that was last filled.
    pub column: Option<String>,
    /// By student id.
    pub sent: BTreeMap<String, String>,
}

/// An upload that is made, but not yet recorded as sent.
pub struct Export {
    pub upload: Upload,
    /// The grades that `--final-only` left out.
    pub withheld: Vec<SubmissionResult>,
    format: Format,
    /// It already includes this upload.
    history: Exported,
}

impl Export {
    /// Records the upload as sent. Call it once the upload is safely written.
    pub fn record(&self, store: &Store) -> Result<()> {
        store.write(|facts| facts.add(Kind::Export, self.format.name, &self.history))
    }
}

/// Makes an upload. It writes nothing.
pub fn export(request: &ExportRequest, grades: &mut Refreshed) -> Result<Export> {
    let roster = roster_to_fill(request, grades).context("give the roster with --roster")?;
    if let Some(newer) = roster.as_ref().filter(|_| request.roster.is_some()) {
        grades.add_doubts(news_in(newer, &grades.class)?)?;
    }
    let Released { results, withheld } = grades.release(&request.release)?;
    let (format, everyone) = (request.format, &grades.scores.results);
    let is_sent = |id: &String| results.submissions.binary_search_by(|it| it.id.cmp(id)).is_ok();
    let classmates: Vec<_> =
        everyone.submissions.iter().filter(|it| !is_sent(&it.id)).cloned().collect();
    let history = grades.class.store.read(|facts| facts.get(Kind::Export, format.name))?;
    let mut history: Exported = history.unwrap_or_default();
    let mut options = UploadOptions {
        is_alone: results.submissions.len() == 1 && withheld.is_empty(),
        is_partial: request.changed || !request.release.only.is_empty() || !classmates.is_empty(),
        max_score: everyone.max_score(),
        classmates,
        final_only: request.release.final_only,
        may_lack_students: request.roster.is_some(),
        changed_only: request.changed,
        last_column: history.column.clone(),
        ..request.options.clone()
    };
    if options.changes_column(format) {
        // The new column has none of the grades that were sent.
        history.sent.clear();
    }
    options.history.clone_from(&history.sent);
    let mut upload = upload::write(format, &results, roster.as_ref(), &options)?;
    let mut withdrawn = Vec::from_iter(grades.scores.absent.iter().map(|result| &result.id));
    withdrawn.retain(|id| history.sent.contains_key(*id));
    if !withdrawn.is_empty() {
        upload.warnings.push(format!(
            "an earlier export had a grade for {}, who now has none: remove it on the platform",
            list(withdrawn, 20)
        ));
    }
    history.sent.extend(upload.sent.clone());
    history.column = upload.column.clone().or(history.column);
    Ok(Export { upload, withheld, format, history })
}

/// The roster in the request, or else the batch's, if the format takes one.
fn roster_to_fill(request: &ExportRequest, grades: &Refreshed) -> Result<Option<Roster>> {
    if request.format.kind != FormatKind::Gradebook {
        return Ok(None);
    }
    if let Some(path) = &request.roster {
        return Ok(Some(read_roster(path)?));
    }
    let class = &grades.class;
    let Some(given) = &class.settings.roster else { return Ok(None) };
    let inputs = class.settings.open(&class.store, Prefer::Disk)?;
    let roster = read_roster(inputs.roster.as_ref().unwrap_or(&given.path))?;
    // The batch may have used another platform's roster, to find who submitted nothing.
    if roster.platform == request.format.platform() { Ok(Some(roster)) } else { Ok(None) }
}

/// A doubt for each student to whom the `newer` worksheet gives another time or extension than the
/// one that they were graded with.
fn news_in(newer: &Roster, class: &GradedClass) -> Result<Vec<Doubt>> {
    let inputs = class.settings.open(&class.store, Prefer::Copy)?;
    let graded = inputs.roster.as_deref().map(read_roster).transpose()?;
    let Some(graded) = graded.filter(|it| it.platform == newer.platform) else {
        return Ok(Vec::new());
    };
    let is_changed = |member: &&Member| {
        let group = class.enrolment().group_of(member);
        let mut attempts = group.iter().flat_map(|member| &member.attempts);
        let is_late = attempts.any(|it| it.timing.assumed.days(Extension::default()) > 0);
        let [then, now] = [&graded, newer].map(|roster| {
            let listed = roster.with_platform_id(&member.student.platform_id)?;
            let times = Vec::from_iter(roster.time_cells(listed).into_iter().map(|(_, it)| it));
            let extensions = roster.extensions(listed.row).map(str::to_owned).collect::<Vec<_>>();
            Some((times, extensions))
        });
        then.zip(now).is_some_and(|(then, now)| {
            let matters = is_late || !then.1.is_empty();
            (then.0 != now.0 && !now.0.is_empty()) || (then.1 != now.1 && matters)
        })
    };
    let message = format!(
        "{} has another time or extension than the roster that the class was graded with: download \
         the class again, and give both to `grader batch`",
        newer.sheet.name
    );
    let doubt = Doubt::new(HoldKind::Outdated, message).firm();
    let changed = class.enrolment().members.iter().filter(is_changed);
    Ok(changed.map(|member| doubt.clone().of(member.group_ids())).collect())
}
