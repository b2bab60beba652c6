// Draws the stones, and turns clicks on them into moves.

import {
  button,
  html,
  moveButton,
  part,
  plain,
  refill,
  reveal,
  signed,
  svg,
  useArrowKeys,
} from "./dom.js";
import { previewOn, withPreview } from "./preview.js";

/** @typedef {import("./api.js").Turn} Turn */
/** @typedef {import("./game.js").View} View */

/** More stones than this, or wider ones, do not fit around a circle. */
const MOST_IN_A_RING = 16;
const WIDEST_IN_A_RING = 4;
/** In pixels: a ring's full width, and how much of that each character of its stones' notes needs. */
const RING_WIDTH = 432;
const RING_WIDTH_A_CHARACTER = 4.8;
/** A longer row is folded, so that the stones that can be played are all in view. */
const MOST_AT_FULL_SIZE = 40;
/** Of more stones to choose from, only a few at each end are left unfolded. */
const MOST_PLAYABLE = 20;
const FEW = 4;
const NEIGHBOURS = 2;

const board = part("board");
const choice = part("choice");
useArrowKeys(board);
useArrowKeys(choice);
choice.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  choice.hidden = true;
  board.querySelector(/** @type {"button"} */ ("button[tabindex='0']"))?.focus();
});

/**
 * The moves that a click on each stone may mean. A move belongs to the last stone that it reaches.
 * @type {(view: View) => Map<number, Turn[]>}
 */
function movesByStone({ analysis: { moves, remaining } }) {
  const [front] = remaining.keys();
  const inOrder = moves.toSorted((one, other) => one.first - other.first);
  return Map.groupBy(inOrder, ({ first, last }) => (first <= front ? last : first));
}

/** @type {(view: View, turn: Turn) => string} */
export const valueOf = ({ analysis: { mover } }, { margin, loss }) =>
  signed(mover === 0 ? margin : -margin) + (loss === 0n ? " ★" : "");

/** @type {(view: View, turn: Turn) => string} */
const inWords = (view, turn) =>
  `${turn.words} for ${plain(turn.points)}` +
  (view.state.hints ? `, final lead ${valueOf(view, turn)}` : "");

/** @type {(view: View, moves: Turn[]) => void} */
function choose(view, moves) {
  if (moves.length === 1) return view.play(moves[0].move);
  const buttons = moves.map((turn) => {
    const play = () => {
      board.focus({ preventScroll: true });
      view.play(turn.move);
    };
    return withPreview(moveButton({}, play, inWords(view, turn)), turn);
  });
  choice.replaceChildren("Which move?", ...buttons);
  choice.hidden = false;
  buttons[0].focus();
  choice.scrollIntoView({ block: "nearest" });
}

/** @type {(label: string, stone: HTMLElement, notes?: HTMLElement[]) => HTMLElement} */
const cell = (label, stone, notes = []) =>
  html(
    "div",
    { class: "cell" },
    html("small", { "aria-hidden": "true" }, label),
    stone,
    html("small", { class: "notes", "aria-hidden": "true" }, ...notes),
  );

/** @type {(kind: string, name: string, text: string) => HTMLElement} */
const stone = (kind, name, text) =>
  html("span", { class: `stone ${kind}`, role: "img", "aria-label": name }, text);

/** @type {(view: View, index: number, moves: Turn[]) => HTMLElement} */
function playableCell(view, index, moves) {
  const text = plain(view.state.values[index]);
  const words = moves.map((turn) => inWords(view, turn));
  const name = `Stone ${index}, worth ${text}: ${words.join(" or ")}`;
  const attributes = { class: "stone", "aria-label": name, title: words.join("\n") };
  const element = moveButton(attributes, () => choose(view, moves), text);
  const notes = moves.flatMap((turn, at) => {
    const side = moves.length === 1 ? "" : at === 0 ? "◂" : "▸";
    const value = html("b", { class: turn.loss === 0n ? "best" : undefined }, valueOf(view, turn));
    return [html("span", {}, side + signed(turn.points)), ...(view.state.hints ? [value] : [])];
  });
  return cell(String(index), withPreview(element, moves.length > 1 ? undefined : moves[0]), notes);
}

