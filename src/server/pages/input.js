// The text and the controls beside it, as the fields of a request.

import { setting } from "./address.js";

/** The text is also in the URL, which browsers bound. */
const MAX_CHARACTERS = 50000;

export function termLines() {
  const lines = setting("terms").split("\n").map((line, index) => ({ line: line.trim(), number: index + 1 }));
  return lines.filter(({ line }) => line);
}

/**
 * `text`, `/regex/`, either with `= LABEL` after it, or a line of a `--terms` file.
 * @param {{line: string, number: number}} written
 */
function term({ line, number }) {
  if (line.startsWith("{")) {
    try {
      return JSON.parse(line);
    } catch {
      throw new Error(`Terms, line ${number}: a line that starts with a brace must be JSON.`);
    }
  }
  const label = /=\s*([\p{L}\p{N}_-]+)$/u.exec(line);
  const text = line.slice(0, label?.index).trim();
  const regex = /^\/(.+)\/$/.exec(text)?.[1];
  return { ...(regex ? { regex } : { text }), ...(label && { label: label[1] }) };
}

/** The fields that say what the text is and how to divide it. Those at their defaults are left out. */
export function textFields() {
  const text = setting("text");
  if (text.length > MAX_CHARACTERS) {
    const [length, most] = [text.length, MAX_CHARACTERS].map((count) => count.toLocaleString("en"));
    throw new Error(`The text has ${length} characters, and the playground takes ${most}. For more, use \`treeline parse\` or the API.`);
  }
  const chosen = ["markup", "sentences", ...(setting("markup") ? [] : ["newlines"])].filter(setting);
  const terms = termLines().map(term);
  return { text, ...Object.fromEntries(chosen.map((name) => [name, setting(name)])), ...(terms.length > 0 && { terms }) };
}

export const modelFields = () => (setting("model") ? { model: setting("model") } : { language: "auto" });
