// Health: lanes, breakers, logs, quotas and alert targets, kept fresh.
import { get } from './client.js';
import { h, render } from './dom.js';
import { number, secondsIn } from './format.js';
import { breakerTable, orderedBreakers, timelineLegend } from './health-breakers.js';
import { laneList, orderedLanes } from './health-lanes.js';
import { gapTable, isFailing, logTable, orderedLogs, progressLegend } from './health-logs.js';
import { alertTable, caveatTable, isHeldUp, orderedQueues, queueTable } from './health-services.js';
import { listWarnings, summary, warningTable } from './health-summary.js';
import { isTroubled, readOverview } from './overview.js';
import { routeTo } from './router.js';
import { Latest, repeat } from './tasks.js';
import { button, failure, loading } from './widgets.js';

/** @import { Child } from './dom.js' */

const PERIODS = ['1h', '24h', '7d'];
const FOLDED_ROWS = 12;

/** @param {string} chosen */
const periodLinks = (chosen) => h('span', { class: 'segments' }, PERIODS.map((since) =>
  h('a', { class: 'button small', href: routeTo('health', { since }), 'aria-current': since === chosen }, since)));

/** @param {AbortSignal} signal @returns {import('./router.js').Page} */
export function healthPage(signal) {
  const [problem, content] = [h('div'), h('div', {}, loading())];
  const reading = new Latest(signal);
  /** The titles of the panels that show all their rows. @type {Set<string>} */
  const unfolded = new Set();
  let since = PERIODS[0];
  let draw = () => {};

  /**
   * A long list is folded to its first rows, but never so as to hide one that is in trouble.
   * @template Row
   * @param {string} title @param {Row[]} rows Trouble first. @param {(rows: Row[]) => Child} view
   * @param {{ aside?: Child, none?: string, urgent?: (row: Row) => boolean }} options
   *   Without `none`, a panel with no rows is left out.
   */
  function panel(title, rows, view, { aside, none, urgent = () => false } = {}) {
    if (rows.length === 0 && !none) return null;
    const folded = Math.max(FOLDED_ROWS, rows.findLastIndex(urgent) + 1);
    const whole = unfolded.has(title);
    const toggle = () => {
      if (!unfolded.delete(title)) unfolded.add(title);
      draw();
    };
    return h('section', { class: 'section', 'data-key': title },
      h('header', {}, h('h2', {}, title), rows.length > 0 && aside),
      rows.length > 0 ? view(whole ? rows : rows.slice(0, folded)) : h('p', { class: 'card muted' }, none),
      rows.length > folded && button(whole ? 'Show fewer' : `Show all ${number(rows.length)}`, toggle,
        { class: 'button more', 'aria-expanded': String(whole) }));
  }

  /** @param {Api.Overview} overview @param {Api.BreakerChange[]} history @param {Api.Coverage} coverage */
  function panels(overview, history, coverage) {
    const showHost = new Set([...overview.lanes, ...overview.breakers].map(({ host }) => host)).size > 1;
    const lanes = panel('Lanes', orderedLanes(overview.lanes), (rows) => laneList(rows, showHost),
      { none: 'No daemon has reported its lanes yet.' });
    const breakers = panel('Breakers', orderedBreakers(overview.breakers, history),
      (rows) => breakerTable(rows, history, { seconds: secondsIn(since), showHost, onOrdered: read }),
      { aside: [timelineLegend(), periodLinks(since)], urgent: isTroubled });
    return [
      summary(overview, coverage), panel('Warnings', listWarnings(overview), warningTable), lanes, breakers,
      panel('CT logs', orderedLogs(overview.logs), logTable,
        { aside: progressLegend(), none: 'No log has been read yet.', urgent: isFailing }),
      panel('Gaps in coverage', coverage.missing, gapTable),
      panel('Quotas and queues', orderedQueues(overview.queues), queueTable, { urgent: isHeldUp }),
      panel('Incomplete answers', overview.caveats, caveatTable),
      panel('Alert targets', overview.alerts, alertTable, { none: 'None is configured, so findings alert nobody.' }),
    ];
  }

  function read() {
    return reading.run(async (request) => {
      const [overview, history, coverage] = await Promise.all([
        readOverview(request), get('/breakers/history', { since }, request), get('/coverage', {}, request),
      ]);
      draw = () => render(content, panels(overview, history.items, coverage));
      draw();
      render(problem);
      content.classList.remove('stale');
    }, (error) => {
      render(problem, failure(error, read));
      content.classList.add('stale');
    });
  }

  repeat(3_000, signal, read);
  return {
    element: h('div', { class: 'scroller padded health' }, problem, content),
    show(parameters) {
      since = PERIODS.find((period) => period === parameters.since) ?? PERIODS[0];
      read();
    },
  };
}
