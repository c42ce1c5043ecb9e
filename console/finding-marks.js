// How a finding is marked wherever it appears, and where it leads.
import { h } from './dom.js';
import { capitalised } from './format.js';
import { routeTo } from './router.js';
import { badge } from './widgets.js';

/** @type {Record<Api.Status, import('./widgets.js').Tone>} */
const STATUS_TONES = { new: 'accent', confirmed: 'bad', dismissed: 'plain' };

/** @param {Api.Status} status */
export const statusBadge = (status) => badge(capitalised(status), STATUS_TONES[status]);

/** @param {number} score */
export const scoreMark = (score) =>
  h('span', { class: `score ${score >= 70 ? 'bad' : score >= 40 ? 'warn' : 'plain'}`, title: 'Score, of 100' }, score);

/** A reason ends with the points that it adds, as in `… (+25)`, if it adds any. @param {string} reason */
export function partsOf(reason) {
  const [, wording = reason, points = ''] = /^(.*) \(([+-]\d+)\)$/s.exec(reason) ?? [];
  return { wording, points };
}

/** @param {number} id */
export const routeToFinding = (id) => routeTo('findings', { status: 'all', id });

/** The key of the entity that a finding is about; nothing if it is about a source. @param {Api.Finding} finding */
export const entityKeyOf = ({ kind, subject }) =>
  (['silence', 'log_misbehaviour'].includes(kind) ? undefined : subject.replace(/^\*\./, ''));
