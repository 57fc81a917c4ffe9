//! Files as people save them, and files past a limit.

use crate::support::*;

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        [format!("\u{feff}{text}"), text.replace('\n', "  \n\n"), text.trim_end().to_owned(), crlf];
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

fn table_forms(text: &str) -> Vec<Vec<u8>> {
    let (header, rows) = text.split_once('\n').unwrap();
    let texts = [
        text.replace(',', ";"),
        text.replace(',', "\t"),
        text.replace(',', " , "),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("Spring term,,\n,,\n{header}\n,,\n{rows},,\n"),
    ];
    texts.into_iter().map(String::into_bytes).chain(saved_forms(text)).collect()
}

#[test]
#[ignore = "slow"]
fn settings_and_tables_read_the_same_however_they_were_saved() {
    let desk = Desk::with_sum(
        "",
        "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n[late]\ndeadline = '2026-03-14 UTC'\npenalty = 1",
    );
    desk.write("class/zoë.c", RIGHT_SUM);
    let tables = [
        ("roster.csv", "id,name,submitted\nzoë,Zoë Exámple,2026-03-15 10:00\n07,Partner Sample,\n"),
        ("groups.csv", "member 1,member 2\nzoë,07\n"),
        ("out/marks-1.csv", "id,Style\nzoë,4.5\n"),
    ];
    let grade = || {
        desk.run("batch sum class --out out --roster roster.csv --groups groups.csv --no-explain")
            .exits(0);
        desk.results("out")
    };
    tables.iter().for_each(|(path, text)| desk.write(path, text));
    let clean = grade();
    assert_eq!(desk.scores("out"), scores([("07", 23.5), ("zoë", 23.5)]));
    let settings = desk.read("sum/assignment.toml");
    let settings =
        saved_forms(&settings).into_iter().chain([settings.replace(" = ", "\t=\t").into()]);
    for (round, settings) in settings.cycle().take(table_forms(tables[0].1).len()).enumerate() {
        desk.write("sum/assignment.toml", settings);
        tables.iter().for_each(|(path, text)| desk.write(path, &table_forms(text)[round]));
        assert_eq!(grade(), clean, "form {round}");
    }
}

/// The caps make a slow or greedy refusal fail, whatever the machine's load.
#[test]
fn what_is_past_a_limit_is_refused_within_caps_on_memory_and_cpu_time() {
    let desk = Desk::with_sum("", "");
    desk.write("class/right.c", RIGHT_SUM);
    desk.write("long.csv", "id\n".repeat(100_001));
    desk.write("wide.csv", "id,".repeat(2001));
    for (name, gib) in [("huge.csv", 1), ("huge.zip", 3), ("huge.in", 1)] {
        std::fs::File::create(desk.path(name)).unwrap().set_len(gib << 30).unwrap();
    }
    desk.write("claims.in", "1 g 1\n100000 100000\n");
    for (line, refusal) in [
        ("batch sum class --out out --roster long.csv", "100000 rows"),
        ("batch sum class --out out --groups wide.csv", "2000 columns"),
        ("batch sum class --out out --roster huge.csv", "32 MiB"),
        ("batch sum huge.zip --out out", "2 GiB"),
        ("check dijkstras huge.in claims.in", "256 MiB"),
        ("check dijkstras claims.in claims.in", "50"),
    ] {
        let said = desk.sh(&format!(
            "ulimit -t 2; ulimit -v 1000000 || true; $GRADER {line} 2>&1 || echo status $?"
        ));
        assert!(said.contains(refusal) && said.ends_with("status 2\n"), "{line}: {said}");
    }
}
