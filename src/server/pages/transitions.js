// Steps through the actions that build a sentence's tree: a transition model's own, or else the oracle's.

import { send } from "./service.js";
import { element, find, live } from "./view.js";

/** @typedef {{stack: number[], buffer: number[]}} State */
/** @typedef {State & {action: string, head?: number, dependent?: number, deprel?: string, prob?: number}} Step */
/** @typedef {State & {system: string, steps: Step[]}} Trace */
/** @typedef {{text?: unknown, head?: unknown, deprel?: unknown}} Word */
/** @typedef {{words: Word[], trace?: Trace}} Sentence */

const panel = find("#transitions", HTMLDetailsElement);
const chosen = find("#traced", HTMLSelectElement);
const system = find("#system", HTMLSelectElement);
const slider = find("#step", HTMLInputElement);

/** @type {Sentence[]} */
let sentences = [];
/** @type {{trace: Trace, names: string[], ending: string} | undefined} */
let shown;

/** @param {Sentence[]} analysed */
export function showTransitions(analysed) {
  sentences = analysed.filter(({ words }) => words[0]?.head !== undefined);
  panel.hidden = sentences.length === 0;
  const label = (/** @type {Sentence} */ { words }) => words.slice(0, 5).map(({ text }) => text).join(" ");
  const before = Math.max(0, Math.min(chosen.selectedIndex, sentences.length - 1));
  chosen.replaceChildren(...sentences.map((sentence) => new Option(label(sentence))));
  chosen.selectedIndex = before;
  update();
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const sentence = sentences[chosen.selectedIndex];
  if (!panel.open || !sentence) return;
  const names = ["ROOT", ...sentence.words.map(({ text }) => String(text))];
  find("#system-field", HTMLElement).hidden = Boolean(sentence.trace);
  let [trace, ending] = [sentence.trace, "The tree is complete."];
  if (!trace) {
    const [heads, deprels] = [sentence.words.map(({ head }) => head), sentence.words.map(({ deprel }) => deprel)];
    const lifts = system.value === "pseudo_projective";
    const body = { heads, deprels, ...(lifts ? { pseudo_projective: true } : { system: system.value }) };
    const { derivation, error } = (await (await send({ path: "v1/oracle", body, signal })).json()).documents[0].sentences[0];
    if (error) throw new Error(error.detail);
    const pairs = derivation.crossing.map((/** @type {number[]} */ pair) => pair.map((id) => `“${names[id]}”`).join(" and "));
    if (!derivation.complete) ending = `The oracle sticks. The arcs to these words cross: ${pairs.join("; ")}.`;
    trace = /** @type {Trace} */ (derivation.trace);
  }
  signal.throwIfAborted();
  shown = { trace, names, ending };
  slider.max = String(trace.steps.length);
  slider.value = "0";
  draw();
}

function draw() {
  const { trace, names = [], ending = "" } = shown ?? {};
  const steps = trace?.steps ?? [];
  const at = slider.valueAsNumber;
  const step = /** @type {Step | undefined} */ (steps[at]);
  const arc = (/** @type {Step} */ { head = 0, dependent = 0, deprel }) => `${deprel}(${names[head]}, ${names[dependent]})`;
  const chips = (/** @type {number[]} */ ids = []) =>
    ids.map((id) => element("bdi", names[id], id === step?.head || id === step?.dependent ? "joined" : ""));
  find("#stack", HTMLElement).replaceChildren(...chips((step ?? trace)?.stack));
  find("#buffer", HTMLElement).replaceChildren(...chips((step ?? trace)?.buffer));
  find("#arcs", HTMLElement).replaceChildren(...steps.slice(0, at).flatMap((made) => (made.deprel ? [element("bdi", arc(made))] : [])));
  const details = step ? [step.action.replace("_", " "), step.deprel && arc(step), step.prob && `${(100 * step.prob).toFixed(1)}%`] : [];
  find("#action", HTMLElement).textContent = step ? `${at + 1} of ${steps.length}: ${details.filter(Boolean).join(", ")}` : ending;
}

const update = live(load, (cause) => {
  shown = undefined;
  draw();
  find("#action", HTMLElement).textContent = cause.message;
});

for (const [button, steps] of Object.entries({ "#back": -1, "#forward": 1 })) {
  find(button, HTMLButtonElement).addEventListener("click", () => {
    slider.stepUp(steps);
    draw();
  });
}
slider.addEventListener("input", draw);
panel.addEventListener("toggle", update);
chosen.addEventListener("input", update);
system.addEventListener("input", update);
