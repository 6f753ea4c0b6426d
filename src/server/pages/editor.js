// Line numbers beside the rules.

import { byId, element, find } from "./view.js";

const rules = find("#rules", HTMLTextAreaElement);
const gutter = byId("line-numbers");

/** @param {string} [message] one that may name a line, which is then marked */
export function numberLines(message = "") {
  const faulty = Number(/\bline (\d+)/.exec(message)?.[1]);
  const numbers = document.createDocumentFragment();
  rules.value.split("\n").forEach((_, index) => numbers.append(element("div", index + 1 === faulty ? "faulty" : "", String(index + 1))));
  gutter.replaceChildren(numbers);
  gutter.scrollTop = rules.scrollTop;
}

rules.addEventListener("scroll", () => (gutter.scrollTop = rules.scrollTop));
