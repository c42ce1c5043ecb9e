// One dead letter, with its payload.
import { get } from './client.js';
import { classes, h, render } from './dom.js';
import { count, instant, number } from './format.js';
import { asHexDump, asText, bytesOf, looksLikeText, MOST_BYTES } from './payload.js';
import { Latest } from './tasks.js';
import { button, facts, failure, loading, muted, outside, section } from './widgets.js';

/** What failed: a log's entry, or a question to a service. @param {Api.DeadLetter} letter */
export const originOf = ({ entry_index, question }) =>
  question ?? (entry_index === null ? 'Unknown' : `Entry ${number(entry_index)}`);

/** @param {AbortSignal} signal @param {(id: number) => import('./dom.js').Child} replayButton */
export function letterView(signal, replayButton) {
  const element = h('article', { 'aria-label': 'Dead letter' });
  const reading = new Latest(signal);

  /** @param {Api.OpenedLetter} letter @param {boolean} [asHex] */
  function draw(letter, asHex) {
    const bytes = bytesOf(letter.payload);
    const hex = asHex ?? !looksLikeText(bytes);
    const choice = (/** @type {string} */ label, /** @type {boolean} */ value) =>
      button(label, () => draw(letter, value), { 'aria-pressed': String(hex === value) });
    render(element, section(`Letter #${letter.id}`, h('div', { class: 'card' },
      facts([
        ['Record', outside(originOf(letter))],
        ['Error', outside(letter.error, 'verbatim')],
        ['Failed', `${instant(letter.failed_at)}, after ${count(letter.attempts, 'attempt')}`],
        ['Payload', count(letter.payload_bytes, 'byte')],
      ]),
      h('div', { class: 'actions spread' },
        bytes.length > 0 && h('span', { class: 'segments' }, choice('Text', false), choice('Hex', true)),
        replayButton(letter.id)),
      bytes.length > 0 && h('pre', { class: classes('payload', !hex && 'verbatim'), tabindex: 0 },
        hex ? asHexDump(bytes) : asText(bytes)),
      letter.payload_bytes > MOST_BYTES
        && muted(`These are the first ${number(MOST_BYTES)} bytes; weir dlq show ${letter.id} prints them all.`))));
  }

  /** @param {number} [id] */
  function show(id) {
    reading.cancel();
    render(element, id !== undefined && loading());
    if (id === undefined) return;
    reading.run(async (request) => draw(await get(`/dead-letters/${id}`, {}, request)),
      (error) => render(element, failure(error, () => show(id))));
  }
  return { element, show };
}
