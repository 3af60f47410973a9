// Splits a line of a rule file into tokens. No token runs past a line's end, so each line is coloured alone.

export const WORD = String.raw`[\p{L}\p{M}\p{N}_]`;
const PATTERNS = {
  comment: String.raw`(?<=^|\s)#.*`,
  prose: String.raw`(?<=^\s*(?:doc|name|credit):\s*)[^\s#](?:(?!\s#).)*`,
  key: String.raw`(?<=^\s*)${WORD}+(?=:(?:\s|$))`,
  string: String.raw`"#\w+"`,
  number: String.raw`\d+(?!${WORD})`,
  word: `${WORD}+`,
  plain: String.raw`\s+|.`,
};
const TYPES = Object.keys(PATTERNS);
const TOKEN = new RegExp(Object.values(PATTERNS).map((pattern) => `(${pattern})`).join("|"), "gsu");

/** @type {(line: string, keywords: string[]) => {type: string, text: string}[]} */
export function tokenize(line, keywords) {
  return [...line.matchAll(TOKEN)].map(([text, ...groups]) => {
    const type = TYPES[groups.findIndex((group) => group !== undefined)];
    return { type: type === "word" && keywords.includes(text) ? "keyword" : type, text };
  });
}
