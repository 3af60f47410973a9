// What the player is being asked, with a button for each answer and what that answer would do.
import { explainOption } from "./about.js";
import { button, byId, svgOf, html, link } from "./dom.js";
import { consequences } from "./previews.js";
import { placeNamed, preview, turned } from "./targets.js";
import { disc, elementOf, entries, holding, textLines } from "./things.js";

const MOST_BUTTONS_BESIDE_THE_TABLE = 10;
const MOST_BUTTONS_BESIDE_A_BOARD = 4;
const MOST_THINGS_NAMED = 6;

/** @typedef {import("./partial_move.js").PartialMove} PartialMove */
/** @typedef {{pick: (choosing: Choosing) => void, press: (choosing: Choosing) => void, isFinal: (choosing: Choosing) => boolean, startOver: () => void}} Picks */

/** @type {(table: Table) => Thing | undefined} */
export function tileInHand(table) {
  const held = [...table.common, ...(table.seats[table.viewer ?? -1]?.holdings ?? [])];
  return held.find((one) => one.things?.length === 1 && one.things[0].tile)?.things?.[0];
}

/** @type {(table: Table, word: string) => string} */
const labelOf = (table, word) => {
  const thing = table.words[word];
  return thing?.seat === undefined ? (thing?.label ?? word) : table.seats[thing.seat].label;
};

/** @type {(table: Table, name: string, words: string[], asked?: string) => string} With gaps for what is not picked yet. */
function moveWords(table, name, words, asked = "…") {
  const { label, sentence, arguments: given } = table.options[name];
  if (!sentence) return [label, ...words.map((word) => labelOf(table, word))].join(" ");
  const wordFor = (/** @type {string} */ hole) => words[given.findIndex((one) => one.name === hole)];
  return sentence.replaceAll(/\{([^{}]*)\}/g, (_, hole) => (wordFor(hole) ? labelOf(table, wordFor(hole)) : hole === given[words.length]?.name ? asked : "…"));
}

/** @type {(partial: PartialMove) => string} What has been picked so far. */
export function picked(partial) {
  const names = [...new Set(partial.fitting().map((move) => move[0]))];
  const isSettled = names.length === 1 && (partial.option || !partial.needsItsOption);
  return isSettled ? moveWords(partial.table, names[0], partial.words) : partial.words.map((word) => labelOf(partial.table, word)).join(" ");
}

/** @type {(table: Table, word: string) => any} Only for a rival's card, which may be out of view. */
function givesOf({ seats, viewer, words }, word) {
  const rivals = seats.filter((seat) => seat.seat !== viewer).flatMap((seat) => seat.holdings);
  return rivals.some((held) => held.things?.some((one) => one.name === word)) && entries(words[word]?.face?.gives ?? []);
}

/** @type {(thing: Thing | undefined) => any} */
const termsOf = (thing) => thing?.terms?.map((text) => html("small", { class: "term" }, text));

/** @type {(table: Table, subject: Thing | null | undefined) => any} */
function subjectTerms({ words }, subject) {
  const terms = subject && termsOf(words[subject.name] ?? subject);
  return Boolean(terms?.length) && html("div", { class: "terms" }, terms);
}

/** @type {(partial: PartialMove, word: string) => string} A number that names a gap in a row is told by its neighbour. */
function numberWords({ table, askingOption, words }, word) {
  const field = askingOption?.arguments[words.length]?.row;
  const row = [...(table.seats[table.viewer ?? -1]?.holdings ?? []), ...table.common].find((one) => field && one.field === field)?.things;
  if (!row?.length) return word;
  return Number(word) > row.length ? `${word}: after ${row.at(-1)?.label}` : `${word}: before ${row[Number(word) - 1]?.label}`;
}

/** @type {(partial: PartialMove, number: string) => any} Where the move's sentence has a number before a thing: what it can count. */
function countedThings(partial, number) {
  const { table, askingOption, words } = partial;
  const [own, next] = askingOption?.arguments.slice(words.length) ?? [];
  if (!next?.kind || !askingOption.sentence?.includes(`{${own.name}} {${next.name}}`)) return null;
  const labels = [...new Set(partial.fitting([number]).map((move) => labelOf(table, move[words.length + 2])))];
  if (labels.length === 1) return html("small", {}, labels[0]);
  return html("small", {}, `of one ${next.kind}, which you pick next`, labels.length <= MOST_THINGS_NAMED && `: ${labels.join(", ")}`);
}

