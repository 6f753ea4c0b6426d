// Runs the chosen tool whenever a setting changes, and shows its progress and errors.

import { change, remember, setting, watch } from "./address.js";
import { analyse } from "./analysis.js";
import { numberLines } from "./editor.js";
import { errorNote } from "./errors.js";
import { grammar } from "./grammar.js";
import { describeModel, loadModels } from "./models.js";
import { EXAMPLES } from "./samples.js";
import { search } from "./search.js";
import { ServiceError, asCurl, pause, send } from "./service.js";
import { button, byId, copy, element, find } from "./view.js";

/** @import {Shown} from "./types.js" */

const TYPING_PAUSE_MS = 150;

/** @type {Record<string, (signal: AbortSignal) => Promise<Shown>>} */
const TOOLS = { analyse, search, grammar };

/** @type {Map<string, Shown>} */
const shown = new Map();
let running = new AbortController();

const tool = () => (Object.hasOwn(TOOLS, setting("tool")) ? setting("tool") : "analyse");

function showControls() {
  for (const part of document.querySelectorAll("[data-tools]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-tools")?.split(" ").includes(tool()));
  }
  for (const tab of byId("tools").querySelectorAll("button")) tab.ariaPressed = String(tab.value === tool());
  find("#newlines", HTMLSelectElement).disabled = Boolean(setting("markup"));
  if (["terms", "sentences", "newlines"].some(setting)) find("#options", HTMLDetailsElement).open = true;
  if (setting("model")) describeModel(setting("model"));
  numberLines();
}

/** @param {"busy" | "current" | "stale"} state of the results on the screen */
function showState(state) {
  const { summary = "", call, conllu } = shown.get(tool()) ?? {};
  byId("output").dataset.state = state;
  byId("results").ariaBusy = String(state === "busy");
  byId("summary").textContent = { busy: "Working…", current: summary, stale: call ? "These results are from before the last change." : "" }[state];
  find("#copy-curl", HTMLButtonElement).disabled = state === "busy" || !call;
  find("#copy-conllu", HTMLButtonElement).disabled = state === "busy" || !conllu;
  byId("copied").textContent = "";
}

/** @param {unknown} cause */
function report(cause) {
  if (cause instanceof ServiceError && cause.code === "unauthorized") byId("key-field").hidden = false;
  byId("error").replaceChildren(errorNote(cause));
}

/**
 * Each run overtakes the one before, so a slow reply never replaces a newer one.
 * @param {boolean} typing
 */
async function refresh(typing) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  showControls();
  showState("busy");
  // An error that stays while its cause is being typed away keeps the page from jumping.
  if (!typing) byId("error").replaceChildren();
  try {
    await pause(typing ? TYPING_PAUSE_MS : 0, signal);
    remember();
    await loadModels(signal);
    const result = await TOOLS[tool()](signal);
    signal.throwIfAborted();
    shown.set(tool(), result);
    byId("error").replaceChildren();
    showState("current");
  } catch (cause) {
    if (signal.aborted) return;
    report(cause);
    showState("stale");
  }
}

/**
 * @param {string} id of the button
 * @param {(shown: Shown | undefined) => Promise<string | undefined>} content
 */
function copies(id, content) {
  byId(id).addEventListener("click", async () => {
    byId("copied").textContent = "";
    try {
      await copy((await content(shown.get(tool()))) ?? "");
      byId("copied").textContent = "Copied";
    } catch (cause) {
      report(cause);
    }
  });
}

copies("copy-link", async () => location.href);
copies("copy-curl", async (shown) => shown?.call && asCurl(shown.call));
copies("copy-conllu", async (shown) => shown?.conllu && (await send(shown.conllu)).text());

for (const [list, name] of Object.entries({ tools: "tool", views: "view" })) {
  for (const tab of byId(list).querySelectorAll("button")) tab.addEventListener("click", () => change({ [name]: tab.value }));
}
for (const [name, examples] of Object.entries(EXAMPLES)) {
  const buttons = Object.entries(examples).map(([title, settings]) => button(title, () => change({ all: "", ...settings })));
  const row = byId("examples").appendChild(element("div", "examples", element("span", "", "Examples"), ...buttons));
  row.dataset.tools = name;
}
byId("key").addEventListener("input", () => refresh(true));
watch(refresh);
