// Talks to the server, one step at a time, so that keys act in the order in which they were pressed.
import { setText } from "./dom.js";

let queue = Promise.resolve(true);
let waiting = 0;

/** @param {string} path
 * @param {object} body
 * @returns {Promise<unknown>} */
export async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server does not answer. Run `grader mark` again, and open its new address");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Runs `step` after the earlier ones. If one fails, those that wait behind it are dropped.
 * @param {() => Promise<void> | void} step
 * @returns {Promise<boolean>} whether it was done */
export function inTurn(step) {
  const earlier = waiting > 0 ? queue : Promise.resolve(true);
  waiting += 1;
  queue = earlier.then(async (wasDone) => {
    try {
      if (wasDone) await step();
      return wasDone;
    } catch (error) {
      const why = error instanceof Error ? error.message : String(error);
      const place = document.querySelector("dialog[open] .error") ?? document.getElementById("alert");
      if (place) place.textContent = `Not saved: ${why}`;
      setText("status", "");
      return false;
    } finally {
      waiting -= 1;
      document.body.ariaBusy = waiting > 0 ? "true" : null;
    }
  });
  document.body.ariaBusy = "true";
  return queue;
}

/** @returns {boolean} */
export function isBusy() {
  return waiting > 0;
}
