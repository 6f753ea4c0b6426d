// Steps through the actions that build a sentence's tree: a transition model's own, or else the oracle's.

import { set, setting } from "./address.js";
import { basicArcs, drawArcs } from "./arcs.js";
import { faultNote } from "./errors.js";
import { figureAtMark } from "./figure.js";
import { ask } from "./service.js";
import { byId, element, find, percent, plain } from "./view.js";

/** @import {Sentence, Step, Trace, Word} from "./types.js" */

const chosen = find("#traced", HTMLSelectElement);
const slider = find("#step", HTMLInputElement);

/** @type {{trace: Trace, words: Word[], ending: string} | undefined} */
let shown;

/**
 * @param {Word[]} words
 * @param {number} id
 */
const name = (words, id) => (id === 0 ? "ROOT" : plain(words[id - 1]));

/**
 * @param {Word[]} words
 * @param {AbortSignal} signal
 */
async function askOracle(words, signal) {
  const arcs = basicArcs(words);
  const system = setting("system") === "pseudo_projective" ? { pseudo_projective: true } : { system: setting("system") };
  const body = { heads: arcs.map(({ head }) => head), deprels: arcs.map(({ deprel }) => deprel), ...system };
  return (await ask({ path: "v1/oracle", body }, signal)).sentences[0];
}

/**
 * @param {Sentence[]} sentences
 * @param {AbortSignal} signal
 */
export async function showTransitions(sentences, signal) {
  const index = Object.hasOwn(sentences, setting("traced")) ? Number(setting("traced")) || 0 : 0;
  const label = (/** @type {Sentence} */ { words }) => words.slice(0, 5).map(plain).join(" ");
  chosen.replaceChildren(...sentences.map((sentence, at) => new Option(`${at + 1}. ${label(sentence)}`, String(at))));
  set("traced", String(index));
  const sentence = sentences[index];
  const { words } = sentence;
  byId("system-field").hidden = Boolean(sentence.trace);
  const { trace: own, derivation, error } = sentence.trace || sentence.error ? sentence : await askOracle(words, signal);
  const trace = own ?? derivation?.trace;
  const pairs = derivation?.crossing.map((pair) => pair.map((id) => `“${name(words, id)}”`).join(" and ")).join("; ");
  const ending = derivation?.complete === false ? `The oracle sticks. The arcs to these words cross: ${pairs}.` : "The tree is complete.";
  if (trace !== shown?.trace) slider.value = "0";
  slider.max = String(trace?.steps.length ?? 0);
  shown = trace && { trace, words, ending };
  byId("configuration").hidden = !shown;
  byId("built").replaceChildren(...(error ? [faultNote(error)] : []));
  draw();
}

function draw() {
  if (!shown) return;
  const { trace, words, ending } = shown;
  const at = slider.valueAsNumber;
  const step = trace.steps.at(at);
  const chips = (/** @type {number[]} */ ids) =>
    ids.map((id) => element("bdi", id === step?.head || id === step?.dependent ? "joined" : "", name(words, id)));
  byId("stack").replaceChildren(...chips((step ?? trace).stack));
  byId("buffer").replaceChildren(...chips((step ?? trace).buffer));
  const arc = step?.deprel && `${step.deprel}(${name(words, step.head ?? 0)}, ${name(words, step.dependent ?? 0)})`;
  const details = [step?.action.replace("_", " "), arc, percent(step?.prob)].filter(Boolean).join(", ");
  byId("action").textContent = step ? `${at + 1} of ${trace.steps.length}: ${details}` : ending;
  const made = (/** @type {Step} */ { head = 0, dependent, deprel = "" }, /** @type {number} */ index) =>
    dependent ? [{ head, dependent, deprel, marked: index === at - 1 }] : [];
  const isOnTop = (/** @type {number} */ id) => id === (step ?? trace).stack.at(-1);
  byId("built").replaceChildren(figureAtMark(drawArcs(words, trace.steps.slice(0, at).flatMap(made), isOnTop), "arcs so far"));
}

for (const [id, steps] of Object.entries({ back: -1, forward: 1 })) {
  byId(id).addEventListener("click", () => {
    slider.stepUp(steps);
    draw();
  });
}
slider.addEventListener("input", draw);
