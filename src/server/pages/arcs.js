// Draws a row of words with dependency arcs above it. A word may have any number of heads.

import { Picture, textWidth } from "./figure.js";
import { isDoubtful, plain, withDoubt } from "./view.js";

/** @import {Word} from "./types.js" */

/**
 * @typedef {object} Arc
 * @property {number} head a word's id, or 0 for the root
 * @property {number} dependent
 * @property {string} deprel
 * @property {number} [prob]
 * @property {boolean} [marked]
 */
/** @typedef {Arc & {label: string, left: number, right: number, level: number, feet: Map<number, number>}} Placed */

const LEVEL_HEIGHT = 21;
const WORD_GAP = 14;
const CORNER = 6;
const BETWEEN_FEET = 7;

/**
 * The arcs of the basic tree. Each is as doubtful as the less likely of its head and its relation.
 * @param {Word[]} words
 * @returns {Arc[]}
 */
export function basicArcs(words) {
  return words.flatMap(({ id, head, deprel = "", head_prob = 1, deprel_prob = 1 }) =>
    head === undefined ? [] : [{ head, dependent: id, deprel, prob: Math.min(head_prob, deprel_prob) }],
  );
}

/**
 * The arcs of the enhanced graph. Those that the basic tree lacks are marked.
 * @param {Word[]} words
 * @returns {Arc[]}
 */
export function enhancedArcs(words) {
  return words.flatMap(({ id, head, deps = [] }) => deps.map((arc) => ({ ...arc, dependent: id, marked: arc.head !== head })));
}

/**
 * Stacks the arcs, the shorter ones lower, and spreads their feet over each word so that nested arcs never touch.
 * @param {number} count of words
 * @param {Arc[]} arcs
 */
function place(count, arcs) {
  /** @type {Placed[]} */
  const placed = arcs.map((arc) => {
    const ends = [arc.head || arc.dependent, arc.dependent];
    return { ...arc, label: withDoubt(arc.deprel, arc.prob), left: Math.min(...ends), right: Math.max(...ends), level: 0, feet: new Map() };
  });
  placed.sort((a, b) => a.right - a.left - (b.right - b.left));
  const heights = new Array(count + 1).fill(0);
  /** @type {Placed[][]} */
  const touching = Array.from({ length: count + 1 }, () => []);
  for (const arc of placed) {
    if (arc.head) arc.level = 1 + Math.max(0, ...heights.slice(arc.left, arc.right));
    heights.fill(arc.level, arc.left, arc.right);
    for (const id of new Set([arc.left, arc.right])) touching[id].push(arc);
  }
  touching.forEach((arcs, id) => {
    const side = (/** @type {Placed} */ arc) => (arc.head ? (arc.left === id ? 1 : -1) / arc.level : 0);
    arcs.sort((a, b) => side(a) - side(b));
    arcs.forEach((arc, index) => arc.feet.set(id, (index - (arcs.length - 1) / 2) * BETWEEN_FEET));
  });
  return { placed, touching, levels: Math.max(...heights) };
}

/**
 * @param {Word[]} words
 * @param {Arc[]} arcs
 * @param {(id: number) => boolean} [isMarked]
 */
export function drawArcs(words, arcs, isMarked = () => false) {
  const { placed, touching, levels } = place(words.length, arcs);
  const picture = new Picture();
  const base = (levels + 1) * LEVEL_HEIGHT + 10;
  const centres = [0];
  const foot = (/** @type {Placed} */ arc, /** @type {number} */ id) => (centres[id] ?? 0) + (arc.feet.get(id) ?? 0);
  let edge = 0;
  for (const word of words) {
    const tag = withDoubt(word.upos ?? "", word.upos_prob);
    const own = touching[word.id];
    const roots = own.filter(({ head }) => !head).map((arc) => textWidth(arc.label, "relation") + 2 * Math.abs(foot(arc, word.id)));
    const half = Math.max(textWidth(plain(word), "word"), textWidth(tag, "tag"), own.length * BETWEEN_FEET, ...roots) / 2;
    const room = (/** @type {Placed} */ arc) => foot(arc, arc.left) + textWidth(arc.label, "relation") + 2 * CORNER + 6 - foot(arc, word.id);
    const x = Math.max(edge + half, ...own.filter(({ left }) => left < word.id).map(room));
    centres.push(x);
    edge = x + half + WORD_GAP;
    picture.width = x + half;
    picture.text(x, base + 16, plain(word), "word", isMarked(word.id) ? "marked" : undefined);
    if (tag) picture.text(x, base + 32, tag, "tag", isDoubtful(word.upos_prob) ? "doubtful" : undefined);
  }
  for (const arc of placed) {
    const emphasis = arc.marked ? "marked" : isDoubtful(arc.prob) ? "doubtful" : undefined;
    const tip = foot(arc, arc.dependent);
    picture.arrowhead(tip, base, emphasis);
    if (!arc.head) {
      picture.text(tip, 9, arc.label, "relation", emphasis);
      picture.line(`M${tip} 14V${base - 5}`, emphasis);
      continue;
    }
    const [left, right] = [foot(arc, arc.left), foot(arc, arc.right)];
    const y = base - arc.level * LEVEL_HEIGHT;
    const middle = (left + right) / 2;
    // The line breaks for its label, which then needs no backing colour.
    const gap = textWidth(arc.label, "relation") / 2 + 2;
    const leg = (/** @type {number} */ x, /** @type {number} */ inwards) =>
      `M${x} ${x === tip ? base - 5 : base}V${y + CORNER}q0 ${-CORNER} ${inwards * CORNER} ${-CORNER}H${middle - inwards * gap}`;
    picture.line(leg(left, 1) + leg(right, -1), emphasis);
    picture.text(middle, y + 4, arc.label, "relation", emphasis);
  }
  return picture;
}
