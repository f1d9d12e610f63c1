// The toplines, question by question.

/** @import { Notice, Toplines } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { isKind } from '../backend/backend.js';
import { button, field as labelled } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { replaceIfChanged } from '../ui/figures.js';
import { counted, messageOf, sentence, whole } from '../ui/format.js';
import { loading, notice, row } from '../ui/layout.js';
import { noticePanel } from '../ui/notices.js';
import { questionChart } from './question-chart.js';
import { noInterviews } from './records.js';
import { ScopeControls } from './scope.js';

/** More at once would make a long bank slow to draw. */
const PAGE_SIZE = 30;
const WHAT_WILL_BE = 'Each question’s shares appear here with their intervals, for everyone and by subgroup.';

/** @param {Toplines} toplines */
function summaryOf({ groups, weights }) {
  const weighted = weights ? `, ${weights.description}` : ', unweighted';
  return `${counted(groups[0].interviews, 'interview')}${weighted}. Each figure estimates what asking everyone would give, with its 95% interval.`;
}

/** @param {Field} field */
export function chartsPart(field) {
  const { study, scope, signal } = field;
  const search = h('input', { type: 'search', oninput: () => draw() });
  const said = h('div', { class: 'stack' });
  const list = h('div', { class: 'toplines' });
  const more = button('', () => {
    limit += PAGE_SIZE;
    draw();
  });
  more.hidden = true;
  /** @type {{ reply: Toplines, notices: Notice[] } | undefined} */
  let results;
  let limit = PAGE_SIZE;
  let readings = 0;

  function draw() {
    if (!results) return;
    const { groups, questions } = results.reply;
    const sought = search.value.trim().toLowerCase();
    const found = questions.filter(({ id, text }) => `${id}\n${text}`.toLowerCase().includes(sought));
    const charts = found.slice(0, limit).map((question) => questionChart(question, groups));
    list.classList.toggle('is-split', groups.length > 1);
    replaceIfChanged(list, ...charts, !found.length && h('p', { class: 'muted' }, 'No question has those words.'));
    fill(more, `Show more (${whole(found.length - limit)} left)`).hidden = found.length <= limit;
  }

  /** @param {HTMLElement} node */
  function showOnly(node) {
    results = undefined;
    more.hidden = true;
    fill(said, node);
    fill(list);
  }

  async function read() {
    const reading = ++readings;
    controls.hidden = !field.fieldwork.interviews;
    if (controls.hidden) return showOnly(noInterviews(field, WHAT_WILL_BE));
    try {
      const outcome = await study.call('toplines', scope, { signal });
      if (reading !== readings) return;
      results = outcome;
      const change = scope.since_pilot
        ? ' Beside it is the change since the pilot, with an arrow where chance is unlikely to explain it.'
        : '';
      const isOpen = said.querySelector('details')?.open;
      fill(
        said,
        h('p', { class: 'muted' }, summaryOf(outcome.reply) + change),
        noticePanel(outcome.notices, 'Notes on these figures'),
      );
      if (isOpen) said.querySelector('details')?.setAttribute('open', '');
      draw();
    } catch (error) {
      if (results && isKind(error, 'Unreachable')) throw error;
      if (reading !== readings) return;
      const offer = isKind(error, 'EmptyTarget') && row(button('Show unweighted figures', dropWeights));
      showOnly(notice(offer ? 'warn' : 'bad', h('p', {}, sentence(messageOf(error))), offer));
    }
  }

  function dropWeights() {
    scope.unweighted = true;
    scopeControls.draw();
    return readAfresh();
  }

  // Figures for the old choice must not stand under the new one.
  const readAfresh = () => {
    showOnly(loading('Working out the results…'));
    return read();
  };

  const scopeControls = new ScopeControls(field, readAfresh);
  const controls = h('div', { class: 'row scope' }, labelled('Find a question', search), scopeControls.node);
  field.onChange(read);
  study.on('replaced', readAfresh, signal);
  readAfresh();
  return [controls, said, list, h('div', { class: 'row' }, more)];
}
