/** @import { InterviewRecord, Published, Question, StartOptions } from '../package/interview.js' */
import { Bank, newSeed } from './bindings.js';
import { Interview } from './interview.js';
import { wellFormed } from './reply.js';

/**
 * A part of the questionnaire. `open` is a crowd block's open question, `own` the rating of the item made
 * from it, and `crowd` the ratings of the items drawn.
 * @typedef {{ kind: 'fixed' | 'open' | 'own', question: Question } | { kind: 'bank' } | { kind: 'crowd' }} Stage
 */

const MAX_PARAMETER_LENGTH = 2000;
const MAX_OPEN_LENGTH = 500;

export class Study {
  /** @param {Published} published */
  constructor(published) {
    if (published?.format !== 1 || !published.survey) {
      throw new TypeError('This is not a survey.json of format 1. Publish it again with `askfew site`.');
    }
    const { version, survey, model, design } = published;
    this.id = published.study;
    this.version = version;
    this.survey = survey;
    this.model = model;
    this.design = design;
    this.bank = new Bank(model, design);
    this.places = new Map(survey.question.map(({ id }, place) => [id, place]));
    const always = survey.question.filter((question) => question.always).length;
    this.bankLength = Math.min(always + design.length + design.checks, survey.question.length);

    /** @type {(question: Question) => Stage} */
    const fixed = (question) => ({ kind: 'fixed', question });
    /** @type {Stage[]} */
    this.stages = [...survey.before.map(fixed), { kind: 'bank' }];
    for (const open of survey.crowd?.open ?? []) {
      /** @type {Question} */
      const question = { ...open, type: 'text', max_length: MAX_OPEN_LENGTH };
      this.stages.push({ kind: 'open', question }, { kind: 'own', question });
    }
    if (survey.crowd) this.stages.push({ kind: 'crowd' });
    this.stages.push(...survey.after.map(fixed));
  }

  /** @param {StartOptions} options */
  start({ seed = newSeed(), parameters = {}, language, device, preview } = {}) {
    if (seed !== seed >>> 0) throw new RangeError('A seed is a whole number from 0 to 4294967295.');
    /** @type {{ [name: string]: string }} */
    const kept = {};
    for (const name of this.survey.url_parameters) {
      if (parameters[name] != null) kept[name] = wellFormed(String(parameters[name]).slice(0, MAX_PARAMETER_LENGTH));
    }
    return new Interview(this, {
      format: 1,
      id: '',
      key: '',
      revision: 1,
      version: this.version,
      study: this.id,
      seed,
      finished: false,
      language,
      device,
      preview: preview || undefined,
      parameters: kept,
      log: [],
    });
  }

  /** @param {InterviewRecord} record */
  resume(record) {
    if (record.version !== this.version) {
      throw new RangeError(`This record is of another version. Load versions/${record.version}.json to resume it.`);
    }
    return new Interview(this, JSON.parse(JSON.stringify(record)));
  }
}
