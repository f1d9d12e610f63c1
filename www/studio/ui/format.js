// Numbers and times as the studio words them.

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/**
 * "1 column", "1,200 columns".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;

/** @param {number} share From 0 to 1. */
export const percent = (share, digits = 0) => `${(share * 100).toFixed(digits)}%`;

/** @param {number} milliseconds Since 1970. */
export const dateAndTime = (milliseconds) => DATE_AND_TIME.format(milliseconds);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * The core's messages may begin in lower case.
 * @param {string} text
 */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} minutes */
export const inMinutes = (minutes) => (minutes < 1 ? `${whole(60 * minutes)} s` : `${minutes.toFixed(1)} min`);
