// A sentence as running text, with spans of its words marked.

import { element, plain, withDoubt } from "./view.js";

/** @import {Range, Sentence} from "./types.js" */
/** @typedef {Range & {kind: string, label?: string}} Mark */

/** @type {Record<string, number>} */
const HUES = { PER: 300, LOC: 150, ORG: 245, DATE: 85, TIME: 85, MONEY: 30 };

/** @param {string} label */
function hue(label) {
  const [name] = label.split(" ");
  return Object.hasOwn(HUES, name) ? HUES[name] : [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
}

/**
 * The pieces of the sentence as it reads, each with the space before it. A token such as "du" stays whole.
 * @param {Sentence} sentence
 */
function tokens(sentence) {
  const whole = plain(sentence);
  const fused = new Map(sentence.multiword_tokens?.map((token) => [token.first, token]));
  const found = [];
  for (let id = 1, offset = 0; id <= sentence.words.length; id++) {
    const token = fused.get(id);
    const isSpelledOut = !token || sentence.words.slice(id - 1, token.last).map(plain).join("") === plain(token);
    const [text, last] = isSpelledOut ? [plain(sentence.words[id - 1]), id] : [plain(token), token.last];
    const start = whole.indexOf(text, offset);
    found.push({ text, first: id, last, space: id > 1 && start !== offset ? " " : "" });
    if (start >= 0) offset = start + text.length;
    id = last;
  }
  return found;
}

/**
 * Marks nest. One that crosses another is drawn in two parts.
 * @param {Sentence} sentence
 * @param {Mark[]} marks
 */
export function marked(sentence, marks) {
  const outerFirst = marks.toSorted((a, b) => a.first - b.first || b.last - a.last);
  const top = element("span", "sentence");
  /** @type {{mark: Mark, node: HTMLElement}[]} */
  const open = [];
  const innermost = () => open.at(-1)?.node ?? top;
  for (const token of tokens(sentence)) {
    const covering = outerFirst.filter(({ first, last }) => first <= token.last && token.first <= last);
    const changed = open.findIndex(({ mark }, depth) => mark !== covering[depth]);
    if (changed >= 0) open.length = changed;
    innermost().append(token.space);
    for (const mark of covering.slice(open.length)) {
      const node = innermost().appendChild(element(mark.kind === "chunk" ? "span" : "mark", mark.kind));
      if (mark.label) node.style.setProperty("--hue", String(hue(mark.label)));
      open.push({ mark, node });
    }
    innermost().append(token.text);
    // The style sheet shows the label, so copied text does not have it.
    for (const { mark, node } of open) if (mark.label && mark.last <= token.last) node.dataset.label = mark.label;
  }
  top.normalize();
  return top;
}

/**
 * The document in its paragraphs, with its entities and noun chunks.
 * @param {Sentence[]} sentences
 * @param {(index: number) => void} choose
 */
export function markedDocument(sentences, choose) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  sentences.forEach((sentence, index) => {
    const before = sentences[index - 1];
    if (!before || before.paragraph !== sentence.paragraph) blocks.push(Object.assign(element("p", sentence.block), { dir: "auto" }));
    else if (before.end < sentence.start) blocks[blocks.length - 1].append(" ");
    const chunks = (sentence.noun_chunks ?? []).map(({ first, last }) => ({ first, last, kind: "chunk" }));
    const entities = (sentence.entities ?? []).map(({ first, last, label = "", prob }) => ({ first, last, kind: "entity", label: withDoubt(label, prob) }));
    const line = blocks[blocks.length - 1].appendChild(marked(sentence, [...chunks, ...entities]));
    line.addEventListener("click", () => getSelection()?.isCollapsed !== false && choose(index));
  });
  return blocks;
}
