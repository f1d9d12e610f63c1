/** @typedef {{ revision: number, finished: boolean }} Revision */

/**
 * Whether readers would take `one` for an interview's last word once they have both: a finished revision comes
 * before any other, and then the highest. An equal one covers it too.
 * @param {Revision | undefined} one
 * @param {Revision} other
 */
export function covers(one, other) {
  if (!one) return false;
  return one.finished === other.finished ? one.revision >= other.revision : one.finished;
}
