// What the marker has asked for, in order, until the server has answered.
//
// Nothing is dropped: a job waits while the server is away, and one that is refused is kept with its
// reason. Both outlast a reload. The status is worked out from them, so "Saved" cannot be wrong.
import { byId, setText } from "./dom.js";
import { isAway, server } from "./server.js";
import { hidesNames } from "./site.js";

/** @typedef {{do: string} & Record<string, unknown>} Action */

/** What the marker had on the screen.
 * @typedef {{student: string, title: string, seen: string[], versions: Record<string, string>}} Context */

/** @typedef {object} Job
 * @property {Context & {id: string, action: Action, continues?: boolean}} [request]
 * @property {string} [slot] What it sets. A later job for the same thing takes a refused one's place.
 * @property {string} [typed] What the marker would lose with it.
 * @property {{step: string, student?: string, reopens?: boolean}} [move] Where the page goes after it.
 * @property {string} [why] Why it was refused.
 * @property {(isSaved: boolean) => void} [done] */

const STORED = `pathgrade outbox ${server.folder}`;

/** @type {{waiting: Job[], refused: Job[]}} */
export const { waiting, refused } = JSON.parse(sessionStorage.getItem(STORED) ?? '{"waiting": [], "refused": []}');

for (const { request } of [...waiting, ...refused]) {
  // It may be from before the names were hidden.
  if (request && hidesNames) request.title = "a student";
}

/** Each says whether the marker has typed something that is in no job yet.
 * @type {(() => boolean)[]} */
export const drafts = [];

/** Sends a job, and returns what shows the answer.
 * @type {(job: Job) => Promise<() => void>} */
let deliver;
let isRunning = false;
let hasSaved = false;

/** @param {typeof deliver} courier */
export function start(courier) {
  deliver = courier;
  run();
}

/** @param {Job} job
 * @returns {Promise<boolean>} whether it was done */
export function enqueue(job) {
  for (const old of refused.filter((it) => it === job || (it.slot && it.slot === job.slot))) discard(old);
  job.why = undefined;
  waiting.push(job);
  run();
  return new Promise((resolve) => {
    job.done = resolve;
  });
}

/** @param {Job} job one that was refused */
export function discard(job) {
  refused.splice(refused.indexOf(job), 1);
  changed();
}

/** The last job that sets something, whether it waits or was refused.
 * @param {string} slot
 * @returns {Job | undefined} */
export function unsaved(slot) {
  return [...refused, ...waiting].filter((job) => job.slot === slot).at(-1);
}

/** @returns {boolean} */
export function hasUnsaved() {
  return refused.length > 0 || waiting.some((job) => job.request) || drafts.some((isTyped) => isTyped());
}

async function run() {
  changed();
  if (isRunning) return;
  isRunning = true;
  while (waiting.length > 0) {
    const [job] = waiting;
    const show = await deliver(job).catch((error) => {
      job.why = error.message;
    });
    waiting.shift();
    if (job.request) hasSaved = Boolean(show);
    if (!show && job.slot && !waiting.some((later) => later.slot === job.slot)) refused.push(job);
    if (!show && !job.slot) setText("alert", job.why ?? "");
    show?.();
    changed();
    job.done?.(Boolean(show));
  }
  isRunning = false;
}

function changed() {
  /** @type {(jobs: Job[]) => Job[]} */
  const kept = (jobs) => jobs.filter((job) => job.request).map((job) => ({ ...job, move: undefined }));
  try {
    sessionStorage.setItem(STORED, JSON.stringify({ waiting: kept(waiting), refused: kept(refused) }));
  } catch {
    // With no room, the jobs last as long as the page, which asks before it is closed.
    sessionStorage.removeItem(STORED);
  }
  document.body.ariaBusy = waiting.length > 0 ? "true" : null;
  document.dispatchEvent(new Event("outbox"));
  showStatus();
}

export function showStatus() {
  const unsent = waiting.filter((job) => job.request).length;
  const lacking = refused.length + (isAway() ? unsent : 0);
  let status = hasSaved ? "Saved" : "";
  if (drafts.some((isTyped) => isTyped())) status = "Typing…";
  if (unsent > 0) status = "Saving…";
  if (lacking > 0) status = `${lacking} not sent yet`;
  if (refused.length > 0) status = `${refused.length} refused`;
  setText("status", status);
  byId("status", HTMLElement).classList.toggle("bad", lacking > 0);
}

document.addEventListener("status", showStatus);
document.addEventListener("input", showStatus);
