//! Signing in with a link, and out again. A session is a cookie that no script can read.

use anyhow::Result;
use askama::Template;
use axum::Json;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect, Response};

use super::caller::{Caller, Done};
use super::guard::link_refused;
use crate::form::Form;
use class::report::html::filters;
use class::workflow::course::links::{Account, Credential, SESSION_LENGTH, SIGN_IN_PAGE, sign_out};

#[derive(Template)]
#[template(path = "course/sign_in.html")]
struct Page<'a> {
    course: &'a str,
    has_openid: bool,
    error: &'a str,
}

/// `__Host-` keeps other sites of the university from setting it. On loopback, a browser gives every
/// port the same cookies, so two courses there need two names.
pub fn cookie_name(origin: &str, purpose: &str) -> String {
    let prefix = if origin.starts_with("https") { "__Host-" } else { "" };
    let port = origin.rsplit(':').next().and_then(|port| port.parse::<u16>().ok());
    format!(
        "{prefix}pathgrade-{purpose}{}",
        port.map(|port| format!("-{port}")).unwrap_or_default()
    )
}

/// The header that keeps a cookie for so many seconds.
pub fn set_cookie(
    origin: &str,
    purpose: &str,
    value: &str,
    seconds: i64,
) -> (axum::http::HeaderName, String) {
    let (name, secure) =
        (cookie_name(origin, purpose), if origin.starts_with("https") { "; Secure" } else { "" });
    (
        SET_COOKIE,
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"),
    )
}

pub async fn home(caller: Caller) -> Redirect {
    Redirect::to(&caller.account.as_ref().map_or(SIGN_IN_PAGE.to_owned(), |it| caller.start_of(it)))
}

pub async fn page(caller: Caller) -> Response {
    page_with(&Caller { student: None, ..caller }, "")
        .unwrap_or_else(|_| link_refused().into_response())
}

/// The page, with why the last try failed.
pub fn page_with(caller: &Caller, error: &str) -> Result<Response> {
    let course = caller.course();
    let page = Page { course: &course.name, has_openid: course.sign_in.is_some(), error };
    caller.page("sign in", r#"import "/app/signin.js";"#, &page)
}

pub async fn with_link(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let course = &caller.site.course;
            let secret = form.get("link").and_then(|link| link.rsplit('#').next()).unwrap_or_default();
            let name = Credential::Link.holder(&course.store, secret)?.ok_or_else(link_refused)?;
            let caller = Caller { edition: course.newest_edition(), ..caller.clone() };
            let account = caller.edition.accounts.get(&name).ok_or_else(link_refused)?;
            // Someone may send their own link to another student, to be handed that student's work.
            if caller.account.as_ref().is_some_and(|now| now.name != name) && form.get("unasked").is_some() {
                let said = format!("This link is for {name}, and you are signed in as {}. Press the button to change.", caller.name());
                return Ok(Done::said(said).into_response());
            }
            Ok(([start_session(&caller, account)?], Done::go(caller.start_of(account))).into_response())
        })
        .await
}

/// Ends any session that the browser has, and gives the header that starts a new one.
pub fn start_session(
    caller: &Caller,
    account: &Account,
) -> Result<(axum::http::HeaderName, String)> {
    caller.site.pace.count_change(&account.name)?;
    let secret = caller.site.course.store.write(|facts| {
        caller
            .secret
            .iter()
            .filter(|_| caller.account.is_some())
            .try_for_each(|old| sign_out(facts, old))?;
        Credential::Session.grant(facts, account)
    })?;
    caller.site.course.log.note(format!("{}: signed in", account.name));
    Ok(set_cookie(&caller.origin, "session", &secret, SESSION_LENGTH))
}

pub async fn out(caller: Caller) -> Response {
    caller
        .answer(|caller| -> Result<(_, Json<Done>)> {
            let secret = caller.secret.as_deref().unwrap_or_default();
            caller.site.course.store.write(|facts| sign_out(facts, secret))?;
            Ok(([set_cookie(&caller.origin, "session", "", 0)], Done::go(SIGN_IN_PAGE)))
        })
        .await
}
