// Shows the console to a browser that has a token, and the sign-in page to any other.
import { refusals } from './client.js';
import { recall, remember } from './preferences.js';
import { followLinksAtOnce } from './router.js';
import { startShell } from './shell.js';
import { signIn, signInPage, tokenIn } from './sign-in.js';
import { applyTheme } from './theme.js';
import { toastFailure } from './toast.js';

const app = /** @type {HTMLElement} */ (document.getElementById('app'));
let session = new AbortController();

/** @param {unknown} [error] */
function start(error) {
  session.abort();
  session = new AbortController();
  if (recall('token')) {
    startShell(app, session.signal, () => signOut());
    if (error) toastFailure(error);
  } else {
    document.title = 'Sign in · weir';
    app.replaceChildren(signInPage(start, error));
  }
}

/** @param {string} [reason] */
function signOut(reason) {
  remember('token', null);
  start(reason);
}

/** Signs in if the URL is a sign-in link, and says whether it was. @param {string} route Takes the link's place. */
function takeLink(route) {
  const token = tokenIn(location.hash);
  if (token === null) return false;
  history.replaceState(null, '', location.pathname + route);
  signIn(token).then(() => start(), start);
  return true;
}

refusals.listen((token) => {
  if (token && token === recall('token')) signOut('The daemon no longer accepts this browser’s token.');
});
addEventListener('hashchange', ({ oldURL }) => oldURL && takeLink(new URL(oldURL).hash));
addEventListener('storage', ({ key }) => (key === 'weir.token' || key === null ? start() : applyTheme()));
followLinksAtOnce();
applyTheme();
if (!takeLink('')) start();
