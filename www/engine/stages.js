// How a log lines up with the parts of a questionnaire.

/** @import { Condition, Entry, InterviewRecord, Question } from '../package/interview.js' */
/** @import { Stage, Study } from './study.js' */

/**
 * In the order that the bindings number them.
 * @type {Entry['via'][]}
 */
export const BANK_VIAS = ['always', 'rule', 'random', 'check'];

/**
 * The index of the stage that logged an entry.
 * @param {Study} study
 * @param {Entry} entry
 */
export function stageOf(study, { question, via }) {
  const index = study.stages.findIndex((stage) => {
    if (stage.kind === 'bank') return BANK_VIAS.includes(via) && study.places.has(question);
    if (stage.kind === 'crowd') return via === 'crowd';
    return stage.question.id === question && via === (stage.kind === 'own' ? 'own' : 'fixed');
  });
  if (index < 0) throw new RangeError(`This version has no question "${question}".`);
  return index;
}

/**
 * @param {Study} study
 * @param {Entry} entry
 * @returns {Question}
 */
export function questionOf(study, entry) {
  const { question: bank, crowd } = study.survey;
  const stage = study.stages[stageOf(study, entry)];
  if (stage.kind === 'fixed' || stage.kind === 'open') return stage.question;
  if (stage.kind === 'bank' || !crowd) return bank[/** @type {number} */ (study.places.get(entry.question))];
  return {
    id: entry.question,
    type: 'single',
    text: crowd.text,
    codes: crowd.codes,
    labels: crowd.labels,
    item: entry.text,
  };
}

/**
 * How many questions are likely to follow those in the log.
 * @param {Study} study
 * @param {InterviewRecord} record
 * @param {number} current The index of the stage that the interview is in.
 * @param {(condition: Condition) => boolean} holds
 */
export function questionsLeft(study, { log, drawn }, current, holds) {
  const { crowd } = study.survey;
  /** @param {string[]} vias */
  const count = (...vias) => log.filter((entry) => vias.includes(entry.via)).length;
  /** @type {(stage: Stage, ahead: number) => number} */
  const left = (stage, ahead) => {
    if (stage.kind === 'crowd')
      return (drawn?.items.length ?? (crowd ? crowd.ratings + crowd.fixed.length : 0)) - count('crowd');
    if (stage.kind !== 'bank') return Number(ahead > 0 && (!stage.question.show_if || holds(stage.question.show_if)));
    const most = study.bankLength - count(...BANK_VIAS);
    return count('check') ? Math.min(most, study.design.checks - count('check')) : most;
  };
  return study.stages.slice(current).reduce((sum, stage, ahead) => sum + left(stage, ahead), 0);
}
