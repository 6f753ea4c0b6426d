import { ServiceError, asCurl, send } from "./service.js";
import { copy, find, show, showPicture, table } from "./view.js";

/** @typedef {{words: Record<string, unknown>[], entities?: Record<string, unknown>[]}} Sentence */

const TYPING_PAUSE_MS = 120;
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
  feats: "Features",
};

const text = find("#text", HTMLTextAreaElement);
const model = find("#model", HTMLSelectElement);
const key = find("#key", HTMLInputElement);
const status = find("#status", HTMLElement);
const error = find("#error", HTMLElement);

/** @type {{name: string, layers: string[]}[]} */
let models = [];
let latest = new AbortController();

/** @param {string} [query] */
function call(query = "") {
  return { path: `v1/analyze${query}`, body: { text: text.value, model: model.value }, key: key.value.trim() };
}

/** @param {AbortSignal} signal */
async function loadModels(signal) {
  models = (await (await send({ path: "v1/models", key: key.value.trim(), signal })).json()).models;
  model.replaceChildren(...models.map(({ name }) => new Option(name, name, false, name === "en")));
}

/** @param {AbortSignal} signal */
async function analyse(signal) {
  if (models.length === 0) await loadModels(signal);
  if (text.value.length > MAX_CHARACTERS) {
    throw new Error(`The playground shows up to ${MAX_CHARACTERS} characters. Copy the curl call to analyse more.`);
  }
  const layers = models.find(({ name }) => name === model.value)?.layers ?? [];
  const picture = async (/** @type {string} */ tree) => {
    if (!layers.includes(tree) || !text.value.trim()) return undefined;
    const asked = layers.filter((layer) => layer === tree || layer === "upos");
    return (await send({ ...call(`?format=svg&layers=${asked}`), signal })).text();
  };
  const analysis = send({ ...call(), signal }).then((response) => response.json());
  const [{ documents }, ...pictures] = await Promise.all([analysis, ...TREES.map(picture)]);
  signal.throwIfAborted();
  draw(documents[0].sentences, pictures);
}

/**
 * @param {Sentence[]} sentences
 * @param {(string | undefined)[]} pictures
 */
function draw(sentences, pictures) {
  TREES.forEach((tree, index) => showPicture(tree, pictures[index]));
  show("words", table(WORD_COLUMNS, sentences.map(({ words }) => words)));
  show("entities", table({ text: "Text", label: "Kind" }, [sentences.flatMap(({ entities }) => entities ?? [])]));
}

/** @param {unknown} cause */
function report(cause) {
  if (cause instanceof ServiceError && cause.status === 401) find("#key-field", HTMLElement).hidden = false;
  error.textContent = cause instanceof Error ? cause.message : "";
  error.hidden = !cause;
}

/** Each change overtakes the one before, so a slow reply never replaces a newer one. */
async function update() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  status.textContent = "";
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  try {
    await analyse(signal);
    report(undefined);
  } catch (cause) {
    if (signal.aborted) return;
    draw([], []);
    report(cause);
  }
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

copies("#copy-curl", async () => asCurl(call()));
copies("#copy-conllu", async () => (await send(call("?format=conllu"))).text());
document.addEventListener("input", update);
update();
