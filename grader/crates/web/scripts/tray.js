// Lists what the server refused, until the marker mends it or discards it.
import { byId } from "./dom.js";
import { discard, enqueue, refused } from "./outbox.js";

/** @typedef {import("./outbox.js").Job} Job */

/** @type {WeakMap<Job, HTMLElement>} */
const cards = new WeakMap();

/** @param {(job: Job) => void} edit opens what was typed, in its own box */
export function listRefusals(edit) {
  document.addEventListener("outbox", () => {
    const wanted = refused.map((job) => cards.get(job) ?? card(job, edit));
    const tray = byId("refused", HTMLElement);
    for (const old of [...tray.children]) if (!wanted.some((it) => it === old)) old.remove();
    tray.append(...wanted.filter((it) => !it.isConnected));
  });
}

/** @param {Job} job
 * @param {(job: Job) => void} edit
 * @returns {HTMLElement} */
function card(job, edit) {
  /** @type {(tag: string, text: string) => HTMLElement} */
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
  const made = element("div", `Not saved for ${job.request?.title}: ${job.why}`);
  const buttons = Object.assign(element("div", ""), { className: "buttons" });
  const again = () => {
    cards.delete(job);
    enqueue(job);
  };
  for (const [words, onclick] of Object.entries({ "Show it": () => edit(job), "Try again": again, Discard: () => discard(job) })) {
    buttons.append(Object.assign(element("button", words), { onclick }));
  }
  made.append(job.typed ? element("q", job.typed) : "", buttons);
  cards.set(job, made);
  return made;
}
