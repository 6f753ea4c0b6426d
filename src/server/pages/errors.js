// Says what went wrong in terms of what is on the screen, where the service speaks of headers and fields.

import { change, setting } from "./address.js";
import { termLines } from "./input.js";
import { languageName } from "./models.js";
import { ServiceError, key } from "./service.js";
import { button, element } from "./view.js";

/** @import {Fault} from "./types.js" */

const BUSY = "The server is busy with other work.";
const TOO_MUCH = "That is more text than this server takes at once. Shorten it.";
/** The errors that the same call may get past later. */
const PASSING = ["unreachable", "not_the_service", "overloaded", "too_many_connections", "shutting_down", "deadline_exceeded", "internal"];

/** @type {Record<string, (error: ServiceError) => string>} */
const BY_CODE = {
  unreachable: () => "The server cannot be reached.",
  unauthorized: () => (key() ? "The server does not accept that key." : "This server needs a key. Enter it under “Key”."),
  overloaded: () => BUSY,
  too_many_connections: () => BUSY,
  shutting_down: () => "The server is stopping.",
  deadline_exceeded: () => "The server ran out of time. Shorten the text, or choose a faster model.",
  body_too_large: () => TOO_MUCH,
  too_many_words: () => TOO_MUCH,
  reply_too_large: () => TOO_MUCH,
  unknown_model: () => `This server has no model “${setting("model")}”. Choose another under “Model”.`,
  unsupported_language: ({ language = "" }) =>
    `The text looks like ${languageName(language)}, and this server has no model for that. To go on anyway, choose one under “Model”.`,
  missing_layer: ({ message }) =>
    `This model gives no ${/constituency/.test(message) ? "phrase trees" : /entities/.test(message) ? "entities" : "dependencies or tags"} for the pattern to look at. ` +
    "Choose another model, or another kind of pattern.",
};

/** @type {[RegExp, (index: string) => string][]} */
const FIELDS = [
  [/^`rules`/, () => "Rules"],
  [/^`patterns[^`]*`/, () => "Pattern"],
  [/^`terms\[(\d+)\][^`]*`/, (index) => `Terms, line ${termLines()[Number(index)]?.number}`],
  [/^`terms`/, () => "Terms"],
  [/^`text`/, () => "Text"],
  [/^`markup`/, () => "Markup"],
  [/^`newlines`/, () => "Line breaks"],
  [/^`(?:model|language)`/, () => "Model"],
  [/(?<=^|the limit with )`(?:k|confidence)`/, () => "“Confidence and runners-up”"],
  [/(?<=^|the limit with )`trace`/, () => "“Transitions”"],
];

/** @param {string} detail */
function reword(detail) {
  const named = FIELDS.reduce((text, [field, label]) => text.replace(field, (_, index) => label(index)), detail);
  return named.charAt(0).toUpperCase() + named.slice(1);
}

/**
 * A message, and below it any excerpt that points at the mistake.
 * @param {unknown} cause
 */
export function errorNote(cause) {
  const known = cause instanceof ServiceError && Object.hasOwn(BY_CODE, cause.code) ? BY_CODE[cause.code](cause) : undefined;
  const [message, ...excerpt] = (known ?? reword(cause instanceof Error ? cause.message : String(cause))).split("\n");
  // The service puts names between backticks.
  const pieces = message.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
  const note = element("div", "error", element("p", "", ...pieces));
  if (excerpt.length > 0) note.append(element("pre", "", excerpt.join("\n")));
  if (cause instanceof ServiceError && PASSING.includes(cause.code)) note.append(button("Try again", () => change({})));
  return note;
}

/** @param {Fault} fault */
export const faultNote = (fault) => errorNote(new ServiceError(fault));