/** @type {(partial: PartialMove, word: string, isOnTheTable: boolean) => any} */
function looksOf(partial, word, isOnTheTable) {
  const { table } = partial;
  const thing = table.words[word];
  if (!thing) return [html("b", {}, numberWords(partial, word)), countedThings(partial, word)];
  if (thing.seat !== undefined) return elementOf(table.seats[thing.seat]);
  const looks = isOnTheTable && (thing.face || !thing.colour) ? [html("b", {}, thing.label), givesOf(table, word), textLines(thing.face?.lines ?? [], "small")] : elementOf(thing);
  return [looks, termsOf(thing)];
}

/** @type {(choosing: Choosing, picks: Picks) => string} A button that does not yet make the move has an arrow. */
const styleOf = (choosing, picks) => (picks.isFinal(choosing) ? "choice" : "choice onward");

/** @type {(partial: PartialMove, clickable: Set<string>, picks: Picks) => HTMLElement[]} */
function wordButtons(partial, clickable, picks) {
  const { table, nextWords } = partial;
  const place = placeNamed(byId("middle"), partial.words.at(-1));
  const tile = partial.words.map((word) => table.words[word]).find((one) => one?.tile) ?? tileInHand(table);
  /** @param {string} word */
  function isRepeated(word) {
    if (table.panels.flat().some((one) => one.name === word)) return nextWords.length <= MOST_BUTTONS_BESIDE_A_BOARD;
    if (!placeNamed(byId("middle"), word)) return nextWords.length <= MOST_BUTTONS_BESIDE_THE_TABLE && !table.words[word]?.face?.rank;
    if (placeNamed(byId("middle"), word)?.querySelector(".socket[fill=none]")) return true; // the parts of a tile lie close together
    return nextWords.length <= MOST_BUTTONS_BESIDE_A_BOARD && !tile;
  }
  return nextWords.filter((word) => !clickable.has(word) || isRepeated(word)).map((word, at) => {
    const pick = () => picks.press({ words: [word] });
    const effects = consequences(partial.fitting([word]));
    const attributes = { class: `${styleOf({ words: [word] }, picks)} thing`, "data-word": word };
    if (table.words[word] || !(place && tile)) return button([looksOf(partial, word, clickable.has(word)), effects], pick, attributes);
    const show = () => preview(place, tile, word);
    if (!at) show();
    const picture = html("span", { class: "laid" }, svgOf(["svg", { viewBox: "-60 -60 120 120" }, turned(tile, word)]));
    return button([picture, effects], pick, { ...attributes, "aria-label": `turned ${word}`, onpointerenter: show, onfocus: show });
  });
}

/** @type {(partial: PartialMove, moves: string[][]) => boolean} Then one button makes the move. A place is still shown first. */
function isTheOnlyWay({ words }, moves) {
  return !words.length && moves.length === 1 && !moves[0].slice(1).some((word) => placeNamed(byId("middle"), word));
}

/** @type {(partial: PartialMove, name: string, picks: Picks) => HTMLElement} */
function optionButton(partial, name, picks) {
  const { label, help } = partial.table.options[name];
  const moves = partial.fitting().filter((move) => move[0] === name);
  const words = isTheOnlyWay(partial, moves) ? moves[0].slice(1) : [];
  const gives = givesOf(partial.table, words[0]);
  const parts = [html("b", {}, words.length ? moveWords(partial.table, name, words) : label), gives, help && html("small", {}, help), consequences(moves)];
  return button(parts, () => picks.pick({ words, option: name }), { class: styleOf({ words, option: name }, picks), "data-word": name });
}

/** @type {(partial: PartialMove) => string} */
function title(partial) {
  const { table, askingOption, words } = partial;
  if (!partial.hasBegun && table.sentence && !askingOption?.count) return table.sentence;
  if (!partial.option && !words.length) return "Your move";
  const said = picked(partial);
  if (askingOption?.count) {
    const { label, count, to, picked: taken = [] } = askingOption;
    return `${label} ${count}${to ? ` to ${to}` : ""}: ${count - taken.length} more to pick`;
  }
  const next = partial.nextWords.length ? askingOption?.arguments[words.length] : null;
  if (!next) return `${said}:`;
  if (!next.kind && tileInHand(table) && placeNamed(byId("middle"), words.at(-1))) return "Which way round? Pick one of these.";
  const isACount = next.name.length === 1 || askingOption.sentence?.includes(`{${next.name}} `);
  const number = next.row ? (askingOption.sentence?.includes(`{${next.name}}`) ? "which" : "where") : isACount ? "how many" : next.name.replaceAll("_", " ");
  const asked = next.kind ? `which ${next.kind}` : number;
  const [name, ...others] = new Set(partial.fitting().map((move) => move[0]));
  if (others.length || !askingOption.sentence?.includes(`{${next.name}}`)) return `${said}: ${asked}?`;
  const isLast = /^[^…]*[^\d…] …$/.test(said) && next.kind;
  return isLast ? `${said.replace(/(\b(the|an?) )?…$/, "")}${asked}?` : moveWords(table, name, words, `[${asked}?]`);
}

