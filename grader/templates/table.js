// Sorts and filters the table of students.
{
  const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
  const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
  const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
  const headings = [...table.rows[0].cells];
  const rows = [...table.tBodies[0].rows];

  /** Without case or accents, so that a plain keyboard finds every name.
   * @param {string} text
   * @returns {string} */
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

  /** @param {HTMLTableCellElement} heading */
  const sortBy = (heading) => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    /** @type {(row: HTMLTableRowElement) => string} */
    const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
    /** @type {(row: HTMLTableRowElement) => number} */
    const number = (row) => (text(row) === "" ? -1 : Number(text(row)));
    const isNumeric = heading.classList.contains("number");
    rows.sort((a, b) => sign * (isNumeric ? number(a) - number(b) : text(a).localeCompare(text(b))));
    table.tBodies[0].append(...rows);
  };

  for (const heading of headings) {
    heading.querySelector("button")?.addEventListener("click", () => sortBy(heading));
  }
  filter.addEventListener("input", () => {
    const words = plain(filter.value).split(/\s+/);
    for (const row of rows) {
      const text = plain([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    shown.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
}
