//! Seeded nonsense for the marking page's server, which the targets in `fuzz/` cannot start.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::marking_support::Server;
use crate::support::*;

const ACTIONS: &str =
    "item score finish save_item delete_item comment override deduct bonus confirm dismiss";
const FIELDS: &str = "person item part points text id reason name group";
const WORDS: [&str; 14] = [
    "",
    "Style",
    "Tests",
    "1",
    "-1",
    "1e308",
    "NaN",
    "0,5",
    "../../x",
    "\0",
    "é\u{202e}",
    "sum.c",
    "a.0",
    "<b>",
];

#[test]
#[ignore = "slow"]
fn no_request_breaks_the_server_or_the_marks() {
    let desk = Desk::with_sum("", "[[part]]\nname = 'Style'\npoints = 5\nmanual = true");
    desk.write("class/adds/sum.c", RIGHT_SUM);
    desk.run("batch sum class --out out --no-explain").exits(0);
    let server = Server::start(&desk, "out");
    let mut random = ChaCha8Rng::seed_from_u64(21);
    let actions: Vec<_> = ACTIONS.split(' ').collect();
    let tab = server.open("fuzzer", "adds");
    let mut accepted = 0;
    for _ in 0..400 {
        let view = server.post("view", json!({})).unwrap();
        let mut action = json!({ "do": actions.choose(&mut random) });
        for field in FIELDS.split(' ') {
            action[field] = json!(WORDS.choose(&mut random));
        }
        action["person"] = view["student"].clone();
        for flag in ["is_given", "adds"] {
            action[flag] = random.random_bool(0.5).into();
        }
        let [from, to] = [(); 2].map(|()| [0, 1, 2, u32::MAX][random.random_range(0..4)]);
        if random.random_bool(0.5) {
            action["lines"] = tab.lines(from, to);
        }
        let request = json!({
            "marker": WORDS.choose(&mut random), "student": view["student"],
            "seen": view["seen"], "versions": view["versions"], "action": action,
        });
        let reply: Result<Value, _> = server.post("view", json!({ "request": request }));
        accepted += usize::from(reply.is_ok());
        assert!(
            !reply.is_err_and(|why| why.is_empty() || why.contains("itself failed")),
            "{request}"
        );

        let folder = ["", "app/", "code/", "sources/", "sources/adds/", "similar/"]
            .choose(&mut random)
            .unwrap();
        let path = format!(
            "{folder}{}",
            ["%", "%ff", "%00", "..%2f", "sum.c", ""].choose(&mut random).unwrap()
        );
        assert!((200..500).contains(&server.get(&path).0), "{path}");
    }
    assert!(accepted > 40, "only {accepted} requests were valid");
    desk.run("export junit out --allow-pending").exits(0);
}
