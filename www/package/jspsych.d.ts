import type { Answer, InterviewRecord } from './interview.js';

export interface AskfewParameters {
  /** The address of the study's survey.json. */
  src: string;
  /** An address, or "none", in place of the study's endpoint. */
  endpoint?: string;
  /** Values for the study's `url_parameters`, over those in the page's address. */
  parameters?: { [name: string]: string };
  /** "light" if left out. */
  theme?: 'light' | 'dark' | 'auto';
}

export interface AskfewData {
  /** How the trial ended. */
  status: 'finished' | 'screened_out' | 'over_quota' | 'declined' | 'closed';
  /** `null` if the participant did not consent, or the study was closed. */
  record: InterviewRecord | null;
  /** The answers, by question id. */
  response: { [question: string]: Answer };
  rt: number;
}

/** A jsPsych 8 plugin that runs one interview as a trial. */
export class AskfewPlugin {
  static info: {
    name: string;
    version: string;
    parameters: { [name in keyof AskfewParameters]-?: { type: number; default: unknown } };
    data: { [name in keyof AskfewData]: { type: number } };
  };
  constructor(jsPsych: { finishTrial(data: object): void });
  trial(display: HTMLElement, trial: AskfewParameters): void;
}
