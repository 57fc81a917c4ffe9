// Small helpers for the pages' elements.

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

/** Text that is the same is left alone, so that a screen reader does not read it again.
 * @param {string} id
 * @param {string} text */
export function setText(id, text) {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/** The server writes and escapes all HTML.
 * @param {string} html
 * @returns {DocumentFragment} */
export function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  showLocalTimes(template.content);
  return template.content;
}

/** Puts the server's times, which are in UTC, into the reader's own zone.
 * @param {ParentNode} within */
export function showLocalTimes(within) {
  const format = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  for (const element of all(".timed", within)) {
    const time = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
    element.textContent = (element.textContent ?? "").replace(time, (it) => (Date.parse(it) ? format.format(Date.parse(it)) : it));
  }
}

/** Makes the children of `old` like those of `fresh`. An element that is in both stays where it
 * is, and so keeps the focus, a click that has begun on it, and whether it is unfolded.
 * @param {Element} old
 * @param {ParentNode} fresh */
export function morph(old, fresh) {
  /** @type {(node: Node) => string} */
  const nameOf = (node) => `${node.nodeName}#${node instanceof Element ? node.id : ""}`;
  const wanted = [...fresh.childNodes];
  const names = new Set(wanted.map(nameOf));
  const spare = [...old.childNodes].filter((node) => names.has(nameOf(node)));
  /** @type {ChildNode[]} */
  const children = wanted.map((node) => {
    const place = spare.findIndex((it) => nameOf(it) === nameOf(node));
    if (place < 0) return node;
    const [kept] = spare.splice(place, 1);
    if (kept instanceof Element && node instanceof Element) morphElement(kept, node);
    else if (kept.nodeValue !== node.nodeValue) kept.nodeValue = node.nodeValue;
    return kept;
  });
  for (const node of [...old.childNodes]) if (!children.includes(node)) node.remove();
  for (const [place, node] of children.entries()) {
    if (old.childNodes[place] !== node) old.insertBefore(node, old.childNodes[place] ?? null);
  }
}

/** @param {Element} old
 * @param {Element} fresh */
function morphElement(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morph(old, fresh);
}
