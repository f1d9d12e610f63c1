// The core as wasm, for a worker. The build makes core.js from crates/browser.

import type { Answer, Failure, Request } from './protocol.js';

/** Loads studio-core.wasm. */
export default function init(options: { module_or_path: string | URL | Response | BufferSource }): Promise<unknown>;

export type Done = {
  answer: Answer;
  /** Each changed file's new bytes, or null if it was removed. The core has them already: store them all or none. */
  files: Map<string, Uint8Array<ArrayBuffer> | null>;
  download: Uint8Array<ArrayBuffer> | null;
};

/** One study, in memory. After an exception, or a failure to store its files, make another. */
export class Core {
  /** `kit` is the bytes of studio-kit.zip, which holds the files of a respondent's site. */
  constructor(kit: Uint8Array);
  /** Tells it of a stored file, at the start or when another tab has changed one. */
  setFile(path: string, bytes: Uint8Array): void;
  removeFile(path: string): void;
  call(
    request: Request,
    uploads: Array<{ name: string; bytes: Uint8Array }>,
    onProgress: (done: number) => void,
  ): Done | { failure: Failure };
  free(): void;
}
