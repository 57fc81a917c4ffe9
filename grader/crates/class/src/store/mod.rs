//! The store: one SQLite file that holds every fact of a batch's folder, or of a course.
//!
//! # Design
//!
//! There are two tables, and rows are only ever added to them. `file` holds bytes under their hash.
//! `fact` holds JSON of some [`Kind`], in the order in which it became known. Of the facts with one
//! kind and key, the last is the current one.
//!
//! A course has one store. Each assignment's facts are in a scope of their own, which is written
//! before their kind. Its folder has the reports, and a file that names the scope, so that every
//! command can open it as a batch's.
//!
//! SQLite does not notice a changed byte inside a value, so each row carries a hash. The journal
//! is a rollback journal, because WAL does not work on NFS. A commit waits for the disk.

mod backup;
mod facts;
#[cfg(test)]
mod tests;

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use engine::files::{STORE, UNFINISHED, write_whole};
pub use facts::{Facts, Kind, Row};

/// Formats 1 and 2 were folders of JSON files. Format 3 has no scopes, and fewer late rules.
/// Format 4 has nothing from a server.
const FORMAT: u32 = 5;
/// The file in an assignment's folder that names its scope in the store of the folder above.
const SCOPE: &str = ".assignment";
/// "pgrd", which tells our file from another SQLite database.
const APPLICATION_ID: u32 = 0x7067_7264;
/// How long to wait while another process writes.
const PATIENCE: Duration = Duration::from_secs(60);

const SCHEMA: &str = "
    CREATE TABLE file (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
    CREATE TABLE fact (
        number INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        at TEXT NOT NULL,
        hash TEXT NOT NULL,
        body TEXT NOT NULL
    ) STRICT;
    CREATE INDEX fact_by_key ON fact (kind, key);
    CREATE INDEX fact_by_kind ON fact (kind);
    CREATE TRIGGER no_changed_fact BEFORE UPDATE ON fact
        BEGIN SELECT RAISE(ABORT, 'facts are only added'); END;
    CREATE TRIGGER no_deleted_fact BEFORE DELETE ON fact
        BEGIN SELECT RAISE(ABORT, 'facts are only added'); END;
";

/// An open store. Any number of threads may share one, and any number of processes may open it.
pub struct Store {
    connection: Arc<Mutex<Connection>>,
    path: PathBuf,
    /// Empty for a batch, and for the facts about a whole course.
    scope: String,
    /// The batch's folder, or the assignment's.
    pub folder: PathBuf,
}

/// The store does not hold what was written to it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Damage(String);

impl Store {
    /// Whether `folder` has a store, whole or not.
    pub fn exists(folder: &Path) -> bool {
        [STORE, SCOPE].iter().any(|name| folder.join(name).symlink_metadata().is_ok())
    }

    /// The scope of the assignment whose folder this is. `None` for any other folder.
    pub fn scope_of(folder: &Path) -> Option<String> {
        Some(fs::read_to_string(folder.join(SCOPE)).ok()?.trim().to_owned())
    }

    /// The part of a course's store that is one assignment's, with its reports in `folder`.
    pub fn scoped(&self, scope: &str, folder: &Path) -> Store {
        let (connection, path) = (self.connection.clone(), self.path.clone());
        Store { connection, path, scope: scope.to_owned(), folder: folder.to_owned() }
    }

    /// Makes an assignment's folder lead to this part of the store.
    pub fn claim_folder(&self) -> Result<()> {
        write_whole(&self.folder.join(SCOPE), &self.scope)
    }

    /// Empty unless it is an assignment's part of a course's store.
    pub fn scope(&self) -> &str {
        &self.scope
    }

    /// Whether it is one assignment's part of a course's store.
    pub fn is_in_course(&self) -> bool {
        !self.scope.is_empty()
    }

    /// Whether it is a whole course's, and neither an assignment's part nor a batch's.
    pub fn is_whole_course(&self) -> Result<bool> {
        Ok(self.read(|facts| facts.last_number(Kind::Course))? > 0)
    }

    fn new(connection: Connection, folder: &Path) -> Store {
        let (connection, path) = (Arc::new(Mutex::new(connection)), folder.join(STORE));
        Store { connection, path, scope: String::new(), folder: folder.to_owned() }
    }

    /// Opens the store in `folder`, and checks it. A damaged one is never written to.
    pub fn open(folder: &Path) -> Result<Store> {
        if let Some(scope) = Store::scope_of(folder) {
            let course = Store::open(&fs::canonicalize(folder.join(".."))?).with_context(|| {
                format!(
                    "{} is one assignment's, and needs the rest of its course",
                    folder.display()
                )
            })?;
            return Ok(course.scoped(&scope, folder));
        }
        let path = folder.join(STORE);
        let connection = connect(&path).map_err(|error| explain(&path, error))?;
        check(&connection, &path).map_err(|error| explain(&path, error))?;
        Ok(Store::new(connection, folder))
    }

    /// Makes the store in `folder`, with the facts that `fill` adds. It appears whole or not at all.
    pub fn create(folder: &Path, fill: impl FnOnce(&Store) -> Result<()>) -> Result<Store> {
        let aside = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        drop(Store::fill(connect(aside.path())?, folder, fill)?);
        // If another process was quicker, its store is the one.
        if let Err(failure) = aside.persist_noclobber(folder.join(STORE))
            && !Store::exists(folder)
        {
            return Err(failure.error).context(format!("cannot write to {}", folder.display()));
        }
        // Not every file system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Store::open(folder)
    }

    /// A store that is only in memory, for a `folder` that cannot be written. It takes no more facts.
    pub fn frozen(folder: &Path, fill: impl FnOnce(&Store) -> Result<()>) -> Result<Store> {
        let store = Store::fill(Connection::open_in_memory()?, folder, fill)?;
        store.read(|facts| Ok(facts.0.pragma_update(None, "query_only", true)?))?;
        Ok(store)
    }

    fn fill(
        connection: Connection,
        folder: &Path,
        fill: impl FnOnce(&Store) -> Result<()>,
    ) -> Result<Store> {
        let store = Store::new(connection, folder);
        store.write(|facts| {
            facts.0.execute_batch(SCHEMA)?;
            Ok(facts.0.pragma_update(None, "application_id", APPLICATION_ID)?)
        })?;
        fill(&store)?;
        Ok(store)
    }

    /// Reads the facts as they are at one moment.
    pub fn read<T>(&self, work: impl FnOnce(&Facts) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Adds all of the facts that `work` adds, or none. When it returns, they are on the disk.
    pub fn write<T>(&self, work: impl FnOnce(&Facts) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, |facts| {
            // An earlier release would pass over what it does not know, and give other grades.
            if facts.0.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))?
                < FORMAT
            {
                facts.0.pragma_update(None, "user_version", FORMAT)?;
            }
            work(facts)
        })
    }

    fn transact<T>(
        &self,
        behaviour: TransactionBehavior,
        work: impl FnOnce(&Facts) -> Result<T>,
    ) -> Result<T> {
        // A thread that panicked has rolled its transaction back.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let run = || {
            let transaction = connection.transaction_with_behavior(behaviour)?;
            let outcome = work(&Facts(&transaction, &self.scope))?;
            transaction.commit()?;
            Ok(outcome)
        };
        run().map_err(|error| explain(&self.path, error))
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite would take a relative path such as `file:x` for a URI.
    let path = fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let locking = if has_locks(&path) { "unix" } else { "unix-dotfile" };
    let connection = Connection::open_with_flags_and_vfs(&path, flags, locking)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "synchronous", "EXTRA")?;
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

