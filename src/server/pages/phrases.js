// Reads and draws bracketed trees, with the bare words and empty phrases that a grammar allows.

import { Picture, textWidth } from "./figure.js";
import { isDoubtful, plain, withDoubt } from "./view.js";

/** @import {Range, Sentence, Word} from "./types.js" */

/**
 * A phrase, tag or word. An empty phrase has `last` before `first`.
 * @typedef {Range & {label: string, style: "phrase" | "tag" | "word", parent?: TreeNode, children: TreeNode[], prob?: number, marked?: boolean}} TreeNode
 */

const LEVEL_HEIGHT = 36;
const TAG_TO_WORD = 18;
const COLUMN_GAP = 12;

/** @param {Range & {label?: string}} node */
export const spanKey = ({ label, first, last }) => `${label} ${first} ${last}`;

/**
 * The nodes of a tree, each before those inside it.
 * @param {string} brackets
 * @param {Word[]} words which the brackets have in an escaped form
 */
export function readTree(brackets, words) {
  /** @type {TreeNode[]} */
  const nodes = [];
  /** @type {TreeNode | undefined} */
  let parent;
  let seen = 0;
  for (const [piece] of brackets.matchAll(/\([^ ()]*|\)|[^ ()]+/g)) {
    if (piece === ")") {
      if (parent) parent.last = seen;
      parent = parent?.parent;
      continue;
    }
    const opens = piece.startsWith("(");
    const label = opens ? piece.slice(1) : plain(words[seen] ?? { text: piece });
    /** @type {TreeNode} */
    const node = { label, style: opens ? "phrase" : "word", first: seen + 1, last: seen + 1, parent, children: [] };
    parent?.children.push(node);
    nodes.push(node);
    if (opens) parent = node;
    else seen++;
  }
  return nodes;
}

/**
 * A model's tree, which has a tag over each word, and a top node that says nothing.
 * @param {Sentence} sentence
 * @param {string} [brackets] another tree of the same words
 */
export function modelTree({ words, constituents = [], brackets: best = "" }, brackets = best) {
  const nodes = readTree(brackets, words);
  const probabilities = new Map(brackets === best ? constituents.map((phrase) => [spanKey(phrase), phrase.prob]) : []);
  for (const node of nodes) {
    if (node.style === "word" && node.parent) node.parent.style = "tag";
    else node.prob = probabilities.get(spanKey(node));
  }
  if (nodes[0]?.children.length !== 1) return nodes;
  nodes[1].parent = undefined;
  return nodes.slice(1);
}

/**
 * The phrases of one tree that another lacks.
 * @param {TreeNode[]} nodes
 * @param {TreeNode[]} others
 */
export function phrasesNotIn(nodes, others) {
  const phrases = (/** @type {TreeNode[]} */ tree) => tree.filter(({ style }) => style === "phrase");
  const shared = new Set(phrases(others).map(spanKey));
  return phrases(nodes).filter((node) => !shared.has(spanKey(node)));
}

/**
 * Each leaf has a column of its own, so no lines cross.
 * @param {TreeNode[]} nodes
 */
export function drawTree(nodes) {
  const boxes = new Map(nodes.map((node) => [node, { label: withDoubt(node.label, node.prob), width: 0, inner: 0, next: 0, x: 0, y: 11 }]));
  const box = (/** @type {TreeNode} */ node) => /** @type {NonNullable<ReturnType<typeof boxes.get>>} */ (boxes.get(node));
  const upwards = nodes.toReversed();
  for (const node of upwards) {
    const own = box(node);
    own.width = Math.max(own.inner, textWidth(own.label, node.style) + COLUMN_GAP);
    if (node.parent) box(node.parent).inner += own.width;
  }
  for (const node of nodes) {
    const own = box(node);
    const above = node.parent && box(node.parent);
    own.x = (above?.next ?? 0) + own.width / 2;
    own.next = own.x - own.inner / 2;
    if (!above) continue;
    above.next += own.width;
    own.y = above.y + (node.parent?.style === "tag" ? TAG_TO_WORD : LEVEL_HEIGHT);
  }
  for (const node of upwards.filter(({ children }) => children.length > 0)) {
    // A phrase stands midway between its outermost children, as far as its label has room.
    const own = box(node);
    const slack = (own.width - COLUMN_GAP - textWidth(own.label, node.style)) / 2;
    const middle = (box(node.children[0]).x + box(node.children[node.children.length - 1]).x) / 2;
    own.x = Math.min(Math.max(middle, own.x - slack), own.x + slack);
  }
  const picture = new Picture();
  for (const node of nodes) {
    const { label, x, y } = box(node);
    const emphasis = node.marked ? "marked" : isDoubtful(node.prob) ? "doubtful" : undefined;
    picture.text(x, y, label, node.style, emphasis);
    if (node.style === "phrase" && node.children.length === 0) picture.text(x, y + TAG_TO_WORD, "ε", "tag");
    if (!node.parent || node.parent.style === "tag") continue;
    const above = box(node.parent);
    picture.line(`M${above.x} ${above.y + 5}L${x} ${y - 13}`, node.parent.marked ? "marked" : undefined);
  }
  return picture;
}
