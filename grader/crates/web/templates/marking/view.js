// Shows one student, and sends what the marker does. The server writes and escapes all the HTML.
import { all, byId, setText } from "./dom.js";
import { placeNotes } from "./lines.js";
import { post } from "./server.js";

/** @typedef {object} View
 * @property {string} student
 * @property {string} title
 * @property {number} left
 * @property {number} total
 * @property {number} alike
 * @property {string[]} seen
 * @property {Record<string, string>} versions
 * @property {string} files_key
 * @property {string | null} files
 * @property {string} notes
 * @property {string} marks
 * @property {string} facts */

/** @type {View | undefined} */
export let shown;
/** @type {string[]} */
const pdfAddresses = [];

/** @returns {{part: string | null, hides_names: boolean, files_key: string}} */
export function settings() {
  const part = byId("part", HTMLSelectElement).value || null;
  return { part, hides_names: byId("hide", HTMLInputElement).checked, files_key: shown?.files_key ?? "" };
}

/** @param {string} step
 * @param {string} student */
export async function go(step, student = shown?.student ?? "") {
  show(/** @type {View} */ (await post("view", { student, step, settings: settings() })));
}

/** Saves an action, and then takes a step.
 * @param {object} action
 * @param {{step?: string, continues?: boolean}} options */
export async function act(action, { step = "stay", continues = false } = {}) {
  if (!shown) return;
  const { student, seen, versions } = shown;
  const request = { marker: byId("marker", HTMLInputElement).value, student, seen, versions, continues, action };
  setText("status", "Saving…");
  show(/** @type {View} */ (await post("view", { student, step, settings: settings(), request })));
  setText("status", "Saved");
  setText("alert", "");
}

/** @param {View} view */
function show(view) {
  const isSameStudent = view.student === shown?.student;
  if (view.files !== null) showFiles(view.files);
  if (view.files !== null || view.notes !== shown?.notes) placeNotes(view.notes);
  if (!isSameStudent || view.marks !== shown?.marks) replace("marks", view.marks, isSameStudent);
  if (!isSameStudent || view.facts !== shown?.facts) replace("facts", view.facts, isSameStudent);
  setText("title", view.title);
  setText("left", view.left > 0 ? `${view.left} of ${view.total} left` : `All ${view.total} marked`);
  byId("progress", HTMLProgressElement).value = 1 - view.left / view.total;
  shown = view;
  if (!isSameStudent) {
    history.replaceState(null, "", `#${view.student}`);
    setText("spoken", view.title);
    byId("marks", HTMLElement).parentElement?.scrollTo(0, 0);
    document.dispatchEvent(new Event("student"));
  }
}

/** @param {string} html */
function showFiles(html) {
  const files = byId("files", HTMLElement);
  const editor = byId("editor", HTMLFormElement);
  if (files.contains(editor)) byId("editor-home", HTMLElement).append(editor);
  files.innerHTML = html;
  files.scrollTo(0, 0);
  // The keys that scroll then move the code.
  if (document.activeElement === document.body) files.focus({ preventScroll: true });
  for (const address of pdfAddresses.splice(0)) URL.revokeObjectURL(address);
  for (const frame of files.querySelectorAll("iframe")) showPdf(frame);
}

/** The type is ours, so a file that only has the name of a PDF is never run as a page.
 * @param {HTMLIFrameElement} frame */
async function showPdf(frame) {
  const bytes = await (await fetch(frame.dataset.pdf ?? "")).arrayBuffer();
  frame.src = URL.createObjectURL(new Blob([bytes], { type: "application/pdf" }));
  pdfAddresses.push(frame.src);
}

/** Replaces a piece of the panel, and keeps the focus, any typing, and what was unfolded.
 * @param {string} id
 * @param {string} html
 * @param {boolean} isSameStudent */
function replace(id, html, isSameStudent) {
  const piece = byId(id, HTMLElement);
  const focused = piece.contains(document.activeElement) ? document.activeElement : null;
  const unfolded = isSameStudent ? all("details[open]", piece).map((details) => details.id) : [];
  const typed = focused instanceof HTMLInputElement && focused.value !== focused.defaultValue ? focused.value : null;
  // A field that leaves the page while it has the focus would otherwise be saved once more.
  piece.inert = true;
  piece.innerHTML = html;
  piece.inert = false;
  for (const name of unfolded) document.getElementById(name)?.setAttribute("open", "");
  if (!focused) return;
  const again = document.getElementById(focused.id) ?? byId("files", HTMLElement);
  again.focus({ preventScroll: true });
  if (!(again instanceof HTMLInputElement)) return;
  if (typed === null || !isSameStudent) again.select();
  else again.value = typed;
}
