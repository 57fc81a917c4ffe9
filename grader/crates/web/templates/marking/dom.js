// Small helpers for the page's elements.

/** The element with this id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T} */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no #${id}`);
}

/** @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]} */
export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/** The `data-` attributes of an element and of those around it. The innermost wins.
 * @param {HTMLElement | null} element
 * @returns {Record<string, string | undefined>} */
export function dataOf(element) {
  return element ? { ...dataOf(element.parentElement), ...element.dataset } : {};
}

/** @param {string} id
 * @param {string} text */
export function setText(id, text) {
  byId(id, HTMLElement).textContent = text;
}

/** Whether `text` has every word of `wanted`, without regard to case, accents or apostrophes.
 * @param {string} text
 * @param {string} wanted
 * @returns {boolean} */
export function hasWords(text, wanted) {
  /** @type {(words: string) => string} */
  const plain = (words) => words.normalize("NFD").replace(/[\p{M}'’‘ʼ`´]/gu, "").toLowerCase();
  return plain(wanted).split(/\s+/).every((word) => plain(text).includes(word));
}
