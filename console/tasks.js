// Work that ends with an AbortSignal: each page has one, which is aborted when the page is left.

/** Tells listeners of values. @template Value */
export class Channel {
  #target = new EventTarget();

  /** @param {Value} value */
  send(value) {
    this.#target.dispatchEvent(new CustomEvent('value', { detail: value }));
  }

  /** @param {(value: Value) => unknown} listener @param {AbortSignal} [signal] */
  listen(listener, signal) {
    this.#target.addEventListener('value', (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
  }
}

/** Runs one task at a time: a new one aborts the one before, so that a late answer never replaces a newer one. */
export class Latest {
  #controller = new AbortController();

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    signal.addEventListener('abort', () => this.cancel());
  }

  cancel() {
    this.#controller.abort();
  }

  /**
   * @param {(signal: AbortSignal) => Promise<unknown>} task
   * @param {(error: unknown) => unknown} onFailure Not called for a task that was aborted.
   */
  async run(task, onFailure) {
    this.cancel();
    if (this.signal.aborted) return;
    const { signal } = (this.#controller = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) onFailure(error);
    }
  }
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Runs `task` again after each pause, while the tab is visible.
 * @param {number} pause @param {AbortSignal} signal @param {() => unknown} task
 */
export async function repeat(pause, signal, task) {
  for (await sleep(pause); !signal.aborted; await sleep(pause)) {
    if (!document.hidden) await task();
  }
}

/** Makes a burst of calls into one, after `delay`. @param {number} delay @param {() => unknown} task */
export function coalesced(delay, task) {
  let due = false;
  return async () => {
    if (due) return;
    due = true;
    await sleep(delay);
    due = false;
    task();
  };
}
