// Turns a sign-in link, or a pasted token, into the token that this browser keeps.
import { hasStatus, request } from './client.js';
import { h, render } from './dom.js';
import { form, input, submitButton } from './forms.js';
import { remember } from './preferences.js';
import { failure } from './widgets.js';

const REFUSED = 'The daemon did not accept that token.';

/** The token in a sign-in link, if `text` is one. @param {string} text */
export const tokenIn = (text) => new URLSearchParams(text.split('#')[1]).get('token');

/** Keeps the token only if the daemon accepts it, so that a wrong link signs nobody out. @param {string} token */
export async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) throw new Error(REFUSED); // No header could carry it.
  // This path needs the token but not the database.
  const response = await request('/openapi.json', {}, token).catch((error) => {
    throw hasStatus(error, 401) ? new Error(REFUSED) : error;
  });
  await response.text();
  remember('token', token);
}

/** @param {() => void} onSignedIn @param {unknown} [error] Why the analyst is here. */
export function signInPage(onSignedIn, error) {
  const outcome = h('div');
  const report = (/** @type {unknown} */ reason) => render(outcome, failure(reason));
  if (error) report(error);
  return h('main', { class: 'sign-in' },
    h('img', { src: '/logo.svg', alt: '', width: 44, height: 44 }),
    h('h1', {}, 'Sign in to weir'),
    h('p', {}, 'Run this where the daemon runs, as its user, and open the link that it prints.'),
    h('pre', {}, 'weir console'),
    form({}, ({ token }) => signIn(tokenIn(token) ?? token).then(onSignedIn, report),
      input('token', 'Or paste the link or its token', { type: 'password', required: true, autofocus: true }),
      submitButton('Sign in')),
    outcome);
}
