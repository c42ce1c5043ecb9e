// Each CT log's lag and verified range, and the gaps in coverage.
import { h } from './dom.js';
import { capitalised, instant, number } from './format.js';
import { age, badge, bar, clipped, muted, outside, table } from './widgets.js';

/** Most urgent first. @type {Record<string, import('./widgets.js').Tone>} */
const STATES = {
  failing: 'bad', 'not being read': 'bad', unverified: 'warn', 'catching up': 'accent', starting: 'accent',
  'up to date': 'good', retired: 'plain',
};

/** @type {Record<string, string>} */
const GAP_MEANINGS = {
  unread: 'These entries have not been read',
  unverified: 'These entries have not matched a signed head',
  'earlier rules': 'Read before all of the present watchlist was watched',
  'dead letter': 'This entry could not be matched or stored',
  'before the start': 'Before weir first read this log',
  unreached: 'The log gave no first head in this time',
  'no head': 'The log has given no head since, so its later entries are not known',
  failing: 'The log is failing, so its later entries are not known',
  disabled: 'An operator has disabled the log, so its later entries are not known',
  retired: 'The log left the list before it was read to its end',
  'not archived': 'These entries were matched, but not archived for lack of disk space',
  'log list': 'The list has an entry that cannot be used, or is out of date',
};

/** @param {Api.Log} log */
export const isFailing = ({ state }) => STATES[state] === 'bad';

/** @param {Api.Log[]} logs */
export function orderedLogs(logs) {
  const rank = (/** @type {Api.Log} */ log) => Object.keys(STATES).indexOf(log.state);
  return logs.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

/** The bar spans the entries that weir has to read, from its first to the log's head. @param {Api.Log} log */
function progress({ first_index, verified_size, next_index, tree_size }) {
  const share = (/** @type {number} */ index) =>
    (tree_size > first_index ? Math.max(0, index - first_index) / (tree_size - first_index) : 0);
  return bar(`Verified up to ${number(verified_size)}, read up to ${number(next_index)}, of ${number(tree_size)}`, [
    { from: 0, to: share(next_index), kind: 'read' },
    { from: 0, to: share(verified_size), kind: 'verified' },
  ]);
}

export const progressLegend = () => h('span', { class: 'bar-legend' },
  ['verified', 'read', 'unread'].map((kind) => h('span', {}, bar('', [{ from: 0, to: 1, kind }]), capitalised(kind))));

/** @param {Api.Log[]} logs */
export const logTable = (logs) => table('CT logs', logs, [
  ['Log', ({ name, error }) => [outside(name), error && clipped(error, 'error')], 'source'],
  ['State', ({ state }) => badge(capitalised(state), STATES[state])],
  ['Lag', ({ lag }) => number(lag), 'numeric'],
  ['Progress', progress, 'progress'],
  ['Verified range', ({ first_index, verified_size }) =>
    (verified_size > first_index ? `${number(first_index)} to ${number(verified_size)}` : muted('none')), 'numeric'],
  ['Tree size', ({ tree_size }) => number(tree_size), 'numeric'],
  ['Last head', ({ last_head_at }) => age(last_head_at), 'numeric'],
], ({ log_id }) => log_id);

/** @param {Api.Gap} gap */
function extentOf({ begin_index, end_index, since, until }) {
  if (begin_index !== null && end_index !== null) {
    return end_index === begin_index + 1
      ? `Entry ${number(begin_index)}`
      : `Entries ${number(begin_index)} up to ${number(end_index)}`;
  }
  return `${since ? instant(since) : 'The beginning'} to ${until ? instant(until) : 'now'}`;
}

/** @param {Api.Gap[]} gaps */
export const gapTable = (gaps) => table('Gaps in coverage', gaps, [
  ['Log', ({ name }) => outside(name), 'source'],
  ['Gap', ({ kind }) => badge(capitalised(kind), 'warn')],
  ['Extent', extentOf],
  ['Meaning', ({ kind }) => muted(GAP_MEANINGS[kind])],
]);
