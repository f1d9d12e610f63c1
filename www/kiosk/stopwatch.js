/**
 * Seconds since it was made. It reads two clocks, because the time of day can be set back, and the browser's own
 * clock stops while a tablet sleeps.
 */
export class Stopwatch {
  #timeOfDay = Date.now();
  #browserTime = performance.now();

  get seconds() {
    return Math.max(Date.now() - this.#timeOfDay, performance.now() - this.#browserTime) / 1000;
  }
}
