// The small pieces that the pages share.
import { classes, h, svg } from './dom.js';
import { ago, capitalised, instant, messageOf, words } from './format.js';
import { icon } from './icons.js';

/** @import { Child, Properties } from './dom.js' */
/** @typedef {'good' | 'warn' | 'bad' | 'accent' | 'plain'} Tone */

/** Text from outside, isolated so that right-to-left writing cannot reorder what is around it. @param {Child} text */
export const outside = (text, className = '') => h('bdi', { class: className || null, dir: 'ltr' }, text);

/** Outside text on one line, with the whole of it as a tooltip. @param {string} text */
export const clipped = (text, className = '') =>
  h('bdi', { class: classes('clipped', className), dir: 'ltr', title: text }, text);

/** @param {Child[]} children */
export const muted = (...children) => h('span', { class: 'muted' }, children);

/** @param {Child} label @param {Tone} tone */
export const badge = (label, tone = 'plain') => h('span', { class: `badge ${tone}` }, label);

/** @param {string} key */
export const keyHint = (key) => h('kbd', { 'aria-hidden': true }, key);

/** @param {Api.Time | null} time */
export const age = (time) => (time ? h('time', { datetime: time, title: instant(time) }, ago(time)) : muted('never'));

/** @param {Child} label @param {() => unknown} onclick @param {Properties} properties */
export const button = (label, onclick, properties = {}) =>
  h('button', { type: 'button', class: 'button', onclick, ...properties }, label);

/** @param {string} name @param {string} label @param {() => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  button(icon(name), onclick, { class: 'button square', title: label, 'aria-label': label });

/** A link that looks like a button. @param {string} name Of its icon. @param {Child} label @param {string} href */
export const linkButton = (name, label, href) => h('a', { class: 'button', href }, icon(name), label);

/** @param {Child} title @param {Child[]} children */
export const section = (title, ...children) => h('section', { class: 'section' }, h('h3', {}, title), children);

/** @param {Tone} tone @param {Child[]} children */
export const banner = (tone, ...children) =>
  h('div', { class: `banner ${tone}` }, icon(tone === 'good' ? 'check' : 'warning'), h('div', {}, children));

/** @param {string} name Of its icon. @param {string} title @param {Child[]} children */
export const emptyState = (name, title, ...children) =>
  h('div', { class: 'empty' }, icon(name), h('h2', {}, title), children);

export const loading = (label = 'Loading…') => h('p', { class: 'loading', role: 'status' }, label);

/** @param {unknown} error @param {() => unknown} [retry] */
export const failure = (error, retry) =>
  h('div', { class: 'failure', role: 'alert' },
    banner('bad', outside(messageOf(error))), retry && button('Try again', retry));

/** Labelled values; those that are absent are left out. @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h('dl', { class: 'facts' },
    pairs.map(([label, value]) => (value || value === 0) && [h('dt', {}, label), h('dd', {}, value)]));

/** Any JSON, as nested lists of text. @param {unknown} value @returns {Child} */
export function tree(value) {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (value === null || value === '') return muted('none');
  if (typeof value !== 'object') return outside(String(value), 'verbatim');
  const entries = Object.entries(value);
  if (entries.length === 0) return muted('none');
  if (!Array.isArray(value)) return facts(entries.map(([name, part]) => [capitalised(name), field(name, part)]));
  return h('ul', { class: 'values' }, value.map((item) => h('li', {}, isFlat(item) ? inline(item) : tree(item))));
}

/** Services give times as ISO 8601, or as seconds since 1970. @param {string} name @param {unknown} value */
function field(name, value) {
  const isIso = typeof value === 'string' && /^[\d-]{10}T[\d:]{8}Z$/.test(value);
  const isEpoch = typeof value === 'number' && name.endsWith('_date');
  const time = new Date(isIso ? value : isEpoch ? 1000 * value : NaN).getTime();
  return Number.isNaN(time) ? tree(value) : instant(time);
}

/** @param {unknown} value @returns {value is Record<string, string | number | boolean>} */
const isFlat = (value) =>
  value instanceof Object && !Array.isArray(value) && Object.values(value).every((part) => typeof part !== 'object');

/** @param {object} record */
const inline = (record) =>
  Object.entries(record).map(([name, part]) => h('span', { class: 'pair' }, muted(words(name)), ' ', tree(part)));

/**
 * @template Row
 * @typedef {[heading: string, cell: (row: Row) => Child, className?: string]} Column
 */

/**
 * @template Row
 * @param {string} label @param {Row[]} rows @param {Column<Row>[]} columns
 * @param {(row: Row) => string | number} [keyOf] Keeps a row's elements with it when the order changes.
 */
export const table = (label, rows, columns, keyOf) =>
  h('div', { class: 'table' },
    h('table', { 'aria-label': label },
      h('thead', {}, h('tr', {}, columns.map(([heading, , kind]) => h('th', { scope: 'col', class: kind }, heading)))),
      h('tbody', {}, rows.map((row) =>
        h('tr', { 'data-key': keyOf?.(row) }, columns.map(([, cell, kind]) => h('td', { class: kind }, cell(row))))))));

/**
 * A horizontal bar. Each span's ends are fractions of its width.
 * @param {string} label @param {{ from: number, to: number, kind: string, title?: string }[]} spans
 */
export function bar(label, spans) {
  const percent = (/** @type {number} */ fraction) => `${(100 * Math.min(Math.max(fraction, 0), 1)).toFixed(2)}%`;
  return svg('svg', { class: 'bar', role: 'img', 'aria-label': label },
    spans.map(({ from, to, kind, title = label }) =>
      svg('rect', { class: kind, x: percent(from), width: percent(to - from), height: '100%' },
        svg('title', {}, title))));
}
