// The CKY chart: a cell for each span, in the row of its first word and the column of its last.

import { spanKey } from "./phrases.js";
import { element, plain, scroller } from "./view.js";

/** @import {ChartCell, Word} from "./types.js" */

/** @param {number} logProb */
export function probability(logProb) {
  // Below this, the number itself underflows.
  if (logProb < -700) return `exp(${logProb.toFixed(1)})`;
  const value = Math.exp(logProb);
  return value < 0.001 ? value.toExponential(1) : String(Number(value.toPrecision(2)));
}

/**
 * @param {Word[]} words
 * @param {ChartCell[]} chart
 * @param {Set<string>} used the keys of the entries to mark
 */
export function drawChart(words, chart, used) {
  const cells = words.map((_, row) => words.map((_, column) => element("td", column < row ? "" : "span")));
  for (const entry of chart) {
    const weight = entry.log_prob === undefined ? [] : [" ", element("small", "", probability(entry.log_prob))];
    cells[entry.first - 1]?.[entry.last - 1]?.append(element("div", used.has(spanKey(entry)) ? "used" : "", entry.label, ...weight));
  }
  const heading = (/** @type {Word} */ word, /** @type {string} */ scope) => Object.assign(element("th", "", plain(word)), { scope });
  const head = element("tr", "", element("td"), ...words.map((word) => heading(word, "col")));
  const rows = words.map((word, row) => element("tr", "", heading(word, "row"), ...cells[row]));
  return scroller(element("table", "", element("thead", "", head), element("tbody", "", ...rows)));
}
