//! The staff's site: the class, each student, marking, holds, similar work, the team and exports.
//! `grader mark` serves it for one batch. In `course`, it is part of a whole course's site.
//!
//! The pages that are also files come from the templates in `class`, and every page has their frame.
//! It never decides a mark or a score, or writes to the store: it asks `class` to.

mod address;
mod app;
mod assets;
#[cfg(feature = "serve")]
pub mod course;
mod export;
mod form;
mod guard;
mod holds;
mod marking;
mod presence;
mod reply;
mod reports;
mod routes;
mod team;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use axum::serve::ListenerExt;

use address::Address;
use app::App;
use class::workflow::marking::Marking;

/// A server that is listening on loopback, but does not answer yet.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
    address: Arc<Address>,
}

impl Server {
    /// Listens on `port`, or else on the folder's last one or any. `marker` is the name that a page
    /// starts with.
    pub fn bind(marking: Marking, marker: String, port: Option<u16>) -> Result<Server> {
        let (listener, address) = Address::listen(&marking.folder, port)?;
        let app = Arc::new(App::new(marking, marker, address.key.clone()));
        Ok(Server { listener, app, address: Arc::new(address) })
    }

    /// The site's address, with its secret token.
    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}/{}/", self.listener.local_addr()?, self.address.token))
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<()> {
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            Ok(axum::serve(listener, routes::under_token(self.app, self.address)).await?)
        })
    }
}
