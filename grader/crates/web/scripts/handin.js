// Gathers the files that are dropped on the page or chosen, and hands them in.

import { send } from "./course.js";
import { all, byId, setText } from "./dom.js";

/** Folders that tools fill, which would count against the server's limits, and where tools keep passwords. */
const SKIPPED = new Set(
  ".git .svn .vs .vscode .idea .venv site-packages __pycache__ node_modules pathgrade-kit .ssh .env .config .gnupg .aws .netrc".split(" "),
);
const MOST_NAMES_SHOWN = 12;

const form = byId("hand-in", HTMLFormElement);
const [mostBytes, mostFiles] = [Number(form.dataset.bytes), Number(form.dataset.files)];

/** By path. A folder has no file.
 * @type {Map<string, File | null>} */
let chosen = new Map();
/** An upload that is sent again has the same id, and is taken only once. */
let id = "";

/** The file or folder, inside any that holds them all, that has the most by this measure.
 * @param {Map<string, File | null>} files
 * @param {(file: File | null) => number} measure */
function largest(files, measure) {
  const depth = new Set([...files.keys()].map((path) => path.split("/")[0])).size > 1 ? 1 : 2;
  const sums = new Map();
  for (const [path, file] of files) {
    const top = path.split("/", depth).join("/");
    sums.set(top, (sums.get(top) ?? 0) + measure(file));
  }
  return [...sums].sort((a, b) => b[1] - a[1])[0][0];
}

/** Loose files are added to each other. A folder is all of the work.
 * @param {Map<string, File | null>} files */
function add(files) {
  const both = new Map([...chosen, ...files]);
  choose([...both.keys()].some((path) => path.includes("/")) ? files : both);
}

/** @param {Map<string, File | null>} files */
function choose(files) {
  const names = [...files].filter(([, file]) => file).map(([path]) => path);
  const bytes = [...files.values()].reduce((sum, file) => sum + (file?.size ?? 0), 0);
  let problem = "";
  if (files.size > mostFiles) problem = `That is more than ${mostFiles} files and folders. Leave out ${largest(files, () => 1)}.`;
  if (bytes > mostBytes) problem = `That is more than ${mostBytes >> 20} MiB. Leave out ${largest(files, (file) => file?.size ?? 0)}.`;
  chosen = problem || names.length === 0 ? new Map() : files;
  id = crypto.randomUUID();
  const more = names.length > MOST_NAMES_SHOWN ? ` and ${names.length - MOST_NAMES_SHOWN} more` : "";
  setText("chosen", chosen.size ? `Not handed in yet: ${names.slice(0, MOST_NAMES_SHOWN).join(", ")}${more}. Press “Hand in”.` : "");
  all(".error", form)[0].textContent = problem;
  for (const button of form.querySelectorAll("button")) button.disabled = chosen.size === 0;
}

/** Adds what was dropped, with all that is inside it.
 * @param {FileSystemEntry} entry
 * @param {Map<string, File | null>} files */
async function gather(entry, files) {
  if (SKIPPED.has(entry.name) || files.size > mostFiles) return;
  const path = entry.fullPath.replace(/^\//, "");
  if (entry.isFile) {
    files.set(path, await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject)));
    return;
  }
  files.set(path, null);
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A reader gives a folder's entries a few at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return;
    for (const child of some) await gather(child, files);
  }
}

for (const input of form.querySelectorAll("input")) {
  if (input.type !== "file") continue;
  input.addEventListener("change", () => {
    /** @type {[string, File][]} */
    const files = [...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);
    add(new Map(files.filter(([path]) => !path.split("/").some((name) => SKIPPED.has(name)))));
    // The same file may be chosen again, once it is edited.
    input.value = "";
  });
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  // What was dropped can be read only until the first wait.
  const items = [...(event.dataTransfer?.items ?? [])].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = new Map();
  for (const { entry, file } of items) {
    if (entry) await gather(entry, files);
    else if (file) files.set(file.name, file);
  }
  if (files.size > 0) add(files);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy || chosen.size === 0) return;
  const fields = new FormData(form);
  fields.set("id", id);
  try {
    for (const [path, file] of chosen) {
      fields.append(file ? "path" : "folder", path);
      // A browser cannot read a file that was edited after it was chosen. This finds that out.
      if (file) fields.append("file", new Blob([await file.arrayBuffer()]));
    }
  } catch {
    choose(new Map());
    all(".error", form)[0].textContent = "A file has changed since you chose it, so nothing was handed in. Choose your files again.";
    return;
  }
  if (await send(form, form.action, fields)) form.reset();
});
form.addEventListener("reset", () => choose(new Map()));

addEventListener("beforeunload", (event) => chosen.size > 0 && event.preventDefault());
