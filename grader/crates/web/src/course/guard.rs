//! Lets a request reach its route only if its connection, its origin and its account all allow it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::extract::{Extension, Path, Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, HOST, ORIGIN, STRICT_TRANSPORT_SECURITY};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::caller::{Caller, Denied};
use super::listen::Connection;
use super::{CourseSite, sign_in, upload};
use crate::app::{SignedIn, cookie};
use crate::guard::is_loopback;
use class::workflow::course::links::{Account, Credential};
use class::workflow::serve::Edition;
use model::text::size;

const PLAIN_HTTP: &str =
    "this course takes no sign-in over plain HTTP from another machine: use its https:// address";
const LINK_REFUSED: &str = "this link is not valid, or was revoked: ask the staff for a new one";

/// Who may use a route.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It holds nothing of the course's, and takes no secret.
    Public,
    /// Anyone whose connection is safe.
    Anyone,
    SignedIn,
    /// A student who sends their link's secret with each request. No cookie will do.
    StudentsLink,
    /// The student whom the address names.
    Owner,
    OwnerOrStaff,
    Staff,
    /// The staff, on a route of one assignment's site.
    Marker,
}

/// What stands before one route.
pub struct Gate {
    pub site: Arc<CourseSite>,
    pub access: Access,
    /// The log has this, and not the request's own address, which a mangled link may have put a secret in.
    pub name: String,
    pub largest_body: usize,
}

type Names = HashMap<String, String>;

pub async fn admit(
    State(gate): State<Arc<Gate>>,
    Extension(connection): Extension<Connection>,
    Path(names): Path<Names>,
    mut request: Request,
    next: Next,
) -> Response {
    let (began, is_read) = (Instant::now(), [Method::GET, Method::HEAD].contains(request.method()));
    let origin = safe_origin(connection, request.headers());
    let (mut who, is_tls) =
        ("-".to_owned(), origin.as_ref().is_some_and(|it| it.starts_with("https")));
    request.extensions_mut().insert(gate.site.clone());
    let outcome = async {
        if gate.access == Access::Public {
            return Ok(next.run(request).await);
        }
        let origin = origin.ok_or(Denied::new(StatusCode::FORBIDDEN, PLAIN_HTTP))?;
        // A browser sends the cookie with any site's request, but always says which site that is.
        let is_own = request.headers().get(ORIGIN).is_some_and(|it| *it == *origin);
        if !is_read && gate.access != Access::StudentsLink && !is_own {
            return Err(Denied::new(StatusCode::FORBIDDEN, "the request came from another site"));
        }
        let (own, headers) = (gate.clone(), request.headers().clone());
        let identified =
            tokio::task::spawn_blocking(move || own.identify(&headers, origin, &names, began));
        let caller = identified.await.map_err(anyhow::Error::from).flatten();
        let caller = caller.map_err(|error| Denied::of(&gate.site, &error, false))?;
        who = caller.account.as_ref().map_or(who.clone(), |account| account.name.clone());
        if let Err(denied) = gate.allow(&caller) {
            let is_page = is_read
                && denied.status == StatusCode::UNAUTHORIZED
                && gate.access != Access::StudentsLink;
            return if is_page {
                Ok((denied.status, sign_in::page(caller).await).into_response())
            } else {
                Err(denied)
            };
        }
        gate.check_size(request.headers())?;
        let _turn = match caller.account.as_ref().filter(|account| account.student.is_some()) {
            Some(student) => Some(gate.site.pace.turn(&student.name, is_read).await?),
            None => None,
        };
        if gate.access == Access::Marker {
            let own = caller.clone();
            let app = tokio::task::spawn_blocking(move || own.site.marking(own.live_assignment()?));
            let app = app.await.map_err(anyhow::Error::from).flatten();
            request
                .extensions_mut()
                .insert(app.map_err(|error| Denied::of(&gate.site, &error, true))?);
            request.extensions_mut().insert(SignedIn(who.clone()));
        }
        request.extensions_mut().insert(caller);
        Ok(next.run(request).await)
    };
    let mut response = outcome.await.unwrap_or_else(IntoResponse::into_response);
    if is_tls {
        response
            .headers_mut()
            .insert(STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    // Pages that wait for a result ask again all the time.
    if !is_read || response.status().as_u16() >= 400 {
        let (status, time) = (response.status().as_u16(), began.elapsed().as_millis());
        gate.site.course.log.note(format!("{who}: {}: {status} in {time} ms", gate.name));
    }
    response
}

/// The site's own origin, if no secret crosses a network in the clear on the way to it.
fn safe_origin(connection: Connection, headers: &HeaderMap) -> Option<String> {
    let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let host = text(HOST.as_str())?;
    let is_proxied = ["x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded", "via"];
    let is_proxied = is_proxied.iter().any(|name| headers.contains_key(*name));
    let mut schemes = headers.get_all("x-forwarded-proto").iter().peekable();
    let was_tls = schemes.peek().is_some() && schemes.all(|scheme| scheme == "https");
    if connection.is_tls || (connection.is_local && was_tls) {
        Some(format!("https://{host}"))
    } else {
        // Another site's name may lead to this machine, so the name must be ours too.
        (connection.is_local && !is_proxied && is_loopback(host)).then(|| format!("http://{host}"))
    }
}

impl Gate {
    /// Who sent the request, and which student and assignment it is about.
    fn identify(
        &self,
        headers: &HeaderMap,
        origin: String,
        names: &Names,
        began: Instant,
    ) -> Result<Caller> {
        let course = &self.site.course;
        let (kind, secret) = if self.access == Access::StudentsLink {
            let bearer =
                headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
            (Credential::Link, bearer)
        } else {
            (Credential::Session, cookie(headers, &sign_in::cookie_name(&origin, "session")))
        };
        let holder = secret.map(|secret| kind.holder(&course.store, secret)).transpose()?.flatten();
        // A link may be made just after its student or its assignment is added.
        let edition = if holder.is_some() { course.newest_edition() } else { course.edition() };
        let account = holder.and_then(|name| edition.accounts.get(&name).cloned());
        let student = match names.get("student") {
            Some(id) => place_of(&edition, id),
            None => account.as_ref().and_then(|account| account.student),
        };
        Ok(Caller {
            delay: began.elapsed(),
            site: self.site.clone(),
            assignment: names.get("assignment").and_then(|name| edition.find(name)),
            secret: secret.map(String::from),
            edition,
            account,
            origin,
            student,
        })
    }

    fn allow(&self, caller: &Caller) -> Result<(), Denied> {
        let forbidden = |why| Err(Denied::new(StatusCode::FORBIDDEN, why));
        let Some(Account { student: own, .. }) = caller.account else {
            let why = if self.access == Access::StudentsLink {
                LINK_REFUSED
            } else {
                "you are not signed in"
            };
            return if self.access == Access::Anyone {
                Ok(())
            } else {
                Err(Denied::new(StatusCode::UNAUTHORIZED, why))
            };
        };
        let (is_staff, is_owner) = (own.is_none(), own.is_some() && own == caller.student);
        match self.access {
            Access::Public | Access::Anyone | Access::SignedIn => Ok(()),
            Access::StudentsLink | Access::Owner | Access::OwnerOrStaff if is_owner => Ok(()),
            Access::OwnerOrStaff | Access::Staff | Access::Marker if is_staff => Ok(()),
            Access::StudentsLink => {
                forbidden("this link is the staff's: hand in for a student on that student's page")
            }
            Access::Owner if is_staff => forbidden("only the student can do this"),
            Access::Owner | Access::OwnerOrStaff => forbidden("this is another student's"),
            Access::Staff | Access::Marker => forbidden("this is for the staff"),
        }
    }

    /// A body that says that it is too large is refused unread.
    fn check_size(&self, headers: &HeaderMap) -> Result<(), Denied> {
        let length =
            headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse::<usize>().ok());
        if length.is_none_or(|length| length <= self.largest_body) {
            return Ok(());
        }
        Err(match self.largest_body {
            upload::LARGEST_BODY => upload::too_large(),
            most => Denied::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("that is more than {}", size(most as u64)),
            ),
        })
    }
}