/** @type {(view: View, index: number, turn: number, isScored: boolean) => HTMLElement} */
function takenCell({ state, analysis, nameAt }, index, turn, isScored) {
  const [text, { points, loss }] = [plain(state.values[index]), analysis.played[turn]];
  const by = `by ${nameAt(turn)} on turn ${turn + 1}`;
  const fate = isScored ? `taken ${by}` : `removed ${by} for ${plain(points)}`;
  const kind = `player-${turn % 2} ${isScored ? "" : "removed"}`;
  const notes = [
    html("span", { class: loss > 0n ? "mistake" : undefined }, `#${turn + 1}`, loss > 0n && " ✕"),
    ...(isScored ? [] : [html("span", {}, signed(points))]),
  ];
  return cell(String(index), stone(kind, `Stone ${index}, worth ${text}, ${fate}`, text), notes);
}

/** @type {(view: View, index: number) => HTMLElement} */
function restingCell({ state, variant }, index) {
  const text = plain(state.values[index]);
  return variant.surface === "SURFACE_CELLS" && text === "0"
    ? cell(String(index), stone("empty", `Stone ${index}, empty`, ""))
    : cell(String(index), stone("", `Stone ${index}, worth ${text}`, text));
}

/** @type {(view: View, index: number) => HTMLElement} */
function mergedCell({ analysis }, index) {
  const text = plain(analysis.remaining.get(index) ?? 0n);
  return cell(`0–${index}`, stone("heap", `The merged stone, worth ${text}`, text));
}

/**
 * Where a fraction of the way round is on a circle of radius one, from the top.
 * @type {(fraction: number) => [number, number]}
 */
const around = (fraction) => [Math.sin(2 * Math.PI * fraction), -Math.cos(2 * Math.PI * fraction)];

/** @type {(turns: (number | undefined)[]) => SVGElement} */
function pie(turns) {
  const slices = turns.map((turn, index) => {
    const [from, middle, to] = [-0.5, 0, 0.5].map((step) => around((index + step) / turns.length));
    const d = `M0 0 L${from} A1 1 0 0 1 ${middle} A1 1 0 0 1 ${to} Z`;
    return svg("path", { d, class: turn === undefined ? undefined : `slice-${turn % 2}` });
  });
  // Hundreds of thin slices would blur, so only the taken ones are drawn then.
  const isFine = turns.length > MOST_AT_FULL_SIZE;
  const shown = slices.filter((_, index) => !isFine || turns[index] !== undefined);
  const attributes = {
    class: isFine ? "pie fine" : "pie",
    viewBox: "-1 -1 2 2",
    "aria-hidden": "true",
  };
  return svg("svg", attributes, svg("circle", { r: 1 }), ...shown);
}

/**
 * Of a long row: the stones that can be played, those with a star, the last one taken, and their
 * neighbours.
 * @type {(view: View, open: Map<number, Turn[]>) => (index: number) => boolean}
 */
function inPlay({ state, analysis }, open) {
  const playable = [...open.keys()].sort((one, other) => one - other);
  const starred = playable.filter((index) => open.get(index)?.some(({ loss }) => loss === 0n));
  const shown = [...playable];
  if (shown.length > MOST_PLAYABLE) shown.splice(FEW, shown.length - 2 * FEW);
  if (state.hints) shown.push(...starred.slice(0, FEW));
  shown.push(analysis.played.at(-1)?.last ?? 0);
  return (index) => shown.some((one) => Math.abs(one - index) <= NEIGHBOURS);
}

/**
 * The digits of the largest points or lead that a row is likely to show. It is the same on every turn.
 * @type {(values: bigint[]) => number}
 */
const noteDigits = (values) =>
  String(values.reduce((sum, value) => sum + (value < 0n ? -value : value), 0n)).length;

