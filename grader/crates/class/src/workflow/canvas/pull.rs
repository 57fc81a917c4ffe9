//! Writes an assignment's submissions as a class that `batch` can grade.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use percent_encoding::percent_decode_str;

use crate::platform::canvas::api::{Api, Attachment, CanvasSubmission};
use crate::platform::canvas::pulled::{
    FETCHED, MANIFEST, PulledAttempt, PulledClass, PulledStudent,
};
use engine::files::{UNFINISHED, write_derived, write_whole};
use engine::intake::{safe_id, safe_path};
use model::text::quote;
use model::{Progress, Student};

/// What a pull found.
pub struct Pulled {
    pub class: PulledClass,
    /// How many files it had to fetch.
    pub fetched: usize,
}

/// Brings the class in `out` up to date with the assignment at `url`.
pub fn pull(url: &str, out: &Path, progress: &dyn Progress) -> Result<Pulled> {
    let api = Api::new(url)?;
    let earlier = earlier_pull(out, &api)?;
    let assignment = api.assignment()?;
    let submissions = api.submissions("submission_history")?;
    let due_dates = submissions.iter().filter_map(|it| it.cached_due_date.as_deref());
    let due = assignment.due_at.as_deref().or_else(|| due_dates.max());
    let mut class = PulledClass {
        url: api.page.clone(),
        is_complete: false,
        deadline: due.map(|due| in_zone(due, api.time_zone())).transpose()?,
        students: Vec::new(),
        folders: earlier.folders.clone(),
    };
    let mut folders = Folders::default();
    for submission in &submissions {
        class.students.push(student(submission, &earlier, &mut folders)?);
    }
    class.folders.extend(folders.attempts.keys().cloned());
    // Until this is written again, `batch` refuses the class.
    write_whole(&out.join(MANIFEST), serde_json::to_string_pretty(&class)?)?;

    let mut fetched = 0;
    progress.begin("fetching", folders.attempts.len());
    for (name, attempt) in &folders.attempts {
        fetched += write_attempt(&api, out, name, attempt)?;
        progress.advance();
    }
    progress.end();
    for old in class.folders.extract_if(|name| !folders.attempts.contains_key(name)) {
        let _ = fs::remove_dir_all(out.join(safe_id(&old)));
    }
    class.is_complete = true;
    write_whole(&out.join(MANIFEST), serde_json::to_string_pretty(&class)?)?;
    Ok(Pulled { class, fetched })
}

/// It is empty for a new folder. Any other folder is refused, because a pull replaces what it holds.
fn earlier_pull(out: &Path, api: &Api) -> Result<PulledClass> {
    let shown = out.display();
    if !out.join(MANIFEST).exists() {
        let mut names = fs::read_dir(out).into_iter().flatten().flatten().map(|it| it.file_name());
        let is_empty = names.all(|name| name.to_string_lossy().starts_with(UNFINISHED));
        ensure!(is_empty, "{shown} holds other files: give --out a new folder");
        return Ok(PulledClass::default());
    }
    let earlier = PulledClass::read(out)?;
    ensure!(earlier.url == api.page, "{shown} holds {}: give --out another folder", earlier.url);
    Ok(earlier)
}

/// Late days are counted in the course's own zone.
fn in_zone(time: &str, zone: Option<String>) -> Result<String> {
    let name = zone.filter(|name| name.contains('/') && TimeZone::get(name).is_ok());
    let name = name.unwrap_or("UTC".to_owned());
    let time: Timestamp = time.parse().context("Canvas's due date is not understood")?;
    Ok(format!("{} {name}", TimeZone::get(&name)?.to_datetime(time).strftime("%F %T")))
}

/// The folders that the class needs.
#[derive(Default)]
struct Folders<'a> {
    attempts: BTreeMap<String, &'a CanvasSubmission>,
    /// Canvas gives each member of a group the same attempt, which needs only one folder.
    of_groups: HashMap<(u64, &'a str), String>,
}

