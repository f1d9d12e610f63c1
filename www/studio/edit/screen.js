/** @import { Study } from '../study/study.js' */
/** @import { Tab } from './workbench.js' */
import { addressOf } from '../frame/route.js';
import { tabs } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { Draft } from './draft.js';
import { isFielded } from './fielded.js';
import { Workbench } from './workbench.js';

/** @type {Record<Tab, string>} */
const TABS = {
  questions: 'Questions',
  quotas: 'Quotas',
  scales: 'Scales',
  languages: 'Languages',
  look: 'Look',
  settings: 'Settings',
  text: 'Text',
};

/**
 * The fields must start from the survey as it will be once the edits on their way have arrived.
 * @param {Study} study
 * @param {AbortSignal} signal
 */
const allSaved = (study, signal) =>
  new Promise((resolve) => {
    if (!study.unsaved) resolve(undefined);
    study.on('saving', () => study.unsaved || resolve(undefined), signal);
  });

/** @type {import('../frame/screen.js').Screen} */
export async function editScreen({ study, route, signal }) {
  const mayHaveResults = await isFielded(study);
  await allSaved(study, signal);
  const asked = /** @type {Tab} */ (Object.hasOwn(TABS, route[0]) ? route[0] : 'questions');
  // A file that is not TOML has no fields.
  const tab = study.survey.document ? asked : 'text';
  const workbench = new Workbench(new Draft(study, mayHaveResults, signal), tab, signal);
  await workbench.open(route);
  const parts = Object.entries(TABS).map(([name, label]) => ({
    label,
    href: name === 'questions' ? addressOf('edit') : addressOf('edit', name),
    current: name === tab,
  }));
  const head = h(
    'div',
    { class: 'edit-head' },
    h('h1', { tabindex: -1 }, 'Edit'),
    tabs('Parts of the survey', parts),
    workbench.tools,
  );
  requestAnimationFrame(() =>
    head.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' }),
  );
  return h('div', { class: 'edit' }, head, workbench.node);
}
