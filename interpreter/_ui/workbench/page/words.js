// Messages and findings, as the page shows them.
import { html } from "./table/dom.js";

/** @param {string} text Backticks mark a name from the rules. */
export const words = (text) => text.split("`").map((part, at) => (at % 2 ? html("i", {}, part) : part));