fn student<'a>(
    submission: &'a CanvasSubmission,
    earlier: &PulledClass,
    folders: &mut Folders<'a>,
) -> Result<PulledStudent> {
    let user = submission.user.clone().unwrap_or_default();
    let platform_id = submission.user_id.to_string();
    let known = earlier.students.iter().find(|it| it.student.platform_id == platform_id);
    let name = submission.name().to_lowercase();
    let letters = name.chars().filter(|&it| it.is_alphanumeric() || it == '_');
    let word: String = letters.take(50).collect();
    // A student who changes their name keeps their id, and so their marks.
    let id = safe_id(&known.map_or(format!("{word}_{platform_id}"), |it| it.id.clone()));
    let mut attempts = Vec::new();
    let wanted =
        [(last_on_time(submission), format!("{id}.on-time")), (Some(submission), id.clone())];
    for (attempt, mut folder) in wanted.into_iter().filter(|_| !submission.is_excused()) {
        let Some((attempt, submitted)) =
            attempt.and_then(|it| Some((it, it.submitted_at.as_ref()?)))
        else {
            continue;
        };
        if let Some(group) = submission.group_id() {
            folder = folders.of_groups.entry((group, submitted)).or_insert(folder).clone();
        }
        folders.attempts.entry(folder.clone()).or_insert(attempt);
        attempts.push(PulledAttempt { submitted: submitted.clone(), folder });
    }
    Ok(PulledStudent {
        id,
        student: Student {
            name: submission.name().to_owned(),
            platform_id,
            student_id: user.sis_user_id.unwrap_or_default(),
            login: user.login_id.unwrap_or_default(),
            email: user.email.unwrap_or_default(),
            return_prefix: String::new(),
        },
        due: submission.cached_due_date.clone(),
        is_excused: submission.is_excused(),
        group: submission.group_id(),
        attempts,
        first_score: known.map_or(submission.given_score(), |it| it.first_score),
    })
}

/// If the latest attempt is late, the last one that was not. It counts where late work is not accepted.
fn last_on_time(submission: &CanvasSubmission) -> Option<&CanvasSubmission> {
    let parse = |time: &Option<String>| time.as_ref()?.parse::<Timestamp>().ok();
    let due = parse(&submission.cached_due_date)?;
    parse(&submission.submitted_at).filter(|&latest| latest > due)?;
    let history = submission.submission_history.iter().flatten();
    history
        .filter(|it| parse(&it.submitted_at).is_some_and(|time| time <= due))
        .max_by_key(|it| parse(&it.submitted_at))
}

/// Makes the folder `name` hold just this attempt's files. Returns how many had to be fetched.
fn write_attempt(api: &Api, out: &Path, name: &str, attempt: &CanvasSubmission) -> Result<usize> {
    let mut files = BTreeMap::new();
    let mut fetched = 0;
    for file in attempt.attachments.iter().flatten() {
        let kept = out.join(FETCHED).join(file.id.to_string());
        let mut path = true_name(file);
        if !kept.exists() {
            let bytes = api
                .download(file)
                .with_context(|| format!("cannot fetch {} of {name}", quote(&path)))?;
            write_whole(&kept, bytes)?;
            fetched += 1;
        }
        if files.contains_key(&path) {
            path = format!("{}-{path}", file.id);
        }
        files.insert(path, fs::read(kept)?);
    }
    for (path, typed) in [("text.html", &attempt.body), ("link.txt", &attempt.url)] {
        if let Some(text) = typed.as_ref().filter(|text| !text.is_empty() && files.is_empty()) {
            files.insert(path.to_owned(), text.clone().into_bytes());
        }
    }
    let folder = out.join(name);
    fs::create_dir_all(&folder)?;
    for old in fs::read_dir(&folder)? {
        let old = old?;
        if !files.contains_key(&*old.file_name().to_string_lossy()) {
            fs::remove_file(old.path()).or_else(|_| fs::remove_dir_all(old.path()))?;
        }
    }
    files.into_iter().try_for_each(|(path, bytes)| write_derived(&folder.join(path), bytes))?;
    Ok(fetched)
}

/// The name that the student gave the file. Canvas adds `-1` only to its `display_name`.
fn true_name(file: &Attachment) -> String {
    let shown = file.display_name.clone().unwrap_or_default();
    let uploaded = file.filename.as_deref().unwrap_or_default().replace('+', " ");
    let uploaded = percent_decode_str(&uploaded).decode_utf8_lossy();
    let stem = uploaded.split('.').next().unwrap_or_default();
    let name = if !stem.is_empty() && shown.starts_with(&format!("{stem}-")) || shown.is_empty() {
        &uploaded
    } else {
        &*shown
    };
    // A name from the server is one name, and never a path.
    let name = safe_path(&name.replace(['/', '\\', '\0'], "_")).unwrap_or_default();
    if name.is_empty() { format!("file-{}", file.id) } else { name }
}
