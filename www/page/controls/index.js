// The native inputs for each type of question. A new type gets a file here, and a line in `answerControl`.

/** @import { Question, Reply } from '../../package/interview.js' */
/** @import { Words } from '../words.js' */
import { DONT_KNOW } from '../../engine/reply.js';
import { h } from '../dom.js';
import { lazyControlOf, loadedParts } from '../lazy.js';
import { choiceControl, optionRow } from './choice.js';
import { sliderControl } from './slider.js';
import { numberControl, textControl } from './typed.js';

/**
 * @typedef {{ phrase: string, values?: { [mark: string]: unknown } }} Fault Why a reply will not do.
 *
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {() => Reply} read `null` while there is no answer.
 * @property {() => void} clear
 * @property {() => Reply} [draft] What to put back after a reload, if not the reply.
 * @property {() => Fault | undefined} [fault] Asked only when there is an answer.
 *
 * @typedef {(question: Question, words: Words, name: string, draft: Reply) => Control} ControlMaker
 */

/** @type {ControlMaker} */
function answerControl(question, words, name, draft) {
  const { ranking, search } = loadedParts;
  /** @type {{ [type: string]: ControlMaker | undefined }} */
  const makers = { number: numberControl, slider: sliderControl, text: textControl, ranking: ranking?.rankingControl };
  const control = (makers[question.type] ?? choiceControl)(question, words, name, draft);
  return search && lazyControlOf(question) === 'search' ? search.withSearch(control, question, words) : control;
}

/**
 * The replies that are no answer: "Don't know", and those in the author's own words.
 * @param {Question} question
 * @param {Words} words
 */
export function optOutsOf({ dont_know, opt_outs = [] }, words) {
  const worded = opt_outs.map((label, opt_out) => ({ label: words.say(label), reply: { ...DONT_KNOW, opt_out } }));
  return dont_know ? [{ label: words.phrase('dont_know'), reply: DONT_KNOW }, ...worded] : worded;
}

/**
 * A question's inputs, with its opt-outs.
 * @type {ControlMaker}
 */
export function controlFor(question, words, name, draft) {
  const control = answerControl(question, words, name, draft);
  const type = question.type === 'single' ? 'radio' : 'checkbox';
  const declined = draft && typeof draft === 'object' && 'status' in draft ? draft : undefined;
  const rows = optOutsOf(question, words).map(({ label, reply }) => {
    const checked = Boolean(declined) && declined?.opt_out === reply.opt_out;
    return { reply, ...optionRow(type, name, `dont_know${reply.opt_out ?? ''}`, checked, label) };
  });
  if (!rows.length) return control;
  const list = h('div', { class: 'options apart' }, ...rows.map((row) => row.node));
  /** @param {Event} event */
  const untickOthers = ({ target }) => rows.forEach(({ input }) => (input.checked &&= input === target));
  control.node.addEventListener('input', untickOthers);
  list.addEventListener('input', untickOthers);
  list.addEventListener('input', control.clear);
  const optedOut = () => rows.find((row) => row.input.checked)?.reply;
  return {
    node: h('div', { class: 'with-opt-outs' }, control.node, list),
    read: () => optedOut() ?? control.read(),
    clear: control.clear,
    draft: () => optedOut() ?? (control.draft ?? control.read)(),
    fault: () => (optedOut() ? undefined : control.fault?.()),
  };
}
