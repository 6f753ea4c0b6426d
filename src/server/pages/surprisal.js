// A bar over each word, as high as the word is surprising.

import { element } from "./view.js";

/** A word this surprising has a bar of full height. */
const FULL_NATS = 20;

/**
 * @param {string} model
 * @param {{perplexity?: number, words?: {text: string, surprisal: number}[]}[]} sentences
 */
export function surprisalBars(model, sentences) {
  const chart = element("div");
  for (const { words, perplexity } of sentences) {
    if (!words || perplexity === undefined) continue;
    const row = chart.appendChild(element("div", "", "bars"));
    row.dir = "auto";
    for (const { text, surprisal } of words) {
      const bar = element("div", "", "bar");
      bar.style.height = `${4 * Math.min(surprisal / FULL_NATS, 1)}rem`;
      row.appendChild(element("div")).append(element("small", surprisal.toFixed(1)), bar, element("span", text));
    }
    chart.append(element("p", `Perplexity ${perplexity.toFixed(1)} under ${model}`));
  }
  return chart.hasChildNodes() ? chart : undefined;
}
