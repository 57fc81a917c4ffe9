// Sorts and filters the table of students.
import { hasWords } from "./search.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const table = /** @type {HTMLTableElement} */ (byId("students"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const headings = [...table.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const choices = [...document.querySelectorAll("button")].filter((button) => button.dataset.only);
const collator = new Intl.Collator(undefined, { numeric: true });
const storageKey = `class page ${location.pathname}`;

/** What the table shows. `only` is the key of one of `choices`, and `all` lifts the limit on rows. */
const view = { filter: "", only: "", sort: "", order: "", all: "" };
const settings = /** @type {(keyof typeof view)[]} */ (Object.keys(view));
let sortedRows = rows;

/** The address keeps the view through Back and a reload. The tab's storage keeps it through a link
 * from another page. A browser may refuse either, and the table still works. */
function saveView() {
  const address = new URL(location.href);
  for (const name of settings) {
    if (view[name]) address.searchParams.set(name, view[name]);
    else address.searchParams.delete(name);
  }
  try {
    history.replaceState(null, "", address);
    sessionStorage.setItem(storageKey, address.search);
  } catch {}
}

function loadView() {
  let saved = new URLSearchParams(location.search);
  try {
    if (!settings.some((name) => saved.has(name))) saved = new URLSearchParams(sessionStorage.getItem(storageKey) ?? "");
  } catch {}
  for (const name of settings) view[name] = saved.get(name) ?? "";
}

function sortRows() {
  const heading = view.sort ? headings[Number(view.sort)] : undefined;
  if (!heading) return;
  const sign = view.order === "descending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign < 0 ? "descending" : "ascending";
  const isNumeric = heading.classList.contains("number");
  const cells = rows.map((row) => ({ row, text: row.cells[heading.cellIndex].textContent ?? "" }));
  /** @type {(a: string, b: string) => number} */
  const compare = isNumeric ? (a, b) => Number.parseFloat(a) - Number.parseFloat(b) : collator.compare;
  // An empty cell is neither the lowest nor the highest, so it is always last.
  cells.sort((a, b) => (a.text && b.text ? sign * compare(a.text, b.text) : Number(!a.text) - Number(!b.text)));
  sortedRows = cells.map((cell) => cell.row);
  table.tBodies[0].replaceChildren(...sortedRows);
}

/** A short text is taken for a name, or "Ron" would find every wrong answer.
 * @param {HTMLTableRowElement} row */
function matches(row) {
  const what = view.filter.trim().length > 3 ? row.dataset.what : "";
  return !view.filter || hasWords(`${row.dataset.who} ${what}`, view.filter);
}

function filterRows() {
  const choice = choices.find((button) => button.dataset.only === view.only)?.dataset;
  const chosen = new Set(choice?.rows?.split(" ").map((number) => rows[Number(number)]) ?? rows);
  const limit = view.all ? rows.length : Number(table.dataset.firstRows);
  let found = 0;
  for (const row of sortedRows) {
    const isShown = chosen.has(row) && matches(row);
    found += Number(isShown);
    row.toggleAttribute("hidden", !isShown);
    row.classList.toggle("later", found > limit);
  }
  table.classList.toggle("searched", Boolean(view.filter));
  const isFiltered = Boolean(choice || view.filter);
  byId("shown").textContent = isFiltered ? `${found} of ${rows.length}${choice ? `: ${choice.title}` : ""}` : "";
  byId("clear").hidden = !isFiltered;
  byId("all").hidden = found <= limit;
  byId("all").textContent = `These are the first ${limit}. Show all ${found}`;
}

/** @param {Partial<typeof view>} changes */
function show(changes) {
  Object.assign(view, changes);
  if (filter.value !== view.filter) filter.value = view.filter;
  if (changes.sort) sortRows();
  filterRows();
  saveView();
}

for (const heading of headings) {
  heading.querySelector("button")?.addEventListener("click", () => {
    show({ sort: String(heading.cellIndex), order: heading.ariaSort === "ascending" ? "descending" : "ascending" });
  });
}
for (const button of choices) {
  button.addEventListener("click", () => {
    show({ only: button.dataset.only, filter: "" });
    // As a link would, so that Back returns to the button.
    location.hash = "everyone";
    byId("everyone").scrollIntoView();
    table.parentElement?.focus({ preventScroll: true });
  });
}
filter.addEventListener("input", () => show({ filter: filter.value }));
byId("clear").addEventListener("click", () => {
  show({ filter: "", only: "" });
  filter.focus();
});
byId("all").addEventListener("click", () => show({ all: "yes" }));
// Back from a link within the page restores an address that may have an older view.
addEventListener("popstate", saveView);

loadView();
show(view);
