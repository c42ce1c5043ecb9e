// Calls to the API. The token goes in a header and never in a cookie, so no other site can use it.
import { recall } from './preferences.js';
import { queryString } from './router.js';
import { Channel } from './tasks.js';

export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/** Each token that the daemon refuses. @type {Channel<string | null>} */
export const refusals = new Channel();

/**
 * Gives a successful response, or throws an ApiError.
 * @param {string} path @param {RequestInit} options @param {string | null} token
 */
export async function request(path, options = {}, token = recall('token')) {
  const headers = { ...options.headers, Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/v1${path}`, { ...options, headers, cache: 'no-store' }).catch(() => {
    throw new ApiError(0, 'The daemon does not answer. Is it running?');
  });
  if (response.ok) return response;
  if (response.status === 401) refusals.send(token);
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error ?? `The daemon answered with status ${response.status}.`);
}

/**
 * @template {keyof Api.Reads} Path
 * @param {Path} path @param {Api.Query} query @param {AbortSignal} signal
 * @returns {Promise<Api.Reads[Path]>}
 */
export async function get(path, query, signal) {
  const answer = await (await request(path + queryString(query), { signal })).json();
  signal.throwIfAborted();
  return answer;
}

/**
 * @template {keyof Api.Writes} Path
 * @param {Path} path @param {object} body
 * @returns {Promise<Api.Writes[Path]>}
 */
export async function post(path, body) {
  const headers = { 'Content-Type': 'application/json' };
  return (await request(path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}
