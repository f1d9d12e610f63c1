// The study in a folder, behind `askfew studio` or a collector.

/** @import { Backend, CallOptions, Outcome } from './backend.js' */
/** @import { Message, Request } from '../protocol.js' */
import { StudioError } from './backend.js';
import { callAdmin, unreachable } from './token.js';

const NEWLINE = 10;

/** Reads lines of text from a stream, and then the bytes that are left. */
class LineReader {
  #reader;
  #unread = new Uint8Array();

  /** @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream */
  constructor(stream) {
    this.#reader = stream.getReader();
  }

  async #chunk() {
    return (await this.#reader.read().catch(() => Promise.reject(unreachable()))).value;
  }

  async line() {
    const decoder = new TextDecoder();
    let text = '';
    while (!this.#unread.includes(NEWLINE)) {
      text += decoder.decode(this.#unread, { stream: true });
      const chunk = await this.#chunk();
      if (!chunk) throw unreachable();
      this.#unread = chunk;
    }
    const end = this.#unread.indexOf(NEWLINE);
    text += decoder.decode(this.#unread.subarray(0, end));
    this.#unread = this.#unread.subarray(end + 1);
    return text;
  }

  async rest() {
    const parts = [this.#unread];
    for (let chunk = await this.#chunk(); chunk; chunk = await this.#chunk()) parts.push(chunk);
    return parts;
  }
}

/**
 * @param {Request} request
 * @param {CallOptions} options
 * @returns {Promise<Outcome>}
 */
async function exchange(request, { uploads = [], signal, onProgress }) {
  const heading = JSON.stringify({ request, uploads: uploads.map(({ name, size }) => ({ name, size })) });
  const response = await callAdmin('studio/call', {
    method: 'POST',
    body: new Blob([heading, '\n', ...uploads]),
    signal,
  });
  if (!response.body) throw unreachable();
  const reader = new LineReader(response.body);
  for (;;) {
    const message = /** @type {Message} */ (JSON.parse(await reader.line()));
    if ('failure' in message) throw new StudioError(message.failure.kind, message.failure.message);
    if ('progress' in message) {
      onProgress?.(message.progress);
      continue;
    }
    const { download } = message.answer;
    const parts = await reader.rest();
    const file = download && new File(parts, download.name, { type: download.type });
    if (file?.size !== download?.size) throw unreachable();
    return { ...message.answer, download: file };
  }
}

/** @type {Backend} */
export const serverBackend = {
  kind: 'server',

  async call(request, options = {}) {
    try {
      return await exchange(request, options);
    } catch (error) {
      options.signal?.throwIfAborted();
      throw error;
    }
  },

  // Whoever edited the files in another tab or an editor has to come back to this one to see them.
  watch: (listener, signal) => addEventListener('focus', listener, { signal }),
};
