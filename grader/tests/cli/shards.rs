//! A class split over several runs, and joined again.

use crate::support::*;

fn class() -> Desk {
    let desk = Desk::with_sum("", "[[part]]\nname = 'Style'\npoints = 5\nmanual = true");
    for number in 0..12 {
        desk.write(
            &format!("class/s{number}/sum.c"),
            if number % 3 == 0 { wrong_sum() } else { RIGHT_SUM.into() },
        );
    }
    desk.write("class/writer/README.md", "Mine");
    desk.write("pairs.csv", "s1,writer\n");
    desk
}

fn shard(number: usize) -> String {
    format!("batch sum class --groups pairs.csv --jobs 1 --shard {number}/4 --out {number}")
}

#[test]
#[ignore = "slow"]
fn four_shards_equal_one_run_even_after_one_was_killed() {
    let desk = class();
    desk.run("batch sum class --groups pairs.csv --out whole").exits(0);
    let mut victim = desk.command(&shard(2)).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| desk.path("2/pathgrade.sqlite").exists());
    victim.kill().unwrap();
    victim.wait().unwrap();
    [1, 3, 4].into_iter().for_each(|number| drop(desk.run(&shard(number)).exits(0)));
    if desk.run("holds 2").status != Some(0) {
        desk.run("merge 1 2 3 4 --out merged").exits(2).says("2 holds no finished batch");
    }
    desk.run(&shard(2)).exits(0);
    desk.run("merge 4 3 2 1 --out merged").exits(0).says("13 submissions");
    assert_eq!(desk.results("merged"), desk.results("whole"));
    desk.sh("for it in sources feedback code grades.csv marks.csv; do diff -r merged/$it whole/$it; done");
    desk.run("batch sum class --groups pairs.csv --out merged").exits(0).says("(0 run now)");
}

#[test]
fn merging_wants_each_share_of_one_class_once_and_keeps_its_marks() {
    let desk = class();
    (1..=4).for_each(|number| drop(desk.run(&shard(number)).exits(0)));
    desk.run("export junit 1 --allow-pending").exits(2).says("only shard 1/4");
    desk.run("merge 1 2 3 --out all").exits(2).says("shard 4/4 is missing");
    desk.run("merge 1 2 3 4 1 --out all").exits(2).says("both shard 1/4");
    desk.write("1/marks.csv", "id,Style\ns0,4\n");
    desk.run("merge 1 2 3 4 --out all").exits(0);
    assert_eq!(desk.scores("all")[0], ("s0".to_owned(), 14.0));
    desk.write("class/z.c", RIGHT_SUM);
    desk.run(&shard(3)).exits(0);
    desk.run("merge 1 2 3 4 --out all").exits(2).says("different classes");
    desk.edit("sum/assignment.toml", "points = 20", "points = 21");
    desk.run(&shard(3)).exits(0);
    desk.run("merge 1 2 3 4 --out all").exits(2).says("different suites");
}
