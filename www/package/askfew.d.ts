import type { InterviewRecord } from './interview.js';

/**
 * `<askfew-survey>`, which importing this module registers.
 *
 * Attributes: `src`, `endpoint`, `parameters`, `theme`, `resume`, `preview` and `standalone`.
 * docs/embedding.md describes them, with the CSS properties and parts.
 */
export interface SurveyElement extends HTMLElement {
  /** Leaves the interview under way and starts another. */
  restart(): Promise<void>;
}

/** All of them bubble and cross shadow roots. */
export interface SurveyEvents {
  /** The interview has ended. Its record has been stored, and delivery tried. */
  'askfew:complete': CustomEvent<InterviewRecord>;
  /** The endpoint has the record. Cancelling this stops the redirect. */
  'askfew:delivered': CustomEvent<{ record: InterviewRecord; redirect?: string }>;
  /** The respondent did not consent. Cancelling this stops the redirect. */
  'askfew:declined': CustomEvent<{ redirect?: string }>;
  /** The study is closed, and the respondent has been turned away. */
  'askfew:closed': CustomEvent<object>;
  /** The respondent pressed Next on the closing screen. Cancelling this stops the redirect. */
  'askfew:redirect': CustomEvent<{ redirect: string }>;
  'askfew:language': CustomEvent<{ language: string; direction: 'ltr' | 'rtl'; title: string }>;
  /** The survey could not be loaded. */
  'askfew:error': CustomEvent<Error>;
}

declare global {
  interface HTMLElementTagNameMap {
    'askfew-survey': SurveyElement;
  }
  interface GlobalEventHandlersEventMap extends SurveyEvents {}
}
