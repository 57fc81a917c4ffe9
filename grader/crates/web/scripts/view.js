// Shows one student, and goes from one to another.
//
// Only the marker changes the student or the files on the screen. What others save is drawn in place.
import { all, byId, morph, parse, setText } from "./dom.js";
import { startGlance } from "./glance.js";
import { placeNotes } from "./lines.js";
import { enqueue, refused, start, waiting } from "./outbox.js";
import { showPdfs } from "./pdf.js";
import { address, post, postUntilAnswered } from "./server.js";
import { hidesNames, who } from "./site.js";

/** @typedef {import("./outbox.js").Job} Job */
/** @typedef {import("./outbox.js").Context} Context */

/** `view.rs` explains the fields.
 * @typedef {Context & {left: number, total: number, has_share: boolean, team: [string, number, number][],
 *   company: string, said: string, alike: number, parts: string[], files_key: string,
 *   files: string | null, notes: string, marks: string, facts: string}} View */

const POLL_MS = 2000;
/** How long a request may take before it is sent again. */
const PATIENCE_MS = 15_000;
/** How long drawing waits for a click that has begun. */
const CLICK_MS = 1000;

/** The student as they are now, and as they were when they were opened.
 * @type {View | undefined} */
export let shown;
/** @type {View | undefined} */
export let opened;

let isPressed = false;
let jobsSent = 0;

/** @returns {{part: string | null, is_everyone: boolean, hides_names: boolean}} */
export function scope() {
  const [part, whose] = ["part", "whose"].map((id) => byId(id, HTMLSelectElement).value);
  return { part: part || null, is_everyone: Boolean(whose), hides_names: hidesNames };
}

/** What an action is based on. What others have saved since the student was opened counts as seen only
 * for a button that stands beside it. So a marker who types over it gets a conflict, and is told.
 * @param {boolean} isBesideValue
 * @returns {Context | undefined} */
export function context(isBesideValue = false) {
  if (!shown || !opened) return undefined;
  return { student: opened.student, title: opened.title, seen: (isBesideValue ? shown : opened).seen, versions: opened.versions };
}

/** @param {Context | undefined} seen
 * @param {import("./outbox.js").Action} action
 * @param {Omit<Job, "request"> & {continues?: boolean}} more
 * @returns {Promise<boolean>} whether it was saved */
export async function act(seen, action, { continues, ...more } = {}) {
  if (!seen) return false;
  if (!more.move) stay();
  return enqueue({ ...more, request: { ...seen, ...who(), id: crypto.randomUUID(), action, continues } });
}

/** @param {NonNullable<Job["move"]>} move
 * @returns {Promise<boolean>} */
export function go(move) {
  return enqueue({ move });
}

/** Whether the student on the screen is about to be replaced.
 * @returns {boolean} */
export function isLeaving() {
  return waiting.some((job) => job.move);
}

/** The marker is at work on this student again, so the page must not go on under their hands. */
export function stay() {
  if (!shown || !isLeaving()) return;
  for (const job of waiting) job.move = undefined;
  setText("alert", `Still on ${shown.title}, because you went on marking.`);
  document.body.classList.remove("leaving");
}

/** @param {Job} job
 * @returns {object} */
function bodyOf({ request, move }) {
  const items = all("#marks [data-item]:not(.new)").map((row) => row.dataset.item);
  const kept = opened && !move?.reopens ? { files_key: shown?.files_key, parts: opened.parts, items } : undefined;
  return { ...who(), scope: scope(), student: move?.student ?? shown?.student ?? "", step: move?.step, kept, request };
}

/** @param {Job} job
 * @returns {Promise<() => void>} */
async function deliver(job) {
  const kind = job.request?.action.do;
  if (kind === "finish" && refused.some((it) => it.request?.student === job.request?.student)) {
    throw new Error("Not finished: something that you entered for this student was refused. Mend it, or discard it.");
  }
  jobsSent += 1;
  const askedAt = performance.now();
  /** @type {View} */
  const view = await postUntilAnswered("view", () => bodyOf(job), kind === "patch" ? 0 : PATIENCE_MS);
  await clickEnded();
  return () => {
    const isOther = view.student !== shown?.student;
    if (job.move && (isOther || job.move.reopens)) open(view, job.move, askedAt);
    else if (!isOther) update(view, job);
    if (job.move?.step === "next_unmarked" && !isOther) setText("alert", whyStill(view));
    if (view.said) setText("alert", `${view.said} ${byId("alert", HTMLElement).textContent}`.trim());
  };
}

