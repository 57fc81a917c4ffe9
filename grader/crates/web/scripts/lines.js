// Chooses lines of code, and puts comments and findings under their lines.
import { all, byId, dataOf, parse, setText } from "./dom.js";

/** @typedef {{person?: string, file?: string, hash?: string, first: number, last: number}} Lines */

/** The line that was chosen first, and the one that the range reaches to.
 * @type {[HTMLElement, HTMLElement] | undefined} */
let ends;

/** @returns {Lines | undefined} */
export function chosenLines() {
  if (!ends?.[0].isConnected) return undefined;
  const { person, file, hash } = dataOf(ends[0]);
  const numbers = ends.map((line) => Number(line.dataset.line));
  return { person, file, hash, first: Math.min(...numbers), last: Math.max(...numbers) };
}

/** @param {HTMLElement | undefined} line
 * @param {boolean} extendsRange */
export function choose(line, extendsRange = false) {
  const first = extendsRange && ends?.[0].parentElement === line?.parentElement ? ends?.[0] : line;
  ends = line && first ? [first, line] : undefined;
  for (const old of all(".line.chosen")) old.classList.remove("chosen");
  const lines = chosenLines();
  if (!line || !lines) return;
  for (const inside of linesOf(line.parentElement, lines.first, lines.last)) inside.classList.add("chosen");
  showLines(line, true);
  line.parentElement?.focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
  setText("spoken", `Line ${line.dataset.line}: ${line.textContent}`);
}

/** Moves the choice. With none, it chooses the first line on the screen.
 * @param {number} by
 * @param {boolean} extendsRange */
export function moveChoice(by, extendsRange) {
  const top = Math.max(byId("files", HTMLElement).getBoundingClientRect().top, 0) + 50;
  /** @type {(element: HTMLElement) => boolean} */
  const isBelowTop = (element) => element.getBoundingClientRect().bottom > top + 10;
  const file = all(".file[open]:has(.line)").find(isBelowTop);
  if (file && !chosenLines()) showLines(file, true);
  const lines = all(".file[open] .listing:not([hidden]) .line");
  const here = ends ? lines.indexOf(ends[1]) : -1;
  if (here < 0) choose(lines.find(isBelowTop) ?? lines[0]);
  else choose(lines[here + by] ?? lines[here], extendsRange);
}

/** Unfolds the file that has `element`. A README shows its lines, or else its rendering.
 * @param {HTMLElement} element
 * @param {boolean} isRaw */
export function showLines(element, isRaw) {
  const file = element.closest("details");
  if (!file) return;
  file.open = true;
  for (const button of all("[data-command=raw]", file)) {
    button.textContent = isRaw ? "Show it rendered" : "Show its lines, to comment on them";
    all(".markdown", file)[0].hidden = isRaw;
    all(".listing", file)[0].hidden = !isRaw;
  }
}

/** The lines from `first` to `last` of the first file that fits.
 * @param {Record<string, string | undefined> | Lines} place
 * @returns {HTMLElement[]} */
export function linesAt({ person, file, first, last }) {
  const files = all(".file").filter((it) => it.dataset.file === file);
  return linesOf(files.find((it) => it.dataset.person === person) ?? files[0], Number(first), Number(last));
}

/** @param {HTMLElement | null | undefined} file
 * @param {number} first
 * @param {number} last
 * @returns {HTMLElement[]} */
function linesOf(file, first, last) {
  return file && first > 0 ? all(".line", file).slice(first - 1, last) : [];
}

/** By its HTML: each note that is in the page.
 * @type {Map<string, HTMLElement>} */
let placed = new Map();

/** A note whose lines are not shown goes above the files. One that has not changed is not touched.
 * @param {string} html
 * @param {boolean} isForOtherFiles */
export function placeNotes(html, isForOtherFiles) {
  const before = placed;
  placed = new Map();
  for (const note of all(".note", parse(html))) {
    const old = before.get(note.outerHTML);
    placed.set(note.outerHTML, old?.isConnected ? old : note);
  }
  for (const [words, old] of before) if (placed.get(words) !== old) old.remove();
  for (const line of all("#files .here")) line.classList.remove("here");
  for (const note of placed.values()) {
    const lines = isForOtherFiles ? [] : linesAt({ ...note.dataset });
    for (const line of lines) line.classList.add("here");
    if (note.isConnected) continue;
    /** @type {Element | undefined} */
    let last = lines.at(-1);
    while (last?.nextElementSibling?.matches(".note")) last = last.nextElementSibling;
    if (last) last.after(note);
    else byId("loose-notes", HTMLElement).append(note);
    showLines(note, true);
  }
  document.dispatchEvent(new Event("notes"));
}
