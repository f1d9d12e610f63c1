// The kiosk page, which is also the single file.

import { routeFor } from './delivery/endpoints.js';
import { openOutbox } from './delivery/outbox.js';
import { loadStudy } from './engine/load.js';
import { Booth } from './kiosk/booth.js';
import { Installation } from './kiosk/installation.js';
import { h } from './page/dom.js';
import { Frame } from './page/frame.js';
import { failureScreen } from './page/screens.js';
import { followLanguage } from './page/standalone.js';
import { chooseLanguage } from './page/words.js';

/** @param {HTMLElement} main */
async function startKiosk(main) {
  const { survey = '', wasm, styles, crowd, pin = '', singleFile } = main.dataset;
  const host = main.appendChild(h('div'));
  const frame = new Frame(host, styles);
  followLanguage(host);
  try {
    const [study, snapshot] = await Promise.all([
      loadStudy(survey, { wasm }),
      crowd ? fetch(crowd).then((reply) => reply.json()) : undefined,
      frame.styled,
    ]);
    const base = new URL('survey.json', location.href).href;
    const { title, endpoint, languages } = study.survey;
    // A file's path changes with the drive that it is on, and a folder may hold several studies' files.
    const source = singleFile === undefined ? base : `file ${JSON.stringify(title)}`;
    const route = routeFor(endpoint, base);
    const parameters = Object.fromEntries(new URLSearchParams(location.search));
    const start = { language: chooseLanguage(languages, [parameters.lang]), parameters };
    const outbox = openOutbox({ studyId: study.id, route, address: source, inherits: (other) => other === source });
    const installation = new Installation(singleFile === undefined, outbox);
    new Booth(main, frame, { study, start, base, outbox, snapshot }, installation, pin);
  } catch (error) {
    frame.show(
      failureScreen(error, () => location.reload()),
      false,
    );
  }
}

startKiosk(/** @type {HTMLElement} */ (document.querySelector('main')));
