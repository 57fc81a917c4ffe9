// Binds the keys and the buttons to what they do.
import { closeDialogs, openDialog, openList, openPatch, showCase } from "./dialogs.js";
import { all, byId, dataOf } from "./dom.js";
import { closeEditor, hasUnsavedText, isEditing, openEditor } from "./editor.js";
import { choose, chosenLines, linesAt, moveChoice } from "./lines.js";
import { inTurn, isBusy } from "./server.js";
import { act, go, settings } from "./view.js";

const POLL_MS = 4000;

/** Whether each student opens at their write-up. */
let readsWriteUps = false;

/** Leaves the student, after saving any comment.
 * @param {() => Promise<void>} step */
function leave(step) {
  closeEditor();
  closeDialogs();
  choose(undefined);
  inTurn(step);
}

/** The button is looked for only in its turn, because the student may change before then.
 * @param {() => HTMLElement | undefined} findButton */
function toggle(findButton) {
  const lines = chosenLines();
  closeEditor();
  choose(undefined);
  inTurn(async () => {
    const button = findButton();
    if (button) await act({ ...dataOf(button), do: "toggle", lines });
  });
}

/** @param {HTMLElement | null | undefined} file */
function jumpTo(file) {
  file?.setAttribute("open", "");
  file?.scrollIntoView();
}

/** @type {Record<string, (button: HTMLElement) => void>} */
const COMMANDS = {
  previous: () => leave(() => go("previous")),
  next: () => leave(() => go("next")),
  unmarked: () => leave(() => go("next_unmarked")),
  go: (button) => leave(() => go("stay", button.dataset.student)),
  finish: () => leave(() => act({ do: "finish", part: settings().part }, { step: "next_unmarked" })),
  undo: () => leave(() => act({ do: "undo" })),
  toggle: (button) => toggle(() => button),
  comment: () => openEditor(null),
  edit: (button) => openEditor(button.closest(".note")),
  item: (button) => openDialog("item", dataOf(button)),
  open: (button) => openDialog(button.dataset.dialog ?? "", { ...button.dataset }),
  case: (button) => showCase(button.dataset.name ?? ""),
  patch: (button) => {
    const { person, file } = dataOf(button);
    const line = all(".chosen", button.parentElement ?? button)[0] ?? all(".here", button.parentElement ?? button)[0];
    inTurn(() => openPatch(person, file, Number(line?.dataset.line ?? 1)));
  },
  jump: (button) => jumpTo(document.getElementById(button.dataset.anchor ?? "")),
  line: ({ dataset: { file, line } }) => {
    const [found] = linesAt({ file, first: line, last: line });
    found?.scrollIntoView({ block: "center" });
    choose(found);
  },
  list: openList,
  help: () => openDialog("help"),
  close: closeDialogs,
};

/** @type {Record<string, (button: HTMLElement) => void>} */
const KEYS = {
  f: COMMANDS.finish,
  n: COMMANDS.unmarked,
  j: COMMANDS.next,
  k: COMMANDS.previous,
  s: COMMANDS.list,
  u: COMMANDS.undo,
  c: COMMANDS.comment,
  "?": COMMANDS.help,
  l: () => moveChoice(0, false),
  i: () => all("[id^=new-]")[0]?.click(),
  p: () => (all(".score[value='']")[0] ?? all(".score")[0])?.focus(),
  w: () => {
    readsWriteUps = !readsWriteUps;
    jumpTo(all(readsWriteUps ? "[id^=write-up]" : ".file")[0]);
  },
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(".score") && (key === "Enter" || key === "Escape")) byId("files", HTMLElement).focus();
  if (target.closest("dialog, #editor, select, input:not([type=checkbox])")) return;
  if (key === "Escape") choose(undefined);
  else if (/^Arrow(Up|Down)$/.test(key) && target.matches(".listing")) moveChoice(key === "ArrowUp" ? -1 : 1, event.shiftKey);
  else if (!byId("shortcuts", HTMLInputElement).checked || event.repeat) return;
  else if (/^[1-9]$/.test(key)) toggle(() => all(`[aria-keyshortcuts="${key}"]`)[0]);
  else if (Object.hasOwn(KEYS, key)) KEYS[key](target);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLElement)) return;
  const button = event.target.closest("button");
  // Only a line's number is outside its code.
  if (event.target.matches("#files .line")) choose(event.target, event.shiftKey);
  else if (button?.dataset.command) COMMANDS[button.dataset.command](button);
  else if (button?.dataset.do && !button.form) inTurn(() => act({ ...button.dataset }));
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(".score") && !target.closest("[inert]")) {
    const action = { ...dataOf(target), do: "score", points: target.value };
    target.defaultValue = target.value;
    inTurn(() => act(action));
  }
});

document.addEventListener("student", () => {
  if (readsWriteUps && settings().part) jumpTo(all("[id^=write-up]")[0]);
  else readsWriteUps = false;
});

addEventListener("beforeunload", (event) => {
  const hasScoreTyped = all(".score").some((it) => it instanceof HTMLInputElement && it.value !== it.defaultValue);
  if (isBusy() || hasUnsavedText() || hasScoreTyped) event.preventDefault();
});

/** Keeps a setting in the browser, and calls `apply` after each change.
 * @param {string} id
 * @param {() => void} apply */
function keepSetting(id, apply = () => {}) {
  const field = byId(id, HTMLInputElement);
  const property = field.type === "checkbox" ? "checked" : "value";
  // A name that was typed for one run of the server must not outlast another run's `--as`.
  const key = property === "value" ? `${id} ${field.defaultValue}` : id;
  Object.assign(field, { [property]: JSON.parse(localStorage.getItem(key) ?? "null") ?? field[property] });
  field.addEventListener("change", () => {
    localStorage.setItem(key, JSON.stringify(field[property]));
    apply();
  });
}

function showMarker() {
  byId("whoami", HTMLElement).textContent = `${byId("marker", HTMLInputElement).value} · keys`;
}

/** Shows what other markers have saved, unless this one is in the middle of something. */
function poll() {
  const isOccupied = isBusy() || isEditing() || document.querySelector("dialog[open], .score:focus");
  if (!isOccupied && !document.hidden) inTurn(() => go("stay").catch(() => {}));
}

keepSetting("marker", showMarker);
keepSetting("hide", () => leave(() => go("stay")));
keepSetting("shortcuts");
keepSetting("wide-tabs");
byId("part", HTMLSelectElement).addEventListener("change", () => leave(() => go("stay")));
addEventListener("hashchange", () => leave(() => go("stay", location.hash.slice(1))));
showMarker();
inTurn(() => go("stay", location.hash.slice(1)));
setInterval(poll, POLL_MS);
