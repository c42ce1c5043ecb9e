// The daemon's status, shared so that whoever reads it also brings the counts in the navigation up to date.
import { get } from './client.js';
import { Channel } from './tasks.js';

/** @type {Channel<Api.Overview>} */
export const overviews = new Channel();

/** @param {AbortSignal} signal */
export async function readOverview(signal) {
  const overview = await get('/status', {}, signal);
  overviews.send(overview);
  return overview;
}

/** For the counts alone, which can wait for the next time if this fails. @param {AbortSignal} signal */
export const refreshCounts = (signal) => readOverview(signal).catch(() => {});

/** @param {Api.Breaker} breaker */
export const isTroubled = (breaker) => breaker.health !== 'healthy';
