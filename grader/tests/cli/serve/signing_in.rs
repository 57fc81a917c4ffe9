//! Links, sessions, and the connections that may carry them.

use super::*;

#[test]
fn a_link_works_until_it_is_revoked_and_is_in_no_file() {
    let desk = course("", &[48]);
    let mut server = Served::start(&desk);
    let table = desk.run("course links . --url https://grader.example.edu/").exits(0).stdout;
    assert!(
        table.starts_with("email,link\none@example.edu,https://grader.example.edu/sign-in#"),
        "{table}"
    );
    assert_eq!(table.lines().count(), 6);
    let (first, session) = (server.links["one"].clone(), server.sign_in("one"));
    server.make_links(".");
    server.restart();
    desk.write("work/main.letters", "abc");
    let submit =
        |server: &Served, link: &str| server.run_submit(&format!("lab1 work --link {link}"));
    submit(&server, &first).exits(0);
    submit(&server, &format!("{first}0")).exits(2).says("not valid");
    submit(&server, &server.address).exits(2).says("not a sign-in link");
    submit(&server, "http://grader.example.edu/sign-in#1").exits(2).says("https://");
    server.stranger().get(&first.replace(&server.address, "").replace('#', "%23")).is(404);
    server.stranger().get(&format!("/students/{}/", server.secret("one"))).is(401);

    let second = server.links["one"].clone();
    server.make_links(". --revoke ONE@example.edu");
    for link in [&first, &second] {
        submit(&server, link).exits(2).says("revoked");
    }
    session.get("/students/one/").is(401);
    submit(&server, &server.links["one"]).exits(0);
    submit(&server, &server.links["two"]).exits(0);
    let two = server.sign_in("two");
    two.post("/sign-out", &[]).is(200);
    two.get("/students/two/").is(401);

    let cookies =
        [session, two].map(|browser| browser.headers.rsplit('=').next().unwrap().trim().to_owned());
    let secrets =
        server.links.values().chain([&first, &second]).map(|link| link.rsplit('#').next().unwrap());
    let patterns = String::from_iter(
        secrets.chain(cookies.iter().map(|it| &**it)).map(|it| format!(" -e {it}")),
    );
    assert_eq!(desk.sh(&format!("grep -rl{patterns} . || true")), "./.config/pathgrade/link\n");
    desk.run("course links . --url http://grader.example.edu").exits(2).says("https://");
    desk.run("course links . --url https://example.edu/course").exits(2).says("no path");
}

#[test]
fn no_sign_in_is_taken_over_plain_http_from_elsewhere_and_cookies_are_guarded() {
    let desk = course("", &[48]);
    let server = Served::start(&desk);
    assert!(server.address.starts_with("http://127.0.0.1:"));
    let body = form(&[("link", server.secret("one"))]);
    let sign_in = |origin: &str, more: &str| {
        let headers = format!(
            "{FORM}Host: a.test\r\nOrigin: {origin}\r\n{more}Content-Length: {}\r\n",
            body.len()
        );
        server.stranger().send("POST /sign-in", &headers, &body)
    };
    for proxy in ["", "X-Forwarded-Proto: http\r\n", "X-Forwarded-For: 192.0.2.1\r\n"] {
        sign_in("http://a.test", proxy).is(403).says("plain HTTP");
        server
            .with_link("one")
            .send("GET /api/course", &format!("Host: a.test\r\n{proxy}"), b"")
            .is(403);
    }
    sign_in("http://a.test", "X-Forwarded-Proto: https\r\n").is(403).says("another site");
    let reply = sign_in("https://a.test", "X-Forwarded-Proto: https\r\n").is(200);
    assert_has(
        reply.header("set-cookie"),
        &["__Host-pathgrade-session=", "; Path=/;", "HttpOnly", "SameSite=Lax", "Secure"],
    );
    assert_has(reply.header("strict-transport-security"), &["max-age"]);
    // Another student's link does not change who is signed in, unless they ask.
    let unasked = server
        .sign_in("one")
        .post("/sign-in", &[("link", server.secret("two")), ("unasked", "yes")]);
    assert_eq!(unasked.is(200).says("Press the button").header("set-cookie"), "");
}

#[test]
fn an_address_on_two_rows_signs_nobody_in() {
    let desk = course("", &[48]);
    let server = Served::start(&desk);
    desk.edit("roster.csv", "three@", "ONE@");
    server.try_submit("one", "lab1", "abc").exits(2);
    let ran = desk.run("course links . --url http://localhost:1").exits(0).says("two rows");
    assert_eq!(ran.stdout.lines().count(), 4);
}
