//! The marking page's style sheet and scripts, which are built into the program.

use class::report::html::SHARED_STYLES;

use super::reply::{self, Reply};

/// The file called `name`.
pub fn find(name: &str) -> Option<Reply> {
    let script = match name {
        "marking.css" => {
            let style = SHARED_STYLES.concat() + include_str!("../templates/marking/marking.css");
            return Some(reply::asset("text/css; charset=utf-8", style));
        }
        "dialogs.js" => include_str!("../templates/marking/dialogs.js"),
        "dom.js" => include_str!("../templates/marking/dom.js"),
        "editor.js" => include_str!("../templates/marking/editor.js"),
        "lines.js" => include_str!("../templates/marking/lines.js"),
        "main.js" => include_str!("../templates/marking/main.js"),
        "server.js" => include_str!("../templates/marking/server.js"),
        "view.js" => include_str!("../templates/marking/view.js"),
        _ => return None,
    };
    Some(reply::asset("text/javascript; charset=utf-8", script.to_owned()))
}
