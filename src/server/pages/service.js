// Calls to the service that served this page.

import { find } from "./view.js";

/** @import {Analysed, Call, Fault} from "./types.js" */

/** The service may still be on a sentence of a call that the page has withdrawn. */
const TRIES_WHEN_BUSY = 15;

export const key = () => find("#key", HTMLInputElement).value.trim();

export class ServiceError extends Error {
  /**
   * @param {Fault} fault
   * @param {string} [language] of the document at fault
   */
  constructor({ code, detail }, language) {
    super(detail);
    this.code = code;
    this.language = language;
  }
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
export async function pause(milliseconds, signal) {
  await new Promise((resume) => setTimeout(resume, milliseconds));
  signal?.throwIfAborted();
}

/**
 * @param {Call} call
 * @param {AbortSignal} [signal]
 */
export async function send({ path, body }, signal) {
  // No header can carry other characters.
  if (/[^ -~]/.test(key())) throw new ServiceError({ code: "unauthorized", detail: "" });
  const headers = { "Content-Type": "application/json", ...(key() && { Authorization: `Bearer ${key()}` }) };
  const request = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body), signal };
  for (let tries = 1; ; tries++) {
    const response = await fetch(path, request).catch((cause) => {
      throw signal?.aborted ? cause : new ServiceError({ code: "unreachable", detail: cause.message });
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => undefined);
    if (response.status !== 429 || tries === TRIES_WHEN_BUSY) {
      throw new ServiceError(problem?.detail ? problem : { code: "not_the_service", detail: `the server answered with status ${response.status}` });
    }
    await pause(1000 * (Number(response.headers.get("Retry-After")) || 1), signal);
  }
}

/** @type {Map<string, {body: string, analysed: Analysed}>} */
const latest = new Map();

/**
 * The one document of a call's reply. Each route's latest is kept, so another view of it costs no call.
 * @param {Call} call
 * @param {AbortSignal} signal
 * @returns {Promise<Analysed>}
 */
export async function ask(call, signal) {
  const body = JSON.stringify(call.body);
  let known = latest.get(call.path);
  if (known?.body !== body) {
    const [analysed] = (await (await send(call, signal)).json()).documents;
    if (analysed.error) throw new ServiceError(analysed.error, analysed.language);
    known = { body, analysed };
    latest.set(call.path, known);
  }
  signal.throwIfAborted();
  return known.analysed;
}

/**
 * The same call for a POSIX shell. The key is named, never shown.
 * @param {Call} call
 */
export function asCurl({ path, body }) {
  const quote = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const authorization = key() ? ' -H "Authorization: Bearer $TREELINE_API_KEY"' : "";
  const url = new URL(path, location.href).href;
  return `curl ${quote(url)}${authorization} -H 'Content-Type: application/json' -d ${quote(JSON.stringify(body))}`;
}
