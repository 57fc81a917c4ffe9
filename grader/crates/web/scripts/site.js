// What every served page has: the marker's name, "Hide names", and forms that wait for the server.
import { byId, showLocalTimes } from "./dom.js";
import { refresh, sendForms } from "./forms.js";
import { server } from "./server.js";

const REFRESH_MS = 5000;
const A_YEAR_S = 365 * 24 * 60 * 60;

const name = byId("marker", HTMLInputElement);
const hide = byId("hide", HTMLInputElement);
const cookie = new URLSearchParams(document.cookie.match(/(?:^|; )pathgrade=([^;]*)/)?.[1]);
let marker = name.value;

/** Whether this page was made with its names hidden. */
export const hidesNames = hide.defaultChecked;

/** A page with marks to send replaces this, to send them before it is left. */
export const leaving = { settle: async () => {} };

/** @returns {{marker: string, browser: string}} */
export function who() {
  return { marker, browser: cookie.get("browser") ?? "" };
}

/** `app.rs` reads the cookie. Another tab may have changed its other fields.
 * @param {Record<string, string>} fields */
function remember(fields) {
  const now = new URLSearchParams(document.cookie.match(/(?:^|; )pathgrade=([^;]*)/)?.[1]);
  for (const [field, value] of Object.entries(fields)) for (const copy of [cookie, now]) copy.set(field, value);
  // biome-ignore lint/suspicious/noDocumentCookie: older browsers have no other way
  document.cookie = `pathgrade=${now}; path=/; max-age=${A_YEAR_S}; samesite=strict`;
}

remember({ browser: cookie.get("browser") ?? crypto.randomUUID() });
name.addEventListener("change", () => {
  marker = name.value.trim() || server.marker;
  name.value = marker;
  remember({ marker, instead_of: server.marker });
  document.dispatchEvent(new Event("marker"));
});
name.addEventListener("keydown", (event) => event.key === "Enter" && name.blur());
hide.addEventListener("change", async () => {
  const wanted = hide.checked;
  // The box says what this page does, until it has been loaded again.
  await leaving.settle();
  remember({ hides_names: String(wanted) });
  hide.checked = hidesNames;
  location.reload();
});

showLocalTimes(document);
sendForms(who);
if (document.querySelector("[data-refresh]")) setInterval(() => document.hidden || refresh(), REFRESH_MS);
