// Builds parts of the page. The caller's text only ever becomes a text node.

/** @import {Written} from "./types.js" */

const CARDS_AT_ONCE = 25;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => find(`#${id}`, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} [description] for a button whose text is only a sign
 */
export function button(text, action, description) {
  const made = Object.assign(element("button", "", text), { type: "button" });
  if (description) made.title = made.ariaLabel = description;
  made.addEventListener("click", action);
  return made;
}

/**
 * A disclosure whose content is made when it first opens.
 * @param {string} summary
 * @param {boolean} open
 * @param {() => Node} content
 */
export function disclosure(summary, open, content) {
  const details = element("details", "", element("summary", "", summary));
  const fill = () => details.open && details.children.length === 1 && details.append(content());
  details.open = open;
  details.addEventListener("toggle", fill);
  fill();
  return details;
}

/**
 * Something wide, in a scroller of its own that the keyboard can reach.
 * @param {Node} content
 */
export const scroller = (content) => Object.assign(element("div", "scroll", content), { tabIndex: 0 });

/**
 * Columns that no row fills are left out.
 * @param {[string, string | undefined][][]} rows each a list of headings and values, with the same headings
 */
export function table(rows) {
  const filled = (/** @type {unknown} */ _, /** @type {number} */ column) => rows.some((row) => row[column][1]);
  const columns = rows[0].map(filled);
  const shown = (/** @type {typeof rows[0]} */ row) => row.filter((_, column) => columns[column]);
  const head = element("tr", "", ...shown(rows[0]).map(([heading]) => element("th", "", heading)));
  const body = rows.map((row) => element("tr", "", ...shown(row).map(([, value]) => element("td", "", value ?? ""))));
  return scroller(element("table", "", element("thead", "", head), element("tbody", "", ...body)));
}

/**
 * Fills a list with a card for each sentence, a page at a time, since a browser takes seconds to lay out hundreds of trees.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} card
 * @returns {(index: number) => Element | undefined} an item's card, which is made if need be
 */
export function showCards(list, items, card) {
  let drawn = 0;
  const more = button("", () => drawUpTo(drawn + CARDS_AT_ONCE));
  const drawUpTo = (/** @type {number} */ end) => {
    for (; drawn < Math.min(end, items.length); drawn++) more.before(card(items[drawn], drawn));
    more.textContent = `Show more (${counted(items.length - drawn, "sentence")} left)`;
    more.hidden = drawn === items.length;
  };
  list.replaceChildren(more);
  drawUpTo(CARDS_AT_ONCE);
  return (index) => {
    drawUpTo(index + 1);
    return list.children[index];
  };
}

/** @param {string} text */
export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP from another machine has no clipboard object.
  const holder = document.body.appendChild(document.createElement("textarea"));
  holder.value = text;
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  if (!copied) throw new Error("The browser refused to copy.");
}

/**
 * A word, span or sentence without its markup.
 * @param {Written} written
 */
export const plain = ({ text, norm }) => norm ?? text;

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** @param {number | undefined} probability */
export function percent(probability) {
  if (probability === undefined) return undefined;
  return probability < 0.001 ? "<0.1%" : `${(100 * probability).toFixed(1)}%`;
}

/**
 * Whether a probability is known and leaves real doubt. The service's own pictures draw the line at the same place.
 * @param {number | undefined} probability
 * @returns {probability is number}
 */
export const isDoubtful = (probability) => probability !== undefined && probability < 0.95;

/**
 * @param {string} label
 * @param {number | undefined} probability
 */
export function withDoubt(label, probability) {
  return isDoubtful(probability) ? `${label} ${Math.round(100 * probability)}%` : label;
}
