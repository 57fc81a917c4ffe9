// The panel of marks: rubric items and their keys, typed scores, and Finish.
//
// It shows what the server has, with what the marker has entered and the server lacks on top.
import { all, byId, dataOf, morph, parse, setText } from "./dom.js";
import { isTooSoon, wasSlowToShow } from "./glance.js";
import { choose, chosenLines } from "./lines.js";
import { drafts, unsaved, waiting } from "./outbox.js";
import { server } from "./server.js";
import { act, context, isLeaving, opened, shown, stay } from "./view.js";

const KEYS = 9;

const panel = byId("marks", HTMLElement);

/** By slot: whether the marker takes each item to be given. Another may have changed it since.
 * @type {Map<string, boolean>} */
const believed = new Map();
/** The score that is being typed.
 * @type {HTMLInputElement | undefined} */
let typing;
let hasMarked = false;

/** @param {HTMLElement} element an item or a score
 * @returns {string} */
export function slotOf(element) {
  const { person, item, part } = dataOf(element);
  return JSON.stringify([person, item ?? part]);
}

/** @param {import("./outbox.js").Job} [after] the job whose answer this is */
function draw(after) {
  if (!shown) return;
  const fresh = parse(shown.marks);
  const kind = after?.request?.action.do ?? "";
  const changesItems = ["undo", "keep", "remove"].includes(kind) || (kind === "score" && !after?.typed?.trim());
  for (const button of all("[aria-pressed]", fresh)) {
    const slot = slotOf(button);
    const job = waiting.filter((it) => it.slot === slot).at(-1);
    const isKnown = believed.has(slot) || button.closest(".new");
    if (job) button.ariaPressed = String(job.request?.action.is_given);
    if (!isKnown || changesItems || unsaved(slot)) believed.set(slot, button.ariaPressed === "true");
  }
  for (const box of all(".score", fresh)) {
    const job = unsaved(slotOf(box));
    if (job) box.setAttribute("value", job.typed ?? "");
    if (!job?.why) continue;
    box.ariaInvalid = "true";
    Object.assign(all(".hint", box.closest(".part") ?? box)[0], { className: "hint error", textContent: job.why });
  }
  numberItems(all(".item", fresh));
  if (!["save_item", "delete_item", "undo"].includes(kind)) holdPlaces(fresh);
  morph(panel, fresh);
  // A score that has the focus is about to be typed over.
  for (const box of panel.querySelectorAll("input")) {
    if (box === typing || box.value === box.defaultValue) continue;
    box.value = box.defaultValue;
    if (box === document.activeElement) box.select();
  }
  document.dispatchEvent(new Event("notes"));
}

/** An item that another marker deletes or rewords keeps its room, or those below it would move under the pointer.
 * @param {DocumentFragment} fresh */
function holdPlaces(fresh) {
  for (const old of all(".part .item", panel).reverse()) {
    const row = fresh.getElementById(old.id);
    const height = `${old.getBoundingClientRect().height}px`;
    if (row && (old.style.height || row.dataset.text !== old.dataset.text)) row.style.height = height;
    if (row) continue;
    const gap = Object.assign(document.createElement("div"), { id: old.id, className: "item quiet", textContent: "Another marker has deleted this item." });
    gap.style.height = height;
    fresh.getElementById(old.nextElementSibling?.id ?? "")?.before(gap);
  }
}

/** An item keeps the key that it first had in this browser. A deleted item's key is the last to be used again.
 * @param {HTMLElement[]} rows */
function numberItems(rows) {
  const stored = `pathgrade keys ${server.folder} ${JSON.stringify(opened?.parts)}`;
  /** @type {string[]} */
  const keys = JSON.parse(localStorage.getItem(stored) ?? "[]");
  const names = rows.map((row) => `${row.dataset.place} ${row.dataset.item}`);
  /** @type {(name: string) => boolean} */
  const isDeleted = (name) => !names.includes(name.replace(/^\d+/, "0"));
  for (const [place, name] of names.entries()) {
    const free = keys.length < KEYS ? keys.length : keys.findIndex(isDeleted);
    if (!keys.includes(name) && free >= 0) keys[free] = name;
    const key = keys.indexOf(name) + 1;
    if (key === 0) continue;
    all("kbd", rows[place])[0].textContent = String(key);
    all("[aria-pressed]", rows[place])[0].ariaKeyShortcuts = String(key);
  }
  localStorage.setItem(stored, JSON.stringify(keys));
}

/** Whether the marker can have meant the student on the screen. If not, it says so.
 * @param {boolean} needsGlance
 * @returns {boolean} */
function isShown(needsGlance) {
  if (!isLeaving() && !isTooSoon(needsGlance)) return true;
  setText("alert", isLeaving() ? "That changed nothing: the page was waiting for the student to show." : "That changed nothing: this student had only just been shown.");
  return false;
}

/** Gives an item, or takes it back.
 * @param {HTMLElement | undefined} button
 * @param {boolean} isClicked a click, unlike a key, shows which student is meant */
export function pressItem(button, isClicked) {
  if (isClicked) stay();
  if (!isShown(wasSlowToShow()) || !button) return;
  const { person, item, text } = dataOf(button);
  const [slot, lines] = [slotOf(button), chosenLines()];
  const isGiven = Boolean(lines) || !believed.get(slot);
  if (!lines && button.ariaPressed === String(isGiven)) {
    setText("alert", `Another marker has just ${isGiven ? "given" : "taken back"} “${text}” too. Press it again to change that.`);
  }
  believed.set(slot, isGiven);
  hasMarked = true;
  choose(undefined);
  act(context(), { do: "item", person, item, is_given: isGiven, lines }, { slot, typed: text });
}

export function finish() {
  if (!document.getElementById("finish") || !isShown(!hasMarked)) return;
  act(context(), { do: "finish", parts: opened?.parts }, { move: { step: "next_unmarked" } });
}

/** Sends the score that is being typed. */
export function saveScore() {
  const box = typing;
  typing = undefined;
  if (!box) return;
  const { person, part } = dataOf(box);
  hasMarked = true;
  act(context(), { do: "score", person, part, points: box.value }, { slot: slotOf(box), typed: box.value });
}

/** Puts the focus in the first score that is refused or empty. */
export function focusScore() {
  const boxes = [...panel.querySelectorAll("input")];
  const box = boxes.find((it) => it.ariaInvalid) ?? boxes.find((it) => it.value === "") ?? boxes[0];
  box?.focus();
  box?.select();
}

drafts.push(() => typing !== undefined);
panel.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) typing = target;
  stay();
});
panel.addEventListener("focusin", ({ target }) => target instanceof HTMLInputElement && stay());
panel.addEventListener("focusout", ({ target }) => target === typing && saveScore());
document.addEventListener("opening", () => {
  believed.clear();
  hasMarked = false;
});
document.addEventListener("marks", (event) => draw(/** @type {CustomEvent} */ (event).detail));
document.addEventListener("outbox", () => draw());
