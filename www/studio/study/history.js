/** Each step holds the whole of survey.toml, so the oldest go. */
const MAX_STEPS = 200;
/** After a pause this long, more typing in the same field is a step of its own. */
const PAUSE_MS = 2000;

/** The earlier and later texts of survey.toml. */
export class History {
  /** @type {string[]} */
  past = [];
  /** @type {string[]} */
  future = [];
  /** @type {{ merge: string | undefined, time: number } | undefined} */
  #latest;

  /**
   * @param {string} before The text that a change replaced.
   * @param {string} [merge] Changes in a row with the same name are one step.
   */
  record(before, merge) {
    const time = performance.now();
    const continues = merge && this.#latest?.merge === merge && time - this.#latest.time < PAUSE_MS;
    if (!continues) this.past = [...this.past, before].slice(-MAX_STEPS);
    this.future = [];
    this.#latest = { merge, time };
  }

  /**
   * Notes that the last text of `direction` has been put back.
   * @param {'past' | 'future'} direction
   * @param {string} replaced
   */
  moved(direction, replaced) {
    this[direction].pop();
    this[direction === 'past' ? 'future' : 'past'].push(replaced);
    this.#latest = undefined;
  }
}
