// What every page of a course has: forms that are sent in place, and pieces that keep themselves up to date.

import { all, morph } from "./dom.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 120_000;
const AWAY = "The server does not answer, so this may not be saved. Try again.";

let timer = 0;
/** It counts the refreshes, so that a slow one does not undo a later one. */
let latest = 0;

/** Sends a form's fields, and shows what came of it. Returns whether it was done.
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {FormData} fields
 * @returns {Promise<boolean>} */
export async function send(form, address, fields) {
  /** @type {(selector: string, text: string) => void} */
  const say = (selector, text) => {
    for (const element of all(selector, form)) element.textContent = text;
  };
  say(".error, output", "");
  form.ariaBusy = "true";
  const response = await post(address, fields, () => say("output", "Waiting for the server. Keep this page open."));
  const text = await response?.text().catch(() => undefined);
  form.ariaBusy = null;
  say("output", "");
  if (!response?.ok || text === undefined) {
    say(".error", text || AWAY);
    return false;
  }
  /** @type {{go: string | null, said: string}} */
  const { go, said } = JSON.parse(text);
  if (go && new URL(go, location.href).pathname !== location.pathname) {
    location.assign(go);
    return true;
  }
  if (go) history.replaceState(null, "", go);
  await refresh("main");
  say("output", said);
  return true;
}

/** A server that restarts is waited for. It does a form that comes twice only once.
 * @param {string} address
 * @param {FormData} body
 * @param {() => void} onWait
 * @returns {Promise<Response | undefined>} */
async function post(address, body, onWait) {
  for (const began = Date.now(); Date.now() - began < PATIENCE_MS; ) {
    const response = await fetch(address, { method: "POST", body }).catch(() => undefined);
    // Above 500, it is a proxy that answers.
    if (response && response.status <= 500) return response;
    onWait();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return undefined;
}

/** Brings some pieces of the page up to date, and asks again when the page says to.
 * @param {string} selector */
async function refresh(selector) {
  latest += 1;
  const own = latest;
  const response = await fetch(location.href).catch(() => undefined);
  const html = response?.ok && (await response.text().catch(() => undefined));
  if (own !== latest) return;
  if (html) {
    const fresh = new DOMParser().parseFromString(html, "text/html");
    for (const piece of all(selector)) {
      const other = piece.id ? fresh.getElementById(piece.id) : fresh.querySelector(selector);
      if (other instanceof HTMLElement && other.dataset.pause) piece.dataset.pause = other.dataset.pause;
      if (other) morph(piece, other);
    }
  }
  plan();
}

function plan() {
  clearTimeout(timer);
  const pause = Number(all("[data-pause]")[0]?.dataset.pause);
  if (pause && !document.hidden) timer = setTimeout(() => refresh("[data-live]"), pause);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.dataset.post)) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = new FormData(form, event.submitter);
  if (await send(form, form.dataset.post, fields)) form.reset();
});
document.addEventListener("visibilitychange", () => document.hidden || (all("[data-live]").length > 0 && refresh("[data-live]")));
plan();
