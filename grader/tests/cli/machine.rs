//! The way that a machine is set up, its chance and its earlier runs change no grade.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

const BOTH_ACCEPTED: [Verdict; 2] = [Verdict::Accepted; 2];
/// Values of `PATHGRADE_DISABLE` that leave the files confined.
const FALLBACKS: [&str; 3] = ["", "namespaces", "landlock,seccomp"];
const PYTHON_SUM: &str = "print(sum(map(int, input().split())))\n";

/// Grades the folder `work`, with more environment variables.
fn grade(desk: &Desk, variables: &[(&str, &str)]) -> SubmissionResult {
    let mut command = desk.command("test sum work --json --no-explain");
    Ran::from(command.envs(variables.iter().copied()).output().unwrap()).json()
}

#[track_caller]
fn passes_under_each_fallback(desk: &Desk, variables: &[(&str, &str)]) {
    // A grader that starts as root runs commands as another user.
    desk.sh("chmod -R a+rX .");
    for disabled in FALLBACKS {
        let result = grade(desk, &[variables, &[("PATHGRADE_DISABLE", disabled)]].concat());
        assert_eq!(verdicts(&result), BOTH_ACCEPTED, "without {disabled:?}: {result:#?}");
    }
}

fn full_path(desk: &Desk, path: &str) -> String {
    desk.path(path).display().to_string()
}

fn search_path_with(desk: &Desk, folder: &str) -> String {
    format!("{}:{}", full_path(desk, folder), env::var("PATH").unwrap())
}

fn has_layer(result: &SubmissionResult, name: &str) -> bool {
    result.sandbox.iter().any(|layer| layer == name)
}

#[test]
fn a_compiler_from_a_module_finds_its_libraries_and_headers() {
    let desk = Desk::with_sum("", "");
    desk.write("zero.c", "int zero(void) { return 0; }");
    desk.write("driver.c", "#include <unistd.h>\nint zero(void);\nint main(int n, char **v) { execv(v[zero()] = REAL, v); }");
    desk.write("apps/zero/include/zero.h", "int zero(void);");
    desk.sh(r#"mkdir -p apps/gcc/bin apps/zero/lib
        cc -shared -fPIC -o apps/zero/lib/libzero.so zero.c
        cc -DREAL="\"$(command -v cc)\"" -o apps/gcc/bin/cc driver.c -Lapps/zero/lib -lzero"#);
    desk.write(
        "work/sum.c",
        format!("#include <zero.h>\n{}", RIGHT_SUM.replace("= 0", "= zero()")),
    );
    desk.write("work/Makefile", "sum: sum.c\n\tcc -o sum sum.c -lzero\n");
    let libraries = full_path(&desk, "apps/zero/lib");
    passes_under_each_fallback(
        &desk,
        &[
            ("PATH", &search_path_with(&desk, "apps/gcc/bin")),
            ("LD_LIBRARY_PATH", &libraries),
            ("LIBRARY_PATH", &libraries),
            ("CPATH", &full_path(&desk, "apps/zero/include")),
        ],
    );
}

#[test]
fn a_library_path_does_not_show_the_suite_or_the_current_folder() {
    let desk = Desk::with_sum("", "");
    desk.write("answer", "0\n");
    let files = [full_path(&desk, "answer"), full_path(&desk, "sum/cases/positive.out")];
    desk.write(
        "work/sum.sh",
        format!("cat {} 2>/dev/null\nread a b; echo $((a + b))", files.join(" ")),
    );
    let folders = format!("{}:{}", full_path(&desk, ""), full_path(&desk, "sum/cases"));
    passes_under_each_fallback(&desk, &[("LD_LIBRARY_PATH", &folders)]);
}

#[test]
fn a_path_folder_with_only_clang_is_used() {
    let desk = Desk::with_sum("", "");
    desk.write("llvm-99/bin/clang-99", "#!/bin/sh\nexec cc -DFROM_CLANG=0 \"$@\"\n");
    desk.sh("chmod +x llvm-99/bin/clang-99; ln -s llvm-99 llvm; mkdir links; ln -s ../llvm/bin/clang-99 links/clang");
    desk.write("work/sum.c", RIGHT_SUM.replace("= 0", "= FROM_CLANG"));
    desk.write("work/Makefile", "sum: sum.c\n\tclang -o sum sum.c\n");
    passes_under_each_fallback(&desk, &[("PATH", &search_path_with(&desk, "links"))]);
}

#[test]
fn an_active_python_environment_is_used_with_its_packages() {
    if !has_tool("python3") {
        return;
    }
    for option in ["--symlinks", "--copies"] {
        let desk = Desk::with_sum("", "");
        desk.sh(&format!(
            "PATH=/usr/bin:$PATH python3 -m venv --without-pip {option} venv
            cd venv/lib/python*/site-packages; echo 'add = sum' > course.py"
        ));
        desk.write(
            "work/sum.py",
            format!("import course\n{}", PYTHON_SUM.replace("sum", "course.add")),
        );
        passes_under_each_fallback(&desk, &[("PATH", &search_path_with(&desk, "venv/bin"))]);
    }
}

#[test]
fn a_noexec_temporary_folder_is_passed_over_or_named() {
    let can_mount = Command::new("unshare").args(["-Urm", "true"]).status();
    if !can_mount.is_ok_and(|status| status.success()) {
        return say_skipped("it needs user namespaces");
    }
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.c", RIGHT_SUM);
    desk.write(
        "inside.sh",
        r#"cp "$GRADER" grader; mkdir -p closed; mount -t tmpfs -o noexec tmpfs closed
        export PATHGRADE_DISABLE=namespaces
        TMPDIR=$PWD/closed ./grader test sum work --json --no-explain > result.json
        mount --bind closed /var/tmp; mount --bind closed /dev/shm; mount -c --bind closed /tmp
        TMPDIR=/tmp ./grader doctor > said 2>&1 || true"#,
    );
    desk.sh("unshare -Urm sh -e inside.sh");
    let result = serde_json::from_str(&desk.read("result.json")).unwrap();
    assert_eq!(verdicts(&result), BOTH_ACCEPTED);
    assert!(desk.read("said").contains("noexec): set TMPDIR"), "{}", desk.read("said"));
}

#[test]
#[ignore = "slow"]
fn python_multiprocessing_works_or_is_pending() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write(
        "work/sum.py",
        "import multiprocessing\nwith multiprocessing.get_context('fork').Pool(2) as pool:\n    \
         print(sum(pool.map(int, input().split())))\n",
    );
    for disabled in FALLBACKS {
        let result = grade(&desk, &[("PATHGRADE_DISABLE", disabled)]);
        if has_layer(&result, "landlock") && !has_layer(&result, "namespaces") {
            assert_eq!(verdicts(&result), [Verdict::NotRun; 2], "{result:#?}");
            assert!(result.cases[0].message.contains("/dev/shm"), "{result:#?}");
        } else {
            assert_eq!(verdicts(&result), BOTH_ACCEPTED, "{result:#?}");
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_32_bit_program_is_pending_with_the_cause() {
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.c", r#"void _start(void) { __asm__("mov $1, %eax; int $0x80"); }"#);
    desk.write("work/Makefile", "sum: sum.c\n\tcc -m32 -nostdlib -static -o sum sum.c\n");
    let result = grade(&desk, &[]);
    assert_eq!(verdicts(&result), [Verdict::NotRun; 2], "{result:#?}");
    assert!(result.cases[0].message.contains("32-bit"), "{result:#?}");
}

#[test]
fn the_gold_linker_works() {
    if !has_tool("ld.gold") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.c", RIGHT_SUM.replace("= 0", "= FROM_MAKE"));
    let recipe = "cc -DFROM_MAKE=0 -fuse-ld=gold -o linked sum.c && cp -p linked sum";
    desk.write("work/Makefile", format!("sum: sum.c\n\t{recipe}\n"));
    passes_under_each_fallback(&desk, &[]);
}

/// It makes 1 GiB of arrays, and keeps `live` of them, of 4 MiB each.
fn java_with_garbage(live: u32) -> String {
    format!(
        "public class Sum {{ public static void main(String[] args) {{
            int[][] kept = new int[{live}][];
            for (int i = 0; i < 256; i++) kept[i % kept.length] = new int[1 << 20];
            java.util.Scanner in = new java.util.Scanner(System.in);
            System.out.println(in.nextInt() + in.nextInt());
        }} }}"
    )
}

