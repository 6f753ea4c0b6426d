// Calls to the service that served this page.

import { find } from "./view.js";

const key = () => find("#key", HTMLInputElement).value.trim();

export class ServiceError extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @typedef {{path: string, body?: object, signal?: AbortSignal}} Call */

/** @param {Call} call */
export async function send({ path, body, signal }) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(key() && { Authorization: `Bearer ${key()}` }) },
    body: body && JSON.stringify(body),
    signal,
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ detail: response.statusText }));
    throw new ServiceError(response.status, problem.detail);
  }
  return response;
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
