// Single keys and `g` sequences. They are ignored while the analyst types, and under a dialog.

/** Actions by `event.key`, or by a sequence such as `g f`. @typedef {Record<string, () => unknown>} Bindings */

const SEQUENCE_TIMEOUT = 1500;
/** Enter is the page's only where the browser has no use for it. */
const ACTIVATED_BY_ENTER = 'a:not([data-row][aria-current]), button, summary';

/** @param {() => Bindings} bindings @param {AbortSignal} signal */
export function listenToKeys(bindings, signal) {
  let prefixAt = -Infinity;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    if (target instanceof HTMLElement && target.matches('input, select, textarea')) {
      if (key === 'Escape') target.blur();
      return;
    }
    if (key === 'Enter' && target instanceof Element && target.matches(ACTIVATED_BY_ENTER)) return;

    const sequence = event.timeStamp - prefixAt < SEQUENCE_TIMEOUT ? `g ${key}` : key;
    prefixAt = sequence === 'g' ? event.timeStamp : -Infinity;
    const action = bindings()[sequence];
    if (!action) return;
    event.preventDefault();
    action();
  }
  addEventListener('keydown', onKey, { signal });
}

/**
 * Moves the focus to the next or the previous `data-row`: from the focused one, or else from the current one.
 * @param {Element} container @param {1 | -1} direction
 * @returns {HTMLElement | undefined} Nothing at either end.
 */
export function stepThroughRows(container, direction) {
  const unfolded = container.querySelectorAll('[data-row]:not(details:not([open]) *)');
  const rows = /** @type {HTMLElement[]} */ ([...unfolded]);
  const from = rows.find((row) => row === document.activeElement) ?? rows.find((row) => row.ariaCurrent);
  const row = rows[from ? rows.indexOf(from) + direction : 0];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: 'nearest' });
  return row;
}

/** @param {Element} container @returns {Bindings} */
export const rowKeys = (container) => ({
  j: () => stepThroughRows(container, 1),
  k: () => stepThroughRows(container, -1),
});
