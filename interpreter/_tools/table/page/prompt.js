// What the player is being asked, with a button for each answer that is not on the table.
import { button, byId, drawn, html, link } from "./dom.js";
import { placeNamed, preview, turned } from "./targets.js";
import { disc, holding, look } from "./things.js";

const MOST_BUTTONS_BESIDE_THE_TABLE = 8;

/** @typedef {{word: (word: string) => void, option: (name: string) => void, startOver: () => void}} Picks */

/** @type {(table: Table) => Thing | undefined} */
export function tileInHand(table) {
  const held = [...table.common, ...(table.seats[table.viewer ?? -1]?.holdings ?? [])];
  return held.find((one) => one.things?.length === 1 && one.things[0].tile)?.things?.[0];
}

/** @type {(picking: import("./picking.js").Picking, lit: Set<string>, picks: Picks) => HTMLElement[]} */
function wordButtons(picking, lit, picks) {
  const { table, nextWords } = picking;
  const place = placeNamed(byId("middle"), picking.words.at(-1));
  const tile = picking.words.map((word) => table.words[word]).find((one) => one?.tile) ?? tileInHand(table);
  const isPlain = (/** @type {string} */ word) => !table.words[word]?.face && !placeNamed(byId("middle"), word);
  const shown = nextWords.filter((word) => !lit.has(word) || (nextWords.length <= MOST_BUTTONS_BESIDE_THE_TABLE && isPlain(word)));
  return shown.map((word, at) => {
    const attributes = { class: "choice", "data-word": word };
    if (table.words[word]) return button(look(table.words[word]), () => picks.word(word), { ...attributes, class: "choice thing" });
    if (!(place && tile)) return button(word, () => picks.word(word), attributes);
    const show = () => preview(place, tile, word);
    if (!at) show();
    const picture = html("span", { class: "laid" }, drawn(["svg", { viewBox: "-60 -60 120 120" }, turned(tile, word)]));
    const more = { class: "choice thing", "aria-label": `turned ${word}`, onpointerenter: show, onfocus: show };
    return button(picture, () => picks.word(word), { ...attributes, ...more });
  });
}

/** @type {(picking: import("./picking.js").Picking) => string} */
function title(picking) {
  const { table, asking, words } = picking;
  if (!picking.option && !words.length) return "Your move";
  const isSettled = picking.option || new Set(picking.fitting().map((move) => move[0])).size === 1;
  const option = isSettled && table.options[picking.fitting()[0][0]];
  const said = [option && option.label, ...words.map((word) => table.words[word]?.label ?? word)].filter(Boolean).join(" ");
  if (asking?.count) return `${said} ${asking.count}${asking.to ? ` to ${asking.to}` : ""}: ${asking.count - (asking.picked?.length ?? 0)} more to pick`;
  const next = picking.nextWords.length ? asking?.arguments[words.length] : null;
  if (!next) return `${said}:`;
  return `${said}: ${next.kind ? `which ${next.kind}?` : next.name.length > 1 ? `${next.name.replaceAll("_", " ")}?` : "how many?"}`;
}

/** @type {(picking: import("./picking.js").Picking, lit: Set<string>, picks: Picks) => any[]} */
export function question(picking, lit, picks) {
  const { table } = picking;
  const options = picking.options.map((name) =>
    button(table.options[name].label, () => picks.option(name), { class: "choice", "data-word": name, title: table.options[name].help || null }),
  );
  const hasBegun = picking.option !== "" || picking.words.length > 0;
  const help = hasBegun && (picking.asking ?? table.options[picking.options.join()])?.help;
  return [
    disc(table.seats[table.viewer ?? 0]),
    html("b", { class: "title" }, title(picking)),
    hasBegun && wordButtons(picking, lit, picks),
    options,
    picking.hasBegun && link("start over", picks.startOver),
    html("span", { class: "facts" }, table.facts.map((fact) => holding({ ...fact, field: "", is_past: true }, []))),
    html("span", { class: "advice" }, /secret/.test(table.question) && "In secret. ", help || (lit.size > 0 && "Click something that is outlined.")),
  ];
}
