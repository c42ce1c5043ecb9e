// Replays dead letters, and says what became of them.
import { post } from './client.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { banner, failure, loading } from './widgets.js';

/** @type {[Exclude<keyof Api.Replay, 'next'>, string][]} */
const OUTCOMES = [
  ['stored', 'stored'], ['duplicate', 'already stored'], ['filtered', 'matched no rule'], ['queued', 'queued again'],
  ['dead', 'failed again'],
];

/** @param {Api.Replay[]} rounds */
function outcomeOf(rounds) {
  const total = (/** @type {typeof OUTCOMES[number][0]} */ name) => d3.sum(rounds, (round) => round[name]);
  const parts = OUTCOMES.filter(([name]) => total(name) > 0).map(([name, label]) => `${number(total(name))} ${label}`);
  if (total('replayed') === 0) return banner('warn', 'Nothing was left to replay.');
  return banner(total('dead') > 0 ? 'warn' : 'good',
    h('strong', {}, `Replayed ${count(total('replayed'), 'letter')}: `), `${parts.join(', ')}.`);
}

/**
 * The API takes a limited number at a time, so this goes on until it has been through them all.
 * @param {object} selection @param {(report: import('./dom.js').Child) => void} report
 */
export async function replay(selection, report) {
  /** @type {Api.Replay[]} */
  const rounds = [];
  try {
    do {
      report(loading(`Replaying… ${number(d3.sum(rounds, (round) => round.replayed))} so far`));
      rounds.push(await post('/dead-letters/replay', { ...selection, cursor: rounds.at(-1)?.next }));
    } while (rounds.at(-1)?.next);
    report(outcomeOf(rounds));
  } catch (error) {
    report([rounds.length > 0 && outcomeOf(rounds), failure(error)]);
  }
}