/// Some network file systems have no locks. SQLite can then use a folder beside the file as one.
fn has_locks(path: &Path) -> bool {
    // The test is on the folder, because closing the file would release SQLite's own locks on it.
    let Some(Ok(folder)) = path.parent().map(File::open) else { return true };
    let locked = fcntl_lock(&folder, FlockOperation::NonBlockingLockShared);
    !matches!(locked, Err(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP))
}

fn check(connection: &Connection, path: &Path) -> Result<()> {
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    if number("application_id")? != APPLICATION_ID {
        bail!(Damage("it is empty, or is not a store".to_owned()));
    }
    let format = number("user_version")?;
    ensure!(
        format <= FORMAT,
        "{} is in format {format}, from a later release of the grader. This one reads up to format \
         {FORMAT}: use the later release",
        path.display()
    );
    let verdict: String =
        connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        bail!(Damage(verdict.replace('\n', " ")));
    }
    // SQLite reads the missing end of a page as zeros.
    if fs::metadata(path)?.len() % u64::from(number("page_size")?) != 0 {
        bail!(Damage("its end is cut off".to_owned()));
    }
    let gap = "SELECT count(*) != coalesce(max(number), 0) FROM fact";
    if connection.query_row(gap, [], |row| row.get(0))? {
        bail!(Damage("some facts are missing".to_owned()));
    }
    Facts(connection, "").check_hashes()
}

/// Puts SQLite's errors into words that say what to do. Other errors pass unchanged.
fn explain(path: &Path, error: Error) -> Error {
    let path = path.display();
    let sqlite = error.downcast_ref::<rusqlite::Error>();
    match sqlite.map(rusqlite::Error::sqlite_error_code) {
        None if !error.is::<Damage>() => error,
        None
        | Some(
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown),
        ) => anyhow!(
            "{path} is damaged ({error}), and was left as it is. Put back a whole copy of the \
             folder, or grade into a new one"
        ),
        Some(Some(ErrorCode::DatabaseBusy)) => anyhow!(
            "{path} is in use by another command: try again. If none is running, remove any \
             {path}.lock"
        ),
        Some(Some(_)) => anyhow!("cannot write {path}, so this was not saved: {error}"),
    }
}
