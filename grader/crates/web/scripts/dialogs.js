// The dialogs: rarer actions, a case in full, and the list of students.
import { all, byId, setText } from "./dom.js";
import { drafts, showStatus, unsaved } from "./outbox.js";
import { hasWholeWords, hasWords } from "./search.js";
import { post, postUntilAnswered } from "./server.js";
import { hidesNames, who } from "./site.js";
import { act, context, scope, shown, stay } from "./view.js";

/** The dialog that is open. It stays with its student, even if the page behind it goes Back.
 * @type {{form: HTMLFormElement | null, seen?: import("./outbox.js").Context, slot: string, adds: boolean, unchanged: string} | undefined} */
let current;
let listed = Promise.resolve();

/** @param {HTMLFormElement | null} form
 * @returns {string} */
function fieldsOf(form) {
  return form?.dataset.do ? JSON.stringify([...new FormData(form)]) : "";
}

/** Opens a dialog, with `values` in the fields of those names.
 * @param {string} id
 * @param {Record<string, unknown>} values
 * @param {import("./outbox.js").Job} [refused] the job that they are from */
export function openDialog(id, values = {}, refused = undefined) {
  const dialog = byId(id, HTMLDialogElement);
  const form = dialog.querySelector("form");
  if (form?.dataset.do) stay();
  form?.reset();
  setBusy(form, false);
  for (const field of all("input[name], textarea[name]", dialog)) {
    Object.assign(field, { value: values[field.getAttribute("name") ?? ""] ?? "" });
  }
  for (const menu of dialog.querySelectorAll("select")) menu.value = String(values[menu.name] ?? menu.value);
  for (const error of all(".error", dialog)) error.textContent = refused?.why ?? "";
  for (const button of all(".danger", dialog)) button.hidden = !values.item;
  const isEdit = Boolean(values.item || (values.name && !values.adds));
  // Under another name it would be a second deduction.
  for (const name of all("[name=name]", dialog)) name.toggleAttribute("readonly", isEdit);
  const seen = refused?.request ?? context(isEdit);
  for (const whose of all(".whose", dialog)) whose.textContent = `for ${seen?.title}`;
  current = { form, seen, slot: refused?.slot ?? crypto.randomUUID(), adds: Boolean(values.adds), unchanged: fieldsOf(form) };
  dialog.showModal();
  if (isEdit && values.name) form?.points.select();
}

/** @returns {boolean} */
function hasTyping() {
  return current !== undefined && fieldsOf(current.form) !== current.unchanged;
}

/** Asks first, if that would lose some typing.
 * @returns {boolean} whether it closed */
export function closeDialog() {
  if (hasTyping() && !confirm("Discard what you typed?")) return false;
  current = undefined;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showStatus();
  return true;
}

/** @param {HTMLFormElement | null} form
 * @param {boolean} isBusy */
function setBusy(form, isBusy) {
  if (!form) return;
  form.ariaBusy = isBusy ? "true" : null;
  for (const error of all(".error", form)) Object.assign(error, { textContent: isBusy ? "Saving…" : "" }).classList.toggle("quiet", isBusy);
}

/** @param {string} name */
export async function showCase(name) {
  setText("case-title", name);
  setText("case-text", "Running…");
  openDialog("case");
  const text = await post("case", { student: shown?.student, name, hides_names: hidesNames }).catch((error) => error.message);
  if (byId("case-title", HTMLElement).textContent === name) setText("case-text", String(text));
}

/** Opens a copy of a file, at `line`. It opens at once, so that no typing is taken for keys.
 * @param {string | undefined} person
 * @param {string | undefined} file
 * @param {number} line */
export async function openPatch(person, file, line) {
  openDialog("patch", { person, file });
  const own = current;
  const code = /** @type {HTMLTextAreaElement} */ (all("#patch textarea")[0]);
  setBusy(code.form, true);
  all("#patch .error")[0].textContent = "Loading…";
  /** @type {string | Error} */
  const text = await postUntilAnswered("source", () => ({ student: person, name: file, hides_names: hidesNames })).catch((error) => error);
  if (!own || own !== current) return;
  if (text instanceof Error) {
    all("#patch .error")[0].textContent = text.message;
    return;
  }
  setBusy(code.form, false);
  code.value = text;
  own.unchanged = fieldsOf(own.form);
  const lines = text.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  code.setSelectionRange(end, end);
  code.scrollTop = (code.scrollHeight * line) / lines.length - code.clientHeight / 2;
}

export function openList() {
  const students = byId("students", HTMLElement);
  students.textContent = "Loading…";
  openDialog("list");
  listed = postUntilAnswered("list", () => ({ ...who(), scope: scope() })).then((html) => {
    students.innerHTML = html;
    filterList();
  });
}

function filterList() {
  const wanted = byId("find", HTMLInputElement).value;
  for (const row of all("#students li")) {
    const [name, , state] = all("button > span", row).map((cell) => cell.textContent);
    const words = `${name} ${state} ${row.dataset.words}`;
    row.hidden = !hasWords(words, wanted);
    // "Ann" must lead to Ann, and not to Joanna.
    row.classList.toggle("likeliest", !row.hidden && hasWholeWords(words, wanted));
  }
}

/** @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  const own = current;
  if (!own?.form || own.form.ariaBusy) return;
  const fields = Object.fromEntries(new FormData(own.form));
  const action = { ...fields, do: event.submitter?.dataset.do ?? own.form.dataset.do ?? "", adds: own.adds, hides_names: hidesNames };
  const typed = ["name", "reason", "points", "days", "text"].flatMap((name) => fields[name] || []).join(", ");
  // The reason for a refusal has told the marker of any deduction that another has just taken.
  if (own.adds && unsaved(own.slot) && own.seen?.student === shown?.student) own.seen = context(true);
  own.unchanged = fieldsOf(own.form);
  setBusy(own.form, true);
  const isSaved = await act(own.seen, action, { slot: own.slot, typed });
  if (own !== current) return;
  setBusy(own.form, false);
  if (isSaved) closeDialog();
  else all(".error", own.form)[0].textContent = unsaved(own.slot)?.why ?? "";
}

drafts.push(hasTyping);
byId("find", HTMLInputElement).addEventListener("input", filterList);
byId("search", HTMLFormElement).addEventListener("submit", async (event) => {
  event.preventDefault();
  await listed;
  (all("#list[open] .likeliest button")[0] ?? all("#list[open] li:not([hidden]) button")[0])?.click();
});
for (const form of document.forms) {
  if (!form.dataset.do) continue;
  form.addEventListener("submit", submit);
  form.addEventListener("beforeinput", (event) => form.ariaBusy && event.preventDefault());
}
for (const dialog of document.querySelectorAll("dialog")) {
  // A browser lets a page refuse only the first `cancel`, so the key itself is taken.
  for (const kind of ["keydown", "cancel"]) {
    dialog.addEventListener(kind, (event) => {
      if (event instanceof KeyboardEvent && (event.key !== "Escape" || event.isComposing)) return;
      event.preventDefault();
      closeDialog();
    });
  }
}
