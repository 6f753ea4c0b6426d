// What each view shows for one sentence.

import { basicArcs, drawArcs, enhancedArcs } from "./arcs.js";
import { faultNote } from "./errors.js";
import { figure, figureAtMark } from "./figure.js";
import { drawTree, modelTree, phrasesNotIn } from "./phrases.js";
import { disclosure, element, percent, plain, table } from "./view.js";

/** @import {Sentence, Span} from "./types.js" */
/** @import {TreeNode} from "./phrases.js" */

/** A word this surprising has a bar of full height. */
const FULL_NATS = 20;
const DIFFERENCES_NAMED = 3;

/**
 * @param {number} index of the sentence
 * @param {Node | string} heading
 * @param {Sentence} sentence
 * @param {(sentence: Sentence) => Node[]} content
 */
export function card(index, heading, sentence, content) {
  const title = element("h3", "", element("span", "number", String(index + 1)), element("bdi", "", heading));
  return element("article", "card", title, ...(sentence.error ? [faultNote(sentence.error)] : content(sentence)));
}

/**
 * @template {{log_prob?: number}} Reading
 * @param {Reading[] | undefined} readings the best first
 * @param {(reading: Reading) => {differences: string[], draw: () => Node}} compare
 */
function runnersUp(readings = [], compare) {
  const odds = (/** @type {Reading} */ { log_prob = 0 }) => percent(Math.exp(log_prob));
  return readings.slice(1).map((reading, index) => {
    const { differences, draw } = compare(reading);
    const others = differences.length - DIFFERENCES_NAMED;
    const named = [...differences.slice(0, DIFFERENCES_NAMED), ...(others > 0 ? [`and ${others} more`] : [])].join("; ");
    const summary = `Runner-up, ${odds(reading)} against ${odds(readings[0])}: ${named || "the same but for a repeated or reordered label"}`;
    return Object.assign(disclosure(summary, index === 0, draw), { className: "runner-up" });
  });
}

/** @param {Sentence} sentence */
export function dependencies({ words, alternatives }) {
  const name = (/** @type {number} */ id) => (id === 0 ? "the sentence" : `“${plain(words[id - 1])}”`);
  const others = runnersUp(alternatives?.dependency, ({ heads, deprels }) => {
    const arcs = words.map(({ id, head, deprel }, index) => {
      return { head: heads[index], dependent: id, deprel: deprels[index], marked: heads[index] !== head || deprels[index] !== deprel };
    });
    const moved = arcs.filter(({ marked }) => marked);
    const differences = moved.map(({ head, dependent, deprel }) => `${name(dependent)} is ${deprel} of ${name(head)}`);
    return { differences, draw: () => figureAtMark(drawArcs(words, arcs), "runner-up dependencies") };
  });
  return [figure(drawArcs(words, basicArcs(words)), "dependencies"), ...others];
}

/** @param {Sentence} sentence */
export const enhanced = ({ words }) => [figure(drawArcs(words, enhancedArcs(words)), "enhanced dependencies")];

/** @param {Sentence} sentence */
export function phrases(sentence) {
  const best = modelTree(sentence);
  const name = (/** @type {TreeNode} */ { label, first, last }) => {
    const words = sentence.words.slice(first - 1, last).map(plain);
    return `${label} “${(words.length > 6 ? [...words.slice(0, 3), "…", ...words.slice(-2)] : words).join(" ")}”`;
  };
  const others = runnersUp(sentence.alternatives?.constituency, ({ brackets }) => {
    const tree = modelTree(sentence, brackets);
    const [added, lost] = [phrasesNotIn(tree, best), phrasesNotIn(best, tree)];
    for (const node of added) node.marked = true;
    // Where phrases are only lost, their words are marked.
    for (const { first, last } of added.length > 0 ? [] : lost) {
      const inside = (/** @type {TreeNode} */ node) => first <= node.first && node.last <= last;
      for (const node of tree) node.marked ||= node.style === "word" && inside(node);
    }
    const differences = [...added.map((node) => `adds ${name(node)}`), ...lost.map((node) => `drops ${name(node)}`)];
    return { differences, draw: () => figureAtMark(drawTree(tree), "runner-up phrases") };
  });
  return [figure(drawTree(best), "phrases"), ...others];
}

/** @param {Sentence} sentence */
export function clauses({ clauses = [] }) {
  if (clauses.length === 0) return [element("p", "note", "This sentence has no clause.")];
  const text = (/** @type {Span | undefined} */ span) => span && plain(span);
  const oblique = (/** @type {Span} */ span) => (span.marker ? `${span.marker}: ${plain(span)}` : plain(span));
  return clauses.map((clause) => {
    const flags = [clause.negated && "negated", clause.passive && "passive"].flatMap((flag) => (flag ? [" ", element("small", "flag", flag)] : []));
    /** @type {[string, ...(Node | string | undefined)[]][]} */
    const parts = [
      ["Subject", text(clause.subject)],
      ["Predicate", element("b", "", clause.lemma), ...flags],
      ["Indirect object", text(clause.indirect_object)],
      ["Object", text(clause.object)],
      ["Complement", text(clause.complement)],
      ...(clause.obliques ?? []).map((span) => /** @type {[string, string]} */ (["Oblique", oblique(span)])),
    ];
    const part = (/** @type {typeof parts[0]} */ [role, ...content]) =>
      element("div", "", element("dt", "", role), element("dd", "", ...content.map((piece) => piece ?? "")));
    return element("dl", "clause", ...parts.filter(([, content]) => content).map(part));
  });
}

/** @param {Sentence} sentence */
export function words(sentence) {
  return [
    table(
      sentence.words.map((word) => [
        ["#", String(word.id)],
        ["Word", plain(word)],
        ["Lemma", word.lemma],
        ["UPOS", word.upos],
        ["XPOS", word.xpos],
        ["Head", word.head?.toString()],
        ["Relation", word.deprel],
        ["Entity", sentence.entities?.find(({ first, last }) => first <= word.id && word.id <= last)?.label],
        ["P(UPOS)", percent(word.upos_prob)],
        ["P(head)", percent(word.head_prob)],
        ["P(relation)", percent(word.deprel_prob)],
        ["Features", word.feats],
      ]),
    ),
  ];
}

/**
 * A bar over each word, as high as the word is surprising.
 * @param {Sentence} sentence
 */
export function surprisal({ words = [], perplexity, reason }) {
  const bars = words.map((word) => {
    const nats = word.surprisal ?? 0;
    const bar = element("div", "bar");
    bar.style.height = `${4 * Math.min(nats / FULL_NATS, 1)}rem`;
    return element("div", "", element("small", "", nats.toFixed(1)), bar, element("span", "", plain(word)));
  });
  const row = Object.assign(element("div", "bars", ...bars), { dir: "auto" });
  return [row, element("p", "note", reason ?? `Perplexity ${perplexity?.toFixed(1)}`)];
}
