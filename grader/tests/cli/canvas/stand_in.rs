//! A stand-in for Canvas, with a second server for its files. It follows Canvas's source.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use super::course::{Comment, Course, GROUP_SET};
use super::http::{Request, Response, serve};

pub const TOKEN: &str = "1234~made-up-token";
const ASSIGNMENT: &str = "/api/v1/courses/12/assignments/34";
/// Canvas does not say what its limit is.
const LARGEST_PAGE: usize = 40;

pub enum Trouble {
    /// The request is refused with this status and body.
    Refuse(u16, &'static str),
    /// The request is carried out, but its reply is lost.
    LoseReply,
}

pub const THROTTLE: Trouble = Trouble::Refuse(429, "429 Too Many Requests (Rate Limit Exceeded)");

type TroubleMaker = Box<dyn FnMut(&Request) -> Option<Trouble> + Send>;

#[derive(Default)]
pub struct State {
    pub course: Course,
    /// Is asked about each request to either server.
    pub trouble: Option<TroubleMaker>,
    /// Is done to the course when one submission is first asked for, as a push starts to send.
    pub after_the_plan: Option<fn(&mut Course)>,
    pub links_to_the_store: bool,
    /// The method and the path of each request.
    pub requests: Vec<String>,
    pub has_store_seen_a_token: bool,
    home: String,
    store: String,
}

#[derive(Clone)]
pub struct StandIn(Arc<Mutex<State>>);

impl StandIn {
    pub fn start(course: Course) -> StandIn {
        let stand_in = StandIn(Arc::new(Mutex::new(State { course, ..State::default() })));
        let [home, store] = [State::answer_at_home, State::answer_at_store].map(|route| {
            let stand_in = stand_in.clone();
            serve(move |request| stand_in.state().answer(request, route))
        });
        let mut state = stand_in.state();
        (state.home, state.store) = (home, store);
        drop(state);
        stand_in
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn home(&self) -> String {
        self.state().home.clone()
    }

    pub fn make_trouble(&self, maker: impl FnMut(&Request) -> Option<Trouble> + Send + 'static) {
        self.state().trouble = Some(Box::new(maker));
    }
}

impl State {
    fn answer(
        &mut self,
        request: &Request,
        route: fn(&mut State, &Request) -> Response,
    ) -> Option<Response> {
        self.requests.push(format!("{} {}", request.method, request.path));
        match self.trouble.as_mut().and_then(|maker| maker(request)) {
            Some(Trouble::Refuse(status, body)) => {
                Some(Response::new(status, body).with("Retry-After", 0))
            }
            Some(Trouble::LoseReply) => {
                route(self, request);
                None
            }
            None => Some(route(self, request)),
        }
    }

    fn answer_at_home(&mut self, request: &Request) -> Response {
        if request.headers.get("authorization") != Some(&format!("Bearer {TOKEN}")) {
            let error = json!({"errors": [{"message": "Invalid access token."}]});
            return Response::new(401, error).with("WWW-Authenticate", "Bearer");
        }
        let path = request.path.replace(ASSIGNMENT, "/assignment");
        let path: Vec<_> = path.split('/').skip(1).collect();
        match (request.method.as_str(), &path[..]) {
            ("GET", ["api", "v1", "courses", "12"]) => {
                Response::json(json!({"id": 12, "time_zone": "America/New_York"}))
            }
            ("GET", ["api", "v1", "courses", "12", "late_policy"]) => {
                let is_on = self.course.late_deduction.is_some();
                Response::json(json!({"late_policy": {"late_submission_deduction_enabled": is_on}}))
            }
            ("GET", ["api", "v1", "group_categories", set, "groups"])
                if set.parse() == Ok(GROUP_SET) =>
            {
                let groups: BTreeSet<_> =
                    self.course.students.values().flat_map(|it| it.group).collect();
                self.page(request, groups.into_iter().collect(), |id| json!({"id": id}))
            }
            ("GET", ["api", "v1", "groups", id, "users"]) => {
                self.page(request, self.course.members(id.parse().unwrap()), |id| json!({"id": id}))
            }
            ("GET", ["api", "v1", "files", id, "create_success"]) => {
                Response::json(self.course.file_json(id.parse().unwrap(), &self.home))
            }
            ("GET", ["files", id, "download"]) => {
                Response::new(302, "").with("Location", format!("{}/{id}", self.store))
            }
            ("GET", ["assignment"]) => Response::json(self.course.assignment_json()),
            ("GET", ["assignment", "submissions"]) => {
                let includes = request.fields("include[]");
                let item = |user| self.course.submission_json(user, &includes, &self.home);
                self.page(request, self.course.students.keys().copied().collect(), item)
            }
            ("GET", ["assignment", "submissions", user]) => {
                if let Some(change) = self.after_the_plan.take() {
                    change(&mut self.course);
                }
                self.submission(user.parse().unwrap(), &request.fields("include[]"))
            }
            ("PUT", ["assignment", "submissions", user]) => {
                self.update(user.parse().unwrap(), request)
            }
            ("POST", ["assignment", "submissions", _, "comments", "files"]) => {
                Response::json(json!({
                    "upload_url": format!("{}/upload", self.store),
                    "upload_params": {"key": request.field("name"), "signature": "signed"},
                }))
            }
            _ => Response::new(
                404,
                json!({"errors": [{"message": "The specified resource does not exist."}]}),
            ),
        }
    }

