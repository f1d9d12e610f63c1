/** @import { CallOptions } from './backend.js' */
/** @import { Finished, Job, Report } from './worker.js' */
import { StudioError } from './backend.js';

/** A worker, and the line of tasks that wait for it. */
export class Lane {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} */
  #line = Promise.resolve();

  /** Starts the worker, which loads the core. */
  warm() {
    if (this.#worker) return this.#worker;
    const worker = new Worker(`studio-worker.js?v=${document.documentElement.dataset.build}`, { type: 'module' });
    worker.addEventListener('error', () => this.#end());
    return (this.#worker = worker);
  }

  #end() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  /**
   * Runs a task once those before it have ended.
   * @template T
   * @param {() => Promise<T>} task
   */
  inTurn(task) {
    const result = this.#line.then(task);
    this.#line = result.catch(() => {});
    return result;
  }

  /**
   * @param {Job} job
   * @param {CallOptions & { isLong: boolean }} options Only long work is worth ending the worker for.
   * @returns {Promise<Finished>}
   */
  async perform(job, { signal, onProgress, isLong }) {
    signal?.throwIfAborted();
    const worker = this.warm();
    const listening = new AbortController();
    const untilDone = { signal: listening.signal };
    return new Promise((resolve, reject) => {
      /** @param {MessageEvent<Report>} event */
      const onMessage = ({ data: report }) => {
        if ('progress' in report) return onProgress?.(report.progress);
        if ('answer' in report) return resolve(report);
        if (report.failure.kind === 'Crashed') this.#end();
        reject(new StudioError(report.failure.kind, report.failure.message));
      };
      const onAbort = () => {
        this.#end();
        reject(signal?.reason);
      };
      const onError = () => reject(new StudioError('Crashed', 'The studio did not load. Check the connection.'));
      worker.addEventListener('message', onMessage, untilDone);
      worker.addEventListener('error', onError, untilDone);
      if (isLong) signal?.addEventListener('abort', onAbort, untilDone);
      worker.postMessage(job);
    }).finally(() => listening.abort());
  }
}
