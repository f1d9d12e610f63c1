// What the browser's backend and the server's have in common.

/** @import { Answer, Op, Request } from '../protocol.js' */

/**
 * @template {Op} [O=Op]
 * @typedef {Omit<Answer<O>, 'download'> & { download: File | null }} Outcome
 */

/**
 * @typedef {object} CallOptions
 * @property {File[]} [uploads]
 * @property {AbortSignal} [signal] Cancels the work, and the call rejects with an `AbortError`.
 * @property {(done: number) => void} [onProgress] From 0 to 1.
 */

/**
 * @typedef {object} Backend One study, wherever it is kept.
 * @property {'browser' | 'server'} kind
 * @property {(request: Request, options?: CallOptions) => Promise<Outcome>} call Rejects with a `StudioError`.
 * @property {(listener: () => void, signal: AbortSignal) => void} watch Says when files may have changed elsewhere.
 */

/** A request's failure, with a message that is fit to show. */
export class StudioError extends Error {
  /**
   * @param {string} kind The protocol's, or `Unreachable`, `StoreFailed` or `Crashed`.
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/**
 * @param {unknown} error
 * @param {string[]} kinds
 */
export const isKind = (error, ...kinds) => error instanceof StudioError && kinds.includes(error.kind);
