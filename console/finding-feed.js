// The findings that match a filter: pages from the API, merged with the events that arrive meanwhile.
import { get } from './client.js';
import { matches } from './finding-filter.js';

const PAGE_SIZE = 100;

export class FindingFeed {
  /** A row stays when it ceases to match, so that a decision can be undone. @type {Map<number, Api.Finding>} */
  #rows = new Map();
  /** Events for pages still to come, which may turn out older than they are. @type {Map<number, Api.Finding>} */
  #heard = new Map();
  /** Findings below this id belong to pages that have not been read. */
  #lowestId = Infinity;
  /** @type {string | null} */
  #next = null;
  loaded = false;

  /** @param {import('./finding-filter.js').Filter} filter */
  constructor(filter) {
    this.filter = filter;
  }

  get hasMore() {
    return this.#next !== null;
  }

  /** Newest first. */
  get rows() {
    return [...this.#rows.values()].sort((a, b) => b.id - a.id);
  }

  /** @param {number} id */
  find(id) {
    return this.#rows.get(id);
  }

  /** @param {AbortSignal} signal */
  async readPage(signal) {
    const { items, next } = await get('/findings', { ...this.filter, limit: PAGE_SIZE, cursor: this.#next }, signal);
    for (const finding of items) this.#rows.set(finding.id, finding);
    this.#next = next;
    this.#lowestId = next === null ? 0 : (items.at(-1)?.id ?? this.#lowestId);
    this.loaded = true;
    for (const finding of this.#heard.values()) this.hear(finding);
  }

  /** @param {Api.Finding} finding */
  hear(finding) {
    const { id } = finding;
    if (this.#rows.has(id) || (id >= this.#lowestId && matches(this.filter, finding))) this.#rows.set(id, finding);
    if (id < this.#lowestId) this.#heard.set(id, finding);
    else this.#heard.delete(id);
  }
}
