// The frame around the pages: navigation, counts, the state of the stream and the keys that work everywhere.
import { deadLettersPage } from './dead-letters-page.js';
import { h, render } from './dom.js';
import { findingEvents, followFindings } from './events.js';
import { findingsPage } from './findings-page.js';
import { number } from './format.js';
import { graphPage } from './graph-page.js';
import { healthPage } from './health-page.js';
import { helpDialog } from './help.js';
import { icon } from './icons.js';
import { listenToKeys } from './keyboard.js';
import { lookupPage } from './lookup-page.js';
import { isTroubled, overviews, refreshCounts } from './overview.js';
import { currentRoute, navigate, routeTo } from './router.js';
import { searchPage } from './search-page.js';
import { coalesced, repeat } from './tasks.js';
import { toggleTheme } from './theme.js';
import { iconButton } from './widgets.js';

/** @import { Page } from './router.js' */
/**
 * @typedef {object} Destination
 * @property {string} name
 * @property {string} title
 * @property {string} key Pressed after `g`.
 * @property {(signal: AbortSignal) => Page} create
 * @property {(overview: Api.Overview) => number} [count] What waits there for attention.
 */

/** @type {Destination[]} */
const PAGES = [
  { name: 'findings', title: 'Findings', key: 'f', create: findingsPage, count: (status) => status.findings.new },
  { name: 'graph', title: 'Graph', key: 'g', create: graphPage },
  { name: 'search', title: 'Search', key: 's', create: searchPage },
  { name: 'lookup', title: 'Look up', key: 'l', create: lookupPage },
  {
    name: 'health', title: 'Health', key: 'h', create: healthPage,
    count: (status) => status.breakers.filter(isTroubled).length,
  },
  {
    name: 'dead-letters', title: 'Dead letters', key: 'd', create: deadLettersPage,
    count: (status) => status.dead_letters,
  },
];

/** @param {Destination} destination @param {boolean} current @param {number} [waiting] */
const navigationLink = ({ name, title, key }, current, waiting = 0) =>
  h('a', { href: routeTo(name), 'aria-current': current && 'page', title: `${title} (g ${key})` },
    icon(name), h('span', { class: 'label' }, title),
    waiting > 0 && h('span', { class: `count ${name}` }, number(waiting)));

/** @param {AbortSignal} session */
function connectionIndicator(session) {
  const element = h('span', { class: 'connection', role: 'status' }, 'Connecting');
  followFindings(session, (live) => {
    element.className = `connection ${live ? 'good' : 'bad'}`;
    element.title = live ? 'New findings appear as they are made' : 'Trying again; nothing will be missed';
    render(element, live ? 'Live' : 'Disconnected');
  });
  return element;
}

/** @param {HTMLElement} app @param {AbortSignal} session @param {() => void} signOut */
export function startShell(app, session, signOut) {
  const navigation = h('nav', { 'aria-label': 'Pages' });
  const main = h('main');
  const help = helpDialog(PAGES);
  /** @type {{ destination: Destination, page: Page, visit: AbortController } | undefined} */
  let open;
  /** @type {Api.Overview | undefined} */
  let overview;

  function drawNavigation() {
    render(navigation, PAGES.map((to) =>
      navigationLink(to, to === open?.destination, overview && to.count?.(overview))));
    const waiting = overview?.findings.new ? `(${number(overview.findings.new)}) ` : '';
    document.title = `${waiting}${open?.destination.title} · weir`;
  }

  function showRoute() {
    const { page: name, parameters } = currentRoute();
    const destination = PAGES.find((page) => page.name === name) ?? PAGES[0];
    if (destination !== open?.destination) {
      open?.visit.abort();
      const visit = new AbortController();
      open = { destination, visit, page: destination.create(visit.signal) };
      main.replaceChildren(h('h1', { class: 'unseen' }, destination.title), open.page.element);
      drawNavigation();
    }
    open.page.show(parameters);
  }

  app.replaceChildren(
    h('header', { class: 'top' },
      h('span', { class: 'brand' }, h('img', { src: '/logo.svg', alt: '', width: 24, height: 24 }), 'weir'),
      navigation,
      connectionIndicator(session),
      iconButton('keyboard', 'Keyboard shortcuts', () => help.showModal()),
      iconButton('theme', 'Switch between light and dark', toggleTheme),
      iconButton('leave', 'Sign out', signOut)),
    main, help);

  const globalKeys = {
    ...Object.fromEntries(PAGES.map(({ name, key }) => [`g ${key}`, () => navigate(routeTo(name))])),
    '/': () => navigate(routeTo('search')),
    '?': () => help.showModal(),
    t: toggleTheme,
  };
  listenToKeys(() => ({ ...globalKeys, ...open?.page.keys }), session);
  addEventListener('hashchange', showRoute, { signal: session });
  session.addEventListener('abort', () => open?.visit.abort());
  showRoute();

  overviews.listen((latest) => {
    overview = latest;
    drawNavigation();
  }, session);
  findingEvents.listen(coalesced(1_000, () => refreshCounts(session)), session);
  repeat(15_000, session, () => refreshCounts(session));
  refreshCounts(session);
}
