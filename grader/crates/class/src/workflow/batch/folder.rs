//! A batch's folder: finding or making its store, and the lock on its reports.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::migrate::{self, Strictness};
use super::publish::{SOURCES, read_results};
use crate::report;
use crate::store::{Kind, Store};
use engine::files::{STORE, UNFINISHED, read_json, write_derived};
use engine::problem::Catalog;

/// The file that a batch or a writer of reports locks.
pub const LOCK: &str = ".lock";
/// The file that has the [`Stamp`].
pub const STAMP: &str = ".reports.json";
const PATIENCE: Duration = Duration::from_secs(20);

/// Whether `folder` is one that a batch wrote, in any format.
pub fn is_a_batch(folder: &Path) -> bool {
    Store::exists(folder) || migrate::is_old(folder)
}

/// The store of a batch's folder. A folder of an earlier format is migrated first.
pub fn open_store(catalog: &'static Catalog, folder: &Path) -> Result<Store> {
    if let Some(store) = find_store(catalog, folder, Strictness::Whole)? {
        return Ok(store);
    }
    let shown = folder.display();
    ensure!(
        !folder.join(report::RESULTS).exists(),
        "{shown} has no {STORE}, and {} alone cannot show that its grades are current. Use the \
         whole folder that `grader batch` wrote, or run `grader batch` again with --out {shown}, \
         which keeps the marks in its sheets",
        report::RESULTS
    );
    bail!("{shown} is not a batch's folder: it has no {STORE}")
}

/// Like [`open_store`]. `None` if `folder` is not a batch's yet.
pub fn find_store(
    catalog: &'static Catalog,
    folder: &Path,
    strictness: Strictness,
) -> Result<Option<Store>> {
    let store = if Store::exists(folder) {
        Store::open(folder)?
    } else if Stamp::read(folder).last_action.is_some() {
        bail!("{STORE} is gone, so {}", lost_marks(folder));
    } else if migrate::is_old(folder) {
        migrate::folder(catalog, folder, strictness)?
    } else {
        return Ok(None);
    };
    check_has_every_mark(&store)?;
    migrate::take_in_logs(&store)?;
    Ok(Some(store))
}

/// Fails if the store is older than the reports in its folder.
pub fn check_has_every_mark(store: &Store) -> Result<()> {
    if let Some(id) = Stamp::read(&store.folder).last_action {
        let row = store.read(|facts| facts.row(Kind::Action, &id))?;
        ensure!(row.is_some(), lost_marks(&store.folder));
    }
    Ok(())
}

fn lost_marks(folder: &Path) -> String {
    format!(
        "{0} lacks marks that the reports beside it have. Put back the latest {STORE}; `grader \
         merge` joins two copies. To go on without those marks, delete {1}",
        folder.display(),
        folder.join(STAMP).display()
    )
}

/// Makes the store in a folder that has none. `class` is the path of the submissions.
pub fn create_store(folder: &Path, class: Option<&Path>) -> Result<Store> {
    let shown = folder.display();
    fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
    check_holds_no_class(folder, class)?;
    let was_ours = folder.join(STAMP).exists() || read_results(folder).is_ok();
    for name in report::WRITTEN.into_iter().chain([SOURCES]) {
        ensure!(
            was_ours || !folder.join(name).exists(),
            "{shown} holds a {name} that the grader did not write; give --out another folder"
        );
    }
    let store = Store::create(folder, |_| Ok(()))?;
    migrate::take_in_logs(&store)?;
    Ok(store)
}

/// Fails if writing reports into `folder` could replace the submissions.
pub fn check_holds_no_class(folder: &Path, class: Option<&Path>) -> Result<()> {
    let folder_path = fs::canonicalize(folder)?;
    ensure!(
        !class
            .and_then(|it| fs::canonicalize(it).ok())
            .is_some_and(|it| it.starts_with(folder_path)),
        "{} holds the submissions; give --out a folder of its own",
        folder.display()
    );
    Ok(())
}

/// The right to write a folder's reports. The kernel releases it however this process ends.
pub struct FolderLock {
    _file: File,
}

impl FolderLock {
    /// [`FolderLock::take`], after a wait for another writer to finish.
    pub fn wait(folder: &Path) -> Result<FolderLock> {
        let is_taken = |file: File| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        let began = Instant::now();
        while began.elapsed() < PATIENCE && File::open(folder.join(LOCK)).is_ok_and(is_taken) {
            thread::sleep(Duration::from_millis(50));
        }
        FolderLock::take(folder)
    }

    /// Locks `folder`, and removes what an interrupted writer left there.
    pub fn take(folder: &Path) -> Result<FolderLock> {
        let shown = folder.display();
        let file =
            File::create(folder.join(LOCK)).with_context(|| format!("cannot write to {shown}"))?;
        // Some network file systems have no locks, which is no reason to refuse to grade.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another batch is writing to {shown}; wait for it, or give --out another folder");
        }
        for inner in ["", SOURCES, report::FEEDBACK, report::CODE] {
            for entry in fs::read_dir(folder.join(inner)).into_iter().flatten().flatten() {
                if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
                    let _ =
                        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
                }
            }
        }
        Ok(FolderLock { _file: file })
    }
}

/// What the reports were last made from. Like them, it may be deleted.
#[derive(Default, Serialize, Deserialize)]
pub struct Stamp {
    /// The id of the latest entry that they include. It shows if the store is lost or rolled back.
    pub last_action: Option<String>,
    /// The key of the work under `sources/`, by student id.
    pub sources: BTreeMap<String, String>,
    /// The version of the pages under `code/`.
    #[serde(default)]
    pub code_pages: u32,
}

impl Stamp {
    /// It is empty if the folder has none.
    pub fn read(folder: &Path) -> Stamp {
        read_json(&folder.join(STAMP)).unwrap_or_default()
    }

    /// Saves it in the folder.
    pub fn write(&self, folder: &Path) -> Result<()> {
        write_derived(&folder.join(STAMP), serde_json::to_vec(self)?)
    }
}
