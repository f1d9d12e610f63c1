// A box for trying answers and prompts. Nothing tried here is stored.

/** @import { Overview } from './api.js' */
import { fill, h } from '../../ui/dom.js';
import { VERDICTS, askCrowd } from './api.js';

/** @param {Overview} overview */
export function trialForm({ open, prompt }) {
  if (!open.length) return h('p', { class: 'crowd-empty' }, 'This survey has no open question.');
  const question = h('select', {}, ...open.map(({ id, text }) => h('option', { value: id }, text)));
  const answer = h('input', { required: true, maxlength: 500, dir: 'auto' });
  const instructions = h('textarea', { rows: 7 }, prompt);
  const result = h('div', { role: 'status' });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    fill(result, 'Reading…');
    try {
      const outcome = await askCrowd('/try', {
        text: answer.value,
        question: question.value,
        prompt: prompt && instructions.value,
      });
      const facts = {
        Verdict: VERDICTS[outcome.verdict],
        Why: outcome.reason,
        'They would rate': outcome.wording,
        'Counts towards': outcome.items.join(' · '),
      };
      const fact = (/** @type {[string, string | null]} */ [name, value]) =>
        value && h('div', {}, h('dt', {}, name), h('dd', {}, value));
      fill(result, h('dl', { class: 'facts' }, ...Object.entries(facts).map(fact)));
    } catch (error) {
      fill(result, h('p', { class: 'fault' }, /** @type {Error} */ (error).message));
    }
  };
  return h(
    'form',
    { class: 'stack', onsubmit },
    open.length > 1 && h('label', {}, 'Question', question),
    h('label', {}, open.length > 1 ? 'Answer' : open[0].text, answer),
    prompt && h('label', {}, 'Prompt', instructions),
    h(
      'p',
      { class: 'muted' },
      'Nothing tried here is stored.',
      prompt && ' To keep a prompt, put it in survey.toml as prompt under [crowd.pipeline].',
    ),
    h('div', { class: 'row' }, h('button', { class: 'button primary' }, 'Try it')),
    result,
  );
}
