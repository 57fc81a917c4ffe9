//! A kit on a student's own machine, which may have clang, no valgrind, or a Windows drive.

use crate::kit::make_test;
use crate::support::*;

/// A kit whose cases check memory, and a `bin/` that has these compilers as `cc`, but no valgrind.
fn without_valgrind(compiler: &str) -> Desk {
    let desk = Desk::with_sum("", "valgrind = true");
    desk.run("init sum work --public").exits(0);
    desk.sh(&format!(
        "chmod 755 .; mkdir bin; ln -s \"$(command -v {compiler})\" bin/cc
        for tool in sh make as ld addr2line; do ln -s \"$(command -v $tool)\" bin/$tool; done"
    ));
    desk
}

fn checks_memory_with_a_sanitizer(compiler: &str) {
    let desk = without_valgrind(compiler);
    desk.write("work/sum.c", RIGHT_SUM);
    let probe = format!("{compiler} -fsanitize=address -o probe work/sum.c && ./probe");
    if !has(desk.sh(&format!("{probe} 2>/dev/null || true")) == "0\n", "AddressSanitizer") {
        return;
    }
    let run = |line| Ran::from(desk.command(line).env("PATH", desk.path("bin")).output().unwrap());
    let test = "test work/pathgrade-kit work --no-explain";
    run(test).exits(0).says("20 of 20").says("the staff's result may differ");

    let overruns = "{\n    int *cells = malloc(4);\n    cells[1] = 0;\n    free(cells);\n";
    desk.write(
        "work/sum.c",
        format!("#include <stdlib.h>\n{}", RIGHT_SUM.replacen('{', overruns, 1)),
    );
    run(test).exits(1).says("sum.c:5 writes outside a block of memory");
    // The staff's own suite waits for valgrind.
    run("test sum work --no-explain").exits(2).says("apt install valgrind");
}

#[test]
fn without_valgrind_a_kit_checks_memory_with_a_sanitizer() {
    checks_memory_with_a_sanitizer("cc");
}

#[test]
#[ignore = "slow"]
fn a_kit_works_with_clang() {
    if has_tool("clang") {
        checks_memory_with_a_sanitizer("clang");
    }
}

#[test]
fn a_kit_works_on_a_windows_drive() {
    let desk = Desk::with_sum("", "");
    desk.run("init sum work --public").exits(0);
    desk.write("work/SUM.C", RIGHT_SUM);
    for file in walkdir::WalkDir::new(desk.path("work")).into_iter().flatten() {
        if let Ok(text) = std::fs::read_to_string(file.path()) {
            std::fs::write(file.path(), text.replace('\n', "\r\n")).unwrap();
        }
    }
    // Such a drive shows every file as a program, or none.
    for mode in ["777", "644"] {
        desk.sh(&format!("find work -type f -exec chmod {mode} {{}} +"));
        make_test(&desk, "work").exits(0).says("20 of 20");
    }
}
