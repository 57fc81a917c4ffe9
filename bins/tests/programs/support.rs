use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;

/// The handout's example.
pub const MAP: &str = "\
6
f 3
g 1
G 2
h 4
m 7
r 5
10 10
G r g g m m m r f m
G g r G G G G m f h
m r f m m f G r h h
G m G f h r g m g g
g g g m h m h f m f
h r g f f f g h r h
m G f r m m G r g f
m r h h h h G m m r
r r g f G r r m f r
G g r g g r h m m r
0 0
7 6
";

/// Nodes 0 to 3 make a square, 4 hangs off it, and 5 stands alone.
pub const MAZE: &str = "\
======= Nodes =======
0 0
1 0
0 1
1 1
2 1
5 5
======= Edges =======
0 1
0 2
1 3
2 3
3 4
======= Find paths =======
0 4
4 0
2 2
0 5
";

/// One of our programs with its arguments, from words between spaces.
pub fn command(line: &str) -> std::process::Command {
    let mut words = line.split(' ');
    let mut command = std::process::Command::new(match words.next() {
        Some("dijkstras") => env!("CARGO_BIN_EXE_dijkstras"),
        Some("generate_map") => env!("CARGO_BIN_EXE_generate_map"),
        Some("hexastar") => env!("CARGO_BIN_EXE_hexastar"),
        Some("micromouse") => env!("CARGO_BIN_EXE_micromouse"),
        Some("pathfinder") => env!("CARGO_BIN_EXE_pathfinder"),
        Some("prog5") => env!("CARGO_BIN_EXE_prog5"),
        other => panic!("there is no program {other:?}"),
    });
    command.args(words);
    command
}

fn run(line: &str, input: &[u8]) -> Output {
    assert_cmd::Command::from_std(command(line)).write_stdin(input).output().unwrap()
}

/// The stdout of a run that must succeed in silence.
#[track_caller]
pub fn answer(line: &str, input: impl AsRef<[u8]>) -> String {
    let output = run(line, input.as_ref());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// The message, after the program's name, of a run that must exit 2 with nothing on stdout.
#[track_caller]
pub fn refusal(line: &str, input: impl AsRef<[u8]>) -> String {
    let output = run(line, input.as_ref());
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
    String::from_utf8(output.stderr).unwrap().split_once(": ").unwrap().1.trim_end().into()
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// `text` in each of the ways that people save and type it.
pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t").into(),
        text.replace(' ', "   ").into(),
        format!("\n{}", text.replace('\n', " \n\n  ")).into(),
        text.trim_end().into(),
    ]
}

/// The folder of real course files for an assignment. They are not part of the repository, so a
/// clone without them skips the test, even in CI.
pub fn real_files(assignment: &str) -> Option<PathBuf> {
    let all_courses = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/real");
    let folder = all_courses.join(assignment);
    if folder.is_dir() {
        return Some(folder);
    }
    let is_required = all_courses.is_dir() && std::env::var_os("CI").is_some();
    assert!(!is_required, "CI lacks ../shared/real/{assignment}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or_default();
    // The test runner would capture `eprintln!`.
    let _ = writeln!(std::io::stderr(), "skipped {test}: it needs ../shared/real/{assignment}");
    None
}
