/** One text for every language, or one for each language tag. */
export type Text = string | { [language: string]: string };

export interface Condition {
  question?: string;
  parameter?: string;
  is?: (number | string)[];
  is_not?: (number | string)[];
  at_least?: number;
  at_most?: number;
  all?: Condition[];
  any?: Condition[];
}

/** A question as survey.toml sets it out. */
export interface Question {
  id: string;
  text: Text;
  hint?: Text;
  type: 'single' | 'multiple' | 'number' | 'slider' | 'text';
  codes?: number[];
  labels?: Text[];
  min?: number;
  max?: number;
  step?: number;
  max_length?: number;
  dont_know?: boolean;
  required?: boolean;
  always?: boolean;
  show_if?: Condition;
  screen_out_if?: Condition;
  /** For a crowd rating, the wording of the item. `text` is the question asked about it. */
  item?: string;
}

export interface Screen {
  title?: Text;
  text?: Text;
  redirect?: string;
  show_predictions?: boolean;
}

export interface Endpoint {
  kind: 'collector' | 'json' | 'apps-script' | 'supabase' | 'datapipe' | 'none';
  url?: string;
  headers?: { [name: string]: string };
  experiment?: string;
}

export interface Crowd {
  open: { id: string; text: Text; hint?: Text }[];
  text: Text;
  codes: number[];
  labels: Text[];
  ratings: number;
  fixed: string[];
  wait_seconds: number;
}

/** The public part of survey.toml. */
export interface Survey {
  title: Text;
  languages: string[];
  url_parameters: string[];
  back: boolean;
  welcome?: Screen;
  consent?: Screen;
  closing: Screen;
  screened_out: Screen;
  declined: Screen;
  interface: { [name: string]: Text };
  endpoint: Endpoint;
  kiosk: { pin?: string; idle_seconds: number; closing_seconds: number };
  before: Question[];
  /** The bank. */
  question: Question[];
  after: Question[];
  crowd?: Crowd;
}

/** The content of survey.json. */
export interface Published {
  /** The study's id. Archived versions have none. */
  study?: string;
  format: number;
  version: string;
  survey: Survey;
  model: { prior: { mean: number[] }; covariates: { id: string }[] };
  design: { length: number; checks: number; scales: { id: string }[] };
}

/** A code or a number, the codes of a multiple choice, or text. */
export type Answer = number | number[] | string;

export interface DontKnow {
  readonly status: 'dont_know';
}

/** The reply for a question with `dont_know = true`. */
export const DONT_KNOW: DontKnow;

/** An answer, `null` for a skip, or `DONT_KNOW`. */
export type Reply = Answer | null | DontKnow;

/** One showing of a question. */
export interface Entry {
  question: string;
  via: 'fixed' | 'always' | 'rule' | 'random' | 'check' | 'crowd' | 'own';
  status: 'shown' | 'answered' | 'skipped' | 'dont_know';
  answer?: Answer;
  probability?: number;
  page: number;
  ms?: number;
  snapshot?: number;
  text?: string;
}

/** The crowd's items, each with its chance of being drawn: `api/crowd` or crowd.json. */
export interface Snapshot {
  snapshot: number;
  items: { id: string; text: string; chance: number }[];
}

/** An interview as JSON. An id and a revision together name one content. */
export interface InterviewRecord {
  format: number;
  id: string;
  /** Secret. Whoever holds it can add revisions. */
  key: string;
  revision: number;
  version: string;
  study?: string;
  seed: number;
  finished: boolean;
  screened_out?: boolean;
  preview?: boolean;
  started?: string;
  language?: string;
  device?: string;
  arm?: string;
  parameters?: { [name: string]: string };
  log: Entry[];
  /** The crowd items drawn, kept until the interview ends so that it resumes on the same ones. */
  drawn?: Snapshot;
}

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
  /** The answer if there is one, else its expected value. */
  mean: number;
  variance: number;
  /** The chance of each code. Empty for a number or a slider. */
  shares: number[];
  answered: boolean;
}

export interface Score {
  value: number;
  se: number;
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
  /** Reopens the previous page, and returns its entries as they were. */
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
