//! Uploads that are refused. None leaves an attempt.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use super::*;

#[test]
fn an_upload_that_is_too_large_too_many_or_broken_is_refused_with_its_reason() {
    let desk = course("", &[48]);
    let server = Served::start(&desk);
    let (one, path) = (server.sign_in("one"), work("one", "lab1") + "/attempts");
    let send = |name: &str, bytes: &[u8]| {
        one.post_as(FORM, &path, &form(&[("path", name.as_bytes()), ("file", bytes)]))
    };
    let (large, origin) = (vec![b'a'; 18 << 20], format!("{FORM}Origin: http://{}\r\n", one.host));
    send("main.letters", &large).is(413).says("more than 16 MiB");
    send("main.letters", &large[..(16 << 20) + 1]).is(413).says("more than 16 MiB");
    send("bomb.zip", &zip(&[("main.letters", &large)])).is(413).says("more than 16 MiB");
    // It is refused from its head alone, and also if it gives no length.
    one.send(&format!("POST {path}"), &format!("{origin}Content-Length: 99999999999\r\n"), b"")
        .is(413);
    let chunked = [format!("{:x}\r\n", large.len()).as_bytes(), &large, b"\r\n0\r\n\r\n"].concat();
    one.send(&format!("POST {path}"), &format!("{origin}Transfer-Encoding: chunked\r\n"), &chunked)
        .is(413);
    let names = Vec::from_iter((0..1001).map(|number| format!("{number}.letters")));
    one.post(
        &path,
        &Vec::from_iter(names.iter().flat_map(|name| [("path", &**name), ("file", "a")])),
    )
    .is(413)
    .says("1000 files");
    send("many.zip", &zip(&Vec::from_iter(names.iter().map(|name| (&**name, &b"a"[..])))))
        .is(413)
        .says("1000 files");
    send("../main.letters", b"a").is(422).says("leaves its folder");
    send("cut.zip", &zip(&[("main.letters", b"abc")])[..40]).is(422).says("damaged");
    send("main", b"\x7fELF").is(422).says("only the built");
    one.post(&path, &[]).is(422).says("empty");
    let whole = form(&[("path", "main.letters"), ("file", "abc")]);
    one.post_as(FORM, &path, &whole[..whole.len() - 12]).is(400).says("none of it was kept");
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: {}\r\n{}{origin}Content-Length: 9999\r\n\r\n",
        one.host, one.headers
    );
    TcpStream::connect(&one.host).unwrap().write_all(&[head.as_bytes(), &whole].concat()).unwrap();
    wait_until(|| server.log().matches(": 400 in").count() == 2);
    assert_has(&one.read("/students/one/"), &["nothing handed in"]);

    desk.write("large/main.letters", &large);
    server
        .run_submit(&format!("lab1 large --link {}", server.links["one"]))
        .exits(2)
        .says("more than 16 MiB");
    let refused = (0..70).map(|_| one.post(&path, &[])).find(|reply| reply.status != 422);
    refused.unwrap().is(429).says("a minute");
    server.try_submit("two", "lab1", "abc").exits(0);
}

#[test]
fn a_full_disk_gives_no_receipt_and_loses_none_that_it_gave() {
    let desk = course("", &[48]);
    let mut full = Command::new("sh");
    // No file of the server's can pass a few MiB.
    full.args(["-c", "trap '' XFSZ; ulimit -S -f 4096; exec \"$0\" serve . --port 0", GRADER])
        .current_dir(desk.path(""));
    let mut server = Served::of(&desk, full, ".");
    let (one, page) = (server.sign_in("one"), work("one", "lab1"));
    let replies = (0..40)
        .map(|number| one.hand_in(&page, &format!("abc {number} {}", "x".repeat(200_000)), &[]));
    let (taken, refused): (Vec<_>, Vec<_>) = replies.partition(|reply| reply.status == 200);
    assert!(!taken.is_empty() && !refused.is_empty());
    refused.into_iter().for_each(|reply| drop(reply.is(500).says("disk may be full")));
    server.restart();
    assert_has(&one.read("/students/one/"), &[&format!("{} attempts", taken.len())]);
    taken
        .into_iter()
        .for_each(|reply| drop(one.get(&format!("{page}?attempt={}", reply.receipt())).is(200)));
}
