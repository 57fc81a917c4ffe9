//! Every route, as everyone. The work at each address is that of the student "one".

use super::*;

/// Who gets past the guard: a (s)tranger, the (o)wner, their (p)artner, (a)nother student, or a (T)A.
/// With `+link`, they send their link's secret, as `grader submit` does, and no cookie will do.
const TABLE: &str = "
    GET /health sopaT
    GET /app/{name} sopaT
    GET / sopaT
    GET /sign-in sopaT
    POST /sign-in sopaT
    GET /sign-in/openid sopaT
    GET /sign-in/openid/back sopaT
    GET /api/course opa+link
    POST /api/assignments/{assignment}/attempts opa+link
    GET /api/assignments/{assignment}/attempts/{name} op+link
    GET /students/{student}/ oT
    POST /students/{student}/link o
    GET /students/{student}/released/index.html oT
    GET /students/{student}/released/feedback/{name} oT
    GET /students/{student}/assignments/{assignment} oT
    POST /students/{student}/assignments/{assignment}/attempts oT
    GET /students/{student}/assignments/{assignment}/attempts/{name}/changes oT
    GET /students/{student}/assignments/{assignment}/attempts/{name}/files.zip oT
    POST /students/{student}/assignments/{assignment}/partners o
    POST /students/{student}/assignments/{assignment}/regrades o
    POST /students/{student}/assignments/{assignment}/extension T
    GET /staff/ T
    GET /staff/_queue T
    GET /staff/_people T
    POST /staff/_people T
    GET /staff/_regrades T
    GET /staff/gradebook.html T
    GET /staff/gradebook.csv T
    GET /staff/_students/{name} T
    POST /staff/{assignment}/release T
    POST /staff/{assignment}/regrades T
    GET /staff/{assignment}/ T
    GET /staff/{assignment}/mark T
    POST /staff/{assignment}/view T
    POST /staff/{assignment}/list T
    POST /staff/{assignment}/comments T
    POST /staff/{assignment}/case T
    POST /staff/{assignment}/source T
    POST /staff/{assignment}/leave T
    GET /staff/{assignment}/index.html T
    GET /staff/{assignment}/feedback/{name} T
    GET /staff/{assignment}/code/{name} T
    GET /staff/{assignment}/sources/{name}/{*path} T
    GET /staff/{assignment}/similar/{name} T
    POST /staff/{assignment}/dismiss T
    GET /staff/{assignment}/holds T
    POST /staff/{assignment}/holds T
    GET /staff/{assignment}/team T
    POST /staff/{assignment}/team T
    GET /staff/{assignment}/export T
    POST /staff/{assignment}/export T
    GET /staff/{assignment}/exports/{name} T
    GET /staff/{assignment}/app/{name} T
    POST /students/{student}/assignments/{assignment}/group T
    POST /sign-out opaT
";

/// They need an OpenID Connect provider, or an earlier export.
const NOT_FOUND_HERE: [&str; 3] = ["/openid", "/link", "/exports/"];

fn rows() -> Vec<(&'static str, &'static str)> {
    TABLE.trim().lines().map(|row| row.trim().rsplit_once(' ').unwrap()).collect()
}

#[test]
fn every_route_has_a_row() {
    let (mut listed, mut real) =
        (Vec::from_iter(rows().into_iter().map(|row| row.0)), web::course::routes());
    listed.sort();
    real.sort();
    assert_eq!(real, listed);
}

#[test]
fn every_route_lets_in_only_those_of_its_row() {
    let desk = course("", &[48]);
    desk.set("lab1", "groups = 'pairs.csv'");
    desk.write("pairs.csv", "one,two\n");
    let server = Served::start(&desk);
    let receipt = server.sign_in("one").hand_in(&work("one", "lab1"), "ab OWN-CODE", &[]).receipt();
    server.sign_in("one").read_when_done(&work("one", "lab1"));
    desk.run("course release . lab1").exits(0);
    let people = [('o', "one"), ('p', "two"), ('a', "three"), ('T', "ta")];
    let browsers = people.map(|(role, who)| (role, server.sign_in(who), server.with_link(who)));
    let browsers = [&[('s', server.stranger(), server.stranger())], &browsers[..]].concat();
    for (route, allowed) in rows() {
        let name = match route.split("/{name}").next().unwrap().rsplit('/').next().unwrap() {
            "app" => "dom.js",
            "attempts" => &receipt,
            "_students" => "one.html",
            "similar" => "index.html",
            "sources" => "one@example.edu",
            "feedback" if route.contains("released") => "lab1.html",
            _ => "one@example.edu.html",
        };
        let filled = route.replace("{student}", "one").replace("{assignment}", "lab1");
        let filled = filled.replace("{name}", name).replace("{*path}", "main.letters");
        let ask = |browser: &Browser| match filled.split_once(' ').unwrap() {
            ("GET", path) => browser.get(path),
            (_, "/sign-in") => {
                browser.post("/sign-in", &[("link", server.secret("other-ta")), ("unasked", "yes")])
            }
            (_, path) => browser.post(path, &[]),
        };
        let (roles, by_link) =
            allowed.split_once('+').map_or((allowed, false), |(roles, _)| (roles, true));
        for (role, with_cookie, with_link) in &browsers {
            let (proper, other) =
                if by_link { (with_link, with_cookie) } else { (with_cookie, with_link) };
            if route.starts_with("POST") && !by_link {
                for origin in ["", "Origin: http://127.0.0.1:1\r\n", "Origin: null\r\n"] {
                    proper.send(&filled, origin, b"").is(403).says("another site");
                }
            }
            assert!(
                roles.contains('s') || ask(other).status == 401,
                "{route} takes the wrong secret of {role}"
            );
            let reply = ask(proper);
            let may_be_missing =
                NOT_FOUND_HERE.iter().any(|it| route.contains(it)) && roles.contains(*role);
            let is_denied =
                [401, 403].contains(&reply.status) || (reply.status == 404 && !may_be_missing);
            assert_eq!(!is_denied, roles.contains(*role), "{route} as {role}: {reply:?}");
            assert!((200..500).contains(&reply.status), "{route} as {role}: {reply:?}");
            assert!(
                !is_denied || !["OWN-CODE", "Student one"].iter().any(|it| reply.body.contains(it)),
                "{route}"
            );
            assert!(
                reply.header("content-security-policy").contains("frame-ancestors 'none'"),
                "{route}"
            );
            assert_eq!(
                [reply.header("x-content-type-options"), reply.header("cache-control")],
                ["nosniff", "no-store"]
            );
        }
    }
    // A receipt opens nothing under another student's own address.
    let other = server.sign_in("three");
    for rest in [
        format!("?attempt={receipt}"),
        format!("/attempts/{receipt}/changes"),
        format!("/attempts/{receipt}/files.zip"),
    ] {
        other.get(&(work("three", "lab1") + &rest)).is(404);
    }
    other.get("/students/nobody/").is(403);
}
