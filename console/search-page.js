// Search: stored certificates and entities.
import { get } from './client.js';
import { h, render } from './dom.js';
import { fillForm, form, input, leaveField, select, submitButton } from './forms.js';
import { rowKeys } from './keyboard.js';
import { navigate, routeTo } from './router.js';
import { certificateResults, entityResults } from './search-results.js';
import { Latest } from './tasks.js';
import { button, emptyState, facts, failure, loading, muted } from './widgets.js';

const PAGE_SIZE = 50;

/** @type {Record<string, { label: string, finds: string }>} */
const METHODS = {
  name: { label: 'Name', finds: 'Exactly this name' },
  tree: { label: 'Domain tree', finds: 'A domain and every name below it' },
  substring: { label: 'Substring', finds: 'Any part of a name; slower, since it reads through the archive' },
  fingerprint: { label: 'Fingerprint', finds: 'A SHA-256 hash, in hexadecimal' },
  issuer: { label: 'Issuer', finds: 'A part of the issuer’s name' },
};

const invitation = () => emptyState('search', 'Search what weir has stored',
  h('p', {}, 'The form of the text decides how, unless you choose. No service is asked.'),
  facts(Object.values(METHODS).map(({ label, finds }) => [label, finds])));

/** @param {string} q @param {string} by */
const nothingFound = (q, by) => emptyState('search', 'Nothing found',
  h('p', {}, 'Only certificates that matched the watchlist are stored, unless the archive is on.'),
  h('p', {},
    by !== 'substring' && [h('a', { href: routeTo('search', { q, by: 'substring' }) }, 'Try a substring'), ' · '],
    h('a', { href: routeTo('lookup', { query: q }) }, 'Ask a service')));

/** @param {AbortSignal} signal @returns {import('./router.js').Page} */
export function searchPage(signal) {
  const reading = new Latest(signal);
  const text = input('q', 'Name, domain, fingerprint or issuer', { type: 'search', required: true });
  const toolbar = form({ class: 'toolbar', role: 'search' }, (values) => {
    leaveField();
    navigate(routeTo('search', values));
  },
  text,
  select('by', 'Search by', [['', 'Automatic'], ...Object.entries(METHODS).map(([by, { label }]) => [by, label])]),
  submitButton('Search'));
  const content = h('div', { class: 'scroller padded' });

  /** @param {string} q @param {string} [by] */
  function search(q, by) {
    /** @type {Api.SearchResult} */
    const found = { by: '', certificates: [], entities: [], next: null };
    const size = () => found.certificates.length + found.entities.length;

    const draw = (/** @type {import('./dom.js').Child} */ ending) => render(content,
      found.by && h('p', { class: 'muted' }, `By ${METHODS[found.by].label.toLowerCase()}`),
      entityResults(found.entities), certificateResults(found.certificates), h('div', { class: 'ending' }, ending));

    function rest() {
      reading.cancel();
      if (found.next !== null || !found.by) draw(button(size() > 0 ? 'Show more' : 'Go on searching', readMore));
      else draw(size() > 0 ? muted('That is all.') : nothingFound(q, found.by));
    }

    // A page covers only a part of the archive, so it takes any number of them to fill one here.
    const readMore = () => reading.run(async (request) => {
      const wanted = size() + PAGE_SIZE;
      do {
        draw([loading('Searching…'), button('Stop', rest)]);
        const page = await get('/search', { q, by, limit: PAGE_SIZE, cursor: found.next }, request);
        found.certificates.push(...page.certificates);
        found.entities.push(...page.entities);
        Object.assign(found, { by: page.by, next: page.next });
      } while (found.next !== null && size() < wanted);
      rest();
    }, (error) => draw(failure(error, readMore)));
    readMore();
  }

  return {
    element: h('div', { class: 'stack' }, toolbar, content),
    keys: { ...rowKeys(content), '/': () => text.select() },
    show(parameters) {
      fillForm(toolbar, parameters);
      if (parameters.q) return search(parameters.q, parameters.by);
      reading.cancel();
      render(content, invitation());
      return text.focus();
    },
  };
}
