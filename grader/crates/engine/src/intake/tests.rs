//! Tests of unpacking and cleaning, from a class on disk to its submissions.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::symlink;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::*;
use crate::files::write_tree;
use model::{Audience, IntakeError, IntakeNotice, Notice, RestoredName, sentences};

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

/// A zip of one file, with one byte of that file's directory record changed.
fn altered_zip(offset: usize, byte: u8) -> Vec<u8> {
    let mut bytes = zip(&[("sum.c", MAIN)]);
    let record = memchr::memmem::find(&bytes, b"PK\x01\x02").unwrap();
    bytes[record + offset] |= byte;
    bytes
}

fn encrypted_zip() -> Vec<u8> {
    altered_zip(8, 1)
}

fn zip_that_claims_to_be_huge() -> Vec<u8> {
    altered_zip(27, 0x70)
}

fn tar_of_too_many_files() -> Vec<u8> {
    let names: Vec<_> = (0..5001).map(|n| n.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    tar(&files)
}

fn zip_nested_too_deep() -> Vec<u8> {
    let mut bytes = zip(&[("sum.c", MAIN)]);
    for _ in 0..4 {
        bytes = zip(&[("a.zip", &bytes)]);
    }
    bytes
}

fn folder(files: Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    let tree: Tree = files.iter().map(|(path, bytes)| (*path, bytes.to_vec())).collect();
    write_tree(&tree, folder.path()).unwrap();
    folder
}

fn load(path: &Path) -> Vec<Submission> {
    let build = BuildSpec::plain("sum");
    class(path, &build, Path::new(""), |_| Ok(None))
        .unwrap()
        .entries
        .iter()
        .map(|entry| entry.load(&build))
        .collect()
}

/// The files of the only submission, or why there are none.
fn outcome(files: Files) -> String {
    match &load(folder(files).path())[..] {
        [Submission { work: Work::Sources(tree), .. }] => {
            tree.paths().collect::<Vec<_>>().join(" ")
        }
        [Submission { work: Work::Unopened { why, is_at_fault: true, .. }, .. }] => {
            format!("refused: {why}")
        }
        [Submission { work: Work::Unopened { why, .. }, .. }] => format!("held: {why}"),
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
    for (bytes, says) in [
        (good[..40].to_vec(), "refused: x.zip is damaged"),
        (tar(&[("sum.c", &[b' '; 2000])])[..1500].to_vec(), "refused: x.zip is damaged"),
        (b"hello".to_vec(), "refused: x.zip is damaged"),
        (Vec::new(), "refused: x.zip is empty"),
        (zip(&[]), "refused: x.zip is empty"),
        (encrypted_zip(), "refused: x.zip is encrypted"),
        (zip(&[("../sum.c", MAIN)]), "refused: the path \"../sum.c\" leaves its folder"),
        (zip(&[("/sum.c", MAIN)]), "refused: the path \"/sum.c\" leaves its folder"),
        (zip_that_claims_to_be_huge(), "refused: it holds more than 128 MiB"),
        (tar_of_too_many_files(), "refused: it holds more than 5000 files"),
        (zip_nested_too_deep(), "refused: its archives are nested"),
        (b"Rar!\x1a\x07".to_vec(), "held: x.zip is in the rar format"),
    ] {
        let outcome = outcome(&[("x.zip", &bytes)]);
        assert!(outcome.starts_with(says), "{outcome}");
    }
}

#[test]
fn links_are_followed_inside_a_submission_only() {
    let class = folder(&[("a/real.c", MAIN), ("b/theirs.c", MAIN)]);
    let theirs = class.path().join("b/theirs.c");
    for (link, target) in
        [("own.c", Path::new("real.c")), ("up.c", Path::new("../b/theirs.c")), ("far.c", &theirs)]
    {
        symlink(target, class.path().join("a").join(link)).unwrap();
    }
    let Work::Sources(files) = &load(class.path())[0].work else { panic!() };
    assert_eq!(files.paths().collect::<Vec<_>>(), ["own.c", "real.c"]);
}

#[test]
fn submissions_with_the_same_id_are_all_kept_and_flagged() {
    let packed = zip(&[("sum.c", MAIN)]);
    let class = zip(&[
        ("term/x/sum.c", MAIN),
        ("term/X.zip", &packed),
        ("term/x.tar.gz", &packed),
        ("term/y.c", MAIN),
        ("term/...zip", &packed),
    ]);
    let loaded = load(&folder(&[("class.zip", &class)]).path().join("class.zip"));
    let mut ids = Vec::new();
    for submission in &loaded {
        ids.push((submission.id.as_str(), sentences(&submission.notices, Audience::Staff).len()));
    }
    assert_eq!(ids, [("X.zip", 1), ("_..", 0), ("x", 1), ("x.tar.gz", 1), ("y", 0)]);
}

#[test]
fn notices_come_in_the_order_of_the_steps() {
    let work = zip(&[("lab/sum.c", MAIN), ("lab/sum.o", b""), ("__MACOSX/._x", b"")]);
    let download = folder(&[("work.zip", &work), ("zero.zip", b"")]);
    fn restored() -> IntakeNotice {
        let renamed = RestoredName { downloaded: "work-1.zip".into(), original: "work.zip".into() };
        IntakeNotice::RestoredNames(vec![renamed])
    }
    // As a platform that renames files would read it.
    fn read_download(items: &[ClassItem]) -> Result<Option<Class>> {
        let pieces = items.iter().map(|item| Piece { path: item.name.clone(), item: item.clone() });
        let attempt = Attempt {
            pieces: pieces.collect(),
            restore_names: Some(|_, _, _| vec![restored()]),
            ..Attempt::default()
        };
        let entries = vec![Entry::new("renamed", model::Student::default(), vec![attempt])];
        Ok(Some(Class { entries, platform: Some("Canvas"), ..Class::default() }))
    }
    let expected = [
        restored(),
        IntakeNotice::SkippedJunk("__MACOSX".into()),
        IntakeNotice::UnpackedArchive("work.zip".into()),
        IntakeNotice::SeveralArchives(vec!["work.zip".into(), "zero.zip".into()]),
        IntakeNotice::SkippedArchive(IntakeError::EmptyArchive { name: "zero.zip".into() }),
        IntakeNotice::IgnoredBuiltFiles(vec!["work/lab/sum.o".into()]),
        IntakeNotice::FoundInFolder("work/lab/".into()),
    ];
    let build = BuildSpec::plain("sum");
    let class = class(download.path(), &build, Path::new(""), read_download).unwrap();
    let notices = &class.entries[0].load(&build).notices;
    assert_eq!(*notices, expected.map(Notice::from));
    assert_eq!(sentences(notices, Audience::Student).len(), 5);
    assert_eq!(sentences(notices, Audience::Staff).len(), 2);
}

fn version_of(name: &str, bytes: &[u8]) -> String {
    let class = folder(&[(name, bytes)]);
    submission(&class.path().join(name), &BuildSpec::plain("sum")).unwrap().work.version()
}

/// Markers' sheets hold these values.
#[test]
fn files_keep_the_version_that_the_first_release_gave_them() {
    let sources = zip(&[("Makefile", b"all:"), ("src/sum.c", MAIN)]);
    assert_eq!(version_of("sources.zip", &sources), "cbe0fa5c82b0d4e62da6e25ed1df6f22");
    assert_eq!(version_of("program", b"#!/bin/sh\n"), "a63241347aa34b2eb17c0ad042365a95");
    assert_eq!(Work::Absent.version(), "0c389a743e34fda435fbd575bb889dbc");
}

#[test]
fn work_that_cannot_be_opened_has_the_version_of_its_files() {
    let damaged = [&b""[..], b"hello", b"hullo", b"Rar!\x1a\x07", b"Rar!\x1a\x07\x01"];
    let versions = damaged.map(|bytes| version_of("sum.zip", bytes));
    assert_eq!(std::collections::HashSet::<_>::from_iter(&versions).len(), damaged.len());

    let files: Files = &[("built/sum.o", b"1"), ("damaged.zip", b"hello"), ("other/x.zip", b"2")];
    let versions = |path: &Path| Vec::from_iter(load(path).iter().map(|it| it.work.version()));
    let on_disk = folder(&[files, &[("built/.git/HEAD", b"junk")]].concat());
    let packed = folder(&[("class.zip", &zip(files))]);
    assert_eq!(versions(on_disk.path()), versions(&packed.path().join("class.zip")));
}

#[test]
fn code_that_may_be_in_an_unreadable_archive_is_held() {
    let write_up = zip(&[("README.md", b"")]);
    for (head, format) in [
        (&b"7z\xbc\xaf"[..], "7z"),
        (b"BZh91AY&SY", "bzip2"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"LZIP\x01", "lzip"),
    ] {
        for other in [&write_up[..], b"damaged"] {
            let outcome = outcome(&[("x.tar", &tar(&[("a.zip", other), ("code.bin", head)]))]);
            assert!(
                outcome.starts_with(&format!("held: code.bin is in the {format}")),
                "{outcome}"
            );
        }
    }
}

/// Notes how many bytes are read from it.
struct Metered(Cursor<Vec<u8>>, usize);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|length| self.1 += length)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn an_archive_over_the_limit_is_refused_before_its_files_are_read() {
    let mut noise = vec![0; 256 << 10];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    // Each file fits, and the two together do not.
    let mut large_zip = zip(&[("a", &noise), ("b", &noise)]);
    let records: Vec<_> = memchr::memmem::find_iter(&large_zip, b"PK\x01\x02").collect();
    for record in records {
        large_zip[record + 27] = 0x60;
    }
    let mut header = tar::Header::new_gnu();
    header.set_size(3 << 30);
    header.set_cksum();
    let large_tar = gzip(&[header.as_bytes(), &noise[..]].concat());
    for bytes in [large_zip, large_tar] {
        for mut budget in [Budget::for_class(), Budget::for_trimmed_submission()] {
            let mut source = Metered(Cursor::new(bytes.clone()), 0);
            let reader = BufReader::with_capacity(512, &mut source);
            let error = archive::unpack("x", reader, &mut budget).err();
            assert!(matches!(error, Some(IntakeError::TooManyBytes { .. })), "{error:?}");
            assert!(source.1 < noise.len() / 2, "it read {} bytes", source.1);
        }
    }
}
