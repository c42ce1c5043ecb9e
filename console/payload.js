// A dead letter's payload, as text or as a hex dump.

/** More would stall the page; `weir dlq show` gives the whole. */
export const MOST_BYTES = 64 * 1024;
const BYTES_PER_LINE = 16;

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64).slice(0, MOST_BYTES), (byte) => byte.charCodeAt(0));

/** @param {Uint8Array} bytes */
export const asText = (bytes) => new TextDecoder().decode(bytes, { stream: true }).replaceAll('\r\n', '\n');

/** @param {Uint8Array} bytes */
export const looksLikeText = (bytes) => !/(?![\n\r\t])[\p{Cc}\ufffd]/u.test(asText(bytes));

/** @param {number} value @param {number} digits */
const hex = (value, digits) => value.toString(16).padStart(digits, '0');

/** @param {Uint8Array} bytes */
export const asHexDump = (bytes) => d3.range(0, bytes.length, BYTES_PER_LINE).map((offset) => {
  const line = [...bytes.subarray(offset, offset + BYTES_PER_LINE)];
  const digits = line.map((byte) => hex(byte, 2)).join(' ').padEnd(3 * BYTES_PER_LINE);
  return `${hex(offset, 8)}  ${digits} ${String.fromCharCode(...line).replace(/[^ -~]/g, '.')}`;
}).join('\n');
