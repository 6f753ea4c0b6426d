// The "Search" tool: the sentences in which a pattern matches, with the matches marked in the text and in the tree.

import { setting } from "./address.js";
import { basicArcs, drawArcs, enhancedArcs } from "./arcs.js";
import { card } from "./cards.js";
import { figureAtMark } from "./figure.js";
import { modelFields, textFields } from "./input.js";
import { marked } from "./marks.js";
import { describeModel, origin } from "./models.js";
import { drawTree, modelTree, spanKey } from "./phrases.js";
import { ask } from "./service.js";
import { byId, counted, disclosure, plain, showCards, table } from "./view.js";

/** @import {Sentence, Shown, Span} from "./types.js" */
/** @import {Mark} from "./marks.js" */

const TREES_OPEN = 3;

/**
 * One mark for each node that any match has, with the names that it goes by.
 * @param {Sentence} sentence
 */
function marksOf({ matches = [] }) {
  /** @type {Map<string, {span: Span, kind: string, names: Set<string>}>} */
  const nodes = new Map();
  const node = (/** @type {Span} */ span, /** @type {string} */ kind) => {
    const known = nodes.get(spanKey(span)) ?? { span, kind, names: new Set() };
    nodes.set(spanKey(span), known);
    return known;
  };
  for (const { match } of matches) node(match, "match");
  for (const [name, span] of matches.flatMap(({ nodes = {} }) => Object.entries(nodes))) node(span, "named").names.add(name);
  /** @type {Mark[]} */
  const marks = [...nodes.values()].map(({ span: { first, last }, kind, names }) => ({ first, last, kind, label: [...names].join(", ") }));
  return { marks, keys: new Set(nodes.keys()) };
}

/**
 * @param {Sentence} sentence
 * @param {Set<string>} keys of the nodes to mark. A word has no label
 * @param {string} syntax
 */
function drawMatches(sentence, keys, syntax) {
  const isMarked = (/** @type {number} */ id) => keys.has(spanKey({ first: id, last: id }));
  if (syntax === "tregex") {
    const nodes = modelTree(sentence);
    for (const node of nodes) node.marked = node.style === "word" ? isMarked(node.first) : keys.has(spanKey(node));
    return figureAtMark(drawTree(nodes), "matches");
  }
  const arcs = (syntax === "enhanced" ? enhancedArcs : basicArcs)(sentence.words);
  for (const arc of arcs) arc.marked = isMarked(arc.head) && isMarked(arc.dependent);
  return figureAtMark(drawArcs(sentence.words, arcs, isMarked), "matches");
}

/** @param {Sentence} sentence */
function matchTable({ matches = [] }) {
  const names = [...new Set(matches.flatMap(({ nodes = {} }) => Object.keys(nodes)))];
  const phrase = (/** @type {Span | undefined} */ span) => span && plain(span.phrase ?? span);
  return table(
    matches.map(({ match, nodes = {} }) => [
      ["Match", plain(match)],
      ...names.map((name) => /** @type {[string, string | undefined]} */ ([name, phrase(nodes[name])])),
    ]),
  );
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Shown>}
 */
export async function search(signal) {
  const [pattern, syntax] = [setting("pattern"), setting("syntax")];
  if (!pattern.trim()) {
    byId("matches").replaceChildren();
    return { summary: "Type a pattern, or pick an example." };
  }
  const written = syntax === "tregex" ? { tregex: pattern } : { semgrex: pattern, ...(syntax === "enhanced" && { graph: "enhanced" }) };
  const call = { path: "v1/search", body: { patterns: [written], ...textFields(), ...modelFields() } };
  const analysed = await ask(call, signal);
  describeModel(analysed.model);
  const all = analysed.sentences.map((sentence, index) => ({ sentence, index, count: sentence.matches?.length ?? 0 }));
  const listed = all.filter(({ sentence, count }) => count > 0 || sentence.error);
  showCards(byId("matches"), listed, ({ sentence, index }, place) => {
    const { marks, keys } = marksOf(sentence);
    const tree = () => drawMatches(sentence, keys, syntax);
    return card(index, marked(sentence, marks), sentence, () => [matchTable(sentence), disclosure("Tree", place < TREES_OPEN, tree)]);
  });
  const matches = counted(all.reduce((sum, { count }) => sum + count, 0), "match", "matches");
  const where = `${all.filter(({ count }) => count > 0).length} of ${counted(all.length, "sentence")}`;
  return { summary: `${matches} in ${where} · ${origin(analysed)}`, call };
}
