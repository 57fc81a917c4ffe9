// The comment editor. It saves as the marker types, and offers their earlier comments.
import { all, byId, dataOf, hasWords, setText } from "./dom.js";
import { choose, chosenLines, linesAt } from "./lines.js";
import { inTurn, post } from "./server.js";
import { act, shown } from "./view.js";

const PAUSE_MS = 400;
const MOST_OFFERED = 4;

const editor = byId("editor", HTMLFormElement);
const field = byId("comment", HTMLTextAreaElement);
const together = byId("together", HTMLInputElement);
const offers = byId("earlier", HTMLElement);

/** @typedef {{id: string, lines?: import("./lines.js").Lines, together?: boolean, sent: string, saves: number}} Draft */
/** @type {Draft | undefined} */
let draft;
/** @type {string[]} */
let earlier = [];
let timer = 0;

/** @returns {boolean} */
export function isEditing() {
  return draft !== undefined;
}

/** @returns {boolean} */
export function hasUnsavedText() {
  return draft !== undefined && draft.sent !== field.value;
}

/** Opens the editor on a note, or else on a new comment.
 * @param {HTMLElement | null} note */
export function openEditor(note) {
  const lines = note ? undefined : chosenLines();
  closeEditor();
  const { comment, text, students } = dataOf(note);
  const id = comment ?? `${Date.now().toString(16)}-${crypto.randomUUID().slice(0, 8)}`;
  draft = { id, lines, sent: text ?? "", saves: 0 };
  field.value = draft.sent;
  const place = note?.closest("#files .listing") ? note : lines && linesAt(lines).at(-1);
  if (place) place.after(editor);
  else byId("editor-home", HTMLElement).append(editor);

  const range = lines && (lines.first === lines.last ? `line ${lines.first}` : `lines ${lines.first} to ${lines.last}`);
  setText("editor-label", range ? `Comment on ${range}` : "Comment");
  const label = byId("together-label", HTMLElement);
  label.hidden = Boolean(place) || (shown?.alike ?? 0) < 2;
  all("span", label)[0].textContent = `Give it to all ${shown?.alike} who fail in this way`;
  together.checked = Number(students) > 1;
  editor.hidden = false;
  hideEditedNote();
  field.focus();
  offerEarlier();
  post("comments", {}).then((texts) => {
    earlier = /** @type {string[]} */ (texts);
    offerEarlier();
  }, () => {});
}

/** Saves and closes. If that fails, the editor comes back with its text. */
export function closeEditor() {
  if (!draft) return;
  const closed = draft;
  const text = field.value;
  if (hasUnsavedText()) {
    save().then((isSaved) => {
      if (isSaved || draft) return;
      draft = closed;
      field.value = text;
      editor.hidden = false;
    });
  }
  draft = undefined;
  if (editor.contains(document.activeElement)) byId("files", HTMLElement).focus({ preventScroll: true });
  editor.hidden = true;
  choose(undefined);
  hideEditedNote();
}

/** @returns {Promise<boolean>} */
async function save() {
  clearTimeout(timer);
  const own = draft;
  if (!own) return true;
  own.sent = field.value;
  const action = { do: "comment", id: own.id, text: own.sent, lines: own.lines, together: own.together };
  const isSaved = await inTurn(() => act(action, { continues: own.saves > 0 }));
  if (isSaved) own.saves += 1;
  else own.sent = "";
  hideEditedNote();
  return isSaved;
}

function hideEditedNote() {
  for (const note of all("[data-comment]")) note.hidden = note.dataset.comment === draft?.id;
}

function offerEarlier() {
  if (offers.contains(document.activeElement)) return;
  const texts = earlier.filter((text) => text !== field.value.trim() && hasWords(text, field.value));
  offers.replaceChildren();
  for (const text of texts.slice(0, MOST_OFFERED)) {
    const offer = Object.assign(document.createElement("button"), { type: "button", textContent: text });
    offer.addEventListener("click", () => {
      field.value = text;
      closeEditor();
    });
    offers.append(offer);
  }
}

field.addEventListener("input", () => {
  setText("status", "Typing…");
  offerEarlier();
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE_MS);
});
together.addEventListener("change", () => {
  if (draft) draft.together = together.checked;
  save();
});
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  closeEditor();
});
editor.addEventListener("keydown", (event) => {
  if (event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey))) closeEditor();
});
document.addEventListener("notes", hideEditedNote);
