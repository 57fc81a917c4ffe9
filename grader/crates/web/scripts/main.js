// Binds the marking page's keys and buttons to what they do.
import { closeDialog, openDialog, openList, openPatch, showCase } from "./dialogs.js";
import { all, byId, dataOf, setText } from "./dom.js";
import { closeEditor, openEditor, removeComment, reopenEditor } from "./editor.js";
import { choose, linesAt, moveChoice, showLines } from "./lines.js";
import { finish, focusScore, pressItem, saveScore } from "./marks.js";
import { hasUnsaved, waiting } from "./outbox.js";
import { isAway } from "./server.js";
import { leaving } from "./site.js";
import { listRefusals } from "./tray.js";
import { act, context, followAddress, go, shown, startShowing } from "./view.js";

const files = byId("files", HTMLElement);

/** Whether each student opens at their write-up. */
let readsWriteUps = false;
let usesMouse = false;

/** Whatever is being typed is sent first, since it was entered first. */
function saveTyping() {
  saveScore();
  closeEditor();
}

/** @param {string} step
 * @param {{student?: string, reopens?: boolean}} more
 * @returns {Promise<boolean>} */
function leave(step, more = {}) {
  saveTyping();
  choose(undefined);
  return go({ step, ...more });
}

/** @param {HTMLElement | null | undefined} file */
function jumpTo(file) {
  file?.setAttribute("open", "");
  file?.scrollIntoView();
}

/** @typedef {Record<string, (button: HTMLElement) => void>} Commands */

/** Those that mark. Any typing is saved before them.
 * @type {Commands} */
const MARKING = {
  finish,
  undo: () => act(context(), { do: "undo" }, { move: { step: "stay" } }),
  item: (button) => pressItem(button, true),
  comment: () => openEditor(null),
  edit: (button) => openEditor(button.closest(".note")),
  uncomment: removeComment,
  open: (button) => openDialog(button.dataset.dialog ?? "", dataOf(button)),
  patch: (button) => {
    const { person, file } = dataOf(button);
    const line = all(".chosen", button.parentElement ?? button)[0] ?? all(".here", button.parentElement ?? button)[0];
    openPatch(person, file, Number(line?.dataset.line ?? 1));
  },
};

/** @type {Commands} */
const LOOKING = {
  previous: () => leave("previous"),
  next: () => leave("next"),
  unmarked: () => leave("next_unmarked"),
  reopen: () => leave("stay", { reopens: true }),
  go: (button) => closeDialog() && leave("stay", { student: button.dataset.student }),
  case: (button) => showCase(button.dataset.name ?? ""),
  jump: (button) => jumpTo(document.getElementById(button.dataset.anchor ?? "")),
  raw: (button) => showLines(button, Boolean(button.closest(".file")?.querySelector(".listing[hidden]"))),
  line: ({ dataset: { file, line } }) => {
    const [found] = linesAt({ file, first: line, last: line });
    choose(found);
    found?.scrollIntoView({ block: "center" });
  },
  list: openList,
  help: () => openDialog("help"),
  close: closeDialog,
};

/** @param {string} command
 * @param {HTMLElement} button */
function run(command, button) {
  if (!Object.hasOwn(MARKING, command)) return LOOKING[command](button);
  saveTyping();
  if (shown) MARKING[command](button);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ...Object.fromEntries(
    Object.entries({ f: "finish", n: "unmarked", j: "next", k: "previous", s: "list", u: "undo", c: "comment", "?": "help" }).map(
      ([key, command]) => [key, () => run(command, files)],
    ),
  ),
  l: () => moveChoice(0, false),
  i: () => all("#marks button[id^=new-]")[0]?.click(),
  b: () => document.getElementById("open-bonus")?.click(),
  d: () => document.getElementById("open-deduct")?.click(),
  p: focusScore,
  w: () => {
    readsWriteUps = !readsWriteUps;
    jumpTo(all(readsWriteUps ? "[id^=write-up]" : ".file")[0]);
  },
};

/** With Caps Lock, another alphabet, or digits that need Shift, a key still does what its place says.
 * @param {KeyboardEvent} event
 * @returns {string} */
