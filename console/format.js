// Numbers, times and identifiers as words. Times are in UTC, as they are everywhere in weir.

/** @type {[string, number][]} */
const UNITS = [['d', 86_400], ['h', 3_600], ['min', 60], ['s', 1]];

/** @param {number} value */
export const number = (value) => value.toLocaleString('en-US');

/** @param {number} amount @param {string} one @param {string} many */
export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

/** In the largest unit that fits. @param {number} seconds */
export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ['s', 1];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

/** The length of an age as the API takes it, such as `7d`; NaN for anything else. @param {string} age */
export function secondsIn(age) {
  const [, amount, unit] = /^(\d+)([a-z]+)$/.exec(age) ?? [];
  return Number(amount) * (UNITS.find(([name]) => name.startsWith(unit))?.[1] ?? NaN);
}

/** @param {Api.Time} time */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 60 ? 'just now' : `${duration(seconds)} ago`;
}

/** @param {Api.Time | number} time */
export const instant = (time) => new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');

/** @param {Api.Time | null} time */
export const day = (time) => (time ? instant(time).split(' ')[0] : 'unknown');

/** @param {Api.Validity} certificate */
export const validity = ({ not_before, not_after }) => `${day(not_before)} to ${day(not_after)}`;

/** @param {string} identifier */
export const words = (identifier) => identifier.replaceAll('_', ' ');

/** @param {string} identifier */
export const capitalised = (identifier) => words(identifier).replace(/^./, (first) => first.toUpperCase());

/** Cuts out the middle, since both ends of a name tell. @param {string} text @param {number} length */
export function shortened(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  const half = Math.floor(length / 2);
  return [...characters.slice(0, half), '…', ...characters.slice(1 - half)].join('');
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