/** @type {(values: bigint[]) => boolean} */
function fitsInARing(values) {
  if (values.length > MOST_IN_A_RING) return false;
  // A note has a sign before it, and may have a star after it.
  const characters = values.length * (noteDigits(values) + 3);
  const width = Math.min(board.clientWidth, RING_WIDTH);
  const areNarrow = values.every((value) => String(value).length <= WIDEST_IN_A_RING);
  return areNarrow && characters * RING_WIDTH_A_CHARACTER <= width;
}

/** @type {(view: View, from: number, count: number) => HTMLElement} */
function fold(view, from, count) {
  const name = `Show stones ${from} to ${from + count - 1}`;
  const attributes = { class: "fold", "aria-label": name, title: name };
  return button(attributes, () => drawBoard(view, from), `… ${count} more`);
}

/**
 * @param {View} view
 * @param {number} [unfoldedAt] Shows all of a long row, from this stone.
 */
export function drawBoard(view, unfoldedAt) {
  const { state, variant, analysis } = view;
  const { values } = state;
  /** @type {(number | undefined)[]} */
  const turns = values.map(() => undefined);
  for (const [turn, { first, last }] of analysis.played.entries()) {
    turns.fill(turn, first, last + 1);
  }
  const isHeap = variant.surface === "SURFACE_HEAP";
  const merged = isHeap ? analysis.played.at(-1)?.last : undefined;
  // One move may score a stone's value by chance, so those to come are asked too.
  const isScored =
    isHeap ||
    [...analysis.played, ...analysis.line].every(
      ({ first, last, points }) =>
        values.slice(first, last + 1).reduce((sum, value) => sum + value) === points,
    );
  const open = movesByStone(view);
  /** @type {(index: number) => HTMLElement} */
  function cellAt(index) {
    const [turn, moves] = [turns[index], view.isYourTurn && open.get(index)];
    if (index === merged) return mergedCell(view, index);
    if (turn !== undefined) return takenCell(view, index, turn, isScored);
    return moves ? playableCell(view, index, moves) : restingCell(view, index);
  }

  const isLong = values.length > MOST_AT_FULL_SIZE;
  const isShown = isLong && unfoldedAt === undefined ? inPlay(view, open) : () => true;
  /** @type {Map<number, HTMLElement>} */
  const cells = new Map();
  const children = [];
  for (let index = merged ?? 0; index < values.length;) {
    let end = index;
    while (end < values.length && !isShown(end)) end++;
    const isFolded = end - index > NEIGHBOURS;
    const child = isFolded ? fold(view, index, end - index) : cellAt(index);
    if (!isFolded) cells.set(index, child);
    children.push(child);
    index = isFolded ? end : index + 1;
  }
  previewOn(cells);

  const isCircle = variant.surface === "SURFACE_CIRCLE" && values.length > 0;
  const isRing = isCircle && fitsInARing(values);
  if (isRing) {
    for (const [index, cell] of cells) {
      const [x, y] = around(index / cells.size);
      cell.classList.toggle("wide", String(values[index]).length > 2);
      cell.style.setProperty("--x", x.toFixed(4));
      cell.style.setProperty("--y", y.toFixed(4));
    }
  }
  const layout = isRing ? "ring" : isLong ? "row long" : "row";
  const stones = html("div", { class: layout }, isRing && pie(turns), ...children);
  stones.classList.toggle("unfolded", unfoldedAt !== undefined);
  stones.style.setProperty("--note-digits", String(noteDigits(values)));
  part("arrows").hidden = !view.isYourTurn || [...open.values()].every(({ length }) => length < 2);
  choice.hidden = true;
  refill(board, isCircle && !isRing ? [pie(turns), stones] : [stones]);
  const unfolded = unfoldedAt === undefined ? undefined : cells.get(unfoldedAt);
  if (unfolded) (unfolded.querySelector("button") ?? board).focus({ preventScroll: true });
  reveal(stones, unfolded);
}
