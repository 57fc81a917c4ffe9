//! What becomes of the files that students really send.

use super::*;

#[test]
fn an_archive_beside_the_source_is_kept_and_holds_the_grade_if_it_is_better() {
    let desk = course("", &[48]);
    let server = Served::start(&desk);
    desk.write("work/main.letters", "abcd");
    desk.sh("cd work && tar czf final.tgz main.letters");
    desk.write("work/main.letters", "abc");
    let ran = server.run_submit(&format!("lab1 work --link {}", server.links["one"]));
    let said = ran.exits(0).says("what is in final.tgz is not graded").stderr;
    let receipt = &said.split_once("the receipt ").unwrap().1[..12];
    let download = format!("{}/attempts/{receipt}/files.zip", work("one", "lab1"));
    server.sign_in("ta").get(&download).is(200).says("final.tgz");
    wait_until(|| desk.holds(".") == ["one files"]);
    desk.run("holds .").says("would earn 100").says("hand them in for the student");
}

#[test]
fn submit_follows_links_takes_several_files_and_leaves_out_what_is_private() {
    let desk = course("", &[48]);
    let server = Served::start(&desk);
    for path in ["common/main.letters", "work/.env", "work/.ssh/key", "work/notes.txt"] {
        desk.write(path, "abc");
    }
    desk.sh("ln -s ../common/main.letters nowhere work");
    server
        .run_submit(&format!("lab1 work --link {}", server.links["one"]))
        .exits(0)
        .says(": main.letters, notes.txt\n")
        .says("left out: nowhere, .env, .ssh/key");
    server
        .run_submit("common/main.letters work/notes.txt")
        .exits(0)
        .says(": main.letters, notes.txt\n");
    server.run_submit("lab1 common/main.letters work/main.letters").exits(2).says("two of those");
}

#[test]
fn a_makefile_gets_the_empty_folders_that_a_browser_leaves_out() {
    let desk = course("", &[48]);
    let suite = "format = 1\nname = 'say'\nprogram = 'say'\njudge = 'tokens'\n\
                 [[part]]\nname = 'All'\npoints = 5\ncase = [{ name = 'it', stdout_contains = '7' }]\n";
    desk.write("lab1/assignment.toml", suite);
    let server = Served::start(&desk);
    let makefile =
        "say:\n\tcc -DWORD=7 -c -o obj/say.o say.c\n\tcc -o bin/say obj/say.o\n\tcp bin/say .\n";
    let code = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", WORD); }\n";
    let files = [("path", "Makefile"), ("file", makefile), ("path", "say.c"), ("file", code)];
    let one = server.sign_in("one");
    one.post(&(work("one", "lab1") + "/attempts"), &files).is(200);
    assert_has(&one.read_when_done(&work("one", "lab1")), &["5 of 5", "writes to obj, bin"]);

    // With every case hidden, a student is still told that their work does not build.
    desk.edit("lab1/assignment.toml", "points = 5", "points = 5\nhidden = true");
    wait_until(|| one.read(&work("one", "lab1")).contains("hidden parts are worth 5"));
    desk.write("work/say.c", code);
    server.run_submit(&format!("lab1 work --link {}", server.links["one"])).exits(1).says("WORD");
    assert_has(&one.read_when_done(&work("one", "lab1")), &["could not be built"]);
}
