//! Keeps one student from taking the server from the others.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::caller::Denied;
use super::lock;

/// How many of a student's requests are worked on at once. The others wait.
const AT_ONCE: usize = 6;
/// How many can change something in one minute. Each adds to the store for good.
const CHANGES_A_MINUTE: usize = 60;

/// By account.
#[derive(Default)]
pub struct Pace(Mutex<HashMap<String, Student>>);

struct Student {
    turns: Arc<Semaphore>,
    changes: VecDeque<Instant>,
}

impl Pace {
    /// Waits until a request may be worked on.
    pub async fn turn(&self, account: &str, is_read: bool) -> Result<OwnedSemaphorePermit, Denied> {
        if !is_read {
            self.count_change(account)?;
        }
        let turns = self.with(account, |student| student.turns.clone());
        Ok(turns.acquire_owned().await.expect("it is never closed"))
    }

    /// Fails if the account has made too many changes in the last minute.
    pub fn count_change(&self, account: &str) -> Result<(), Denied> {
        self.with(account, |Student { changes, .. }| {
            changes.retain(|time| time.elapsed() < Duration::from_secs(60));
            if changes.len() >= CHANGES_A_MINUTE {
                let why = format!("the limit is {CHANGES_A_MINUTE} uploads and forms a minute: wait, and try again");
                return Err(Denied::new(StatusCode::TOO_MANY_REQUESTS, why));
            }
            changes.push_back(Instant::now());
            Ok(())
        })
    }

    fn with<T>(&self, account: &str, work: impl FnOnce(&mut Student) -> T) -> T {
        let new = || Student { turns: Arc::new(Semaphore::new(AT_ONCE)), changes: VecDeque::new() };
        work(lock(&self.0).entry(account.to_owned()).or_insert_with(new))
    }
}
