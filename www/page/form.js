// A screen of questions, with its buttons and its errors.

/** @import { Question, Reply } from '../package/interview.js' */
/** @import { Child } from './dom.js' */
/** @import { Words } from './words.js' */
import { controlFor } from './controls.js';
import { fill, h } from './dom.js';
import { numberFault } from './numbers.js';

/** A question with more characters than this is set in smaller type. */
const LONG_QUESTION = 140;

/** @param {Child[]} children */
export const screenHeading = (...children) => h('h1', { part: 'heading', tabindex: -1 }, ...children);

/**
 * @param {string} label
 * @param {string} name
 * @param {() => void} onclick
 */
export const quietButton = (label, name, onclick) =>
  h('button', { type: 'button', class: `quiet ${name}`, part: `button ${name}`, onclick }, label);

/**
 * @param {string} label
 * @param {string} name
 * @param {() => void} onclick
 */
export const mainButton = (label, name, onclick) =>
  h('button', { type: 'button', class: 'next', part: `button ${name}`, onclick }, label);

/**
 * Next comes first for the keyboard, since it is the usual way on.
 * @param {Words} words
 * @param {() => void} onNext
 * @param {Child[]} content
 * @param {Child[]} buttons
 */
export function screenForm(words, onNext, content, ...buttons) {
  const next = h('button', { type: 'submit', class: 'next', part: 'button next' }, words.phrase('next'));
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onNext();
  };
  return h(
    'form',
    { novalidate: true, autocomplete: 'off', onsubmit },
    ...content,
    h('div', { class: 'actions', part: 'actions' }, next, ...buttons),
  );
}

/**
 * A fieldset whose legend is the question, so that a screen reader says it with the first option.
 * @param {Question} question
 * @param {Words} words
 * @param {string} name Unique on the screen.
 * @param {Reply} draft
 * @param {boolean} [minor] Whether the screen has another heading.
 */
export function questionField(question, words, name, draft, minor) {
  const control = controlFor(question, words, name, draft);
  const hint = words.say(question.hint) || (question.type === 'multiple' && words.phrase('choose_any'));
  const error = h('p', { class: 'error', part: 'error', id: `${name}-error`, role: 'alert' });
  const text = words.say(question.text);
  const item = question.item && h('span', { class: 'item', part: 'item', dir: 'auto' }, question.item);
  const described = [hint && 'hint', 'error', question.type === 'slider' && 'ends']
    .flatMap((part) => (part ? `${name}-${part}` : []))
    .join(' ');
  const single = question.type === 'single';
  const node = h(
    'fieldset',
    {
      part: 'question',
      'data-question': question.id,
      role: single && 'radiogroup',
      'aria-required': single && question.required && 'true',
      'aria-labelledby': `${name}-text`,
      'aria-describedby': described,
    },
    h(
      'legend',
      { id: `${name}-text`, class: text.length > LONG_QUESTION && 'long' },
      minor ? text : screenHeading(text, item && ' ', item),
    ),
    hint && h('p', { class: 'hint', part: 'hint', id: `${name}-hint` }, hint),
    error,
    control.node,
  );
  const input = /** @type {HTMLElement} */ (node.querySelector('input, textarea'));
  const judged = single ? node : input;
  if (!question.codes) input.setAttribute('aria-describedby', described);
  /** @param {string} [fault] The name of a phrase. */
  const complain = (fault) => {
    fill(error, fault && words.phrase(fault, { ...question }));
    judged.setAttribute('aria-invalid', String(Boolean(fault)));
  };
  node.addEventListener('input', () => complain());
  return { node, input, read: control.read, complain };
}

/**
 * The name of the phrase that says why a reply will not do, if it will not.
 * @param {Question} question
 * @param {Reply} reply
 * @param {boolean} skipping
 */
function replyFault(question, reply, skipping) {
  if (reply !== null)
    return question.type === 'number' && typeof reply === 'number' ? numberFault(question, reply) : undefined;
  if (question.required) return 'required';
  // Leaving a text box empty is plainly meant. An empty choice is more often a double tap on Next.
  return skipping || question.type === 'text' ? undefined : 'answer_or_skip';
}

/**
 * @param {object} screen
 * @param {readonly Question[]} screen.questions
 * @param {Words} screen.words
 * @param {(question: Question) => Reply} screen.draftOf What was last entered.
 * @param {(question: Question, reply: Reply) => void} screen.onDraft
 * @param {(replies: Reply[]) => void} screen.onReplies
 * @param {(() => void) | false} screen.onBack
 */
export function questionScreen({ questions, words, draftOf, onDraft, onReplies, onBack }) {
  const fields = questions.map((question, place) => {
    const field = questionField(question, words, `q${place}`, draftOf(question));
    field.node.addEventListener('input', () => onDraft(question, field.read()));
    return field;
  });
  /** @param {boolean} skipping */
  const submit = (skipping) => {
    // Alone, Skip withdraws the answer. Among several it passes over those left blank.
    const replies = fields.map((field) => (skipping && fields.length === 1 ? null : field.read()));
    const faults = questions.map((question, place) => replyFault(question, replies[place], skipping));
    fields.forEach((field, place) => field.complain(faults[place]));
    const faulty = fields[faults.findIndex(Boolean)];
    if (!faulty) return onReplies(replies);
    faulty.input.focus();
    faulty.node.scrollIntoView({ block: 'nearest' });
  };
  return screenForm(
    words,
    () => submit(false),
    fields.map((field) => field.node),
    questions.some((question) => !question.required) && quietButton(words.phrase('skip'), 'skip', () => submit(true)),
    onBack && quietButton(words.phrase('back'), 'back', onBack),
  );
}

/**
 * An open question and the rating of its item share an id.
 * @param {Question} question
 */
export const draftKey = ({ id, item = '' }) => `${id}\n${item}`;
