// The "Grammar" tool: a sentence's parses and CKY chart under the user's own rules.

import { change, set, setting } from "./address.js";
import { drawChart, probability } from "./chart.js";
import { numberLines } from "./editor.js";
import { faultNote } from "./errors.js";
import { figure } from "./figure.js";
import { drawTree, phrasesNotIn, readTree, spanKey } from "./phrases.js";
import { ask } from "./service.js";
import { button, byId, counted, element, percent } from "./view.js";

/** @import {Sentence, Shown} from "./types.js" */

const FIRST_PARSES = 6;
/** The most that the service lists. */
const MAX_PARSES = 100;
const MAX_CHART_WORDS = 40;

/** @param {Sentence} sentence */
function verdict({ count, parses = [], log_prob }) {
  if (parses.length === 0) return "No parse";
  const inWords = { infinite: "Infinitely many parses", vast: "Too many parses to count" }[count ?? ""];
  const number = inWords ?? (count ? `${BigInt(count).toLocaleString("en")} ${count === "1" ? "parse" : "parses"}` : `At least ${counted(parses.length, "parse")}`);
  return log_prob === undefined ? number : `${number} · probability ${probability(log_prob)}`;
}

/**
 * The way to the parses that are not drawn.
 * @param {Sentence} sentence
 * @param {number} asked
 */
function further({ count, parses = [] }, asked) {
  if (parses.length < asked || count === String(parses.length)) return [];
  if (asked === MAX_PARSES) return [element("p", "note", `These are the best ${MAX_PARSES}, which is as many as the service lists.`)];
  return [button(Number(count) <= MAX_PARSES ? `Show all ${count}` : `Show the best ${MAX_PARSES}`, () => change({ all: "1" }))];
}

/** @param {Sentence} sentence */
function showParses({ words, parses = [], chart, log_prob: total }) {
  const trees = parses.map(({ brackets }) => readTree(brackets, words));
  const showChart = (/** @type {number} */ index) => {
    const used = new Set(trees[index]?.filter(({ style }) => style !== "word").map(spanKey));
    const fits = chart && words.length <= MAX_CHART_WORDS;
    byId("chart").replaceChildren(...(fits ? [drawChart(words, chart, used)] : []));
    const marks = used.size > 0 ? ` The phrases of parse ${index + 1} are marked.` : "";
    const key = `A cell has what the grammar finds from its row's word to its column's.${marks}`;
    byId("chart-note").textContent = fits ? key : `The chart is drawn for up to ${MAX_CHART_WORDS} words.`;
  };
  showChart(0);
  const cards = parses.map(({ log_prob }, index) => {
    for (const node of phrasesNotIn(trees[index], trees[0])) node.marked = true;
    const odds = log_prob === undefined || total === undefined ? "" : `${probability(log_prob)}, or ${percent(Math.exp(log_prob - total))} of all`;
    const inChart = button("Mark in the chart", () => {
      showChart(index);
      byId("chart").scrollIntoView({ block: "nearest" });
    });
    const title = element("h3", "", element("span", "number", String(index + 1)), element("span", "", odds), inChart);
    return element("article", "card", title, figure(drawTree(trees[index]), `parse ${index + 1}`));
  });
  byId("parses").replaceChildren(...cards);
  byId("parses-note").hidden = parses.length < 2;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Shown>}
 */
export async function grammar(signal) {
  const [rules, text] = [setting("rules"), setting("sentence")];
  const k = setting("all") ? MAX_PARSES : FIRST_PARSES;
  const chart = text.trim().split(/\s+/).length <= MAX_CHART_WORDS;
  const call = { path: "v1/parse/grammar", body: { rules, text, sentences: "single", k, chart } };
  const { sentences } = await ask(call, signal).catch((cause) => {
    if (!signal.aborted) numberLines(cause.message);
    throw cause;
  });
  const sentence = sentences.at(0);
  byId("parsed").hidden = !sentence;
  if (!sentence) return { summary: "Type a sentence." };
  const fault = sentence.error ?? (sentence.reason ? { code: "no_parse", detail: sentence.reason } : undefined);
  numberLines(fault?.detail);
  byId("reason").replaceChildren(...(fault ? [faultNote(fault)] : []));
  byId("chart-part").hidden = Boolean(sentence.error);
  showParses(sentence);
  byId("further").replaceChildren(...further(sentence, k));
  return { summary: verdict(sentence), call };
}

// A hundred trees are too many to draw again at each key.
for (const id of ["rules", "sentence"]) byId(id).addEventListener("input", () => set("all", ""));
