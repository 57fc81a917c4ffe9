//! Signing in through a university's OpenID Connect provider: the code flow, with PKCE.

use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::caller::{Caller, not_found};
use super::{lock, sign_in};
use crate::app::cookie;
use class::course::SignIn;
use class::http::{agent, check_address, parse_address};
use class::workflow::serve::Refusal;
use class::workflow::serve::slurm::SECRET_VARIABLE;
use model::text::quote;

pub const START: &str = "/sign-in/openid";
/// The provider must know this address.
pub const BACK: &str = "/sign-in/openid/back";

/// The cookie that ties the provider's answer to the browser that asked.
const ATTEMPT: &str = "openid";
const ATTEMPT_SECONDS: i64 = 600;
/// The provider's keys change now and then.
const METADATA_LIFE: Duration = Duration::from_secs(300);
/// A slow provider must not take the threads that uploads need.
const AT_ONCE: usize = 4;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// What is known of the course's provider.
pub struct Provider {
    metadata: Mutex<Option<(CoreProviderMetadata, Instant)>>,
    turns: Semaphore,
}

#[derive(Deserialize)]
pub struct Answer {
    code: Option<String>,
    state: Option<String>,
}

impl Provider {
    pub fn new() -> Provider {
        Provider { metadata: Mutex::default(), turns: Semaphore::new(AT_ONCE) }
    }

    fn client(&self, caller: &Caller) -> Result<Client> {
        let SignIn { issuer, client_id } = caller.course().sign_in.clone().ok_or_else(not_found)?;
        let issuer = IssuerUrl::new(issuer)?;
        let kept = lock(&self.metadata).clone();
        let metadata = match kept
            .filter(|(it, read)| *it.issuer() == issuer && read.elapsed() < METADATA_LIFE)
        {
            Some((metadata, _)) => metadata,
            None => {
                let metadata = CoreProviderMetadata::discover(&issuer, &fetch)
                    .context("the provider cannot be found")?;
                lock(&self.metadata).insert((metadata, Instant::now())).0.clone()
            }
        };
        let secret =
            std::env::var(SECRET_VARIABLE).ok().filter(|it| !it.is_empty()).map(ClientSecret::new);
        let client = CoreClient::from_provider_metadata(metadata, ClientId::new(client_id), secret);
        Ok(client.set_redirect_uri(RedirectUrl::new(format!("{}{BACK}", caller.origin))?))
    }
}

fn fetch(request: HttpRequest) -> io::Result<HttpResponse> {
    let address = parse_address(&request.uri().to_string()).map_err(io::Error::other)?;
    check_address(&address).map_err(io::Error::other)?;
    let (head, body) = request.into_parts();
    let response = match body.is_empty() {
        true => agent(&address).run(axum::http::Request::from_parts(head, ())),
        false => agent(&address).run(HttpRequest::from_parts(head, body)),
    };
    let (head, mut body) = response.map_err(io::Error::other)?.into_parts();
    Ok(HttpResponse::from_parts(head, body.read_to_vec().map_err(io::Error::other)?))
}

/// Does `work`, and shows the sign-in page again if it fails.
async fn with_provider(
    caller: Caller,
    work: impl FnOnce(&Caller, Client) -> Result<Response> + Send + 'static,
) -> Response {
    let site = caller.site.clone();
    let _turn = site.openid.turns.acquire().await;
    caller
        .answer(|caller| {
            let error =
                match caller.site.openid.client(caller).and_then(|client| work(caller, client)) {
                    Ok(response) => return Ok(response),
                    Err(error) => error,
                };
            let (status, why) = match error.downcast_ref() {
                Some(Refusal::NotFound(_)) => return Err(error),
                Some(refusal) => (StatusCode::FORBIDDEN, refusal.to_string()),
                None => {
                    caller.site.course.log.warn(format!("OpenID Connect failed: {error:#}"));
                    (
                        StatusCode::BAD_GATEWAY,
                        "the university's sign-in failed: try again, or use your link".into(),
                    )
                }
            };
            Ok((status, sign_in::page_with(caller, &why)?).into_response())
        })
        .await
}

pub async fn start(caller: Caller) -> Response {
    with_provider(caller, |caller, client| {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let request = client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            CsrfToken::new_random,
            Nonce::new_random,
        );
        let (address, state, nonce) =
            request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url();
        let attempt =
            [state.secret(), nonce.secret(), verifier.secret()].map(String::as_str).join(".");
        let cookie = sign_in::set_cookie(&caller.origin, ATTEMPT, &attempt, ATTEMPT_SECONDS);
        Ok(([cookie], Redirect::to(address.as_str())).into_response())
    })
    .await
}

pub async fn back(caller: Caller, headers: HeaderMap, Query(answer): Query<Answer>) -> Response {
    with_provider(caller, move |caller, client| {
        let refuse = |why: &str| Refusal::Invalid(why.to_owned());
        let attempt =
            cookie(&headers, &sign_in::cookie_name(&caller.origin, ATTEMPT)).unwrap_or_default();
        let stale = || refuse("that sign-in took too long, or began in another browser: try again");
        let [state, nonce, verifier] = Vec::from_iter(attempt.split('.'))[..] else {
            return Err(stale().into());
        };
        ensure!(answer.state.as_deref() == Some(state), stale());
        let code = AuthorizationCode::new(
            answer.code.ok_or_else(|| refuse("the university did not sign you in"))?,
        );
        let request = client
            .exchange_code(code)?
            .set_pkce_verifier(PkceCodeVerifier::new(verifier.to_owned()));
        let tokens = request.request(&fetch)?;
        let token = tokens.id_token().context("the provider gave no ID token")?;
        let claims = token.claims(&client.id_token_verifier(), &Nonce::new(nonce.to_owned()))?;
        let (mut email, mut is_verified) = (claims.email().cloned(), claims.email_verified());
        // In the code flow, a provider may keep the address out of the token.
        if email.is_none() {
            let request =
                client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))?;
            let more: CoreUserInfoClaims = request.request(&fetch)?;
            (email, is_verified) = (more.email().cloned(), more.email_verified());
        }
        let email = email.context("the provider gave no email address")?;
        ensure!(
            is_verified != Some(false),
            refuse("the university has not verified your email address")
        );
        let caller = Caller { edition: caller.site.course.newest_edition(), ..caller.clone() };
        // A provider may let people choose an address, so one must not pass for a login or a name.
        let account = caller.edition.accounts.get(&email).filter(|_| email.contains('@'));
        let account =
            account.ok_or_else(|| refuse(&format!("{} is not in this course", quote(&email))))?;
        let cookies = [
            sign_in::start_session(&caller, account)?,
            sign_in::set_cookie(&caller.origin, ATTEMPT, "", 0),
        ];
        Ok((AppendHeaders(cookies), Redirect::to(&caller.start_of(account))).into_response())
    })
    .await
}
