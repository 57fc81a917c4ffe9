// The comment editor. It saves as the marker types, and offers their earlier comments.
import { all, byId, dataOf, setText } from "./dom.js";
import { choose, chosenLines, linesAt } from "./lines.js";
import { drafts, unsaved } from "./outbox.js";
import { hasWords } from "./search.js";
import { post } from "./server.js";
import { act, context, shown, stay } from "./view.js";

const PAUSE_MS = 400;
const MOST_OFFERED = 4;

const editor = byId("editor", HTMLFormElement);
const field = byId("comment", HTMLTextAreaElement);
const together = byId("together", HTMLInputElement);
const offers = byId("earlier", HTMLElement);

/** @typedef {object} Draft
 * @property {string} id
 * @property {import("./outbox.js").Context | undefined} seen
 * @property {import("./lines.js").Lines} [lines]
 * @property {boolean} [together]
 * @property {string} sent
 * @property {boolean} [continues] */

/** @type {Draft | undefined} */
let draft;
/** @type {string[]} */
let earlier = [];
let timer = 0;

/** Opens the editor on a note, or else on a new comment.
 * @param {HTMLElement | null} note */
export function openEditor(note) {
  const lines = note ? undefined : chosenLines();
  const { comment, text, students } = dataOf(note);
  closeEditor();
  const id = comment ?? `${Date.now().toString(16)}-${crypto.randomUUID().slice(0, 8)}`;
  const place = note?.closest("#files .listing") ? note : lines && linesAt(lines).at(-1);
  show({ id, seen: context(true), lines, sent: unsaved(id)?.typed ?? text ?? "" }, place);
  const range = lines && (lines.first === lines.last ? ` on line ${lines.first}` : ` on lines ${lines.first} to ${lines.last}`);
  setText("editor-label", Number(students) > 1 ? `This changes it for all ${students} who have it` : `Comment${range ?? ""}`);
  byId("together-label", HTMLElement).hidden = Boolean(place) || Number(students) > 1 || (shown?.alike ?? 0) < 2;
}

/** Opens the editor on a comment that was refused.
 * @param {import("./outbox.js").Job} job */
export function reopenEditor({ request, slot = "", typed = "" }) {
  closeEditor();
  const { lines, together } = /** @type {Partial<Draft>} */ (request?.action ?? {});
  show({ id: slot, seen: request, lines, together, sent: typed }, lines && linesAt(lines).at(-1));
  setText("editor-label", "Comment");
  byId("together-label", HTMLElement).hidden = !together;
}

/** @param {Draft} opened
 * @param {HTMLElement | null | undefined} place */
function show(opened, place) {
  stay();
  draft = opened;
  field.value = opened.sent;
  if (place) place.after(editor);
  else byId("editor-home", HTMLElement).append(editor);
  all("#together-label span")[0].textContent = `Give it to all ${shown?.alike} who fail in this way`;
  together.checked = Boolean(opened.together);
  editor.hidden = false;
  showState();
  field.focus();
  offerEarlier();
  post("comments", {}).then((texts) => {
    earlier = texts;
    offerEarlier();
  }, () => {});
}

/** Saves and closes. An empty comment is taken from this student. */
export function closeEditor() {
  if (!draft) return;
  if (draft.sent !== field.value) save();
  draft = undefined;
  if (editor.contains(document.activeElement)) byId("files", HTMLElement).focus({ preventScroll: true });
  editor.hidden = true;
  showState();
}

/** Takes a comment from this student, and from nobody else who has it.
 * @param {HTMLElement} button */
export function removeComment(button) {
  const id = dataOf(button).comment;
  act(context(true), { do: "comment", id, text: "" }, { slot: id });
}

function save() {
  clearTimeout(timer);
  if (!draft) return;
  const { id, seen, lines, together, continues } = draft;
  Object.assign(draft, { sent: field.value, continues: true });
  act(seen, { do: "comment", id, text: field.value, lines, together }, { slot: id, typed: field.value, continues });
}

/** The editor stands in for its note, and has the reason if its text was refused. */
function showState() {
  for (const note of all("[data-comment]")) note.hidden = note.dataset.comment === draft?.id;
  all(".error", editor)[0].textContent = (draft && unsaved(draft.id)?.why) ?? "";
}

function offerEarlier() {
  if (offers.contains(document.activeElement)) return;
  const texts = earlier.filter((text) => text !== field.value.trim() && hasWords(text, field.value));
  offers.replaceChildren();
  for (const text of texts.slice(0, MOST_OFFERED)) {
    const offer = Object.assign(document.createElement("button"), { type: "button", textContent: text });
    offer.addEventListener("click", () => {
      field.value = text;
      editor.requestSubmit();
    });
    offers.append(offer);
  }
}

drafts.push(() => draft !== undefined && draft.sent !== field.value);
field.addEventListener("input", () => {
  offerEarlier();
  clearTimeout(timer);
  // A comment that is emptied is most often about to be typed again.
  if (field.value.trim()) timer = setTimeout(save, PAUSE_MS);
});
together.addEventListener("change", () => {
  if (draft) draft.together = together.checked;
  if (field.value.trim()) save();
  // Or the rest of the comment would go nowhere.
  field.focus();
});
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  closeEditor();
  choose(undefined);
});
editor.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey))) editor.requestSubmit();
  else if (event.key === "Tab" && !event.shiftKey && event.target === field && offers.firstElementChild instanceof HTMLElement) offers.firstElementChild.focus();
  else return;
  event.preventDefault();
  event.stopPropagation();
});
document.addEventListener("notes", showState);
document.addEventListener("closing", closeEditor);
