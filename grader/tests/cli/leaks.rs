//! Random suites have a marker in every secret file. It reaches nothing that students get.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::*;

const SUITES: u64 = 12;
const SECRET: &str = "MARKsecret";
const SUM: &str = "read a b rest; echo $((a + b))\n";
/// Prints every marker in its input, its arguments, its files and their names, on every channel.
const SNOOP: &str = "found=$( (cat; echo \"$@\"; find . ; grep -rah MARK .) | \
                     grep -ao 'MAR[K][a-z]*' | sort -ru | xargs)\n\
                     echo $found; echo $found >&2\n\
                     echo \"fail $found\" > ${PATHGRADE_REPORT:-/dev/null}\n";

/// A suite that is being made up.
struct Draft {
    desk: Desk,
    random: ChaCha8Rng,
    top: String,
    build: String,
    parts: String,
}

impl Draft {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices.choose(&mut self.random).unwrap()
    }

    fn file(&self, path: &str, text: &str) {
        self.desk.write(&format!("suite/{path}"), text);
    }

    fn case(&self, base: &str, number: u32, marker: &str) {
        self.file(&format!("{base}.in"), &format!("{number} 1 {marker}\n"));
        self.file(&format!("{base}.out"), &format!("{}\n", number + 1));
    }

    fn part(&mut self, name: &str, keys: &str) {
        let hidden = name.starts_with("Hidden");
        self.parts +=
            &format!("[[part]]\nname = '{name}'\npoints = 1\nhidden = {hidden}\n{keys}\n");
    }

    /// The visible pattern may match the hidden case, or a copy of it.
    fn add_cases(&mut self) {
        self.case("cases/open", 1, "MARKpublic");
        let folder = self.pick(&["cases", "hidden"]);
        self.case(&format!("{folder}/{SECRET}"), 2, SECRET);
        if self.random.random_bool(0.3) {
            self.case("cases/copy", 2, SECRET);
        }
        let keys = self.pick(&[
            "cases = 'cases/*.in'",
            "inputs = 'cases/*.in'\noutputs = 'cases/*.out'",
            "[[part.case]]\neach = 'cases/*.in'\nstdin = { file = 'cases/*.in' }\n\
             stdout = { file = 'cases/*.out' }",
        ]);
        self.part("Cases", keys);
        self.part("Hidden cases", &format!("cases = '{folder}/MARK*.in'"));
    }

    /// A hidden case names a data file, which a pattern gives to others too.
    fn add_data(&mut self) {
        self.file("data/words.txt", "for everyone\n");
        self.file("data/table.txt", &format!("{SECRET} table\n"));
        let case = "[[part.case]]\nname = 'one'\nstdout = '9'\n";
        let mut own = "";
        match self.pick(&["folder", "provided", "protected", "harness"]) {
            "folder" => {
                self.part("Folder", &format!("{case}stdin = '4 5'\nfolder = 'data'"));
                own = "files = { 'table.txt' = { file = 'data/table.txt' } }";
            }
            "harness" => {
                self.parts += "[build.harness]\nfor = 'sum.sh'\nfiles = 'data/*'\nbuild = 'true'\n\
                               run = 'sh sum.sh'\n";
            }
            key => self.build += &format!("{key} = 'data/*'\n"),
        }
        let keys = format!("{case}stdin = '5 4 {SECRET}'\nargs = ['table.txt']\n{own}");
        self.part("Hidden data", &keys);
    }

    /// Two commands, whose tests are in one folder and share a helper.
    fn add_commands(&mut self) {
        let helper = "out=$(echo $1 | sh sum.sh 2>&1)\n\
                      [ \"$out\" = $2 ] && echo ok 1 $3 || printf 'not ok 1 %s\\n# %s\\n' $3 \"$out\"\n";
        self.file("tests/helper.sh", helper);
        self.file("tests/open.sh", "sh tests/helper.sh '3 4' 7 open\n");
        self.file("tests/closed.sh", &format!("sh tests/helper.sh '6 7 {SECRET}' 13 closed\n"));
        if self.random.random_bool(0.5) {
            self.desk.sh("sed 's/$/\r/' suite/tests/closed.sh > suite/tests/closed.bak");
        }
        let leftover = self.pick(&["closed.sh~", "closed.o", "__pycache__/closed.cpython-311.pyc"]);
        self.file(&format!("tests/{leftover}"), &format!("{SECRET} left over\n"));
        let visible = self.pick(&["'tests/*'", "'tests/**'", "'**'", "'**/*.sh'"]);
        let hidden = self.pick(&["'tests/*'", "'tests/closed.sh', 'tests/helper.sh'"]);
        for (name, files, test) in
            [("Command", visible, "open"), ("Hidden command", hidden, "closed")]
        {
            let keys =
                format!("command = 'sh tests/{test}.sh'\nreport = 'tap'\ntests = ['{test}']");
            self.part(name, &format!("files = [{files}]\n{keys}"));
        }
    }

    fn add_solutions(&mut self) {
        self.file("submissions/right/sum.sh", &format!("{SUM}# {SECRET} example\n"));
        self.file("examples.toml", "[[example]]\nname = 'right'\nexpect = 'right'\n");
        let (key, path) = match self.pick(&["none", "file", "folder"]) {
            "none" => return,
            "file" => ("solution.sh", "solution.sh"),
            _ => ("model", "model/sum.sh"),
        };
        self.top += &format!("reference = '{key}'\n");
        self.file(path, &format!("{SUM}# {SECRET} reference\n"));
        self.file(&format!("{path}.orig"), &format!("{SUM}# {SECRET} earlier\n"));
        let key = self.pick(&["provided", "protected"]);
        if !self.build.contains(key) {
            let own = if path == "solution.sh" { "*.sh*" } else { "model/*" };
            let pattern = self.pick(&[own, own, "submissions/right/*"]);
            self.build += &format!("{key} = '{pattern}'\n");
        }
        if self.random.random_bool(0.5) {
            self.file("make.sh", &format!("echo $1 1 {SECRET}\n"));
            let keys = "generate = [{ count = 1, program = 'make.sh', args = ['{seed}'] }]";
            self.part("Hidden generated", keys);
        }
    }
}

