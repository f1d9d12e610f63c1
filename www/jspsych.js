// A jsPsych 8 plugin that runs one interview as a trial.

/** @import { InterviewRecord } from './package/interview.js' */
/** @import { AskfewData } from './package/jspsych.js' */
import { h } from './page/dom.js';
import { defineSurveyElement } from './page/element.js';

// Members of jsPsych's ParameterType, which cannot be imported where jsPsych comes from a script tag.
const STRING = 1;
const INT = 2;
const OBJECT = 12;

/** package/jspsych.d.ts documents the parameters and the data. */
export class AskfewPlugin {
  static info = {
    name: 'askfew',
    version: '1.1.0',
    parameters: {
      src: { type: STRING, default: undefined },
      endpoint: { type: STRING, default: null },
      parameters: { type: OBJECT, default: {} },
      theme: { type: STRING, default: 'light' },
    },
    data: { status: { type: STRING }, record: { type: OBJECT }, response: { type: OBJECT }, rt: { type: INT } },
  };

  /** @param {{ finishTrial(data: object): void }} jsPsych */
  constructor(jsPsych) {
    this.jsPsych = jsPsych;
  }

  /**
   * @param {HTMLElement} display
   * @param {{ src: string, endpoint: string | null, parameters: { [name: string]: string }, theme: string }} trial
   */
  trial(display, { src, endpoint, parameters, theme }) {
    defineSurveyElement();
    const began = performance.now();
    let ended = false;
    /** @type {(status: AskfewData['status'], record: InterviewRecord | null) => void} */
    const finish = (status, record) => {
      // A second call would end the experiment's next trial.
      if (ended) return;
      ended = true;
      const rt = Math.round(performance.now() - began);
      this.jsPsych.finishTrial({ status, record, response: answersOf(record), rt });
    };
    const survey = h('askfew-survey', {
      src,
      theme,
      endpoint: endpoint ?? false,
      parameters: String(new URLSearchParams(parameters)),
      // A reload starts the whole experiment again, so there is nothing to resume.
      resume: 'off',
    });
    survey.style.width = 'min(90vw, 48em)';
    survey.addEventListener('askfew:complete', ({ detail }) => finish(endingOf(detail), detail));
    survey.addEventListener('askfew:declined', () => finish('declined', null));
    survey.addEventListener('askfew:closed', () => finish('closed', null));
    // The experiment decides where participants go next.
    for (const type of ['askfew:delivered', 'askfew:declined'])
      survey.addEventListener(type, (event) => event.preventDefault());
    display.append(survey);
  }
}

/** @param {InterviewRecord} record */
function endingOf(record) {
  if ('over_quota' in record && record.over_quota) return 'over_quota';
  return record.screened_out ? 'screened_out' : 'finished';
}

/** @param {InterviewRecord | null} record */
function answersOf(record) {
  const answered = record?.log.filter((entry) => entry.status === 'answered' && entry.via !== 'own') ?? [];
  return Object.fromEntries(answered.map((entry) => [entry.question, entry.answer]));
}
