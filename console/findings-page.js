// Findings: the filtered list, with the open case beside it.
import { caseView } from './case-view.js';
import { get } from './client.js';
import { h, render } from './dom.js';
import { findingEvents, streamBeginnings } from './events.js';
import { FindingFeed } from './finding-feed.js';
import { filterForm, filterOf } from './finding-filter.js';
import { findingRow, noFindings } from './finding-list.js';
import { count } from './format.js';
import { fillForm } from './forms.js';
import { stepThroughRows } from './keyboard.js';
import { navigate, queryString, routeTo } from './router.js';
import { coalesced, Latest, repeat } from './tasks.js';
import { button, emptyState, failure, loading } from './widgets.js';

const key = (/** @type {string} */ name) => h('kbd', {}, name);

const noCase = () => emptyState('findings', 'Choose a finding',
  h('p', {}, key('j'), ' and ', key('k'), ' move through the list, ', key('c'), ' confirms, ', key('d'),
    ' dismisses and ', key('u'), ' takes it back. ', key('?'), ' lists every key.'));

/** @param {AbortSignal} signal @returns {import('./router.js').Page} */
export function findingsPage(signal) {
  /** @type {import('./router.js').Parameters} */
  let parameters = {};
  /** @type {FindingFeed | undefined} */
  let feed;
  /** @type {Api.Coverage | undefined} */
  let coverage;
  /** @type {unknown} */
  let error;
  /** Findings above this id came while the list was open. */
  let newestAtStart = Infinity;
  const paging = new Latest(signal);
  const checking = new Latest(signal);

  const routeWith = (/** @type {Api.Query} */ changes) => routeTo('findings', { ...parameters, ...changes });
  const closeCase = () => parameters.id && navigate(routeWith({ id: null }));
  const filters = filterForm((filter, typing) => navigate(routeWith(filter), { replace: typing }));
  const openCase = caseView(signal, closeCase);
  const list = h('div', { class: 'scroller' });
  const tally = h('footer', { class: 'tally' });
  const element = h('div', { class: 'split' },
    h('div', { class: 'master' }, filters.element, list, tally),
    h('div', { class: 'detail' }, noCase(), openCase.element));

  function draw() {
    if (!feed) return;
    const { rows, loaded, hasMore, filter } = feed;
    render(list,
      h('ul', { class: 'rows', 'aria-label': 'Findings' }, rows.map((finding) => findingRow(finding, {
        href: routeWith({ id: finding.id }),
        current: String(finding.id) === parameters.id,
        arrived: finding.id > newestAtStart,
      }))),
      error ? failure(error, readPage) : !loaded && loading(),
      loaded && rows.length === 0 && noFindings(filter, coverage),
      hasMore && !error && button('Show older findings', readPage, { class: 'button more' }));
    render(tally, loaded && `${count(rows.length, 'finding')}${hasMore ? ' so far' : ''}, newest first`);
  }

  async function readPage() {
    await paging.run(async (request) => {
      await feed?.readPage(request);
      error = undefined;
      newestAtStart = Math.min(newestAtStart, feed?.rows[0]?.id ?? 0);
    }, (reason) => (error = reason));
    draw();
    explainSilence();
  }

  async function explainSilence() {
    if (!feed?.loaded || feed.rows.length > 0) return;
    const { since } = feed.filter;
    await checking.run(async (request) => (coverage = await get('/coverage', { since }, request)),
      () => (coverage = undefined));
    draw();
  }

  function startFeed() {
    feed = new FindingFeed(filterOf(parameters));
    coverage = error = undefined;
    newestAtStart = Infinity;
    readPage();
  }

  /** @param {1 | -1} direction */
  async function step(direction) {
    let row = stepThroughRows(list, direction);
    if (!row && direction === 1 && feed?.hasMore) {
      await readPage();
      row = stepThroughRows(list, direction);
    }
    if (row instanceof HTMLAnchorElement && !signal.aborted) navigate(row.hash, { replace: Boolean(parameters.id) });
  }

  const drawSoon = coalesced(50, draw);
  findingEvents.listen((finding) => {
    feed?.hear(finding);
    drawSoon();
  }, signal);
  streamBeginnings.listen(startFeed, signal);
  repeat(10_000, signal, () => (feed?.rows.length ? draw() : explainSilence())); // Ages and coverage move on.

  return {
    element,
    keys: {
      ...openCase.keys, j: () => step(1), k: () => step(-1), f: () => filters.subject.focus(), Escape: closeCase,
    },
    show(latest) {
      parameters = latest;
      if (!feed || queryString(filterOf(parameters)) !== queryString(feed.filter)) {
        fillForm(filters.element, parameters);
        startFeed();
      }
      const id = parameters.id ? Number(parameters.id) : undefined;
      element.classList.toggle('open', id !== undefined);
      openCase.show(id, id === undefined ? undefined : feed?.find(id));
      draw();
    },
  };
}