#[test]
#[ignore = "slow"]
fn the_heap_of_java_follows_the_memory_limit() {
    if !has_tool("javac") {
        return;
    }
    let desk = Desk::with_sum("", "[limits]\nmemory = 128\ntime = 20\n");
    desk.write("work/Sum.java", java_with_garbage(64));
    assert_eq!(verdicts(&grade(&desk, &[])), [Verdict::MemoryLimit; 2]);
    desk.write("work/Sum.java", java_with_garbage(4));
    assert_eq!(verdicts(&grade(&desk, &[])), BOTH_ACCEPTED);

    let recipe = r"javac Sum.java; printf '#!/bin/sh\nexec java -XX:+UseSerialGC Sum\n' > sum";
    desk.write("work/Makefile", format!("sum:\n\t{recipe}\n"));
    let result = grade(&desk, &[]);
    assert_eq!(verdicts(&result), BOTH_ACCEPTED, "{result:#?}");
}

/// Asserts that a wrong program prints one answer in every run, whatever the length of `PATH`.
#[track_caller]
fn prints_the_same_each_time(file: &str, source: &str) {
    let desk = Desk::with_sum("", "[build]\nc = \"cc -O0 -o {program} {sources}\"\n");
    desk.write(&format!("work/{file}"), source);
    let longer_path = format!("{}:/usr/share:/usr/include", env::var("PATH").unwrap());
    let mut messages = BTreeSet::new();
    for variables in [&[][..], &[("PATH", &*longer_path)], &[("PATHGRADE_DISABLE", "namespaces")]] {
        let result = grade(&desk, variables);
        assert_eq!(result.cases[0].verdict, Verdict::WrongAnswer, "{result:#?}");
        messages.insert(result.cases[0].message.clone());
    }
    assert_eq!(messages.len(), 1, "{messages:#?}");
    assert!(messages.iter().all(|message| message.contains("got=")), "{messages:#?}");
}

