/** @import { IconName } from '../ui/icons.js' */
/** @import { Overview } from '../protocol.js' */
/** @import { Screen } from './screen.js' */
import { columnsScreen } from '../columns/screen.js';
import { editScreen } from '../edit/screen.js';
import { lengthScreen } from '../length/screen.js';
import { publishScreen } from '../publish/screen.js';
import { resultsScreen } from '../results/screen.js';

/**
 * @typedef {object} Step
 * @property {string} name In the address.
 * @property {string} label
 * @property {IconName} icon
 * @property {Screen} [screen] Start has none, since it needs no study.
 * @property {(overview: Overview) => string | false} [alert] What must be done here before publishing.
 */

/** @type {Step[]} */
export const STEPS = [
  { name: 'start', label: 'Start', icon: 'home' },
  {
    name: 'columns',
    label: 'Columns',
    icon: 'columns',
    screen: columnsScreen,
    alert: ({ unconfirmed }) => unconfirmed.length > 0 && 'Check',
  },
  { name: 'edit', label: 'Edit', icon: 'edit', screen: editScreen, alert: ({ fault }) => Boolean(fault) && 'Error' },
  {
    name: 'length',
    label: 'Length',
    icon: 'sliders',
    screen: lengthScreen,
    alert: ({ model }) => model === 'stale' && 'Refit',
  },
  { name: 'publish', label: 'Publish', icon: 'send', screen: publishScreen },
  { name: 'results', label: 'Results', icon: 'chart', screen: resultsScreen },
];
