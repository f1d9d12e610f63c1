// The kiosk page, which is also the single file.

/** @import { Study } from './engine/study.js' */
import { routeFor } from './delivery/endpoints.js';
import { openOutbox } from './delivery/outbox.js';
import { requestWithin } from './delivery/request.js';
import { loadStudy } from './engine/load.js';
import { Controller } from './kiosk/controller.js';
import { Installation } from './kiosk/installation.js';
import { Lock } from './kiosk/lock.js';
import { h } from './page/dom.js';
import { Frame } from './page/frame.js';
import { failureScreen } from './page/screens.js';
import { followLanguage } from './page/standalone.js';
import { chooseLanguage } from './page/words.js';

const VERSION_SECONDS = 5;

/**
 * What `site` tells the page, in the data attributes of its `main`.
 * @typedef {object} PageData
 * @property {string} survey
 * @property {string} wasm
 * @property {string} styles
 * @property {string} [crowd]
 * @property {string} stamp Changes whenever the site does.
 * @property {string} versions The ids of the study's versions, between spaces.
 * @property {string} pinDigest
 * @property {string} pinRounds
 * @property {string} [singleFile]
 */

/** @param {HTMLElement} main */
async function startKiosk(main) {
  const data = /** @type {PageData} */ (main.dataset);
  const host = main.appendChild(h('div'));
  const frame = new Frame(host, data.styles);
  const installation = new Installation(data.singleFile === undefined, data.stamp);
  followLanguage(host);
  try {
    const [study, snapshot] = await Promise.all([
      loadStudy(data.survey, { wasm: data.wasm }),
      data.crowd ? fetch(data.crowd).then((reply) => reply.json()) : undefined,
      frame.styled,
    ]);
    const base = new URL('survey.json', location.href).href;
    const parameters = Object.fromEntries(new URLSearchParams(location.search));
    const start = { language: chooseLanguage(study.survey.languages, [parameters.lang]), parameters };
    const outbox = outboxOf(study, base, data);
    const lock = new Lock({ digest: data.pinDigest, rounds: Number(data.pinRounds), studyId: String(study.id) });
    new Controller(main, frame, { study, start, base, outbox, snapshot }, installation, lock);
  } catch (error) {
    frame.show(
      failureScreen(error, () => location.reload()),
      false,
    );
  }
}

/**
 * A record that was stored before studies had ids is filed under an address or a title, which another study may
 * share. Its version says whose it is.
 * @param {Study} study
 * @param {string} base
 * @param {PageData} data
 */
function outboxOf(study, base, data) {
  /** @type {(source: string, version: string) => Promise<boolean>} */
  const inherits = async (source, version) => {
    const isListed = data.versions.split(' ').includes(version);
    if (data.singleFile !== undefined) return isListed && source.startsWith('file ');
    if (source !== base || isListed) return source === base;
    // A collector may keep versions in its database alone.
    const reply = await requestWithin(new URL(`versions/${version}.json`, base), VERSION_SECONDS);
    return reply?.json?.version === version;
  };
  return openOutbox({ studyId: study.id, route: routeFor(study.survey.endpoint, base), address: base, inherits });
}

startKiosk(/** @type {HTMLElement} */ (document.querySelector('main')));
