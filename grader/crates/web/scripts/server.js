// Talks to the server, and waits for it while it is away. `address.rs` explains the token.
import { all, setText } from "./dom.js";

const RETRY_MS = 1000;
const AWAY = "The server does not answer. Keep this page open: what you enter is kept, and is sent when the server is back.";
const SIGNED_OUT = "You are signed out. Keep this page open, and sign in in another tab: what you entered is kept, and is sent then.";
const OTHER = "The server has another address now. Open that in this same tab: what you entered is kept, and is sent from there.";

/** @type {{key: string, marker: string, folder: string}} */
export const server = JSON.parse(all("meta[name=server]")[0].getAttribute("content") ?? "");
/** The top of the site. It is the token's, or an assignment's on a course's server. */
let top = new URL("..", import.meta.url).pathname;
let absence = "";

/** The server answered, and said no. */
export class Refusal extends Error {}

/** @returns {boolean} */
export function isAway() {
  return absence !== "";
}

/** @param {string} path from the top of the site
 * @returns {string} */
export function address(path) {
  return top + path;
}

/** Tries once.
 * @template T
 * @param {string} path
 * @param {object} body
 * @param {number} patience in milliseconds, or 0 for no limit
 * @returns {Promise<T>} */
export async function post(path, body, patience = 0) {
  const isForm = body instanceof FormData;
  /** @type {RequestInit} */
  const request = {
    method: "POST",
    body: isForm ? body : JSON.stringify(body),
    headers: isForm ? {} : { "Content-Type": "application/json" },
    signal: patience ? AbortSignal.timeout(patience) : null,
  };
  let why = AWAY;
  try {
    let response = await fetch(address(path), request);
    const run = response.headers.get("Pathgrade-Run");
    if (run) {
      const fresh = await tokenOf(run);
      response = await fetch(`/${fresh}/${path}`, request);
      if (response.status !== 403) useToken(fresh);
    }
    if (response.status === 403) why = OTHER;
    if (response.status === 401) why = SIGNED_OUT;
    // Above 500, it is a proxy that answers.
    if (why !== AWAY || response.status > 500) throw new Error(why);
    const text = await response.text();
    if (!response.ok) throw new Refusal(text);
    why = "";
    return JSON.parse(text);
  } catch (error) {
    why = error instanceof Refusal ? "" : why || AWAY;
    throw error;
  } finally {
    absence = why;
    setText("away", why);
    document.dispatchEvent(new Event("status"));
  }
}

/** Tries until there is an answer. The server does a request with an id only once.
 * @template T
 * @param {string} path
 * @param {() => object} body
 * @param {number} patience
 * @returns {Promise<T>} */
export async function postUntilAnswered(path, body, patience = 0) {
  for (;;) {
    try {
      return await post(path, body(), patience);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** @param {string} run
 * @returns {Promise<string>} */
async function tokenOf(run) {
  const bytes = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", bytes.encode(server.key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const hmac = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes.encode(run)));
  return [...hmac.slice(0, 16)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The page's links are relative, so they follow.
 * @param {string} fresh */
function useToken(fresh) {
  history.replaceState(history.state, "", location.href.replace(top, `/${fresh}/`));
  top = `/${fresh}/`;
}
