// Generated from askfew's Rust types. Do not edit.
//
// What the studio's pages ask of its core, and what they get back.
//
// A request is `{ op, ...Operations[op]['request'] }`, with any uploads beside it. It ends in an `Answer` or a
// `Failure`. A request that fails or is cancelled changes no file.
//
// OVER HTTP, post to `api/admin/studio/call`, with the header `Authorization: Bearer TOKEN`.
// - The body is one line of JSON, a `Call`, and then the bytes of each upload in turn.
// - The reply is lines of JSON, each a `Message`. The last is an answer or a failure. The bytes of a download
//   follow the newline of its answer. Any status but 200 has the body `{ "error": text }`.
// - Aborting the fetch cancels the work.
//
// IN A WORKER, use the class `Core` of core.d.ts. Ending the worker cancels the work.

import type { Endpoint, StoredRecord } from '../package/formats.js';

export type Op = keyof Operations;
export type Request = { [O in Op]: { op: O } & Operations[O]['request'] }[Op];
export type Call = { request: Request; uploads: Array<{ name: string; size: number }> };
/** `progress` runs from 0 to 1. */
export type Message = { progress: number } | { answer: Answer } | { failure: Failure };

export type Answer<O extends Op = Op> = {
  reply: Operations[O]['reply'];
  notices: Array<Notice>;
  /** The paths of the files that were written or removed. */
  changed: Array<string>;
  download: Download | null;
};

export type Notice = { level: 'info' | 'warning'; subject: Subject; text: string };
export type Subject =
  | 'study'
  | { setting: string }
  | { questions: Array<string> }
  | { variable: string }
  | { interviews: Array<string> }
  | { table: { file: string; row: number | null; column: string | null } };
