// Each breaker's state now and over time, with the orders that it can be given.
import { post } from './client.js';
import { h } from './dom.js';
import { capitalised, duration, instant, number } from './format.js';
import { isTroubled } from './overview.js';
import { toast, toastFailure } from './toast.js';
import { badge, bar, button, clipped, muted, outside, table } from './widgets.js';

/** @type {Record<string, import('./widgets.js').Tone>} */
const TONES = { healthy: 'good', flapping: 'warn', disabled: 'warn' };
/** A short outage stays visible in a long period. */
const NARROWEST_SPAN = 0.004;

/** @param {{ source: string, host: string }} breaker */
const keyOf = ({ source, host }) => `${source} ${host}`;

/** @param {Api.BreakerChange} change */
const stateOf = ({ state, disabled }) => (disabled ? 'disabled' : state);

/** @param {Api.BreakerChange[]} changes Oldest first. @param {number} start @param {number} end */
function timeline(changes, start, end) {
  const position = (/** @type {Api.Time} */ at) => Math.max(0, (Date.parse(at) - start) / (end - start));
  const spans = changes.map((change, index) => {
    const from = Math.min(position(change.at), 1 - NARROWEST_SPAN);
    const to = Math.max(index + 1 < changes.length ? position(changes[index + 1].at) : 1, from + NARROWEST_SPAN);
    return { from, to, kind: stateOf(change), title: `${capitalised(stateOf(change))} from ${instant(change.at)}` };
  });
  // Trouble is drawn last, on top.
  return bar(spans.slice(-5).map(({ title }) => title).join('; ') || 'No record',
    spans.toSorted((a, b) => Number(b.kind === 'closed') - Number(a.kind === 'closed')));
}

/** @param {Api.Breaker} breaker */
const trouble = ({ down_seconds, next_probe_seconds, refused }) => [
  down_seconds !== null && `for ${duration(down_seconds)}`,
  next_probe_seconds !== null && `probes in ${duration(next_probe_seconds)}`,
  refused > 0 && `${number(refused)} refused`,
].filter(Boolean).join(' · ');

/** @param {Api.BreakerOrder} order @param {string} source */
async function give(order, source) {
  const { result, unconfirmed_hosts: late } = await post(`/breakers/${order}`, { source });
  if (late.length > 0) toast(`${capitalised(result)} ${source}, but ${late.join(', ')} did not confirm it.`, 'warn');
  else toast(`${capitalised(result)} ${source}`);
}

/** @param {Api.Breaker} breaker @param {() => unknown} onOrdered */
function orderButtons({ source, health }, onOrdered) {
  /** @type {Api.BreakerOrder[]} */
  const orders = health === 'disabled' ? ['enable'] : ['reset', 'disable'];
  return h('span', { class: 'actions' }, orders.map((order) =>
    button(capitalised(order), () => give(order, source).then(onOrdered, toastFailure),
      { class: 'button small', 'data-key': order, 'aria-label': `${capitalised(order)} ${source}` })));
}

/**
 * Those in trouble, then those that were; services come before the many logs.
 * @param {Api.Breaker[]} breakers @param {Api.BreakerChange[]} history
 */
export function orderedBreakers(breakers, history) {
  const opened = new Set(history.filter((change) => stateOf(change) !== 'closed').map(keyOf));
  const urgency = (/** @type {Api.Breaker} */ breaker) =>
    (isTroubled(breaker) ? 2 : Number(opened.has(keyOf(breaker))));
  const isLog = (/** @type {Api.Breaker} */ breaker) => Number(breaker.source.startsWith('ct:'));
  return breakers.toSorted((a, b) => urgency(b) - urgency(a) || isLog(a) - isLog(b));
}

export const timelineLegend = () => h('span', { class: 'bar-legend' },
  ['closed', 'half_open', 'open', 'disabled'].map((kind) =>
    h('span', {}, bar('', [{ from: 0, to: 1, kind }]), capitalised(kind))));

/**
 * @param {Api.Breaker[]} breakers @param {Api.BreakerChange[]} history
 * @param {{ seconds: number, showHost: boolean, onOrdered: () => unknown }} options
 */
export function breakerTable(breakers, history, { seconds, showHost, onOrdered }) {
  const changes = Map.groupBy(history, keyOf);
  const end = Date.now();
  // A young installation's record fills the width, rather than a sliver of it.
  const start = Math.max(end - 1000 * seconds, Math.min(history[0] ? Date.parse(history[0].at) : end, end - 10_000));
  return table('Breakers', breakers, [
    ['Source', (breaker) => [outside(breaker.source), showHost && muted(' on ', outside(breaker.host)),
      isTroubled(breaker) && breaker.last_error && clipped(breaker.last_error, 'error')], 'source'],
    ['Health', (breaker) => [badge(capitalised(breaker.health), TONES[breaker.health] ?? 'bad'), ' ',
      muted(trouble(breaker))]],
    [`From ${duration((end - start) / 1000)} ago to now`,
      (breaker) => timeline(changes.get(keyOf(breaker)) ?? [], start, end), 'timeline'],
    ['Orders', (breaker) => orderButtons(breaker, onOrdered), 'numeric'],
  ], keyOf);
}
