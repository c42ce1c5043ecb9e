// The services' queues and quotas, and the alert targets.
import { h } from './dom.js';
import { number } from './format.js';
import { age, badge, bar, clipped, muted, outside, table } from './widgets.js';

/** The daemon leaves the last tenth of a quota for look-ups, so from here its own jobs wait. */
const NEARLY_SPENT = 0.9;

/** @param {number} used @param {number | null} limit */
function quota(used, limit) {
  if (limit === null) return [number(used), muted(', no limit')];
  const label = `${number(used)} of ${number(limit)}`;
  const share = limit > 0 ? used / limit : 1;
  const kind = share < NEARLY_SPENT ? 'used' : 'spent';
  return h('span', { class: 'quota' }, bar(label, [{ from: 0, to: share, kind }]), label);
}

/** @param {number} amount */
const warnUnlessZero = (amount) => (amount > 0 ? badge(number(amount), 'warn') : muted('0'));

/** @param {Api.Queue} queue */
export const isHeldUp = ({ hold, deferred, failing }) => hold !== null || deferred + failing > 0;

/** Those that are held up, then those that have a quota. @param {Api.Queue[]} queues */
export function orderedQueues(queues) {
  const urgency = (/** @type {Api.Queue} */ queue) =>
    (isHeldUp(queue) ? 2 : Number((queue.daily_quota ?? queue.monthly_quota) !== null));
  return queues.toSorted((a, b) => urgency(b) - urgency(a));
}

/** @param {Api.Queue[]} queues */
export const queueTable = (queues) => table('Quotas and queues', queues, [
  ['Service', ({ source, hold, last_error }) =>
    [outside(source), ' ', hold && badge(hold, 'warn'), last_error && clipped(last_error, 'error')], 'source'],
  ['Paid calls today', ({ used_today, daily_quota }) => quota(used_today, daily_quota), 'unbroken'],
  ['This month', ({ used_this_month, monthly_quota }) => quota(used_this_month, monthly_quota), 'unbroken'],
  ['Queued', ({ jobs }) => number(jobs), 'numeric'],
  ['Awaiting quota', ({ deferred }) => warnUnlessZero(deferred), 'numeric'],
  ['Failing', ({ failing }) => warnUnlessZero(failing), 'numeric'],
  ['Expired', ({ expired }) => warnUnlessZero(expired), 'numeric'],
], ({ source }) => source);

/** @param {Api.Overview['caveats']} caveats */
export const caveatTable = (caveats) => table('Incomplete answers', caveats, [
  ['Service', ({ source }) => outside(source), 'source'],
  ['Question', ({ kind, subject }) => [muted(kind), ' ', outside(subject)]],
  ['Caveat', ({ caveat }) => outside(caveat)],
]);

/** @param {Api.AlertTarget[]} targets */
export const alertTable = (targets) => table('Alert targets', targets, [
  ['Target', ({ target }) => outside(target), 'source'],
  ['From score', ({ min_score }) => min_score ?? muted('not configured'), 'numeric'],
  ['Undelivered', ({ undelivered }) => warnUnlessZero(undelivered), 'numeric'],
  ['For the digest', ({ for_digest }) => number(for_digest), 'numeric'],
  ['Delivered', ({ delivered }) => number(delivered), 'numeric'],
  ['Last delivery', ({ last_delivered_at }) => age(last_delivered_at), 'numeric'],
]);
