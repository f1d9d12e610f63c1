// What a respondent downloads, and how long a phone takes to show the first screen, beside SurveyJS.
// Both come gzipped from one static server. SurveyJS gets its fontless stylesheet and that one question alone.
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { TYPES } from '../tests/browser/support/host.js';
import { CHROMIUM } from '../tests/browser/support/programs.js';
import { ASKFEW, enterScratch, measure, printTable } from './processes.mjs';
import { makeItems, parameterTable, seeded } from './synthetic.mjs';

const RUNS = 7;
// Lighthouse's mobile profile.
const NETWORK = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
const CPU_SLOWDOWN = 4;
const PEER_FILES = [
  'survey-core/survey-core.fontless.min.css',
  'survey-core/survey.core.min.js',
  'survey-js-ui/survey-js-ui.min.js',
];

const inProject = (path) => new URL(`../${path}`, import.meta.url);

const WELCOME = /\[welcome][^]*?(?=\[closing])/;
const CONSENT = '\n[consent]\ntext = "We store your answers for research, and nothing that names you."\n';

/** Publishes the study as it is, and again after an edit. */
async function publishBoth(study, first, edit, second) {
  await measure(ASKFEW, 'site', study, '--out', first);
  writeFileSync(`${study}/survey.toml`, edit(readFileSync(`${study}/survey.toml`, 'utf8')));
  await measure(ASKFEW, 'site', study, '--out', second);
}

async function publishExample() {
  cpSync(inProject('examples/opinions'), 'study', { recursive: true });
  await measure(ASKFEW, 'fit', 'study', 'study/pilot.csv');
  await publishBoth('study', 'example-welcome', (toml) => toml.replace(WELCOME, ''), 'example');
}

async function publishLarge() {
  // To four decimals, as `fit` writes them.
  writeFileSync('parameters.csv', parameterTable(makeItems(1000, 32, 5, seeded(1))).replace(/(\.\d{4})\d+/g, '$1'));
  await measure(ASKFEW, 'init', 'parameters.csv', '--out', 'large-study');
  await publishBoth('large-study', 'large', (toml) => toml + CONSENT, 'large-consent');
}

function publishPeer(question) {
  mkdirSync('peer');
  const [style, ...scripts] = PEER_FILES.map((file) => {
    cpSync(inProject(`node_modules/${file}`), `peer/${file.split('/')[1]}`);
    return file.split('/')[1];
  });
  const survey = JSON.stringify({ elements: [{ type: 'radiogroup', name: 'q', ...question }] });
  writeFileSync(
    'peer/index.html',
    `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <link rel="stylesheet" href="${style}">${scripts.map((name) => `<script src="${name}"></script>`).join('')}
    <div id="survey"></div><script>new Survey.Model(${survey}).render(document.getElementById('survey'))</script>`,
  );
}

/** Runs in the page, and resolves in the frame after the one that drew a screen that can be answered. */
function watchForScreen() {
  window.shown = new Promise((resolve) => {
    const look = () => {
      const root = document.querySelector('askfew-survey')?.shadowRoot ?? document;
      requestAnimationFrame(root.querySelector('[type=radio], [part~=next]') ? () => resolve(performance.now()) : look);
    };
    look();
  });
}

/** Serves a folder, and keeps count of what was asked for. */
async function serve(folder) {
  const sent = new Map();
  const names = readdirSync(folder).filter((name) => extname(name));
  const files = new Map(names.map((name) => [name, gzipSync(readFileSync(`${folder}/${name}`), { level: 9 })]));
  const server = createServer((request, response) => {
    const name = new URL(request.url, 'http://host').pathname.slice(1);
    if (!files.has(name)) return response.writeHead(404).end();
    sent.set(name, files.get(name).length);
    response.writeHead(200, { 'content-type': TYPES[extname(name)], 'content-encoding': 'gzip' }).end(files.get(name));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const size = (kind) =>
    `${([...sent].reduce((sum, [name, bytes]) => sum + (kind.test(name) ? bytes : 0), 0) / 1000).toFixed(1)} kB`;
  return { url: `http://127.0.0.1:${server.address().port}/index.html`, size, times: [] };
}

/** Loads a page into an empty cache. */
async function coldLoad(browser, url) {
  const page = await browser.newPage({ viewport: { width: 390, height: 800 }, isMobile: true });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Network.enable');
  await devtools.send('Network.emulateNetworkConditions', NETWORK);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: CPU_SLOWDOWN });
  await page.addInitScript(watchForScreen);
  await page.goto(url, { waitUntil: 'commit' });
  const ms = await page.evaluate(() => window.shown);
  // The sizes include what loads behind the first screen.
  await page.waitForLoadState('networkidle');
  const [[title], choices] = await Promise.all(['h1', 'label'].map((tag) => page.locator(tag).allTextContents()));
  await page.close();
  return { ms, question: { title, choices } };
}

enterScratch();
await publishExample();
await publishLarge();
const browser = await chromium.launch({ executablePath: CHROMIUM });
const example = await serve('example');
publishPeer((await coldLoad(browser, example.url)).question);
const peer = await serve('peer');
const sites = {
  'SurveyJS, one question': peer,
  'askfew, the example: welcome': await serve('example-welcome'),
  'askfew, the example: first question': example,
  'askfew, 1,000 questions at rank 32: consent': await serve('large-consent'),
  'askfew, 1,000 questions at rank 32: first question': await serve('large'),
};
// Taking turns spreads the machine's noise over all of them.
for (let run = 0; run < RUNS; run++) {
  for (const { url, times } of Object.values(sites)) times.push((await coldLoad(browser, url)).ms);
}
await browser.close();

const median = ({ times }) => times.sort((a, b) => a - b)[RUNS >> 1];
printTable(
  ['Page', 'JS, wasm and CSS', 'All files', `First screen, median of ${RUNS}`, 'Times faster'],
  Object.entries(sites).map(([name, site]) => [
    name,
    site.size(/\.(js|wasm|css)$/),
    site.size(/./),
    `${median(site).toFixed(0)} ms`,
    (median(peer) / median(site)).toFixed(1),
  ]),
);
