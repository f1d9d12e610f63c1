// The two things that only a collector can do: close the study, and erase.

/** @import { Field } from './live.js' */
import { button } from '../ui/controls.js';
import { confirm, dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { replaceIfChanged } from '../ui/figures.js';
import { badge } from '../ui/layout.js';
import { toast } from '../ui/toast.js';
import { askCollector } from './live.js';
import { RecentCard } from './recent.js';

/** @param {Field} field */
export async function collectorControls(field) {
  let progress = await askCollector('progress');
  const state = h('div', { class: 'row grow' });
  const setClosed = async () => {
    const closed = !progress.closed;
    await askCollector('closed', 'PUT', closed);
    await read();
    toast(closed ? 'Closed. Interviews under way can finish, and are flagged as late.' : 'The study is open.');
  };
  /** @param {string} id */
  const erase = async (id) => {
    const text = `Interview ${id} and its text are erased for good. To only leave it out of the results, use Quality.`;
    if (!(await confirm({ title: 'Erase this interview?', text, accept: 'Erase it', danger: true }))) return;
    const { found, warning } = await askCollector(`interviews/${id}`, 'DELETE');
    await field.refresh();
    recent.draw(progress.recent, true);
    toast(found ? 'The interview was erased.' : 'That interview is not here, and will not be stored if it arrives.');
    // A copy that is left behind must not go unseen, as a message that fades could.
    if (warning) await dialog({ title: 'Take note' }, h('p', {}, `${warning}.`));
  };
  const toggle = button('', setClosed);
  const recent = new RecentCard(erase);
  const draw = () => {
    const words = h(
      'span',
      { class: 'muted' },
      progress.closed ? 'New respondents are turned away.' : 'These figures update by themselves.',
    );
    replaceIfChanged(state, progress.closed ? badge('neutral', 'Closed') : badge('good', 'Open'), words);
    const label = progress.closed ? 'Reopen the study' : 'Close the study';
    if (toggle.textContent !== label) fill(toggle, label);
    recent.draw(progress.recent);
  };
  const read = async () => {
    progress = await askCollector('progress');
    draw();
  };
  field.onReading(read);
  draw();
  const preview = h('a', { class: 'button', href: './?preview', target: '_blank' }, 'Preview');
  return { bar: h('div', { class: 'row fieldwork-bar' }, state, preview, toggle), recent: recent.node };
}
