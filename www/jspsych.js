// A jsPsych 8 plugin that runs one interview as a trial.

import { h } from './page/dom.js';
import { defineSurveyElement } from './page/element.js';

// Members of jsPsych's ParameterType, which cannot be imported where jsPsych comes from a script tag.
const [STRING, INT, OBJECT] = [1, 2, 12];

/** package/jspsych.d.ts documents the parameters and the data. */
export class AskfewPlugin {
  static info = {
    name: 'askfew',
    version: '1.0.0',
    parameters: {
      src: { type: STRING, default: undefined },
      endpoint: { type: STRING, default: null },
      parameters: { type: OBJECT, default: {} },
      theme: { type: STRING, default: 'light' },
    },
    data: { record: { type: OBJECT }, response: { type: OBJECT }, rt: { type: INT } },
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
    /** @param {import('./package/interview.js').InterviewRecord | null} record */
    const finish = (record) => {
      const answered = record?.log.filter((entry) => entry.status === 'answered' && entry.via !== 'own') ?? [];
      const response = Object.fromEntries(answered.map((entry) => [entry.question, entry.answer]));
      this.jsPsych.finishTrial({ record, response, rt: Math.round(performance.now() - began) });
    };
    // A reload starts the whole experiment again, so there is nothing to resume.
    const settings = {
      src,
      theme,
      endpoint: endpoint ?? false,
      parameters: String(new URLSearchParams(parameters)),
      resume: 'off',
    };
    const survey = h('askfew-survey', settings);
    survey.style.width = 'min(90vw, 48em)';
    survey.addEventListener('askfew:complete', (event) => finish(event.detail));
    survey.addEventListener('askfew:declined', () => finish(null));
    // The experiment decides where participants go next.
    for (const type of ['askfew:delivered', 'askfew:declined'])
      survey.addEventListener(type, (event) => event.preventDefault());
    display.append(survey);
  }
}
