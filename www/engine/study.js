/** @import { FlowState, InterviewRecord, Published, Question, StartOptions, Survey } from '../package/interview.js' */
import { Questionnaire, newSeed } from './bindings.js';
import { Interview } from './interview.js';
import { wellFormed } from './reply.js';

const FORMATS = [1, 2];
const RECORD_FORMAT = 1;
/** @type {(keyof FlowState)[]} The fields of a record that the engine keeps. */
const FLOW_STATE = ['revision', 'finished', 'screened_out', 'over_quota', 'log', 'position', 'displaced', 'drawn'];
const MAX_PARAMETER_LENGTH = 2000;
const MAX_OPEN_LENGTH = 500;

/**
 * What the engine reads of a question. The fields of its kind are the question's own.
 * @param {Question} question
 */
const logicOf = (question) => ({
  ...question,
  kind: question,
  opt_outs: question.opt_outs?.length ?? 0,
  grid: question.grid?.id,
});

/**
 * The questions that a crowd block asks.
 * @param {NonNullable<Survey['crowd']>} crowd
 * @returns {{ open: Question[], rating: Question }}
 */
export function questionsOf({ open, text, codes, labels }) {
  return {
    open: open.map((question) => ({ ...question, type: 'text', max_length: MAX_OPEN_LENGTH })),
    rating: { id: '', type: 'single', text, codes, labels },
  };
}

/** One version of a survey. package/interview.d.ts documents the public members. */
export class Study {
  /** @param {Published} published */
  constructor(published) {
    if (!FORMATS.includes(published?.format) || !published.survey) {
      throw new TypeError('This is not a survey.json of format 1 or 2. Publish it again with `askfew site`.');
    }
    const { study, version, survey, model, design } = published;
    const crowd = survey.crowd && questionsOf(survey.crowd);
    this.id = study;
    this.version = version;
    this.survey = survey;
    this.model = model;
    this.design = design;
    /** @type {Question[]} As the engine numbers them. */
    this.questions = survey.question.concat(survey.before, survey.after, crowd ? [...crowd.open, crowd.rating] : []);
    const outline = {
      back: survey.back,
      before: survey.before.map(logicOf),
      bank: survey.question.map(logicOf),
      after: survey.after.map(logicOf),
      quotas: survey.quota ?? [],
      crowd: crowd && {
        open: crowd.open.map(logicOf),
        rating: logicOf(crowd.rating),
        ratings: survey.crowd && survey.crowd.ratings + survey.crowd.fixed.length,
      },
    };
    this.questionnaire = new Questionnaire(outline, model, design);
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
      format: RECORD_FORMAT,
      id: '',
      key: '',
      version: this.version,
      study: this.id,
      seed,
      language,
      device,
      preview: preview || undefined,
      parameters: kept,
    });
  }

  /** @param {InterviewRecord} record */
  resume(record) {
    if (record.version !== this.version) {
      throw new RangeError(`This record is of another version. Load versions/${record.version}.json to resume it.`);
    }
    const saved = JSON.parse(JSON.stringify(record));
    const envelope = { ...saved };
    for (const name of FLOW_STATE) delete envelope[name];
    return new Interview(this, envelope, saved);
  }
}
