// Signs in with the secret that follows the # in a link.

import { send } from "./course.js";
import { byId } from "./dom.js";

async function useLink() {
  const secret = location.hash.slice(1);
  if (location.pathname !== "/sign-in" || !secret) return;
  // It must not stay in the address, where a screen or a bookmark would show it.
  history.replaceState(null, "", location.pathname);
  const form = byId("sign-in", HTMLFormElement);
  const fields = new FormData();
  fields.set("link", secret);
  fields.set("unasked", "yes");
  const input = form.elements.namedItem("link");
  if ((await send(form, location.pathname, fields)) && input instanceof HTMLInputElement) input.value = secret;
}

addEventListener("hashchange", useLink);
useLink();
