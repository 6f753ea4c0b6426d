import { ServiceError, asCurl, send } from "./service.js";
import { surprisalBars } from "./surprisal.js";
import { showTransitions } from "./transitions.js";
import { copy, element, find, live, show, showPicture, table } from "./view.js";

/** @typedef {Record<string, unknown>} Row */
/** @typedef {{log_prob?: number, heads?: number[], deprels?: string[], brackets?: string}} Reading */
/**
 * @typedef {object} Sentence
 * @property {Row[]} words
 * @property {Row[]} [entities]
 * @property {Record<string, Reading[]>} [alternatives]
 * @property {import("./transitions.js").Trace} [trace]
 * @property {{detail: string}} [error]
 */

/** A browser takes seconds to lay out the trees of more text than this. */
const MAX_CHARACTERS = 20000;
const TREES = ["dependency", "constituency"];
const WORD_COLUMNS = {
  id: "#",
  text: "Word",
  lemma: "Lemma",
  upos: "UPOS",
  xpos: "XPOS",
  head: "Head",
  deprel: "Relation",
  upos_prob: "P(UPOS)",
  head_prob: "P(head)",
  deprel_prob: "P(relation)",
  feats: "Features",
};

const text = find("#text", HTMLTextAreaElement);
const model = find("#model", HTMLSelectElement);
const confidence = find("#confidence", HTMLInputElement);
const status = find("#status", HTMLElement);
const error = find("#error", HTMLElement);

/** @type {{name: string, layers: string[], abilities: string[], kind: string, language: string}[]} */
let models = [];

function chosen() {
  return models.find(({ name }) => name === model.value);
}

/** @param {string} ability */
function wantsDoubt(ability) {
  return confidence.checked && chosen()?.abilities.includes(ability);
}

/** @param {string} [query] */
function call(query = "") {
  const body = { text: text.value, model: model.value, ...(wantsDoubt("confidence") && { confidence: true }) };
  return { path: `v1/analyze${query}`, body };
}

/** The chosen model if it is a language model, and else the one for its language, which is `en-lm` where it can be. */
function scoreCall() {
  const fitting = models.filter(({ kind, language }) => kind === "language_model" && language === chosen()?.language);
  const scorer = [model.value, "en-lm", fitting[0]?.name].find((wanted) => fitting.some(({ name }) => name === wanted));
  return scorer ? { path: "v1/score", body: { text: text.value, model: scorer } } : undefined;
}

/** @param {AbortSignal} signal */
async function loadModels(signal) {
  models = (await (await send({ path: "v1/models", signal })).json()).models;
  model.replaceChildren(...models.map(({ name }) => new Option(name, name, false, name === "en")));
}

/** @param {AbortSignal} signal */
async function analyse(signal) {
  if (models.length === 0) await loadModels(signal);
  if (text.value.length > MAX_CHARACTERS) {
    throw new Error(`The playground shows up to ${MAX_CHARACTERS} characters. Copy the curl call to analyse more.`);
  }
  const layers = chosen()?.layers ?? [];
  const picture = async (/** @type {string} */ tree) => {
    if (!layers.includes(tree) || !text.value.trim()) return undefined;
    const asked = layers.filter((layer) => layer === tree || layer === "upos");
    return (await send({ ...call(`?format=svg&layers=${asked}`), signal })).text();
  };
  const ranked = wantsDoubt("k") && TREES.some((tree) => layers.includes(tree));
  const query = [ranked && "k=2", chosen()?.abilities.includes("trace") && "trace=true"].filter(Boolean).join("&");
  const analysis = send({ ...call(`?${query}`), signal }).then((response) => response.json());
  const scoring = scoreCall();
  const scores = scoring && send({ ...scoring, signal }).then((response) => response.json());
  const [{ documents }, scored, ...pictures] = await Promise.all([analysis, scores, ...TREES.map(picture)]);
  signal.throwIfAborted();
  show("surprisal", scored && surprisalBars(scored.model, scored.documents[0].sentences));
  draw(documents[0].sentences, pictures);
}

/** @param {number} probability */
function percent(probability) {
  return probability < 0.001 ? "<0.1%" : `${(100 * probability).toFixed(1)}%`;
}

/**
 * How the second-best trees of a sentence differ from the best.
 * @param {Sentence} sentence
 */
function runnersUp({ words, alternatives }) {
  const name = (/** @type {number} */ id) => (id === 0 ? "the root" : `“${words[id - 1].text}”`);
  return Object.entries(alternatives ?? {}).flatMap(([kind, [best, second]]) => {
    if (!second) return [];
    const moved = second.heads?.flatMap((head, index) =>
      head === best.heads?.[index] ? [] : [`${name(index + 1)} is ${second.deprels?.[index]} of ${name(head)}`],
    );
    const [first, next] = [best, second].map(({ log_prob }) => percent(Math.exp(log_prob ?? 0)));
    return [{ kind, odds: `${next} against ${first}`, reading: moved?.join("; ") ?? second.brackets }];
  });
}

/** @param {Row} word */
function rounded(word) {
  const shown = (/** @type {[string, unknown]} */ [field, value]) => [field, field.endsWith("prob") ? percent(Number(value)) : value];
  return Object.fromEntries(Object.entries(word).map(shown));
}

/**
 * @param {Sentence[]} sentences
 * @param {(string | undefined)[]} pictures
 */
function draw(sentences, pictures) {
  TREES.forEach((tree, index) => showPicture(tree, pictures[index]));
  show("words", table(WORD_COLUMNS, sentences.map(({ words }) => words.map(rounded))));
  show("entities", table({ text: "Text", label: "Kind", prob: "Probability" }, [sentences.flatMap(({ entities }) => entities ?? []).map(rounded)]));
  show("runner-up", table({ kind: "Tree", odds: "Probability", reading: "Reading" }, sentences.map(runnersUp)));
  showTransitions(sentences);
  error.replaceChildren(...sentences.flatMap((sentence) => (sentence.error ? [element("p", sentence.error.detail)] : [])));
}

/** @param {Error} cause */
function report(cause) {
  if (cause instanceof ServiceError && cause.status === 401) find("#key-field", HTMLElement).hidden = false;
  error.replaceChildren(element("p", cause.message));
}

/**
 * @param {string} button
 * @param {() => Promise<string>} content
 */
function copies(button, content) {
  find(button, HTMLButtonElement).addEventListener("click", () => {
    content()
      .then(copy)
      .then(() => (status.textContent = "Copied"), report);
  });
}

const update = live(analyse, (cause) => {
  draw([], []);
  show("surprisal", undefined);
  report(cause);
});

copies("#copy-curl", async () => asCurl((chosen()?.kind === "language_model" && scoreCall()) || call()));
copies("#copy-conllu", async () => (await send(call("?format=conllu"))).text());
find("#request", HTMLElement).addEventListener("input", () => (status.textContent = ""));
find("#request", HTMLElement).addEventListener("input", update);
update();