    fn answer_at_store(&mut self, request: &Request) -> Response {
        self.has_store_seen_a_token |= request.headers.contains_key("authorization");
        if request.method == "GET" {
            let id: usize = request.path[1..].parse().unwrap();
            return Response::new(200, &self.course.files[id].content);
        }
        let [("key", name), ("signature", "signed"), ("file", content)] = request.parts()[..]
        else {
            return Response::new(400, "every parameter must come, and then the file");
        };
        let id = self.course.add_file(name, content);
        // The documentation allows both answers.
        let created = Response::new(201, self.course.file_json(id, &self.home));
        let response = if id.is_multiple_of(2) { Response::new(303, "") } else { created };
        response.with("Location", format!("{}/api/v1/files/{id}/create_success", self.home))
    }

    fn page(
        &self,
        request: &Request,
        ids: Vec<u64>,
        item: impl Fn(u64) -> serde_json::Value,
    ) -> Response {
        let number = |name, default| request.field(name).map_or(default, |it| it.parse().unwrap());
        let (page, size) = (number("page", 1), number("per_page", 10).min(LARGEST_PAGE));
        let items = ids.iter().skip((page - 1) * size).take(size).map(|&id| item(id));
        let server = if self.links_to_the_store { &self.store } else { &self.home };
        let link = |page, relation| {
            format!("<{server}{}?{}&page={page}>; rel=\"{relation}\"", request.path, request.query)
        };
        let mut links = vec![link(page, "current"), link(1, "first")];
        if page * size < ids.len() {
            links.insert(1, link(page + 1, "next"));
        }
        Response::json(items.collect()).with("link", links.join(","))
    }

    fn submission(&self, user: u64, includes: &[String]) -> Response {
        Response::json(self.course.submission_json(user, includes, &self.home))
    }

    fn update(&mut self, user: u64, request: &Request) -> Response {
        if let Some(grade) = request.field("submission[posted_grade]") {
            // `can_grade_symbolic_status`.
            if self.course.student(user).is_in_closed_period || !self.course.is_published {
                return Response::new(403, json!({"status": "unauthorized"}));
            }
            let prefers_points =
                request.field("prefer_points_over_scheme").is_some_and(|it| it == "true");
            self.course.grade(user, self.course.interpret(&grade, prefers_points));
        }
        let files = request.fields("comment[file_ids][]");
        let files: Vec<usize> = files.iter().map(|id| id.parse().unwrap()).collect();
        let text = request.field("comment[text_comment]");
        if text.is_some() || !files.is_empty() {
            let attempt = request.field("comment[attempt]").map(|it| it.parse().unwrap());
            self.course.comment(user, Comment { text: text.unwrap_or_default(), files, attempt });
        }
        self.submission(user, &[])
    }
}
