// Dead letters: the groups by cause, with the chosen group's letters beside them.
import { get } from './client.js';
import { h, render } from './dom.js';
import { count, instant, number } from './format.js';
import { icon } from './icons.js';
import { stepThroughRows } from './keyboard.js';
import { letterView, originOf } from './letter-view.js';
import { refreshCounts } from './overview.js';
import { replay } from './replay.js';
import { navigate, routeTo } from './router.js';
import { Latest, repeat } from './tasks.js';
import { age, button, clipped, emptyState, failure, loading, outside, section, table } from './widgets.js';

const PAGE_SIZE = 50;

/** @param {Api.Query | Api.DeadLetterGroup} group */
const selectorOf = ({ source, stage, cause }) => ({ source, stage, cause });

/** @param {Api.Query | Api.DeadLetterGroup} group @param {number} [id] */
const routeToGroup = (group, id) => routeTo('dead-letters', { ...selectorOf(group), id });

/** @param {Api.DeadLetterGroup} group @param {boolean} current */
const groupRow = (group, current) =>
  h('li', { 'data-key': routeToGroup(group) },
    h('a', { class: 'row', href: routeToGroup(group), 'data-row': true, 'aria-current': current },
      h('span', { class: 'score warn', title: count(group.count, 'letter') }, number(group.count)),
      h('span', { class: 'lines' },
        h('span', { class: 'line' }, clipped(group.cause, 'cause'), age(group.newest)),
        h('span', { class: 'line muted' }, h('span', { class: 'kind' }, group.stage), clipped(group.source)))));

const noLetters = () => emptyState('check', 'No dead letters',
  h('p', {}, 'An entry or a response that cannot be read or stored is kept here, to be replayed once that is mended.'));

/** @param {AbortSignal} signal @returns {import('./router.js').Page} */
export function deadLettersPage(signal) {
  /** @type {import('./router.js').Parameters} */
  let parameters = {};
  /** @type {Api.DeadLetterGroup[] | undefined} */
  let groups;
  /** @type {Api.Page<Api.DeadLetter>} */
  let letters = { items: [], next: null };
  let replaying = false;
  const [readingGroups, readingLetters] = [new Latest(signal), new Latest(signal)];

  const letter = letterView(signal, (id) => replayButton('Replay this letter', { ids: [id] }));
  const [list, heading, letterList] = [h('div', { class: 'scroller' }), h('div'), h('div')];
  const outcome = h('div', { class: 'outcome', role: 'status' });
  const split = h('div', { class: 'split' }, h('div', { class: 'master' }, list),
    h('div', { class: 'detail scroller padded' }, heading, letter.element, letterList));

  const chosenGroup = () => groups?.find((group) => routeToGroup(group) === routeToGroup(parameters));
  const openId = () => (parameters.id ? Number(parameters.id) : letters.items[0]?.id);

  /** @param {string} label @param {object} selection */
  function replayButton(label, selection) {
    return button([icon('replay'), label], async () => {
      if (replaying) return;
      replaying = true;
      await replay(selection, (report) => render(outcome, report));
      await Promise.all([readGroups(), refreshCounts(signal)]);
      replaying = false;
      // A letter that failed again may have moved to another group.
      if (!signal.aborted) navigate(routeToGroup(chosenGroup() ?? {}), { replace: true });
    });
  }

  function draw() {
    if (!groups) return;
    const chosen = chosenGroup();
    split.classList.toggle('open', Boolean(chosen));
    split.classList.toggle('alone', groups.length === 0);
    render(list, groups.length === 0 ? noLetters()
      : h('ul', { class: 'rows', 'aria-label': 'Groups' }, groups.map((group) => groupRow(group, group === chosen))));
    if (!chosen) {
      render(heading, emptyState('dead-letters', 'Choose a group', h('p', {}, 'Letters are grouped by their cause.')));
      return render(letterList);
    }
    render(heading, h('header', { class: 'case-title' },
      h('div', { class: 'lines' }, h('h2', {}, outside(chosen.cause)),
        h('p', { class: 'muted' }, outside(chosen.source), ` · ${chosen.stage} · since ${instant(chosen.oldest)}`)),
      replayButton(`Replay the group (${number(chosen.count)})`, selectorOf(chosen)),
      h('a', { class: 'button square', href: routeToGroup({}), 'aria-label': 'Close the group' }, icon('close'))));
    render(letterList, section('Letters in this group', table('Letters', letters.items, [
      ['Letter', ({ id }) => h('a', { href: routeToGroup(chosen, id), 'aria-current': id === openId() }, `#${id}`)],
      ['Record', (row) => outside(originOf(row))],
      ['Failed', ({ failed_at }) => age(failed_at)],
      ['Attempts', ({ attempts }) => number(attempts), 'numeric'],
      ['Bytes', ({ payload_bytes }) => number(payload_bytes), 'numeric'],
    ], ({ id }) => id)), letters.next !== null && button('Show older letters', readLetters, { class: 'button more' }));
  }

  function readGroups() {
    return readingGroups.run(async (request) => {
      groups = (await get('/dead-letters/groups', {}, request)).items;
      draw();
    }, (error) => render(list, failure(error, readGroups)));
  }

  function readLetters() {
    return readingLetters.run(async (request) => {
      const cursor = letters.next;
      const page = await get('/dead-letters', { ...selectorOf(parameters), limit: PAGE_SIZE, cursor }, request);
      letters = { items: [...letters.items, ...page.items], next: page.next };
      if (!cursor && !parameters.id) letter.show(openId());
      draw();
    }, (error) => render(letterList, failure(error, readLetters)));
  }

  /** @param {1 | -1} direction */
  function step(direction) {
    const row = stepThroughRows(list, direction);
    if (row instanceof HTMLAnchorElement) navigate(row.hash, { replace: Boolean(parameters.source) });
  }

  render(list, loading());
  readGroups();
  repeat(5_000, signal, () => replaying || readGroups());
  return {
    element: h('div', { class: 'stack' }, outcome, split),
    keys: { j: () => step(1), k: () => step(-1), Escape: () => navigate(routeToGroup({})) },
    show(latest) {
      const anotherLetter = latest.id && routeToGroup(latest) === routeToGroup(parameters);
      parameters = latest;
      if (!anotherLetter) {
        readingLetters.cancel();
        letters = { items: [], next: null };
        if (parameters.source) readLetters();
      }
      letter.show(openId());
      heading.scrollIntoView({ block: 'nearest' });
      draw();
    },
  };
}
