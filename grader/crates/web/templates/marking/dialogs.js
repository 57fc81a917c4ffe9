// The dialogs: rarer actions, a case in full, and the list of students.
import { all, byId, hasWords, setText } from "./dom.js";
import { inTurn, post } from "./server.js";
import { act, settings, shown } from "./view.js";

/** Opens a dialog, with `values` in the fields of those names.
 * @param {string} id
 * @param {Record<string, string | undefined>} values */
export function openDialog(id, values = {}) {
  const dialog = byId(id, HTMLDialogElement);
  dialog.querySelector("form")?.reset();
  for (const field of all("input[name], textarea[name]", dialog)) {
    Object.assign(field, { value: values[field.getAttribute("name") ?? ""] ?? "" });
  }
  for (const menu of dialog.querySelectorAll("select")) menu.value = values[menu.name] ?? menu.value;
  for (const error of all(".error", dialog)) error.textContent = "";
  for (const button of all(".danger", dialog)) button.hidden = !values.item;
  dialog.showModal();
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {string} name */
export async function showCase(name) {
  setText("case-title", name);
  setText("case-text", "Running…");
  openDialog("case");
  const text = await post("case", { student: shown?.student, name }).catch((error) => error.message);
  if (byId("case-title", HTMLElement).textContent === name) setText("case-text", String(text));
}

/** Opens a copy of a file, at `line`.
 * @param {string | undefined} person
 * @param {string | undefined} file
 * @param {number} line */
export async function openPatch(person, file, line) {
  const text = String(await post("source", { student: person, name: file }));
  openDialog("patch", { person, file, text });
  const code = /** @type {HTMLTextAreaElement} */ (all("#patch textarea")[0]);
  const lines = text.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  code.setSelectionRange(end, end);
  code.scrollTop = (code.scrollHeight * line) / lines.length - code.clientHeight / 2;
}

export function openList() {
  byId("students", HTMLElement).replaceChildren();
  openDialog("list");
  inTurn(async () => {
    byId("students", HTMLElement).innerHTML = String(await post("list", settings()));
    filterList();
  });
}

function filterList() {
  const wanted = byId("find", HTMLInputElement).value;
  for (const row of all("#students li")) row.hidden = !hasWords(row.textContent ?? "", wanted);
}

byId("find", HTMLInputElement).addEventListener("input", filterList);
byId("search", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => all("#students li:not([hidden]) button")[0]?.click());
});

for (const form of document.forms) {
  if (!form.dataset.do) continue;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const action = { ...Object.fromEntries(new FormData(form)), do: event.submitter?.dataset.do ?? form.dataset.do };
    // A regrade takes a while, and must not be sent twice.
    form.inert = true;
    const isSaved = await inTurn(() => act(action));
    form.inert = false;
    if (isSaved) closeDialogs();
    else event.submitter?.focus();
  });
}