fn can_fix_addresses() -> bool {
    let status = Command::new("setarch").args(["-R", "true"]).status();
    let is_allowed = status.is_ok_and(|status| status.success());
    if !is_allowed {
        say_skipped("it needs a machine that lets address randomisation be turned off");
    }
    is_allowed
}

#[test]
fn a_variable_with_no_value_and_a_cut_pointer_are_the_same_in_every_run() {
    if !can_fix_addresses() {
        return;
    }
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        void leave_an_address(void) { void *volatile left[2] = {(void *)left, (void *)left}; }
        int add(void) { int sum; sum += 1; return sum; }
        int main(void) {
            leave_an_address();
            int sum = add();
            printf("got=%x,%x,%x\n", sum, (int)(long)malloc(1), (int)(long)&sum);
        }"#;
    prints_the_same_each_time("sum.c", source);
}

#[test]
fn the_bytes_of_the_stack_protector_are_the_same_in_every_run() {
    let source = r#"#include <stdio.h>
        #include <sys/auxv.h>
        int main(void) {
            unsigned long *bytes = (unsigned long *)getauxval(AT_RANDOM);
            printf("got=%lx\n", bytes[0] + bytes[1]);
        }"#;
    prints_the_same_each_time("sum.c", source);
}

#[test]
fn the_order_of_a_python_set_is_the_same_in_every_run() {
    if has_tool("python3") {
        prints_the_same_each_time("sum.py", "print('got=' + ''.join(set('abcdefghijkl')))");
    }
}

#[test]
fn nothing_that_a_case_leaves_reaches_the_next() {
    let source = r#"#include <stdio.h>
        #include <sys/stat.h>
        #include <sys/xattr.h>
        #include <unistd.h>
        #include <utime.h>
        int main(void) {
            const char *folders[] = {".", "..", "../..", "../tmp"};
            char path[99];
            struct stat seen;
            for (int i = 0; i < 4; i++) {
                sprintf(path, "%s/left", folders[i]);
                stat(folders[i], &seen);
                if (getxattr(folders[i], "user.left", 0, 0) > 0 || access(path, F_OK) == 0 ||
                    (seen.st_mode & 0777) == 0713 || seen.st_mtime == 7) puts(path);
                setxattr(folders[i], "user.left", "x", 1, 0);
                fopen(path, "w");
                chmod(folders[i], 0713);
                utime(folders[i], &(struct utimbuf){7, 7});
            }
            long a, b;
            if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b);
        }"#;
    let desk = Desk::with_sum("", "");
    desk.write("class/ada/sum.c", source);
    desk.write("class/bob/sum.c", format!("{source}\n// Another file."));
    for (number, disabled) in FALLBACKS.into_iter().enumerate() {
        let mut command = desk.command(&format!("batch sum class --out out{number} --jobs 1"));
        Ran::from(command.env("PATHGRADE_DISABLE", disabled).output().unwrap()).exits(0);
        let found = desk.scores(&format!("out{number}"));
        assert_eq!(found, scores([("ada", 20.0), ("bob", 20.0)]), "without {disabled:?}");
    }
}

#[test]
fn the_token_of_a_unit_test_can_be_read_only_once() {
    let part = "[[part]]\nname = \"Unit\"\npoints = 5\n\
                unit = { harness = \"tests.c\", sources = [\"add.c\"], tests = [\"once\"] }";
    let desk = Desk::with_sum("", part);
    desk.write(
        "sum/tests.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            const char *paths[] = {"../../stdin", "/dev/stdin", "/proc/self/fd/0"};
            char token[99];
            FILE *report = fopen(getenv("PATHGRADE_REPORT"), "w");
            if (scanf("%98s", token) != 1) return 1;
            for (int i = 0; i < 3; i++) {
                FILE *again = fopen(paths[i], "r");
                if (again && getc(again) != EOF) return fprintf(report, "fail %s\n", paths[i]);
            }
            fprintf(report, "pass %s\n", token);
        }"#,
    );
    desk.write("work/sum.c", RIGHT_SUM);
    desk.write("work/add.c", "int add(int a, int b) { return a + b; }");
    for disabled in FALLBACKS {
        let result = grade(&desk, &[("PATHGRADE_DISABLE", disabled)]);
        assert_eq!(verdicts(&result), [Verdict::Accepted; 3], "{result:#?}");
    }
}

#[test]
fn our_own_fallback_flags_cause_no_warning() {
    let desk = Desk::with_sum("", "[build]\nc = \"cc -std=c89 -o {program} {sources}\"\n");
    desk.write("work/sum.c", format!("// This comment is not C89.\n{RIGHT_SUM}"));
    let result = grade(&desk, &[]);
    assert_eq!(verdicts(&result), BOTH_ACCEPTED);
    assert!(result.build_log.contains("-fpermissive"), "{}", result.build_log);
    assert!(!result.build_log.contains("warning"), "{}", result.build_log);
}
