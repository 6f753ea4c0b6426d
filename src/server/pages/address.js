// The page's state is the values of the form's named controls. The URL's fragment holds those that differ from the defaults.

import { find } from "./view.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

const form = find("form", HTMLFormElement);
const controls = new Map([...form.querySelectorAll("[name]")].map((found) => [found.getAttribute("name") ?? "", /** @type {Control} */ (found)]));
const defaults = new Map([...controls.keys()].map((name) => [name, setting(name)]));

/** @type {(typing: boolean) => void} */
let listener = () => {};

/**
 * A checkbox is `1` or empty.
 * @param {string} name
 */
export function setting(name) {
  const control = controls.get(name);
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked ? "1" : "";
  return control?.value ?? "";
}

/**
 * Changes a control alone. `change` also tells the URL and the page.
 * @param {string} name
 * @param {string} value
 */
export function set(name, value) {
  const control = controls.get(name);
  if (!control || setting(name) === value) return;
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    control.checked = value === "1";
    return;
  }
  if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) {
    // A list that the service fills may not have come yet.
    if (!control.hasAttribute("data-filled-later")) return set(name, defaults.get(name) ?? "");
    control.add(new Option(value, value));
  }
  control.value = value;
}

/** @param {"pushState" | "replaceState"} method */
export function remember(method = "replaceState") {
  const changed = [...defaults].flatMap(([name, usual]) => (setting(name) === usual ? [] : [[name, setting(name)]]));
  const address = new URL(location.href);
  address.hash = new URLSearchParams(changed).toString();
  try {
    if (address.href !== location.href) history[method](null, "", address);
  } catch {
    // Safari refuses frequent changes. The next one makes up for it.
  }
}

/**
 * Changes some settings, as one step that Back undoes.
 * @param {Record<string, string>} values
 */
export function change(values) {
  for (const [name, value] of Object.entries(values)) set(name, value);
  remember("pushState");
  listener(false);
}

/**
 * Calls `changed` now, and whenever the user or the URL changes a setting.
 * @param {typeof listener} changed
 */
export function watch(changed) {
  listener = changed;
  const restore = () => {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const [name, usual] of defaults) set(name, given.get(name) ?? usual);
    changed(false);
  };
  for (const control of controls.values()) {
    const typing = control.type === "text" || control.type === "textarea";
    // On the form, so that a control's own listeners come first.
    form.addEventListener("input", ({ target }) => {
      if (target !== control) return;
      remember(typing ? "replaceState" : "pushState");
      changed(typing);
    });
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("popstate", restore);
  restore();
}
