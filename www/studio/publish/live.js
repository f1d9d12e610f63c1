// Publishing on the collector that serves the studio.

/** @import { Study } from '../study/study.js' */
import { button } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { badge, notice, row } from '../ui/layout.js';
import { isCancelled } from '../ui/cancelled.js';
import { publishedNotices } from './files.js';
import { sharingPanel } from './sharing.js';

const OWN_MACHINE = ['localhost', '127.0.0.1', '[::1]'];
const LOCAL_WARNING =
  'Only this computer can open this address. To reach respondents, run the collector on a server, or download a ' +
  'website or a kiosk below.';

/** @param {Study} study */
function stateOf({ overview: { live_version, version, has_unpublished } }) {
  if (!live_version) return [badge('neutral', 'Not published'), 'Nobody can take the survey yet.'];
  if (live_version === version && !has_unpublished)
    return [badge('good', 'Live'), 'New respondents get the survey as it stands.'];
  return [badge('warn', 'Unpublished changes'), 'Respondents still get the survey as it was last published.'];
}

/**
 * @param {Study} study
 * @param {() => Promise<void>} requireSettled
 * @param {AbortSignal} signal
 */
export function goLive(study, requireSettled, signal) {
  const state = h('p', { class: 'row grow' });
  const result = h('div', { class: 'stack snippet', role: 'status' });
  const sharing = h('div', { class: 'stack' });

  async function publish() {
    fill(result);
    try {
      await requireSettled();
      const outcome = await study.run('Publishing', 'publish');
      fill(
        result,
        ...publishedNotices('Published. Anyone who has begun finishes the version that they began.', outcome),
      );
    } catch (error) {
      if (!isCancelled(error)) fill(result, notice('bad', messageOf(error)));
    }
  }

  async function update() {
    fill(state, ...stateOf(study));
    if (!study.overview.live_version) return;
    const panel = await sharingPanel(study, new URL('.', location.href).href).catch(() => undefined);
    if (panel) fill(sharing, OWN_MACHINE.includes(location.hostname) && notice('neutral', LOCAL_WARNING), panel);
  }

  study.on('overview', update, signal);
  update();
  return [row(state, button('Publish now', publish, { kind: 'primary', icon: 'send' })), result, sharing];
}
