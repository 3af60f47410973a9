// On a narrow screen, repeats in the prompt what a choice is weighed against, if that has been pushed out of view.
import { byId, html } from "./dom.js";
import { holding } from "./things.js";

const MOST_CARDS = 12;
const PIXELS_OF_A_NARROW_SCREEN = 840;

/** @typedef {{seat: Seat, held: Holding}} Pile */

/** @type {(held: Holding) => number} */
const cardsIn = (held) => held.things?.filter((one) => one.face).length ?? 0;

/** @type {(held: Holding) => boolean} Goods that have fields are drawn as cards. */
const areGoods = (held) => Boolean(held.is_a_bag && held.things?.every((one) => !one.face?.text));

/** @type {(table: Table) => Pile[]} The viewer's goods and hand, and in a duel without a board what the rival has in play. */
function worthAGlance({ seats, viewer, boards, counters }) {
  const you = seats.find((one) => one.seat === viewer);
  const rival = seats.length === 2 && !boards.length && seats.find((one) => one !== you);
  const isInTheHeading = (/** @type {Holding} */ held) => counters.some((one) => one.label === held.label);
  const own = you?.holdings.filter((held) => (cardsIn(held) && !areGoods(held) ? held.is_secret : (held.things?.length || held.number) && !isInTheHeading(held))) ?? [];
  own.sort((one, other) => Number(areGoods(other)) - Number(areGoods(one)) || cardsIn(one) - cardsIn(other));
  const piles = [...(you ? own.map((held) => ({ seat: you, held })) : []), ...(rival ? rival.holdings.filter(cardsIn).map((held) => ({ seat: rival, held })) : [])];
  return piles.filter(({ held }) => cardsIn(held) <= MOST_CARDS);
}

/** @type {(pile: Pile) => Element | undefined} */
function onTheTable({ seat, held }) {
  const drawn = [...byId("seats").querySelectorAll(`.seat[data-seat="${seat.seat}"] > .holdings > .holding`)];
  return drawn.find((one) => one.querySelector(".label")?.textContent?.endsWith(held.label) && one.getAttribute("data-field") === held.field);
}

/** @type {(table: Table, onTap: (pile: Element) => void) => void} It only ever adds, so the prompt's height comes to rest. */
export function addGlances(table, onTap) {
  const strip = document.querySelector("#glance");
  if (!strip || innerWidth > PIXELS_OF_A_NARROW_SCREEN) return;
  const top = byId("table").getBoundingClientRect().top;
  const bottom = byId("prompt").getBoundingClientRect().top;
  const piles = worthAGlance(table);
  for (const [at, pile] of piles.entries()) {
    const original = onTheTable(pile);
    if (!original || original.matches("details") || strip.querySelector(`[data-at="${at}"]`)) continue;
    const box = original.getBoundingClientRect();
    if (box.top >= top - 1 && box.bottom <= bottom + 1) continue;
    const isARivals = pile.seat.seat !== table.viewer;
    const label = `${isARivals ? `${pile.seat.label}'s` : "your"} ${pile.held.label}`;
    const copy = holding({ ...pile.held, label, field: "", is_new: false, is_past: true, free_slots: 0 }, []);
    const glance = html("div", { "data-at": at, class: isARivals && "rival", onclick: () => onTap(original) }, copy);
    glance.style.order = String(at);
    strip.append(glance);
  }
}
