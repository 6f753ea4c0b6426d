// The "Analyse" tool. The marked text, the trees, the tables and the copied call all come from one reply.

import { change, setting } from "./address.js";
import * as cards from "./cards.js";
import { errorNote } from "./errors.js";
import { modelFields, textFields } from "./input.js";
import { markedDocument } from "./marks.js";
import { describeModel, modelNamed, origin, scorerFor } from "./models.js";
import { ask } from "./service.js";
import { showTransitions } from "./transitions.js";
import { byId, counted, plain, showCards } from "./view.js";

/** @import {Model, Sentence, Shown} from "./types.js" */

/** The answer and its runners-up. */
const READINGS = 3;
const ONLY_IN_JSON = ["noun_chunks", "clauses"];

/**
 * The first that the model has stands in for one that it lacks.
 * @type {Record<string, {layer: string, content?: (sentence: Sentence) => Node[], note?: string}>}
 */
const VIEWS = {
  dependencies: { layer: "dependency", content: cards.dependencies },
  phrases: { layer: "constituency", content: cards.phrases },
  clauses: { layer: "dependency", content: cards.clauses, note: "Who did what to whom. In a passive, the subject is the agent." },
  enhanced: { layer: "dependency", content: cards.enhanced, note: "The arcs that the basic tree lacks are marked." },
  words: { layer: "tokens", content: cards.words },
  transitions: { layer: "dependency" },
  surprisal: { layer: "tokens", content: cards.surprisal },
};

/** @param {Model} model */
function viewsOf(model) {
  if (model.kind === "language_model") return ["surprisal"];
  return Object.keys(VIEWS).filter((name) => model.layers.includes(VIEWS[name].layer) && (name !== "surprisal" || scorerFor(model)));
}

/**
 * @param {Model} model
 * @param {string} view
 */
function calls({ layers: predicted, abilities }, view) {
  const fields = textFields();
  const derived = predicted.includes("dependency") ? ["enhanced", ...ONLY_IN_JSON] : [];
  // Terms with labels are entities even where the model finds none.
  const layers = [...new Set([...predicted, ...derived, ...(fields.terms?.some(({ label }) => label) ? ["entities"] : [])])];
  const doubts = (/** @type {string} */ ability) => Boolean(setting("doubt")) && abilities.includes(ability);
  const shared = {
    ...fields,
    ...modelFields(),
    ...(doubts("confidence") && { confidence: true }),
    // Runners-up widen a transition parser's beam, which can change its answer. CoNLL-U has no `k`, and must agree.
    ...(doubts("k") && doubts("beam") && { beam: READINGS }),
  };
  const extras = { ...(doubts("k") && { k: READINGS }), ...(view === "transitions" && abilities.includes("trace") && { trace: true }) };
  return {
    call: { path: "v1/analyze", body: { ...shared, layers, ...extras } },
    conllu: { path: "v1/analyze?format=conllu", body: { ...shared, layers: layers.filter((layer) => !ONLY_IN_JSON.includes(layer)) } },
  };
}

/**
 * The layers to ask for depend on the model, so with none chosen the language is found first.
 * @param {AbortSignal} signal
 */
async function modelInUse(signal) {
  if (setting("model")) return modelNamed(setting("model"));
  return modelNamed((await ask({ path: "v1/tokenize", body: { ...textFields(), ...modelFields() } }, signal)).model);
}

/**
 * @param {Sentence[]} sentences
 * @param {(index: number) => void} choose
 */
function showDocument(sentences, choose) {
  byId("document").replaceChildren(...markedDocument(sentences, choose));
  byId("entity-legend").hidden = !sentences.some(({ entities }) => entities?.length);
  byId("chunk-legend").hidden = !sentences.some(({ noun_chunks }) => noun_chunks?.length);
}

/**
 * @param {string[]} views
 * @param {string} view
 */
function showTabs(views, view) {
  for (const tab of byId("views").querySelectorAll("button")) {
    tab.hidden = !views.includes(tab.value);
    tab.ariaPressed = String(tab.value === view);
  }
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Shown>}
 */
export async function analyse(signal) {
  const model = await modelInUse(signal);
  describeModel(model.name);
  const views = viewsOf(model);
  const view = views.includes(setting("view")) ? setting("view") : views[0];
  const { call, conllu } = calls(model, view);
  const analysed = await ask(call, signal);
  const { sentences } = analysed;
  if (sentences.length === 0) {
    byId("analysis").hidden = true;
    return { summary: "Type or paste a text, or pick an example." };
  }

  const { content, note = "" } = VIEWS[view];
  const scorer = view === "surprisal" ? scorerFor(model) : undefined;
  const score = scorer && { path: "v1/score", body: { ...textFields(), model: scorer.name } };
  /** @type {(index: number) => void} */
  let choose = () => {};
  // Surprisal and the oracle need a further call. If that fails, the rest is still shown.
  try {
    if (content) {
      const listed = score ? (await ask(score, signal)).sentences : sentences;
      const cardAt = showCards(byId("cards"), listed, (sentence, index) => cards.card(index, plain(sentence), sentence, content));
      choose = (index) => cardAt(index)?.scrollIntoView();
    } else {
      await showTransitions(sentences, signal);
      byId("cards").replaceChildren();
      choose = (index) => change({ traced: String(index) });
    }
    byId("transitions").hidden = Boolean(content);
  } catch (cause) {
    signal.throwIfAborted();
    byId("transitions").hidden = true;
    byId("cards").replaceChildren(errorNote(cause));
  }
  showDocument(sentences, choose);
  showTabs(views, view);
  byId("view-note").textContent = scorer ? `How surprising ${scorer.name} finds each word after those before it, in nats.` : note;
  byId("analysis").hidden = false;
  const words = sentences.reduce((count, { words }) => count + words.length, 0);
  const summary = `${origin(analysed)} · ${counted(sentences.length, "sentence")} · ${counted(words, "word")}`;
  return score ? { summary, call: score } : { summary, call, conllu };
}
