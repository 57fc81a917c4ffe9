//! What students' code cannot reach while a server runs.

use super::*;

/// Prints the first letter of each way that works. Its argument comes on stdin: a port, and then paths.
const REACH: &str = r#"#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
int main(void) {
    char path[4096];
    int port, s = socket(AF_INET, SOCK_STREAM, 0);
    if (scanf("%d", &port) != 1) return 1;
    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (connect(s, (struct sockaddr *)&to, sizeof to) == 0) puts("port");
    while (scanf("%4095s", path) == 1) if (fopen(path, "r")) puts(path);
    puts("end");
}
"#;

#[test]
fn students_code_reaches_neither_the_port_nor_the_store_nor_the_secrets() {
    for disabled in ["", "namespaces", "landlock"] {
        let desk = course("", &[48]);
        let has_sandbox =
            desk.command("doctor").env("PATHGRADE_DISABLE", disabled).output().unwrap();
        if !["landlock    on", "namespaces  on"]
            .iter()
            .any(|on| Ran::from(has_sandbox.clone()).stdout.contains(on))
        {
            say_skipped(&format!("without {disabled}, this machine has no sandbox"));
            continue;
        }
        let mut command = desk.command("serve . --port 0");
        command.env("PATHGRADE_DISABLE", disabled).env("PATHGRADE_CLIENT_SECRET", "secret");
        let server = Served::of(&desk, command, ".");
        let (port, id) = (server.address.rsplit(':').next().unwrap(), server.child.id());
        let files = [
            "grades/pathgrade.sqlite",
            "grades/server.log",
            "course.toml",
            "roster.csv",
            "lab1/assignment.toml",
        ];
        let files = files.map(|file| desk.path(file).display().to_string()).join(" ");
        let input = format!("{port} {files} /proc/{id}/environ /proc/{id}/cwd/course.toml");
        desk.write("work/main.c", REACH);
        // Outside the sandbox, it reaches all eight.
        assert_eq!(
            desk.sh(&format!("cc work/main.c -o reach; echo {input} | ./reach")).lines().count(),
            9
        );
        let suite = format!(
            "format = 1\nname = 'lab1'\nprogram = 'main'\njudge = 'tokens'\n[[part]]\nname = 'Reach'\npoints = 1\ncase = [{{ name = 'all', stdin = '{input}', stdout = 'end' }}]"
        );
        desk.write("lab1/assignment.toml", suite);
        wait_until(|| server.log().matches("have taken effect").count() == 2);
        server
            .run_submit(&format!("lab1 work --link {}", server.links["one"]))
            .exits(0)
            .says("one: 1 of 1");
    }
}

#[test]
fn serve_refuses_a_machine_whose_sandbox_cannot_promise_that() {
    let desk = course("", &[48]);
    for (disabled, harm) in [
        ("landlock,namespaces", "read the store"),
        ("seccomp", "reach the server's port"),
        ("sweep", "outlive"),
    ] {
        let ran = Ran::from(
            desk.command("serve . --port 0").env("PATHGRADE_DISABLE", disabled).output().unwrap(),
        );
        assert_eq!(ran.exits(2).says(harm).says("PATHGRADE_DISABLE").stdout, "");
    }
}
