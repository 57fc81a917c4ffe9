//! The site of a whole course: its students' pages, its staff's, and what `grader submit` talks to.
//!
//! `routes.rs` lists every address with who may use it, and `guard.rs` holds each request to that.

mod api;
mod caller;
mod changes;
mod guard;
mod listen;
mod openid;
mod pace;
mod routes;
mod sign_in;
mod staff;
mod student;
mod upload;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Semaphore;

use crate::app::App;
use class::workflow::serve::{LiveAssignment, LiveCourse};
pub use listen::Listener;
pub use routes::list as routes;

/// A class that is open for marking has all its records in memory.
const MARKING_IDLE_TIME: Duration = Duration::from_secs(600);

/// What every route of a course has.
struct CourseSite {
    course: Arc<LiveCourse>,
    /// By the assignment's folder and scope, each with when it was last used.
    markings: Mutex<HashMap<(PathBuf, String), Opened>>,
    pace: pace::Pace,
    /// Turns at having an upload in memory.
    unpacking: Semaphore,
    openid: openid::Provider,
}

type Opened = (Arc<App>, Instant);

/// Answers requests until the process ends.
pub fn serve(course: Arc<LiveCourse>, listener: Listener) -> Result<()> {
    let site = Arc::new(CourseSite {
        course,
        markings: Mutex::default(),
        pace: pace::Pace::default(),
        unpacking: Semaphore::new(upload::AT_ONCE as usize),
        openid: openid::Provider::new(),
    });
    let own = site.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(MARKING_IDLE_TIME / 10);
            lock(&own.markings).retain(|_, (_, used)| used.elapsed() < MARKING_IDLE_TIME);
        }
    });
    listener.run(routes::router(&site))
}

impl CourseSite {
    /// The site on which an assignment is marked.
    fn marking(&self, assignment: &LiveAssignment) -> Result<Arc<App>> {
        let mut markings = lock(&self.markings);
        let key = (assignment.store.folder.clone(), assignment.store.scope().to_owned());
        let app = match markings.get(&key) {
            Some((app, _)) => app.clone(),
            None => {
                Arc::new(App::new(self.course.marking(assignment)?, String::new(), String::new()))
            }
        };
        markings.insert(key, (app.clone(), Instant::now()));
        Ok(app)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
