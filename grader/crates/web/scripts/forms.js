// Sends the forms that have `data-post`. A form that is refused keeps what was typed.
import { all, morph, setText, showLocalTimes } from "./dom.js";
import { address, postUntilAnswered } from "./server.js";

const SAVED = "pathgrade saved";
let sending = 0;

/** @param {() => Record<string, string>} who */
export function sendForms(who) {
  if (sessionStorage.getItem(SAVED)) setText("status", "Saved");
  sessionStorage.removeItem(SAVED);
  for (const form of document.forms) {
    if (!form.dataset.post) continue;
    form.addEventListener("input", () => setText("status", ""));
    // The page has changed under the second click of a double click.
    form.addEventListener("click", (event) => event.detail > 1 && event.target instanceof HTMLButtonElement && event.preventDefault());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const fields = new FormData(form, event.submitter);
      for (const [name, value] of Object.entries({ ...who(), id: crypto.randomUUID() })) fields.set(name, value);
      if (!form.ariaBusy) send(form, fields);
    });
  }
  addEventListener("beforeunload", (event) => (sending > 0 || hasUnsavedSplit()) && event.preventDefault());
}

/** @param {HTMLFormElement} form
 * @param {FormData} fields */
async function send(form, fields) {
  const [error] = all(".error", form);
  for (const old of all(".error, output", form)) old.textContent = "";
  form.ariaBusy = "true";
  sending += 1;
  setText("status", "Saving…");
  try {
    /** @type {{said: string[], download: string | null}} */
    const { said, download } = await postUntilAnswered(form.dataset.post ?? "", () => fields).finally(() => {
      sending -= 1;
    });
    if (download) {
      all("output", form)[0].textContent = said.join("\n");
      Object.assign(document.createElement("a"), { href: address(download), download: "" }).click();
      setText("status", "Exported");
      form.ariaBusy = null;
      await refresh();
    } else if (sending === 0) {
      sessionStorage.setItem(SAVED, "yes");
      if (form.dataset.post === "dismiss") location.assign(address("similar/index.html"));
      else location.reload();
    }
  } catch (refusal) {
    error.textContent = refusal instanceof Error ? refusal.message : "";
    // The reason may name a field that is folded away.
    for (const more of form.querySelectorAll("details")) more.open = true;
    error.scrollIntoView({ block: "nearest" });
    setText("status", "Not saved");
    form.ariaBusy = null;
  }
}

/** @returns {boolean} */
function hasUnsavedSplit() {
  const inputs = [...document.querySelectorAll("form[data-post=team]:not([aria-busy]) input")];
  return inputs.some((it) => it instanceof HTMLInputElement && (it.value !== it.defaultValue || it.checked !== it.defaultChecked));
}

/** Brings the pieces that have `data-refresh` up to date. */
export async function refresh() {
  const response = await fetch(location.href).catch(() => undefined);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  showLocalTimes(fresh);
  for (const piece of all("[data-refresh]")) morph(piece, fresh.getElementById(piece.id) ?? piece);
}
