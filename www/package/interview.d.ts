import type * as Formats from './formats.js';
import type { Answer, Entry, Score, Snapshot, Survey } from './formats.js';

export type {
  Answer,
  Condition,
  Crowd,
  Endpoint,
  Entry,
  FlowState,
  Score,
  Screen,
  Snapshot,
  Survey,
  Text,
} from './formats.js';

/** A question as survey.toml sets it out, with what is particular to one showing. */
export type Question = Formats.PublishedQuestion & {
  /** With `shuffle`, the codes in the order to show them. */
  order?: number[];
  /** For a crowd rating, the wording of the item. `text` is the question asked about it. */
  item?: string;
};

/** The content of survey.json. */
export type Published = Formats.Published & {
  /** The study's id. Archived versions have none. */
  study?: string;
};

/** An interview as JSON. An id and a revision together name one content. */
export type InterviewRecord = Formats.StoredRecord & Formats.FlowState;

export interface DontKnow {
  readonly status: 'dont_know';
  /** Which of the question's `opt_outs`, from 0. */
  readonly opt_out?: number;
}

/** The reply for a question with `dont_know = true`. */
export const DONT_KNOW: DontKnow;

/** An answer that includes one of the question's `other` codes, with what was typed beside it. */
export interface AnswerWithOther {
  answer: Answer;
  other: string;
}

/** An answer, `null` for a skip, or `DONT_KNOW` or an opt-out. */
export type Reply = Answer | AnswerWithOther | null | DontKnow;

export interface StartOptions {
  /** A whole number below 2³². Random if left out. */
  seed?: number;
  /** Only those that `url_parameters` names are kept. */
  parameters?: { [name: string]: string };
  language?: string;
  device?: string;
  preview?: boolean;
}

export interface Prediction {
  question: string;
  /** The answer if there is one, else its expected value. NaN unless the question is a rating or a number. */
  mean: number;
  variance: number;
  /** The chance that each code is chosen, ticked or ranked first. Empty for a number or a slider. */
  shares: number[];
  answered: boolean;
}

/** What the crowd block is waiting for. */
export type Need = { kind: 'wording'; question: string; text: string } | { kind: 'snapshot' };

export interface Interview {
  /** The questions to show now. Empty once `finished`, and while there is a `need`. */
  readonly page: readonly Question[];
  readonly finished: boolean;
  readonly need: Need | undefined;
  readonly canGoBack: boolean;
  /** `total` is an estimate, since show-if rules and early stopping change it. */
  readonly progress: { done: number; total: number };
  language: string | undefined;
  /** Replies to a question on the page. The last reply turns the page. Throws if the question does not offer it. */
  respond(question: string, reply: Reply, ms?: number): void;
  /** The reply already given to a question on the page, if the respondent has been there before. */
  draft(question: string): Reply | undefined;
  /** The answer that the log holds for a question. */
  answer(question: string): Answer | undefined;
  /** Says which quotas are full. That ends the interview of someone in one, unless they are past the opening questions. */
  setFullQuotas(ids: string[]): void;
  /** Shows the previous page again, and returns its entries. Every answer stays in the record until one is changed. */
  back(): Entry[];
  /** Meets a need for a wording. With `null`, no item came of the text and none is rated. */
  supplyWording(wording: string | null): void;
  /** Meets a need for a snapshot, by drawing from it. */
  supplySnapshot(snapshot: Snapshot): void;
  /** One for each bank question, in the survey's order. */
  predictions(): Prediction[];
  scores(): { factors: Score[]; scales: { [id: string]: Score } };
  record(): InterviewRecord;
  /** Releases wasm memory without waiting for the garbage collector. The interview stays usable. */
  free(): void;
}

/** One version of a survey, with its model. */
export interface Study {
  /** The same for every version of the study. */
  readonly id: string | undefined;
  readonly version: string;
  readonly survey: Survey;
  start(options?: StartOptions): Interview;
  /** Rebuilds an interview from its record, in the logged order. */
  resume(record: InterviewRecord): Interview;
}

export interface LoadOptions {
  /** The engine, if it is not askfew.wasm beside this module. */
  wasm?: string | URL | BufferSource | WebAssembly.Module;
}

/** Loads survey.json from an address, from a path in Node, or from its parsed content. */
export function loadStudy(source: string | URL | Published, options?: LoadOptions): Promise<Study>;
