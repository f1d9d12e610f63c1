// A screen of questions, with its buttons and its errors.

/** @import { Question, Reply } from '../package/interview.js' */
/** @import { Fault } from './controls/index.js' */
/** @import { Field } from './fields.js' */
/** @import { Words } from './words.js' */
import { gridSection, infoSection, questionField } from './fields.js';
import { quietButton, screenForm } from './form.js';

/** With `auto_advance`, long enough to see which answer was taken. */
const ADVANCE_MS = 250;

/**
 * @param {Field} field
 * @param {Reply} reply
 * @param {boolean} skipping
 * @returns {Fault | undefined}
 */
function replyFault({ question, control }, reply, skipping) {
  if (reply !== null) return control.fault?.();
  if (question.required) return { phrase: 'required' };
  // Leaving a text box empty is plainly meant. An empty choice is more often a double tap on Next.
  return skipping || question.type === 'text' ? undefined : { phrase: 'answer_or_skip' };
}

/**
 * Moves on when an option is tapped. Keys never do: arrows choose each option that they pass.
 * @param {Field} field
 * @param {() => void} advance
 */
function advanceOnTap({ node }, advance) {
  let timer = 0;
  node.addEventListener('click', ({ detail, target }) => {
    if (!detail || !(/** @type {Element} */ (target).closest('.option'))) return;
    clearTimeout(timer);
    timer = setTimeout(() => node.isConnected && !node.querySelector('.other') && advance(), ADVANCE_MS);
  });
  node.addEventListener('keydown', () => clearTimeout(timer));
}

/**
 * @param {object} screen
 * @param {readonly Question[]} screen.questions
 * @param {Words} screen.words
 * @param {(question: Question) => Reply} screen.draftOf What was last entered.
 * @param {(question: Question, draft: Reply) => void} screen.onDraft
 * @param {(replies: Reply[]) => void} screen.onReplies One for each question. A text screen's is `null`.
 * @param {(() => void) | false} screen.onBack
 */
export function questionScreen({ questions, words, draftOf, onDraft, onReplies, onBack }) {
  const fields = questions.flatMap((question, place) => {
    if (question.type === 'info') return [];
    const field = questionField(question, words, `q${place}`, draftOf(question), Boolean(question.grid));
    const { draft, read } = field.control;
    field.node.addEventListener('input', () => onDraft(question, (draft ?? read)()));
    return field;
  });
  const sections = questions.map((question, place) => {
    const { grid } = question;
    if (question.type === 'info') return infoSection(question, words, `q${place}`);
    if (!grid) return fields.find((field) => field.question === question)?.node;
    const rows = fields.filter((field) => field.question.grid?.id === grid.id);
    return rows[0].question === question && gridSection(rows, words, `grid${place}`);
  });

  /** @param {boolean} skipping */
  const submit = (skipping) => {
    // Alone, Skip withdraws the answer. Among several it passes over those left blank.
    const withdraws = skipping && fields.length === 1;
    const replies = new Map(fields.map((field) => [field.question, withdraws ? null : field.control.read()]));
    const faults = fields.map((field) => replyFault(field, replies.get(field.question) ?? null, skipping));
    fields.forEach((field, place) => field.complain(faults[place]));
    const faulty = fields[faults.findIndex(Boolean)];
    if (!faulty) return onReplies(questions.map((question) => replies.get(question) ?? null));
    faulty.node.querySelector('input')?.focus();
    faulty.node.querySelector('textarea')?.focus();
    faulty.node.scrollIntoView({ block: 'nearest' });
  };
  if (words.survey.auto_advance && fields.length === 1 && fields[0].question.type === 'single') {
    advanceOnTap(fields[0], () => submit(false));
  }
  const maySkip = fields.some((field) => !field.question.required);
  return screenForm(
    words,
    () => submit(false),
    sections,
    maySkip && quietButton(words.phrase('skip'), 'skip', () => submit(true)),
    onBack && quietButton(words.phrase('back'), 'back', onBack),
  );
}
