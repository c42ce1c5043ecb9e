// Routes are in the URL's fragment, as `#/page?name=value`, so that every view can be bookmarked.

/** @typedef {Record<string, string | undefined>} Parameters */
/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {(parameters: Parameters) => unknown} show Called at the start, and for each route within the page.
 * @property {import('./keyboard.js').Bindings} [keys]
 */

/** Leaves out what is empty. @param {Api.Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

/** @param {string} page @param {Api.Query} parameters */
export const routeTo = (page, parameters = {}) => `#/${page}${queryString(parameters)}`;

/** @returns {{ page: string, parameters: Parameters }} */
export function currentRoute() {
  const [, page = '', query] = /^#\/([^?]*)(.*)/.exec(location.hash) ?? [];
  return { page, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * Shows the route at once, so that the next key acts on it. Going to the present route shows it again.
 * @param {string} route @param {{ replace?: boolean }} options `replace` keeps small steps out of the history.
 */
export function navigate(route, { replace = false } = {}) {
  history[replace || route === location.hash ? 'replaceState' : 'pushState'](null, '', route);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

/** A link's own `hashchange` comes later, and a key pressed meanwhile would act on the view before. */
export function followLinksAtOnce() {
  addEventListener('click', (event) => {
    const route = event.target instanceof Element && event.target.closest('a[href^="#/"]')?.getAttribute('href');
    if (!route || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(route);
  });
}