function keyOf({ key, code, shiftKey }) {
  if (key.length > 1 || shiftKey) return key;
  const goesByPlace = /^Digit/.test(code) || (/^Key/.test(code) && /\P{Script=Latin}/u.test(key) && /\p{L}/u.test(key));
  return (goesByPlace ? code.slice(-1) : key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  const [key, target] = [keyOf(event), event.target];
  usesMouse = false;
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(".score") && (key === "Enter" || key === "Escape")) files.focus({ preventScroll: true });
  if (event.repeat && target.matches("button")) return void (key === "Enter" && event.preventDefault());
  if (target.closest("dialog, #editor, select, input:not([type=checkbox])") || document.querySelector("dialog[open]")) return;
  if (key === "Escape") choose(undefined);
  else if (/^Arrow(Up|Down)$/.test(key) && target.matches(".listing")) moveChoice(key === "ArrowUp" ? -1 : 1, event.shiftKey);
  else if (!byId("shortcuts", HTMLInputElement).checked || event.repeat) return;
  else if (/^[1-9]$/.test(key) || Object.hasOwn(KEYS, key)) pressKey(key);
  else return;
  event.preventDefault();
});

/** @param {string} key */
function pressKey(key) {
  setText("alert", "");
  if (Object.hasOwn(KEYS, key)) return KEYS[key]();
  saveTyping();
  pressItem(all(`#marks [aria-keyshortcuts="${key}"]`)[0], false);
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLElement)) return;
  // Only a line's number is outside its code.
  if (event.target.matches("#files .line")) return choose(event.target, event.shiftKey);
  const button = event.target.closest("button");
  const { command, do: action } = button?.dataset ?? {};
  if (!button || (!command && (!action || button.form))) return;
  // After a click, Space scrolls the code. It must not press the button again.
  if (event.detail > 0 && !button.closest("dialog")) files.focus({ preventScroll: true });
  // The second click of a double click may land on another button, or on another student.
  if (event.detail > 1 && command !== "next" && command !== "previous") return;
  setText("alert", "");
  if (command) return run(command, button);
  saveTyping();
  act(context(true), { ...button.dataset, do: action ?? "" }, { slot: JSON.stringify(button.dataset) });
});

listRefusals(async (job) => {
  const action = job.request?.action;
  const dialog = all("dialog").find((it) => it.querySelector(`form[data-do=${action?.do}]`));
  if (dialog) return openDialog(dialog.id, action, job);
  await leave("stay", { student: job.request?.student });
  if (shown?.student !== job.request?.student) return;
  if (action?.do === "comment") reopenEditor(job);
  if (action?.do === "score") focusScore();
});

document.addEventListener("opened", () => {
  if (readsWriteUps && all("#marks .part").length === 1) jumpTo(all("[id^=write-up]")[0]);
  else readsWriteUps = false;
});

leaving.settle = async () => {
  saveTyping();
  while (waiting.length > 0 && !isAway()) await new Promise((resolve) => setTimeout(resolve, 20));
};
document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || link.hasAttribute("download") || event.ctrlKey || event.metaKey || event.shiftKey || !hasUnsaved()) return;
  event.preventDefault();
  await leaving.settle();
  location.assign(link.href);
});
addEventListener("beforeunload", (event) => {
  saveScore();
  if (hasUnsaved()) event.preventDefault();
});
// What is in the outbox outlasts the page.
addEventListener("pagehide", saveTyping);
addEventListener("popstate", () => {
  saveTyping();
  followAddress();
});
document.addEventListener("marker", () => shown && leave("stay", { reopens: true }));
document.addEventListener("pointerdown", () => {
  usesMouse = true;
});
for (const id of ["part", "whose"]) {
  byId(id, HTMLSelectElement).addEventListener("change", () => {
    // The next key is a mark, and not a search of the menu.
    if (usesMouse) files.focus({ preventScroll: true });
    leave("stay", { reopens: true });
  });
}
for (const id of ["shortcuts", "wide-tabs"]) {
  const box = byId(id, HTMLInputElement);
  box.checked = JSON.parse(localStorage.getItem(id) ?? "null") ?? box.checked;
  box.addEventListener("change", () => localStorage.setItem(id, String(box.checked)));
}
startShowing();
