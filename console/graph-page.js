// Graph: finds the entity to start from.
import { get, hasStatus } from './client.js';
import { h, render } from './dom.js';
import { FAMILIES, typeName } from './entities.js';
import { entityKeyOf } from './finding-marks.js';
import { messageOf } from './format.js';
import { fillForm, form, input, leaveField, select, submitButton } from './forms.js';
import { explore } from './graph-explorer.js';
import { rowKeys } from './keyboard.js';
import { navigate, routeTo } from './router.js';
import { Latest } from './tasks.js';
import { clipped, emptyState, failure, loading, outside } from './widgets.js';

/** More would be neither readable nor quick to lay out. */
const MOST_EDGES = 300;

/** @param {Api.Finding[]} findings */
function invitation(findings) {
  const ranked = findings.toSorted((a, b) => b.score - a.score);
  const keys = [...new Set(ranked.flatMap((finding) => entityKeyOf(finding) ?? []))].slice(0, 8);
  return emptyState('graph', 'See what is linked to something',
    h('p', {}, 'Enter a domain, an address, a company number, or the start of a name.',
      keys.length > 0 && ' Or start from a recent finding:'),
    h('ul', { class: 'chips' }, keys.map((key) =>
      h('li', {}, h('a', { href: routeTo('graph', { key }), 'data-row': true }, clipped(key, 'mono'))))));
}

/** @param {string} key @param {unknown} error */
const unknownEntity = (key, error) =>
  emptyState('graph', 'Not in the graph', h('p', {}, outside(messageOf(error))),
    h('p', {}, h('a', { href: routeTo('search', { q: key, by: 'substring' }) }, 'Search for it'), ', or ',
      h('a', { href: routeTo('lookup', { query: key }) }, 'ask a service'), '.'));

/** @param {AbortSignal} signal @returns {import('./router.js').Page} */
export function graphPage(signal) {
  const reading = new Latest(signal);
  const content = h('div', { class: 'fill' });
  const toolbar = form({ class: 'toolbar' }, (values) => {
    leaveField();
    navigate(routeTo('graph', values));
  },
  input('key', 'Domain, address, company number or name', { required: true }),
  select('type', 'Type', [['', 'Any type'], ...Object.keys(FAMILIES).sort().map((type) => [type, typeName(type)])]),
  select('depth', 'Depth', [['', 'Two steps'], ['1', 'One step'], ['3', 'Three steps']]),
  submitButton('Show'));

  /** @type {import('./router.js').Page} */
  const page = {
    element: h('div', { class: 'stack' }, toolbar, content),
    show(parameters) {
      const { key, type, depth } = parameters;
      fillForm(toolbar, parameters);
      page.keys = rowKeys(content);
      render(content, key ? loading() : invitation([]));
      if (!key) {
        return reading.run(async (request) => {
          render(content, invitation((await get('/findings', { limit: 100 }, request)).items));
        }, () => {}); // The invitation does without suggestions.
      }
      return reading.run(async (request) => {
        const neighbourhood = await get('/neighbours', { key, type, depth, limit: MOST_EDGES }, request);
        page.keys = explore(content, neighbourhood, request);
      }, (error) => {
        const retry = () => page.show(parameters);
        render(content, hasStatus(error, 404) ? unknownEntity(key, error) : failure(error, retry));
      });
    },
  };
  return page;
}
