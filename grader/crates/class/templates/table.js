// Sorts and filters the table of students. The address holds both, so that Back keeps them.
{
  const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
  const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
  const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
  const headings = [...table.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const saved = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

  /** Without case, accents or apostrophes, so that a plain keyboard finds every name.
   * @param {string} text
   * @returns {string} */
  const plain = (text) => text.normalize("NFD").replace(/[\p{M}'’‘ʼ`´]/gu, "").toLowerCase();

  /** @param {string} name
   * @param {string} value */
  const remember = (name, value) => {
    saved.set(name, value);
    history.replaceState(null, "", `#${saved}`);
  };

  /** @param {HTMLTableCellElement} heading
   * @param {string} direction */
  const sortBy = (heading, direction) => {
    const sign = direction === "descending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = direction;
    /** @type {(row: HTMLTableRowElement) => string} */
    const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
    /** @type {(row: HTMLTableRowElement) => number} */
    const number = (row) => (text(row) === "" ? -0.001 : Number.parseFloat(text(row)));
    const isNumeric = heading.classList.contains("number");
    rows.sort((a, b) => sign * (isNumeric ? number(a) - number(b) : text(a).localeCompare(text(b))));
    table.tBodies[0].append(...rows);
  };

  const applyFilter = () => {
    const words = plain(filter.value).split(/\s+/);
    for (const row of rows) {
      const text = plain([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    shown.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };

  for (const heading of headings) {
    heading.querySelector("button")?.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? "descending" : "ascending";
      sortBy(heading, direction);
      remember("sort", String(heading.cellIndex));
      remember("order", direction);
    });
  }
  filter.addEventListener("input", () => {
    applyFilter();
    remember("filter", filter.value);
  });

  const sorted = headings[Number(saved.get("sort") ?? -1)];
  if (sorted) sortBy(sorted, saved.get("order") ?? "ascending");
  filter.value = saved.get("filter") ?? "";
  if (filter.value) applyFilter();
}
