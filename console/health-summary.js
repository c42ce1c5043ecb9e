// The figures and warnings at the top of the health page.
import { h } from './dom.js';
import { ago, count, number } from './format.js';
import { isFailing } from './health-logs.js';
import { isTroubled } from './overview.js';
import { clipped, outside, table } from './widgets.js';

/** @param {string} label @param {string} figure @param {string} note @param {import('./widgets.js').Tone} tone */
const tile = (label, figure, note, tone = 'plain') =>
  h('li', { class: `card tile ${tone}` },
    h('span', { class: 'muted' }, label), h('strong', {}, figure), clipped(note, 'muted'));

/** @param {Api.Overview} overview @param {Api.Coverage} coverage */
export function summary({ daemons, lanes, logs, breakers }, { complete, missing }) {
  const failing = logs.filter(isFailing).length;
  const troubled = breakers.filter(isTroubled).length;
  const rate = d3.sum(lanes.filter(({ lane }) => lane === 'ct'), (lane) => lane.per_second);
  const hosts = daemons.map(({ host, started_at }) => `${host}, started ${ago(started_at)}`).join('; ');
  return h('ul', { class: 'tiles', 'aria-label': 'Summary' },
    tile('Daemons', `${number(daemons.length)} running`, hosts || 'Nothing is being read', hosts ? 'plain' : 'bad'),
    tile('Reading', `${number(rate)}/s`, `${count(d3.sum(logs, (log) => log.lag), 'entry', 'entries')} behind`),
    failing > 0
      ? tile('CT logs', `${number(failing)} failing`, `of ${number(logs.length)}`, 'bad')
      : tile('CT logs', number(logs.length), 'None is failing'),
    troubled > 0
      ? tile('Breakers', `${number(troubled)} in trouble`, `of ${number(breakers.length)}`, 'bad')
      : tile('Breakers', number(breakers.length), 'All are healthy'),
    complete
      ? tile('Coverage', 'Complete', 'Everything is read and verified', 'good')
      : tile('Coverage', count(missing.length, 'gap'), 'Listed below', 'warn'));
}

/** @param {Api.Overview} overview @returns {string[]} */
export function listWarnings({ warnings, domains_without_baseline: { count: domainCount, domains } }) {
  if (domainCount === 0) return warnings;
  const names = domains.join(', ') + (domains.length < domainCount ? ' and more' : '');
  return [...warnings,
    `No baseline yet for ${count(domainCount, 'domain')}, so the first certificate from each issuer alerts: ${names}`];
}

/** @param {string[]} warnings */
export const warningTable = (warnings) => table('Warnings', warnings, [['Warning', (warning) => outside(warning)]]);