/// The place among the course's people of the one with this id.
pub fn place_of(edition: &Edition, id: &str) -> Option<usize> {
    edition.term.course.people.binary_search_by(|person| person.id.as_str().cmp(id)).ok()
}

pub fn link_refused() -> Denied {
    Denied::new(StatusCode::UNAUTHORIZED, LINK_REFUSED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tls_and_this_machine_itself_are_safe() {
        let origin = |is_local, is_tls, host: &str, forwarded: &[(&'static str, &str)]| {
            let headers = forwarded.iter().copied().chain([("host", host)]);
            let headers =
                headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            safe_origin(Connection { is_local, is_tls }, &headers.collect()).unwrap_or_default()
        };
        let (https, http) = (("x-forwarded-proto", "https"), ("x-forwarded-proto", "http"));
        assert_eq!(origin(true, false, "localhost:8", &[]), "http://localhost:8");
        assert_eq!(origin(true, false, "a.test", &[https]), "https://a.test");
        assert_eq!(origin(false, true, "a.test", &[]), "https://a.test");
        assert_eq!(origin(false, false, "localhost", &[]), "");
        assert_eq!(origin(false, false, "a.test", &[https]), "");
        assert_eq!(origin(true, false, "a.test", &[]), "");
        assert_eq!(origin(true, false, "localhost", &[http]), "");
        assert_eq!(origin(true, false, "localhost", &[https, http]), "");
        assert_eq!(origin(true, false, "localhost", &[("x-forwarded-for", "192.0.2.1")]), "");
    }
}