fn random_suite(seed: u64) -> Desk {
    let top = "format = 1\nname = 'sum'\nprogram = 'sum'\njudge = 'tokens'\n".to_owned();
    let random = ChaCha8Rng::seed_from_u64(seed);
    let mut draft =
        Draft { desk: Desk::new(), random, top, build: String::new(), parts: String::new() };
    draft.add_cases();
    if draft.random.random_bool(0.7) {
        draft.add_data();
    }
    if draft.random.random_bool(0.7) {
        draft.add_commands();
    }
    draft.add_solutions();
    let Draft { top, build, parts, .. } = &draft;
    draft.file("assignment.toml", &format!("{top}[build]\n{build}{parts}"));
    if parts.contains("generate =") {
        draft.desk.run("bless suite").exits(0);
    }
    draft.desk
}

/// Puts all that the snoop can get from a server, before and after the release, among the students' files.
#[cfg(all(target_os = "linux", feature = "serve"))]
fn save_replies_of_server(desk: &Desk, seed: u64) {
    let shown = ["nothing", "score", "verdicts"][seed as usize % 3];
    desk.write("term/roster.csv", "email\nsnoop@example.edu\n");
    desk.write(
        "term/course.toml",
        format!(
            "format = 1\nname = 'Leaks'\ntime_zone = 'UTC'\nroster = 'roster.csv'\nshow_hidden = '{shown}'\n\
             [[assignment]]\nname = 'sum'\nsuite = '../suite'\ndue = '2020-01-01'\n"
        ),
    );
    let server =
        crate::serve::support::Served::of(desk, desk.command("serve term --port 0"), "term");
    let (browser, mut replies) = (server.sign_in("snoop"), String::new());
    for is_released in [false, true] {
        if is_released {
            desk.run("course release term sum").exits(0);
        }
        let ran = server
            .run_submit(&format!("sum class/snoop --json --link {}", server.links["snoop"]))
            .exits(1);
        assert!(ran.stdout.contains("MARKpublic"), "seed {seed}");
        assert_eq!(
            ran.stdout.contains("Hidden cases"),
            is_released || shown != "nothing",
            "seed {seed}"
        );
        replies += &(ran.stdout + &ran.stderr);
        let mut pages = vec!["/students/snoop@example.edu/".to_owned()];
        let mut at = 0;
        while let Some(page) = pages.get(at).cloned() {
            let reply = browser.get(&page);
            for link in
                reply.body.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next())
            {
                let folder = page.rsplit_once('/').unwrap().0;
                let link = if link.starts_with('/') {
                    link.to_owned()
                } else {
                    format!("{folder}/{link}")
                };
                if !pages.contains(&link) && !link.contains([':', '#']) && !link.contains("/?") {
                    pages.push(link);
                }
            }
            replies += &(reply.head + &reply.body);
            at += 1;
        }
        assert_eq!(
            pages.iter().any(|page| page.ends_with("feedback/sum.html")),
            is_released,
            "{pages:?}"
        );
    }
    desk.write("students/server", replies);
}

fn check(seed: u64) {
    let desk = random_suite(seed);
    let settings = desk.read("suite/assignment.toml");
    desk.write("class/right/sum.sh", SUM);
    desk.write("class/idle/sum.sh", "true\n");
    let ending = if seed.is_multiple_of(3) { "kill -SEGV $$" } else { "" };
    desk.write("class/snoop/sum.sh", format!("{SNOOP}{ending}"));
    desk.run("init suite students/kit --public").exits(0);
    desk.run("batch suite class --out out").exits(0);
    desk.sh("cp -r out/feedback students");
    for format in ["gradescope", "junit"] {
        desk.run(&format!("export {format} out --out students/{format}")).exits(0);
    }
    let flag = if seed.is_multiple_of(2) { "json" } else { "verbose" };
    let ran = desk.run(&format!("test suite class/snoop --{flag}")).exits(1);
    desk.write("students/test", ran.stdout + &ran.stderr);
    #[cfg(all(target_os = "linux", feature = "serve"))]
    save_replies_of_server(&desk, seed);
    let leaks =
        desk.sh(&format!("find students -name '*{SECRET}*'; grep -rl {SECRET} students || true"));
    assert_eq!(leaks, "", "seed {seed}:\n{settings}");

    // The program does find markers: a public one is on its page, and the staff see a secret one.
    assert!(desk.read("students/feedback/snoop.html").contains("MARKpublic"), "seed {seed}");
    assert!(desk.read("out/results.json").contains(SECRET), "seed {seed}");
    let results = desk.results("out").submissions;
    let right = results.iter().find(|result| result.id == "right").unwrap();
    assert_eq!(right.score, right.max_score, "seed {seed}:\n{settings}");
    let idle = results.iter().find(|result| result.id == "idle").unwrap();
    assert_eq!(idle.score, 0.0, "seed {seed}:\n{settings}");
    assert!(results.iter().all(|result| result.pending == 0.0), "seed {seed}:\n{settings}");
    let at_home = desk.test("students/kit/pathgrade-kit class/right");
    assert_eq!(at_home.score, at_home.max_score, "seed {seed}:\n{settings}");
}

#[test]
#[ignore = "slow"]
fn no_marker_in_a_secret_file_reaches_students_and_right_work_keeps_every_point() {
    (0..SUITES).into_par_iter().for_each(check);
}
