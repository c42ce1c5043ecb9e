// Short messages that say how an action ended.
import { h } from './dom.js';
import { messageOf } from './format.js';
import { banner } from './widgets.js';

const region = document.body.appendChild(h('div', { class: 'toasts', role: 'status' }));

/** @param {import('./dom.js').Child} message @param {import('./widgets.js').Tone} tone */
export function toast(message, tone = 'good') {
  const element = banner(tone, message);
  region.replaceChildren(element);
  setTimeout(() => element.remove(), tone === 'good' ? 4_000 : 10_000);
}

/** @param {unknown} error */
export const toastFailure = (error) => toast(messageOf(error), 'bad');
