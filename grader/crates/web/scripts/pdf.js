// Shows a student's PDFs in the browser's own viewer.

/** @type {string[]} */
const addresses = [];
/** The frames that the marker has not turned to.
 * @type {WeakSet<Element>} */
const unasked = new WeakSet();
/** @type {EventTarget | null} */
let lastFocused = null;

/** @param {HTMLElement} files those of a student who has just been opened */
export function showPdfs(files) {
  for (const old of addresses.splice(0)) URL.revokeObjectURL(old);
  for (const frame of files.querySelectorAll("iframe")) show(frame);
}

/** The type is ours, so a file that only has the name of a PDF is never run as a page.
 * @param {HTMLIFrameElement} frame */
async function show(frame) {
  unasked.add(frame);
  for (const type of ["pointerover", "focusin"]) frame.closest(".file")?.addEventListener(type, () => unasked.delete(frame));
  const response = await fetch(frame.dataset.pdf ?? "").catch(() => undefined);
  frame.src = URL.createObjectURL(new Blob([(await response?.arrayBuffer()) ?? ""], { type: "application/pdf" }));
  addresses.push(frame.src);
}

document.addEventListener("focusin", ({ target }) => {
  lastFocused = target;
});
// A viewer takes the focus to say that a file is damaged. The marker's keys would then go nowhere.
addEventListener("blur", () => setTimeout(() => {
  const isTaken = document.activeElement && unasked.has(document.activeElement);
  if (isTaken && lastFocused instanceof HTMLElement) lastFocused.focus({ preventScroll: true });
}));
