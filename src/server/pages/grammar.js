// The grammar editor.

import { send } from "./service.js";
import { element, find, live, show } from "./view.js";

const TREES_SHOWN = 5;

/** @typedef {{brackets: string, log_prob?: number}} Parse */
/** @typedef {{parses: Parse[], count?: string, log_prob?: number, reason?: string, error?: {detail: string}}} Parsed */

/**
 * A tree as nested lists, which the style sheet draws. Unlike the service's pictures, it can hold the bare words
 * and empty phrases that a grammar allows.
 * @param {string} brackets
 */
function drawTree(brackets) {
  const top = element("ul", "", "tree");
  const open = [top];
  for (const [piece] of brackets.matchAll(/\([^\s()]*|\)|[^\s()]+/g)) {
    if (piece === ")") {
      open.pop();
      continue;
    }
    const phrase = piece.startsWith("(");
    const text = (phrase ? piece.slice(1) : piece).replaceAll("-LRB-", "(").replaceAll("-RRB-", ")");
    const node = open[open.length - 1].appendChild(element("li"));
    node.append(element("span", text, phrase ? "label" : ""));
    if (phrase) open.push(node.appendChild(element("ul")));
  }
  return top;
}

/** @param {number | undefined} logProb */
function probability(logProb) {
  if (logProb === undefined) return "";
  return logProb > -700 ? `Probability ${Math.exp(logProb).toExponential(2)}` : `Log-probability ${logProb.toFixed(1)}`;
}

/** @param {Parsed | undefined} parsed */
function draw(parsed) {
  const summary = [parsed?.count && `Parses: ${parsed.count}`, probability(parsed?.log_prob)].filter(Boolean).join(". ");
  find("#verdict", HTMLElement).textContent = parsed?.error?.detail ?? parsed?.reason ?? summary;
  const figures = element("div");
  for (const parse of parsed?.parses ?? []) figures.append(element("p", probability(parse.log_prob)), drawTree(parse.brackets));
  show("parses", parsed?.parses.length ? figures : undefined);
}

const editor = find("#grammar", HTMLDetailsElement);

const update = live(
  async (signal) => {
    const [rules, text] = [find("#rules", HTMLTextAreaElement).value, find("#sentence", HTMLInputElement).value];
    const body = { rules, text, sentences: "single", k: TREES_SHOWN };
    const reply = await (await send({ path: "v1/parse/grammar", body, signal })).json();
    signal.throwIfAborted();
    draw(reply.documents[0].sentences[0]);
  },
  (cause) => {
    draw(undefined);
    find("#verdict", HTMLElement).textContent = cause.message;
  },
);

editor.addEventListener("input", update);
editor.addEventListener("toggle", update);
