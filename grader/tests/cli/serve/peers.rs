//! The server with the programs around it: a browser, an OpenID Connect provider, Caddy and Slurm.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use super::*;
use crate::marking_support::{has_browser, in_browser};

/// Another program's server. Dropping it kills it.
struct Peer(Child);

impl Peer {
    fn on(port: u16, command: &mut Command) -> Peer {
        let peer = Peer(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        peer
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[test]
#[ignore = "slow"]
fn students_and_the_staff_do_each_job_through_the_pages_of_the_demo() {
    if has_browser() && has_tool("python3") {
        let demo = project("scripts/demo-server.sh");
        in_browser(&Desk::new(), "course.mjs", &format!("'{GRADER}' '{}'", demo.display()));
    }
}

#[test]
#[ignore = "slow"]
fn people_sign_in_through_an_openid_connect_provider() {
    if !(has_browser() && has_tool("oidc-provider-mock")) {
        return;
    }
    let port = free_port();
    let mut provider = Command::new("oidc-provider-mock");
    provider.args(["--port", &port.to_string(), "--require-nonce", "true"]);
    provider.args([
        "--user-claims",
        r#"{"sub": "unverified", "email": "two@example.edu", "email_verified": false}"#,
    ]);
    let _provider = Peer::on(port, &mut provider);
    let desk = course(
        &format!("sign_in = {{ issuer = 'http://localhost:{port}', client_id = 'letters' }}"),
        &[48],
    );
    let mut command = desk.command("serve . --port 0");
    command.env("PATHGRADE_CLIENT_SECRET", "CLIENT-SECRET");
    let server = Served::of(&desk, command, ".");
    let link = in_browser(&desk, "openid.mjs", &server.address);
    desk.write("work/main.letters", "abc");
    server.run_submit(&format!("lab1 work --link {link}")).exits(0).says("as one@example.edu");
    server.stranger().get("/sign-in/openid/back?code=1&state=2").is(403).says("another browser");
    assert!(!server.log().contains("CLIENT-SECRET"));
}

#[test]
#[ignore = "slow"]
fn the_manuals_caddy_file_gives_tls_and_the_server_can_use_its_certificate_itself() {
    if !has_tool("caddy") {
        return;
    }
    let desk = course("", &[48]);
    let mut server = Served::start(&desk);
    let (manual, port) = (std::fs::read_to_string(project("docs/server.md")).unwrap(), free_port());
    let site = manual.split("```caddyfile\n").nth(1).unwrap().split("```").next().unwrap();
    let site =
        site.replace("grader.example.edu {", &format!("localhost:{port} {{\nbind 127.0.0.1\nlog"));
    let only_here = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\nlog {\noutput file caddy.log\n}\n}\n";
    desk.write(
        "Caddyfile",
        only_here.to_owned() + &site.replace("127.0.0.1:8080", &server.stranger().host),
    );
    let mut caddy = Command::new("caddy");
    caddy
        .arg("run")
        .current_dir(desk.path(""))
        .envs(["XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|it| (it, desk.path("data"))));
    let caddy = Peer::on(port, &mut caddy);
    let own = "data/caddy/certificates/local/localhost";
    wait_until(|| desk.path(&format!("{own}/localhost.json")).exists());
    desk.write("work/main.letters", "abc");
    let submit = |server: &Served, authority: &str| {
        let mut command = desk.command(&format!(
            "submit lab1 work --link https://localhost:{port}/sign-in#{}",
            server.secret("one")
        ));
        Ran::from(
            command
                .env("SSL_CERT_FILE", authority)
                .env("XDG_CONFIG_HOME", desk.path(".config"))
                .output()
                .unwrap(),
        )
    };
    let authority = "data/caddy/pki/authorities/local/root.crt";
    wait_until(|| submit(&server, authority).status == Some(0));
    submit(&server, "none").exits(2).says("certificate");
    drop(caddy);
    assert!(
        desk.read("caddy.log").contains("/api/course")
            && !desk.read("caddy.log").contains(server.secret("one"))
    );

    server.kill();
    desk.sh(&format!("cat {own}/localhost.crt {own}/localhost.key > tls.pem"));
    let server =
        Served::of(&desk, desk.command(&format!("serve . --port {port} --tls tls.pem")), ".");
    submit(&server, authority).exits(0).says("Attempt 2");
}

/// `scripts/check-slurm.sh` does the same on a real cluster, which needs root.
#[test]
fn what_this_machine_has_no_time_for_goes_through_srun_and_comes_back_if_that_fails() {
    let desk = course("", &[48]);
    desk.edit("lab1/assignment.toml", "run = \"cat {main}\"", "run = \"sh {main}\"");
    // The first job that it gets fails. It runs the others where no file of the course is.
    let srun = "#!/bin/sh\n[ \"$1\" = --version ] && exit\nwhile [ \"${1#-}\" != \"$1\" ]; do shift; done\n\
                mkdir failed 2>/dev/null && { echo 'no nodes' >&2; exit 1; }\ncd /; exec \"$@\"\n";
    desk.write("bin/srun", srun);
    desk.sh("chmod +x bin/srun");
    let mut command = desk.command("serve . --port 0 --jobs 1 --slurm 2");
    command
        .env("PATH", format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap()));
    let server = Served::of(&desk, command, ".");
    let browsers = ["one", "two", "three"].map(|who| (who, server.sign_in(who)));
    let mut round = 0;
    // Only an attempt that comes while the one local worker is busy goes to the cluster.
    while !["back from Slurm", "no nodes"].iter().all(|it| server.log().contains(it)) {
        round += 1;
        assert!(round < 20, "{}", server.log());
        for ((who, browser), letters) in browsers.iter().zip(["abcd", "ab", "d"]) {
            browser
                .hand_in(&work(who, "lab1"), &format!("sleep 0.2; echo {letters} {round}"), &[])
                .is(200);
        }
        browsers.iter().for_each(|(who, browser)| drop(browser.read_when_done(&work(who, "lab1"))));
    }
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 25 50");
}