/** @param {View} view
 * @returns {string} */
function whyStill({ left }) {
  return left === 0 ? "Nobody is left to mark." : "Nobody else is free to mark: any others that are left are open on another marker's screen.";
}

async function clickEnded() {
  const began = performance.now();
  while (isPressed && performance.now() - began < CLICK_MS) await new Promise((resolve) => setTimeout(resolve, 20));
}

/** @param {View} view
 * @param {NonNullable<Job["move"]>} move
 * @param {number} askedAt */
function open(view, move, askedAt) {
  const files = byId("files", HTMLElement);
  const hadFocus = document.activeElement === document.body || document.activeElement?.closest(".desk");
  document.dispatchEvent(new Event("closing"));
  byId("editor-home", HTMLElement).append(byId("editor", HTMLFormElement));
  files.innerHTML = view.files ?? "";
  for (const id of ["marks", "facts"]) byId(id, HTMLElement).replaceChildren();
  for (const pane of [files, byId("panel", HTMLElement), window]) pane.scrollTo(0, 0);
  // The keys that scroll then move the code.
  if (hadFocus) files.focus({ preventScroll: true });
  showPdfs(files);

  shown = undefined;
  opened = view;
  startGlance(askedAt);
  byId("whose", HTMLElement).hidden = !view.has_share;
  setText("spoken", view.title);
  const { part, is_everyone } = scope();
  const query = new URLSearchParams({ student: view.student, ...(part && { part }), ...(is_everyone && { whose: "everyone" }) });
  history[move.reopens ? "replaceState" : "pushState"](null, "", address(`mark?${query}`));
  document.dispatchEvent(new Event("opening"));
  update(view);
  document.dispatchEvent(new Event("opened"));
}

/** @param {View} view
 * @param {Job} [after] */
function update(view, after) {
  const before = shown;
  shown = view;
  const hasNewerWork = view.files_key !== opened?.files_key;
  byId("newer", HTMLElement).hidden = !hasNewerWork;
  if (view.notes !== before?.notes) placeNotes(view.notes, hasNewerWork);
  if (view.facts !== before?.facts) morph(byId("facts", HTMLElement), parse(view.facts));
  document.dispatchEvent(new CustomEvent("marks", { detail: after }));
  setText("title", view.title);
  setText("left", view.left > 0 ? `${view.left} of ${view.total} left` : `All ${view.total} marked`);
  byId("progress", HTMLProgressElement).value = 1 - view.left / Math.max(view.total, 1);
  setText("company", view.company);
  byId("company", HTMLElement).title = view.company;
  setText("team", view.team.map(([marker, done, total]) => `${marker} ${done}/${total}`).join(" · "));
}

/** Shows what other markers have saved. It holds up no action, and one overtakes it. */
async function poll() {
  const sent = jobsSent;
  if (shown && waiting.length === 0) {
    /** @type {View | undefined} */
    const view = await post("view", bodyOf({}), PATIENCE_MS).catch(() => undefined);
    await clickEnded();
    if (view?.student === shown.student && sent === jobsSent) update(view);
  }
  setTimeout(poll, POLL_MS);
}

/** Shows what the page's address names. */
export function followAddress() {
  const query = new URLSearchParams(location.search);
  for (const id of ["part", "whose"]) {
    const menu = byId(id, HTMLSelectElement);
    menu.value = query.get(id) ?? "";
    menu.selectedIndex = Math.max(menu.selectedIndex, 0);
  }
  go({ step: "stay", student: query.get("student") ?? "", reopens: true });
}

export function startShowing() {
  start(deliver);
  followAddress();
  poll();
}

document.addEventListener("outbox", () => document.body.classList.toggle("leaving", isLeaving()));
document.addEventListener("pointerdown", () => {
  isPressed = true;
});
for (const end of ["pointerup", "pointercancel"]) {
  // The click comes just after.
  document.addEventListener(end, () => setTimeout(() => {
    isPressed = false;
  }));
}
addEventListener("pagehide", () => {
  fetch(address("leave"), { method: "POST", keepalive: true, headers: { "Content-Type": "application/json" }, body: JSON.stringify(who()) }).catch(() => {});
});