/** @type {(table: Table) => any} The move of which this question is a part. A question of the game's own says it better. */
function answering({ answering: move, sentence }) {
  if (!move || sentence) return null;
  return html("div", { class: "answering" }, `${move.who}: ${move.text}`);
}

/** @type {(partial: PartialMove, text: string) => HTMLElement} */
function heading({ table }, text) {
  const tile = tileInHand(table);
  const counters = table.counters.map((counter) => holding({ ...counter, label: counter.things ? `your ${counter.label}` : counter.label, field: "", is_past: true }, []));
  const inHand = tile && table.moves.some((move) => placeNamed(byId("middle"), move.split(" ")[1])?.querySelector(".land")) && elementOf(tile);
  return html("div", { class: "heading" }, disc(table.seats[table.viewer ?? 0]), html("b", { class: "title" }, text, table.progress && html("small", {}, ` (${table.progress})`)), inHand, html("span", { class: "counters" }, counters));
}

/** @type {(partial: PartialMove) => {name: string, label: string}[]} The options that are not on offer, or not for the thing picked. */
function withheld(partial) {
  const { options, unavailable = [] } = partial.table;
  if (!partial.hasBegun) return unavailable;
  if (partial.option || partial.words.length > 1 || !partial.options.length) return [];
  const open = partial.fitting().map((move) => move[0]);
  const all = [...Object.entries(options).map(([name, one]) => ({ name, label: one.label, kind: one.arguments[0]?.kind })), ...unavailable];
  return all.filter((one) => !open.includes(one.name) && one.kind === options[open[0]].arguments[0]?.kind);
}

/** @type {(partial: PartialMove, clickable: Set<string>, picks: Picks) => any[]} */
export function question(partial, clickable, picks) {
  const { table } = partial;
  const hasBegun = partial.option !== "" || partial.words.length > 0;
  const choices = [hasBegun ? wordButtons(partial, clickable, picks) : [], partial.options.map((name) => optionButton(partial, name, picks))].flat();
  const help = hasBegun && !partial.options.length && partial.askingOption?.help;
  const refused = withheld(partial).map((one) => link(one.label, () => explainOption(one, partial.words[0]), { class: "link unavailable" }));
  const things = [table.answering?.things.find((one) => one.face), table.subject, ...partial.words.map((word) => table.words[word])];
  const subject = things.findLast((one) => one?.face && !one.face.rank);
  const hint = [/secret/.test(table.question) && "In secret. ", help && `${help} `, clickable.size > 0 && !help && "Pick something with a dashed outline."];
  return [
    answering(table),
    heading(partial, title(partial)),
    table.until && html("div", { class: "until" }, `You are asked this ${table.until}.`),
    html("div", { class: "choices" }, subject && html("span", { class: "subject" }, elementOf(subject)), choices),
    subjectTerms(table, subject),
    html("span", { class: "help" }, hint, !choices.length && hasBegun && consequences(partial.fitting(), false)),
    partial.hasBegun && link("start over", picks.startOver),
    refused.length > 0 && html("span", { class: "refused" }, html("small", {}, "Not now:"), refused),
  ];
}

/** @type {(whole: PartialMove, confirm: () => void, cancel: () => void) => any[]} For a finger, which cannot hover. */
export function confirmation(whole, confirm, cancel) {
  const subject = whole.words.map((word) => whole.table.words[word]).find((one) => one?.face && !one.face.rank);
  const help = whole.table.options[whole.fitting()[0][0]].help;
  const parts = [html("b", {}, "Confirm"), help && html("small", {}, help), consequences(whole.fitting())];
  return [
    heading(whole, picked(whole)),
    html("div", { class: "choices" }, subject && html("span", { class: "subject" }, elementOf(subject)), button(parts, confirm, { class: "choice", id: "confirm" })),
    subjectTerms(whole.table, subject),
    link("cancel", cancel),
  ];
}
