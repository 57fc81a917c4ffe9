// Finds a name however it is typed: in any order, and without its case, accents or punctuation.

/** Letters that are not a plain letter with an accent.
 * @type {Record<string, string>} */
const PLAIN = { ł: "l", ø: "o", ß: "ss", đ: "d", ð: "d", þ: "th", æ: "ae", œ: "oe", ı: "i", ħ: "h", ŧ: "t", ŋ: "n", ə: "e", ς: "σ" };
/** The other way to type a letter on a plain keyboard, as in "Mueller".
 * @type {Record<string, string>} */
const SPELLED_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };

/** @param {string} text
 * @param {Record<string, string>} letters
 * @returns {string} */
const respell = (text, letters) => text.replace(/\P{ASCII}/gu, (letter) => letters[letter] ?? letter);

/** Each key asks again about every student, so their words are kept.
 * @type {Map<string, string[][]>} */
const known = new Map();

/** The plain words of a text, once for each way to spell them.
 * @param {string} text
 * @returns {string[][]} */
function spellings(text) {
  const kept = known.get(text);
  if (kept) return kept;
  const lower = text.replace(/['’‘ʼʻ`´]/g, "").normalize("NFKC").toLowerCase();
  const all = [...new Set([lower, respell(lower, SPELLED_OUT)])].map((spelling) => {
    const plain = respell(spelling.normalize("NFD").replace(/\p{M}/gu, ""), PLAIN);
    return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
  });
  known.set(text, all);
  return all;
}

/** Whether `word` is in one of `words`, or is several of them run together, as in "delacruz".
 * @param {string[]} words
 * @param {string} word
 * @returns {boolean} */
const hasWord = (words, word) =>
  words.some((it, at) => it.includes(word) || (word.startsWith(it) && words.slice(at).join("").startsWith(word)));

/** Whether `text` has every word of `wanted`, whole or as part of a longer word.
 * @param {string} text
 * @param {string} wanted
 * @returns {boolean} */
export function hasWords(text, wanted) {
  if (/\S@/.test(wanted)) return text.toLowerCase().includes(wanted.trim().toLowerCase());
  const all = spellings(text);
  return spellings(wanted).some((words) => words.every((word) => all.some((it) => hasWord(it, word))));
}

/** Whether `text` has every word of `wanted` whole. Such a match is the likeliest.
 * @param {string} text
 * @param {string} wanted
 * @returns {boolean} */
export function hasWholeWords(text, wanted) {
  const all = spellings(text).flat();
  return spellings(wanted).some((words) => words.every((word) => all.includes(word)));
}
