//! What all the programs do alike.

use std::process::Stdio;

use crate::support::{MAP, MAZE, answer, command, refusal};

#[test]
fn each_has_help_with_examples_and_a_version() {
    for name in ["dijkstras", "generate_map", "prog5"] {
        assert!(answer(&format!("{name} --help"), "").contains("Examples:"));
        let version = format!("{name} {}\n", env!("CARGO_PKG_VERSION"));
        assert_eq!(answer(&format!("{name} --version"), ""), version);
    }
}

#[test]
fn a_file_argument_or_a_dash_does_what_stdin_does() {
    for (line, input) in [("dijkstras", MAP), ("prog5 astar", MAZE)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, input).unwrap();
        let expected = answer(line, input);
        assert_eq!(command(line).arg(file.path()).output().unwrap().stdout, expected.as_bytes());
        assert_eq!(answer(&format!("{line} -"), input), expected);
    }
}

#[test]
fn a_missing_file_or_a_folder_is_refused() {
    assert!(refusal("dijkstras absent.txt", "").starts_with(r#"cannot open "absent.txt": "#));
    assert!(refusal("prog5 bfs .", "").starts_with("cannot read the input: "));
}

#[test]
fn endless_junk_gets_a_short_refusal() {
    for line in ["dijkstras", "prog5 bfs"] {
        let message = refusal(&format!("{line} /dev/zero"), "");
        assert!(message.contains("a word of over 1048576 bytes") && message.len() < 200);
        assert!(refusal(line, "\n".repeat(2 << 20)).ends_with("of white space in a row"));
    }
    assert!(refusal("prog5 convert /dev/zero", "").contains("at most 64 MiB"));
}

#[test]
fn a_closed_pipe_ends_a_program_quietly() {
    let mut generator = command("generate_map 1000");
    let mut child = generator.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command("generate_map 3").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"generate_map: cannot write the output: "));
}
