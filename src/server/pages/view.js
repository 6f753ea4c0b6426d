// Puts results on the page. The caller's text only ever becomes a text node.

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

/**
 * Fills a section, or hides it when there is nothing to show.
 * @param {string} id
 * @param {Element | undefined} content
 */
export function show(id, content) {
  find(`#${id}`, HTMLElement).hidden = !content;
  find(`#${id} .scroll`, HTMLElement).replaceChildren(...(content ? [content] : []));
}

/**
 * @param {string} id
 * @param {string | undefined} svg
 */
export function showPicture(id, svg) {
  show(id, svg ? new DOMParser().parseFromString(svg, "image/svg+xml").documentElement : undefined);
  const link = find(`#${id} a`, HTMLAnchorElement);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([svg ?? ""], { type: "image/svg+xml" }));
}

/**
 * A table with a group of rows for each sentence. Columns that no row has are left out.
 * @param {Record<string, string>} headings by the name of each row's field
 * @param {Record<string, unknown>[][]} groups
 */
export function table(headings, groups) {
  const fields = Object.keys(headings).filter((field) => groups.flat().some((row) => row[field] !== undefined));
  if (fields.length === 0) return undefined;
  const result = document.createElement("table");
  const head = result.createTHead().insertRow();
  for (const field of fields) head.appendChild(document.createElement("th")).textContent = headings[field];
  for (const rows of groups) {
    const body = result.createTBody();
    for (const row of rows) {
      const line = body.insertRow();
      for (const field of fields) line.insertCell().textContent = String(row[field] ?? "");
    }
  }
  return result;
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
  if (!copied) throw new Error("the browser refused to copy");
}

/**
 * @param {string} tag
 * @param {string} [text]
 * @param {string} [className]
 */
export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const TYPING_PAUSE_MS = 120;

/**
 * Makes a listener for changes. Each overtakes the one before, so a slow reply never replaces a newer one.
 * @param {(signal: AbortSignal) => Promise<void>} work
 * @param {(cause: Error) => void} fail
 */
export function live(work, fail) {
  let latest = new AbortController();
  return async () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    await work(signal).catch((cause) => signal.aborted || fail(cause));
  };
}
