//! Every address of a course's site, with who may use it. There is no other way to add one.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;

use super::guard::{self, Access, Gate};
use super::{CourseSite, api, changes, openid, sign_in, staff, student, upload};
use crate::routes::{Route, get, of_a_batch, post};
use crate::{assets, reply};
use class::workflow::course::links::SIGN_IN_PAGE;

/// The largest form that is no upload, and no marker's.
const LARGEST_FORM: usize = 64 << 10;

fn all() -> Vec<(Access, Route)> {
    use Access::*;
    let work = |rest: &str| format!("/students/{{student}}/assignments/{{assignment}}{rest}");
    let form = |route: Route| Route { largest_body: LARGEST_FORM, ..route };
    let upload = |route: Route| Route { largest_body: upload::LARGEST_BODY, ..route };
    let mut routes = vec![
        (Public, get("/health", api::health)),
        (Public, get("/app/{name}", assets::script)),
        (Anyone, get("/", sign_in::home)),
        (Anyone, get(SIGN_IN_PAGE, sign_in::page)),
        (Anyone, form(post(SIGN_IN_PAGE, sign_in::with_link))),
        (Anyone, get(openid::START, openid::start)),
        (Anyone, get(openid::BACK, openid::back)),
        (SignedIn, form(post("/sign-out", sign_in::out))),
        (StudentsLink, get("/api/course", api::greet)),
        (StudentsLink, upload(post("/api/assignments/{assignment}/attempts", api::hand_in))),
        (StudentsLink, get("/api/assignments/{assignment}/attempts/{name}", api::report)),
        (OwnerOrStaff, get("/students/{student}/", student::home)),
        (Owner, form(post("/students/{student}/link", student::new_link))),
        (OwnerOrStaff, get("/students/{student}/released/index.html", student::term)),
        (OwnerOrStaff, get("/students/{student}/released/feedback/{name}", student::feedback)),
        (OwnerOrStaff, get(&work(""), student::assignment)),
        (OwnerOrStaff, upload(post(&work("/attempts"), student::hand_in))),
        (OwnerOrStaff, get(&work("/attempts/{name}/changes"), changes::page)),
        (OwnerOrStaff, get(&work("/attempts/{name}/files.zip"), changes::download)),
        (Owner, form(post(&work("/partners"), student::pair))),
        (Owner, form(post(&work("/regrades"), student::ask_for_regrade))),
        (Staff, form(post(&work("/extension"), staff::extend))),
        (Staff, form(post(&work("/group"), staff::set_partners))),
        // No assignment's name starts with `_` or `gradebook.`.
        (Staff, get("/staff/", staff::home)),
        (Staff, get("/staff/_queue", staff::queue)),
        (Staff, get("/staff/_people", staff::people)),
        (Staff, form(post("/staff/_people", staff::new_link))),
        (Staff, get("/staff/_regrades", staff::regrades)),
        (Staff, get("/staff/gradebook.html", staff::gradebook)),
        (Staff, get("/staff/gradebook.csv", staff::gradebook_table)),
        (Staff, get("/staff/_students/{name}", staff::term)),
        (Staff, form(post("/staff/{assignment}/release", staff::release))),
        (Staff, form(post("/staff/{assignment}/regrades", staff::answer))),
    ];
    let marking = of_a_batch().into_iter();
    routes.extend(
        marking
            .map(|it| (Marker, Route { path: format!("/staff/{{assignment}}{}", it.path), ..it })),
    );
    routes
}

/// Each route's method and address, as in `GET /health`.
pub fn list() -> Vec<String> {
    all().into_iter().map(|(_, route)| format!("{} {}", route.method, route.path)).collect()
}

pub fn router(site: &Arc<CourseSite>) -> Router {
    let router = all().into_iter().fold(Router::new(), |router, (access, route)| {
        let Route { method, path, handler, largest_body } = route;
        let gate =
            Gate { site: site.clone(), access, name: format!("{method} {path}"), largest_body };
        let handler = handler.route_layer(DefaultBodyLimit::max(largest_body));
        router.route(&path, handler.route_layer(from_fn_with_state(Arc::new(gate), guard::admit)))
    });
    reply::with_headers(router.fallback((StatusCode::NOT_FOUND, reply::NO_SUCH_PAGE)))
}
