// A board as SVG, from its topology.
import { ink, svg } from "./dom.js";

const UNIT = 100;

const text = (x, y, size, content, style = "") => svg("text", { x, y, "font-size": size, class: style }, String(content));
const points = (corners) => corners.map((corner) => corner.join(",")).join(" ");

function piece(seat, x, y, radius) {
  const number = text(x, y, radius * 1.15, seat.seat + 1, "strong");
  number.style.fill = ink(seat.colour);
  return [svg("circle", { cx: x, cy: y, r: radius, fill: seat.colour, class: "piece" }), number];
}

function token(colour, x, y, size) {
  const corners = [[-0.55, -0.7], [0.55, -0.7], [1, -0.15], [0, 0.9], [-1, -0.15]];
  return svg("polygon", { points: points(corners.map(([a, b]) => [x + a * size, y + b * size])), fill: colour || "#b9b2a0", class: "token" });
}

function row(things, y, gap, draw) {
  return things.map((thing, at) => draw(thing, (at - (things.length - 1) / 2) * gap, y));
}

const seatsOn = (place) => [...place.holdings.flatMap((held) => held.things ?? []).filter((thing) => "seat" in thing), ...place.markers];

function words(held) {
  if ("hidden" in held) return `${held.hidden ?? ""} hidden`;
  if (held.things) return held.things.filter((thing) => !("seat" in thing)).map((thing) => `${thing.count} ${thing.label}`).join(", ");
  return "number" in held ? `${held.label} ${held.number}` : held.label;
}

function describe(place) {
  const parts = [...place.facts, ...place.holdings].map(words).concat(seatsOn(place).map((seat) => seat.label));
  return [place.label, ...parts.filter(Boolean)].join(", ");
}

function outline(shape, hasSites) {
  const size = hasSites ? 45 : 48;
  if (shape === "grid") return svg("rect", { x: -size, y: -size, width: 2 * size, height: 2 * size, rx: 10, class: "land" });
  if (shape !== "hex") return svg("circle", { r: 44, class: "land" });
  const corners = [0, 1, 2, 3, 4, 5].map((at) => [Math.sin((at * Math.PI) / 3), Math.cos((at * Math.PI) / 3)]);
  return svg("polygon", { points: points(corners.map((corner) => corner.map((part) => (part * size) / 0.866))), class: "land" });
}

function contents(place, board) {
  const hasSites = board.sites.length > 0, seats = seatsOn(place), inset = board.shape === "hex" ? 5 : 0;
  const others = place.holdings.filter((held) => words(held));
  if (board.links.length === 0 && !hasSites && !others.length && !place.facts.length) {
    return seats.length ? row(seats, 0, 30, (seat, x, y) => piece(seat, x, y, seats.length > 1 ? 16 : 34)) : text(0, 0, 20, place.label, "faint");
  }
  const tokens = others.flatMap((held) => held.things ?? []).filter((thing) => !("seat" in thing));
  const colours = tokens.flatMap((thing) => Array(Math.min(thing.count, 5)).fill(thing.colour)).slice(0, 5);
  const title = [place.label, ...place.facts.map(words)].join(" · ");
  if (hasSites) {
    return [
      text(0, -27 + inset, 9.5, title, "faint"),
      row(colours, 22 - inset, 16, (colour, x, y) => token(colour, x, y, 7.5)),
      text(0, 35 - inset, 8.5, others.map(words).join("; ")),
    ];
  }
  const [lone] = others.length === 1 && "number" in others[0] ? others : [];
  return [
    text(0, -24, 14, title, "faint"),
    lone
      ? [text(0, 3, 30, lone.number, lone.number ? "strong" : "faint"), !seats.length && text(0, 27, 11, lone.label, "faint")]
      : [row(colours, -4, 16, (colour, x, y) => token(colour, x, y, 7.5)), others.map((held, at) => text(0, 12 + 12 * at, 11, words(held)))],
    row(seats, 36, 26, (seat, x, y) => piece(seat, x, y, 12)),
  ];
}

function group(place, parts, extra = "") {
  const at = `translate(${place.x * UNIT} ${place.y * UNIT})`;
  return svg("g", { transform: at, class: extra, "data-name": place.name, "aria-label": describe(place) }, svg("title", {}, describe(place)), parts);
}

function site(place) {
  const [seat] = seatsOn(place), other = place.holdings.map(words).filter(Boolean).join("; ");
  const mark = place.touches.length === 2
    ? svg("rect", { x: -7, y: -7, width: 14, height: 14, rx: 3, class: "socket" })
    : svg("circle", { r: place.touches.length === 1 ? 10 : 8.5, class: "socket" });
  return group(place, [svg("circle", { r: 13, fill: "transparent" }), mark, seat && piece(seat, 0, 0, 11), other && text(0, 0, 8, other)], "site");
}

// Spreads a graph or a track out until its closest two places have room.
function spread(board) {
  if (!board.links.length) return board;
  const gaps = board.places.flatMap((a, at) => board.places.slice(0, at).map((b) => Math.hypot(a.x - b.x, a.y - b.y)));
  const scale = (board.shape === "graph" ? 1.1 : 1) / Math.max(0.2, gaps.reduce((a, b) => Math.min(a, b), Infinity));
  const moved = (place) => ({ ...place, x: place.x * scale, y: place.y * scale });
  return { places: board.places.map(moved), sites: board.sites.map(moved) };
}

export function drawBoard(board) {
  const { places, sites } = spread(board), named = new Map(places.map((place) => [place.name, place]));
  if (!places.length) return null;
  const all = [...places, ...sites], margin = board.shape === "hex" ? 0.68 : 0.6;
  const [left, top] = ["x", "y"].map((axis) => Math.min(...all.map((place) => place[axis] - (place.touches ? 0.2 : margin))));
  const [right, bottom] = ["x", "y"].map((axis) => Math.max(...all.map((place) => place[axis] + (place.touches ? 0.2 : margin))));
  const links = board.links.map((ends) => {
    const [a, b] = ends.map((name) => named.get(name));
    return svg("line", { x1: a.x * UNIT, y1: a.y * UNIT, x2: b.x * UNIT, y2: b.y * UNIT, class: "link" });
  });
  const cells = places.map((place) => {
    const land = outline(board.shape, board.sites.length > 0);
    if (place.colour) land.style.fill = place.colour;
    return group(place, [land, contents(place, board)]);
  });
  const box = [left, top, right - left, bottom - top].map((part) => part * UNIT).join(" ");
  return svg("svg", { viewBox: box, role: "group", "aria-label": board.name }, links, cells, sites.map(site));
}
