// Puts times, numbers and bytes into words, as the terminal does.

/** One UTF-8 sequence, or else any one byte, in a string that has a character for each byte. */
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;
/** What has no shape of its own: controls, marks of direction, and the sign for a bad sequence. */
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\ufffd]/u;
/** @type {Record<string, string>} */
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
/** @type {Record<string, number>} */
const SECONDS = { s: 1, ms: 1e-3, us: 1e-6, µs: 1e-6, ns: 1e-9 };

/** @type {(number: number) => string} */
export const grouped = (number) => number.toLocaleString("en-US");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(byte: number) => string} */
export const hex = (byte) => byte.toString(16).toUpperCase().padStart(2, "0");

/**
 * Formats cycles as a time.
 * @param {number} cycles
 * @param {number} hertz
 * @returns {string}
 */
export function showSpan(cycles, hertz) {
  const seconds = cycles / hertz;
  if (seconds > 0 && seconds < 1e-3) return `${Number((seconds * 1e6).toFixed(2))} µs`;
  return seconds < 1 ? `${Number((seconds * 1e3).toFixed(3))} ms` : `${Number(seconds.toFixed(6))} s`;
}

/**
 * Reads a time such as `1.5 ms`, or a bare number of cycles.
 * @param {string} text
 * @param {number} hertz
 * @returns {number | null}
 */
export function readSpan(text, hertz) {
  const [, number, unit] = /^(\d+\.?\d*)([mnuµ]?s)?$/.exec(text.replace(/[\s,]/g, "")) ?? [];
  return number === undefined ? null : Math.round(Number(number) * (unit ? SECONDS[unit] * hertz : 1));
}

/**
 * Splits bytes into characters, each with the index of its last byte. What cannot be shown is escaped.
 * @param {number[]} bytes
 * @returns {[string, number][]}
 */
export function characters(bytes) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return [...String.fromCharCode(...bytes).matchAll(CHARACTER)].map(({ 0: { length }, index }) => {
    const own = bytes.slice(index, index + length);
    const letter = decoder.decode(Uint8Array.from(own));
    const escaped = () => ESCAPES[letter] ?? own.map((byte) => `\\x${hex(byte).toLowerCase()}`).join("");
    return [INVISIBLE.test(letter) ? escaped() : letter, index + length - 1];
  });
}
