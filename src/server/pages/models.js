// The list of models, and what is said about the one in use.

import { change, set, setting } from "./address.js";
import { isSample, sampleFor } from "./samples.js";
import { ServiceError, send } from "./service.js";
import { button, byId, element, find } from "./view.js";

/** @import {Analysed, Model} from "./types.js" */

/** @type {Record<string, string>} */
const KINDS = {
  neural: "neural parser",
  transition: "transition parser",
  crf: "CRF tagger",
  hmm: "HMM tagger",
  language_model: "language model",
  induced_pcfg: "induced grammar",
  pcfg: "grammar with probabilities",
  cfg: "grammar",
};

const list = find("#model", HTMLSelectElement);
const names = new Intl.DisplayNames("en", { type: "language" });

/** @type {Model[]} */
let models = [];

/** @param {string} code */
export function languageName(code) {
  try {
    return names.of(code) ?? code;
  } catch {
    // A model's card may name its language in any way.
    return code;
  }
}

/** @param {Model} model */
const kindOf = ({ kind }) => KINDS[kind] ?? kind.replaceAll("_", " ");

/** @param {AbortSignal} signal */
export async function loadModels(signal) {
  if (models.length > 0) return;
  models = (await (await send({ path: "v1/models" }, signal)).json()).models;
  const chosen = setting("model");
  const heading = (/** @type {Model} */ { language }) => (language ? languageName(language) : "Small grammars");
  const place = (/** @type {Model} */ model) => `${model.language === "en" ? 0 : model.language ? 1 : 2}${heading(model)}`;
  const headings = new Set(models.toSorted((a, b) => place(a).localeCompare(place(b))).map(heading));
  const groups = [...headings].map((label) => {
    const options = models.filter((model) => heading(model) === label).map((model) => new Option(`${model.name}: ${kindOf(model)}`, model.name));
    return Object.assign(element("optgroup", "", ...options), { label });
  });
  list.replaceChildren(list.options[0], ...groups);
  set("model", chosen);
}

/** @param {string | undefined} name */
export function modelNamed(name) {
  const model = models.find((model) => model.name === name);
  if (!model) throw new ServiceError({ code: "unknown_model", detail: "" });
  return model;
}

/**
 * The model itself if it gives each word a surprisal, and else a language model of its language.
 * @param {Model} model
 */
export function scorerFor(model) {
  if (["language_model", "hmm"].includes(model.kind)) return model;
  const fitting = models.filter(({ kind, language }) => kind === "language_model" && language === model.language);
  return fitting.find(({ name }) => name === `${model.language}-lm`) ?? fitting.at(0);
}

/** @param {string | undefined} name */
export function describeModel(name) {
  const model = models.find((model) => model.name === name);
  if (!model) return byId("about-model").replaceChildren();
  const sample = setting("model") && sampleFor(model);
  const description = [model.description.replaceAll("`", "") || `A ${kindOf(model)}.`, model.licence && `Licence: ${model.licence}.`];
  const offer = sample && sample !== setting("text") ? [button("Use its sample", () => change({ text: sample, markup: "" }))] : [];
  byId("about-model").replaceChildren(element("b", "", model.name), ` ${description.join(" ")} `, ...offer);
}

/**
 * Which language and model a reply came from.
 * @param {Analysed} analysed
 */
export function origin({ language, model }) {
  const how = setting("model") ? "" : " (detected)";
  return [language && languageName(language) + how, `model ${model}`].filter(Boolean).join(" · ");
}

// A sample gives way to one that the new model can read. The user's own text stays.
list.addEventListener("input", () => {
  const model = models.find(({ name }) => name === list.value);
  const sample = model && sampleFor(model);
  if (sample && isSample(setting("text")) && !setting("markup")) set("text", sample);
});
