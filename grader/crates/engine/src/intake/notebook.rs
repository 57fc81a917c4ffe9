//! Reads a Jupyter notebook as the code of its cells.

use serde::Deserialize;

use model::text::decode;
use model::{Tree, extension, join, parent, stem};

/// Under any other `%%` line, a cell is not Python.
const PYTHON_CELLS: [&str; 6] = ["time", "timeit", "capture", "writefile", "file", "prun"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default, with = "model::keys::Strings")]
    source: Vec<String>,
}

/// `files`, with a Python file in place of each notebook. One that cannot be read stays as it is.
pub fn with_notebooks_read(files: &Tree) -> Tree {
    let mut read = files.clone();
    for (path, bytes) in files.files().filter(|(path, _)| extension(path) == "ipynb") {
        let Ok(notebook) = serde_json::from_str::<Notebook>(&decode(bytes)) else { continue };
        let usual = join(parent(path), &format!("{}.py", stem(path)));
        read.remove(path);
        read.insert(
            if files.get(&usual).is_none() { usual } else { format!("{path}.py") },
            code(&notebook),
        );
    }
    read
}

fn code(notebook: &Notebook) -> String {
    let mut code = String::new();
    for (number, cell) in (1..).zip(&notebook.cells).filter(|(_, cell)| cell.cell_type == "code") {
        let text = cell.source.concat();
        let magic =
            text.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
        if magic.is_some_and(|name| !PYTHON_CELLS.contains(&name)) {
            continue;
        }
        code += &format!("# Cell {number}\n");
        for line in text.lines() {
            let rest = line.trim_start();
            let is_magic = rest.starts_with(['%', '!'])
                && rest.trim_start_matches(['%', '!']).starts_with(char::is_alphabetic);
            let indent = &line[..line.len() - rest.len()];
            code +=
                &if is_magic { format!("{indent}pass  # {rest}\n") } else { format!("{line}\n") };
        }
        code.push('\n');
    }
    code
}
