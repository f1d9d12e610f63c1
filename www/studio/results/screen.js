/** @import { ScreenContext } from '../frame/screen.js' */
/** @import { Child } from '../ui/dom.js' */
import { addressOf } from '../frame/route.js';
import { linkButton, tabs } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { emptyState, notice, page } from '../ui/layout.js';
import { chartsPart } from './charts.js';
import { askCrowd } from './crowd/api.js';
import { ReviewPage } from './crowd/page.js';
import { downloadsPart } from './downloads.js';
import { fieldworkPart } from './fieldwork.js';
import { learningPart } from './learning.js';
import { Field } from './live.js';
import { qualityPart } from './quality.js';
import { WeightsPart } from './weights.js';

/** @type {{ [name: string]: { label: string, make: (field: Field) => Child[] | Promise<Child[]> } }} */
const PARTS = {
  fieldwork: { label: 'Fieldwork', make: fieldworkPart },
  charts: { label: 'Charts', make: chartsPart },
  weights: { label: 'Weights', make: (field) => new WeightsPart(field).nodes },
  quality: { label: 'Quality', make: qualityPart },
  learning: { label: 'Learning', make: learningPart },
  downloads: { label: 'Downloads', make: downloadsPart },
};

/**
 * @param {Parameters<typeof emptyState>[0]} words
 * @param {Child} [action]
 */
const emptyCard = (words, action) => [h('div', { class: 'card' }, emptyState(words, action))];

/** @param {ScreenContext} context */
async function crowdPart({ study, signal }) {
  const { has_collector, live_version } = study.overview;
  const overview =
    live_version &&
    (await askCrowd('').catch((error) => (error.kind === 'Refused' ? undefined : Promise.reject(error))));
  if (overview) return [new ReviewPage(overview, signal).node];
  const text = has_collector
    ? 'Once a survey with a crowd block is published, its suggestions wait here for your approval.'
    : 'Suggestions are gathered into themes by language models, which run in the askfew program. Save this study as a zip, and open it with askfew studio.';
  return emptyCard({ icon: 'people', title: 'Nothing to review here', text });
}

/**
 * @param {ScreenContext} context
 * @param {string} name
 */
async function fieldPart({ study, signal }, name) {
  const first = await study.call('fieldwork', {}, { signal }).catch((error) => {
    if (!study.survey.fault) throw error;
  });
  if (!first) {
    const words = { title: 'The survey has an error', text: study.survey.fault?.message ?? '' };
    return emptyCard({ icon: 'warning', ...words }, linkButton('Go to Edit', addressOf('edit'), { kind: 'primary' }));
  }
  const field = new Field(study, first, signal);
  const rehearsal = h('div');
  const draw = () => {
    const { rehearsed } = field.fieldwork;
    const text = `This is a rehearsal: ${counted(rehearsed, 'interview')} played from your pilot. They stop counting when a real one arrives.`;
    fill(rehearsal, rehearsed > 0 && notice('info', text));
  };
  field.onChange(draw);
  draw();
  return [field.outage, rehearsal, ...(await PARTS[name].make(field))];
}

/** @type {import('../frame/screen.js').Screen} */
export async function resultsScreen(context) {
  const [asked] = context.route;
  const name = asked === 'crowd' || Object.hasOwn(PARTS, asked) ? asked : 'fieldwork';
  const labels = Object.entries(PARTS).map(([part, { label }]) => [part, label]);
  if (context.study.overview.has_crowd || name === 'crowd') labels.splice(-1, 0, ['crowd', 'Crowd']);
  const links = tabs(
    'Parts of the results',
    labels.map(([part, label]) => ({ label, href: addressOf('results', part), current: part === name })),
  );
  const content = await (name === 'crowd' ? crowdPart(context) : fieldPart(context, name));
  requestAnimationFrame(() =>
    links.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' }),
  );
  return page({ title: 'Results' }, links, ...content);
}
