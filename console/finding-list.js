// The rows of the findings page, and what it says when there are none.
import { classes, h } from './dom.js';
import { partsOf, scoreMark, statusBadge } from './finding-marks.js';
import { capitalised, count } from './format.js';
import { routeTo } from './router.js';
import { age, banner, clipped, emptyState } from './widgets.js';

/** A certificate's first reason says only what it matched. @param {string} kind @param {string[]} reasons */
const mainReason = (kind, [first = '', second = first]) => partsOf(kind === 'certificate' ? second : first).wording;

/** @param {Api.Finding} finding @param {{ href: string, current: boolean, arrived: boolean }} place */
export const findingRow = ({ id, score, subject, status, kind, reasons, first_seen }, { href, current, arrived }) =>
  h('li', { 'data-key': id },
    h('a', { class: classes('row', status, arrived && 'arrived'), href, 'data-row': true, 'aria-current': current },
      scoreMark(score),
      h('span', { class: 'lines' },
        h('span', { class: 'line' },
          clipped(subject, 'name'), status !== 'new' && statusBadge(status), age(first_seen)),
        h('span', { class: 'line muted' },
          h('span', { class: 'kind' }, capitalised(kind)), clipped(mainReason(kind, reasons))))));

/** Whether having no findings means that nothing was issued. @param {Api.Coverage} coverage */
function meaningOfSilence({ complete, logs, missing }) {
  const details = h('a', { href: routeTo('health') }, 'See Health');
  if (logs.length === 0) return banner('warn', 'No CT log has been read, so silence proves nothing. ', details);
  if (!complete) {
    return banner('warn', `Coverage has ${count(missing.length, 'gap')}, so a certificate may be unseen. `, details);
  }
  const entries = count(logs.reduce((sum, log) => sum + log.verified, 0), 'entry', 'entries');
  return banner('good', `Coverage is complete: ${entries} in ${count(logs.length, 'log')} were read and verified.`);
}

/** @param {import('./finding-filter.js').Filter} filter @param {Api.Coverage} [coverage] */
export function noFindings({ status, ...rest }, coverage) {
  const narrowed = Object.values(rest).some(Boolean);
  return emptyState('findings', narrowed ? 'No findings match' : `No ${status ?? ''} findings`,
    h('p', {}, 'Any that arrive will appear here. ',
      (narrowed || status) && h('a', { href: routeTo('findings', { status: 'all' }) }, 'Show all findings')),
    coverage && meaningOfSilence(coverage));
}
