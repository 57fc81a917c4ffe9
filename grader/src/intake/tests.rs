use std::io::{Cursor, Write};

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::*;
use crate::model::Tree;

type Files<'a> = &'a [(&'a str, &'a [u8])];

const MAIN: &[u8] = b"int main() {}";

fn zip(files: Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar(files: Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_old();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, path, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

fn folder(files: Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    let tree: Tree = files.iter().map(|(path, bytes)| (*path, bytes.to_vec())).collect();
    crate::files::write_tree(&tree, folder.path()).unwrap();
    folder
}

fn load(path: &Path) -> Vec<Submission> {
    let build = BuildSpec::plain("sum");
    class(path, &build, Path::new(""))
        .unwrap()
        .entries
        .iter()
        .map(|entry| entry.load(&build))
        .collect()
}

/// The files of the only hand-in, or why there are none.
fn outcome(files: Files) -> String {
    match &load(folder(files).path())[..] {
        [Submission { work: Work::Sources(tree), .. }] => {
            tree.paths().collect::<Vec<_>>().join(" ")
        }
        [Submission { work: Work::Refused(why), .. }] => format!("refused: {why}"),
        [Submission { work: Work::Unreadable(why), .. }] => format!("held: {why}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_packing_gives_the_same_files() {
    let work: Files = &[("Makefile", b"all:"), ("src/sum.c", MAIN)];
    let from_a_mac = zip(&[
        ("é/Makefile", b""),
        ("é/src/sum.c", MAIN),
        ("__MACOSX/é/._x", b""),
        ("é/.DS_Store", b""),
    ]);
    for packed in [
        zip(work),
        tar(work),
        gzip(&tar(work)),
        gzip(&gzip(&tar(work))),
        from_a_mac,
        zip(&[("a\\b\\Makefile", b""), ("a\\b\\src\\sum.c", MAIN)]),
        zip(&[("lab/inner.tar", &gzip(&tar(work)))]),
    ] {
        for name in ["x.zip", "x.tar", "x", "x.pdf", "x/handed in.tgz"] {
            assert_eq!(outcome(&[(name, &packed)]), "Makefile src/sum.c", "{name}");
        }
    }
}

#[test]
fn loose_sources_win_and_built_files_go() {
    let old = zip(&[("old.c", MAIN)]);
    let files: Files = &[
        ("x/sum.c", MAIN),
        ("x/a.zip", &old),
        ("x/sum", b"\x7fELF"),
        ("x/win", b"MZ\0"),
        ("x/sum.o", b""),
        ("x/a.docx", &old),
    ];
    assert_eq!(outcome(files), "a.docx sum.c");
    assert_eq!(outcome(&[("x.java", b"public class Sum {}")]), "Sum.java");
}

#[test]
fn each_bad_archive_says_why() {
    let good = zip(&[("sum.c", MAIN)]);
    let mut encrypted = good.clone();
    encrypted[memchr::memmem::find(&good, b"PK\x01\x02").unwrap() + 8] |= 1;
    let mut boastful = good.clone();
    boastful[memchr::memmem::find(&good, b"PK\x01\x02").unwrap() + 27] = 0x70;
    let names: Vec<_> = (0..5001).map(|n| n.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    for (bytes, says) in [
        (good[..40].to_vec(), "refused: x.zip is damaged"),
        (tar(&[("sum.c", &[b' '; 2000])])[..1500].to_vec(), "refused: x.zip is damaged"),
        (b"hello".to_vec(), "refused: x.zip is damaged"),
        (Vec::new(), "refused: x.zip is empty"),
        (zip(&[]), "refused: x.zip is empty"),
        (encrypted, "refused: x.zip is encrypted"),
        (zip(&[("../sum.c", MAIN)]), "refused: the path \"../sum.c\" leaves its folder"),
        (zip(&[("/sum.c", MAIN)]), "refused: the path \"/sum.c\" leaves its folder"),
        (boastful, "refused: it holds more than 128 MiB"),
        (tar(&many), "refused: it holds more than 5000 files"),
        (
            (0..4).fold(good, |inner, _| zip(&[("a.zip", &inner)])),
            "refused: its archives are nested",
        ),
        (b"Rar!\x1a\x07".to_vec(), "held: x.zip is in the rar format"),
    ] {
        let outcome = outcome(&[("x.zip", &bytes)]);
        assert!(outcome.starts_with(says), "{outcome}");
    }
}

#[test]
fn links_are_followed_inside_a_hand_in_only() {
    let class = folder(&[("a/real.c", MAIN), ("b/theirs.c", MAIN)]);
    let theirs = class.path().join("b/theirs.c");
    for (link, target) in
        [("own.c", Path::new("real.c")), ("up.c", Path::new("../b/theirs.c")), ("far.c", &theirs)]
    {
        std::os::unix::fs::symlink(target, class.path().join("a").join(link)).unwrap();
    }
    let Work::Sources(files) = &load(class.path())[0].work else { panic!() };
    assert_eq!(files.paths().collect::<Vec<_>>(), ["own.c", "real.c"]);
}

#[test]
fn namesakes_are_all_kept_and_flagged() {
    let packed = zip(&[("sum.c", MAIN)]);
    let class = zip(&[
        ("term/x/sum.c", MAIN),
        ("term/X.zip", &packed),
        ("term/x.tar.gz", &packed),
        ("term/y.c", MAIN),
        ("term/...zip", &packed),
    ]);
    let loaded = load(&folder(&[("class.zip", &class)]).path().join("class.zip"));
    let ids: Vec<_> = loaded
        .iter()
        .map(|found| {
            (
                found.id.as_str(),
                found.notices.iter().filter(|it| it.audience() == Audience::Staff).count(),
            )
        })
        .collect();
    assert_eq!(ids, [("X.zip", 1), ("_..", 0), ("x", 1), ("x.tar.gz", 1), ("y", 0)]);
}
