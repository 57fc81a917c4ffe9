// Chooses lines of code, and puts comments and findings under their lines.
import { all, byId, dataOf, setText } from "./dom.js";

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
  line.closest("details")?.setAttribute("open", "");
  line.parentElement?.focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
  setText("spoken", `Line ${line.dataset.line}: ${line.textContent}`);
}

/** Moves the choice. With none, it chooses the first line on the screen.
 * @param {number} by
 * @param {boolean} extendsRange */
export function moveChoice(by, extendsRange) {
  const lines = all(".file[open] .line");
  const here = ends ? lines.indexOf(ends[1]) : -1;
  const top = Math.max(byId("files", HTMLElement).getBoundingClientRect().top, 0) + 50;
  if (here < 0) choose(lines.find((line) => line.getBoundingClientRect().top >= top) ?? lines[0]);
  else choose(lines[here + by] ?? lines[here], extendsRange);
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

/** A note whose lines are not shown goes above the files.
 * @param {string} html */
export function placeNotes(html) {
  for (const old of all("#files .note")) old.remove();
  for (const line of all("#files .here")) line.classList.remove("here");
  const loose = byId("loose-notes", HTMLElement);
  loose.innerHTML = html;
  for (const note of all(".note", loose).reverse()) {
    const lines = linesAt({ ...note.dataset });
    for (const line of lines) line.classList.add("here");
    lines.at(-1)?.after(note);
    note.closest("details")?.setAttribute("open", "");
  }
  document.dispatchEvent(new Event("notes"));
}
