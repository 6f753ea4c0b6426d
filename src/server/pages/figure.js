// A picture, with buttons to zoom, fit and save it. Shapes carry their own attributes, so a saved file needs no style sheet.

import { button, element, scroller } from "./view.js";

const SVG = "http://www.w3.org/2000/svg";
const FONT = "Helvetica, Arial, sans-serif";
const MARGIN = 8;
/** A picture shrinks by itself to fit its box, but not so far that it cannot be read. */
const LEGIBLE_SCALE = 0.75;
const ZOOM_STEP = 1.3;
const MAX_SCALE = 3;
/** The page's style sheet has its own colours for these. */
const COLOURS = { marked: "#c2410c", doubtful: "#946200" };

const STYLES = {
  word: { "font-size": 15, "font-weight": "normal" },
  tag: { "font-size": 11, "font-weight": "normal" },
  relation: { "font-size": 12, "font-weight": "normal" },
  phrase: { "font-size": 13, "font-weight": "bold" },
};

/** @typedef {keyof typeof STYLES} Style */
/** @typedef {keyof typeof COLOURS | undefined} Emphasis */

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {string} text
 * @param {Style} style
 */
export function textWidth(text, style) {
  ruler.font = `${STYLES[style]["font-weight"]} ${STYLES[style]["font-size"]}px ${FONT}`;
  return ruler.measureText(text).width;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value).replace(/(\.\d)\d+/g, "$1"));
  return made;
}

export class Picture {
  svg = shape("svg", { role: "img", "font-family": FONT, "text-anchor": "middle", fill: "currentColor" });
  width = 0;
  height = 0;

  /**
   * @param {number} x of the middle
   * @param {number} y of the baseline
   * @param {string} text
   * @param {Style} style
   * @param {Emphasis} [emphasis]
   */
  text(x, y, text, style, emphasis) {
    const looks = emphasis ? { class: `${style} ${emphasis}`, fill: COLOURS[emphasis] } : { class: style, fill: "currentColor" };
    const made = this.svg.appendChild(shape("text", { x, y, ...STYLES[style], ...looks }));
    if (emphasis === "marked") made.setAttribute("text-decoration", "underline");
    // XML has no way to write most control characters.
    made.textContent = text.replace(/\s/g, " ").replace(/[\p{Cc}\ufffe\uffff]/gu, "\ufffd");
    this.width = Math.max(this.width, x + textWidth(text, style) / 2);
    this.height = Math.max(this.height, y + 4);
  }

  /**
   * @param {string} path
   * @param {Emphasis} [emphasis]
   */
  line(path, emphasis) {
    const stroke = { stroke: emphasis ? COLOURS[emphasis] : "currentColor", "stroke-width": emphasis === "marked" ? 2 : 1 };
    const made = this.svg.appendChild(shape("path", { d: path, class: `line ${emphasis ?? ""}`, fill: "none", ...stroke }));
    if (emphasis === "doubtful") made.setAttribute("stroke-dasharray", "4 2");
  }

  /**
   * An arrowhead that points down.
   * @param {number} x
   * @param {number} y
   * @param {Emphasis} [emphasis]
   */
  arrowhead(x, y, emphasis) {
    const fill = emphasis ? COLOURS[emphasis] : "currentColor";
    this.svg.append(shape("path", { d: `M${x} ${y}l-3 -7h6z`, class: `arrowhead ${emphasis ?? ""}`, fill }));
  }
}

/**
 * @param {SVGElement} svg
 * @param {string} name
 */
function save(svg, name) {
  const copy = /** @type {SVGElement} */ (svg.cloneNode(true));
  copy.removeAttribute("style");
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  Object.assign(element("a"), { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {Picture} picture
 * @param {string} name says what it is, to a screen reader and as the name of the saved file
 */
export function figure({ svg, ...size }, name) {
  const [width, height] = [size.width, size.height].map((length) => Math.ceil(length) + 2 * MARGIN);
  const frame = { width, height, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, "aria-label": name };
  for (const [attribute, value] of Object.entries(frame)) svg.setAttribute(attribute, String(value));
  svg.style.width = `clamp(${LEGIBLE_SCALE * width}px, 100%, ${width}px)`;
  const box = scroller(svg);
  const zoom = (/** @type {number} */ factor) => {
    const before = svg.getBoundingClientRect().width;
    const after = Math.min(Math.max(before * factor, Math.min(width / 2, box.clientWidth)), MAX_SCALE * width);
    const middle = box.scrollLeft + box.clientWidth / 2;
    svg.style.width = `${after}px`;
    box.scrollLeft = (middle * after) / before - box.clientWidth / 2;
  };
  const tools = [
    button("−", () => zoom(1 / ZOOM_STEP), "Zoom out"),
    button("+", () => zoom(ZOOM_STEP), "Zoom in"),
    button("Fit", () => (svg.style.width = `min(100%, ${width}px)`)),
    button("Save SVG", () => save(svg, name)),
  ];
  return element("figure", "", box, element("div", "figure-tools", ...tools));
}

/**
 * A figure that opens with the first thing that it marks in view.
 * @param {Picture} picture
 * @param {string} name
 */
export function figureAtMark(picture, name) {
  const made = figure(picture, name);
  requestAnimationFrame(() => {
    const box = picture.svg.parentElement;
    const mark = picture.svg.querySelector("text.marked")?.getBoundingClientRect();
    if (box && mark) box.scrollLeft = mark.x + mark.width / 2 - box.getBoundingClientRect().x - box.clientWidth / 2;
  });
  return made;
}
