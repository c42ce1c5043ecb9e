// The list of keyboard shortcuts.
import { h } from './dom.js';
import { iconButton, section } from './widgets.js';

/** @param {string} title @param {string[][]} shortcuts Keys, separated by spaces, with what they do. */
const group = (title, shortcuts) =>
  section(title, h('dl', { class: 'shortcuts' }, shortcuts.map(([keys, meaning]) =>
    [h('dt', {}, keys.split(' ').map((key) => h('kbd', {}, key))), h('dd', {}, meaning)])));

/** @param {{ title: string, key: string }[]} pages */
export function helpDialog(pages) {
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { 'aria-label': 'Keyboard shortcuts' },
    h('header', {}, h('h2', {}, 'Keyboard shortcuts'), iconButton('close', 'Close', () => dialog.close())),
    h('div', { class: 'columns' },
      group('Anywhere', [
        ['j k', 'Next or previous row'], ['Enter', 'Open it'], ['/', 'Search'], ['Esc', 'Leave a field or a case'],
        ['t', 'Light or dark'], ['?', 'This list'],
      ]),
      group('Go to', pages.map(({ title, key }) => [`g ${key}`, title])),
      group('Findings', [
        ['c', 'Confirm'], ['d', 'Dismiss'], ['u', 'Undo: reopen it'], ['r', 'Give a reason first'],
        ['p', 'Pivot to the graph'], ['f', 'Filter by subject'],
      ]),
      group('Graph', [
        ['j k', 'Step through the edges'], ['Enter', 'Follow one'], ['f', 'Fit to view'], ['+ -', 'Zoom'],
      ])));
  return dialog;
}
