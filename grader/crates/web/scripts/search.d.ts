// The server sends the class page's own module under this name.
export { hasWholeWords, hasWords } from "../../class/templates/search.js";
