// The studio in Chromium, as static files and on a folder: loading, a pilot, a fit, typing and results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { createInterface } from 'node:readline';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { TYPES } from '../tests/browser/support/host.js';
import { CHROMIUM } from '../tests/browser/support/programs.js';
import { ASKFEW, enterScratch, measure, printTable, writePilot } from './processes.mjs';
import { SECRET, whole } from './serving.mjs';

const RECORDS = Number(process.env.ASKFEW_BENCH_RECORDS ?? 100_000);
const TYPED = ' and a few more words, typed at speed';
const KEY_GAP_MS = 100;
/** Lighthouse's slow 4G. */
const SLOW_NETWORK = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
const PATIENCE_MS = 600_000;

enterScratch();
await measure(ASKFEW, 'studio', '--out', 'app');
writePilot('pilot.csv', 3000, 100, 5);
writePilot('wide.csv', 300, 1000, 5);
writePilot('small.csv', 1000, 38, 4);
writePilot('answers.csv', RECORDS, 38, 4);
await measure(ASKFEW, 'init', 'small.csv', '--out', 'fielded');
await measure(ASKFEW, 'fit', 'fielded', 'small.csv');
await measure(ASKFEW, 'replay', 'fielded', 'answers.csv', '--record', 'records.jsonl');
await measure(ASKFEW, 'init', 'pilot.csv', '--out', 'native');
process.env.RAYON_NUM_THREADS = '1';
const nativeFit = (await measure(ASKFEW, 'fit', 'native', 'pilot.csv')).seconds;
delete process.env.RAYON_NUM_THREADS;

const gzipped = new Map(readdirSync('app').map((name) => [name, gzipSync(readFileSync(`app/${name}`), { level: 9 })]));
const host = createServer((request, response) => {
  const name = new URL(request.url, 'http://host').pathname.slice(1) || 'index.html';
  const headers = { 'content-type': TYPES[extname(name)] ?? 'application/octet-stream', 'content-encoding': 'gzip' };
  response.writeHead(200, { ...headers, 'cache-control': 'max-age=600' }).end(gzipped.get(name));
});
await once(host.listen(0, '127.0.0.1'), 'listening');
const staticUrl = `http://127.0.0.1:${host.address().port}/`;
const kilobytes = (...names) => `${Math.round(names.reduce((sum, name) => sum + gzipped.get(name).length, 0) / 1000)} kB`;
const sizes = [
  ['The first screen', kilobytes('index.html', 'studio.js', 'studio.css')],
  ['The core', kilobytes('studio-core.wasm', 'studio-worker.js')],
];

const browser = await chromium.launch({ executablePath: CHROMIUM });
let folders = 0;

async function folderUrl(folder) {
  const env = { ...process.env, ASKFEW_TOKEN: SECRET };
  const child = spawn(ASKFEW, ['studio', folder, '--port', '0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith('Studio:')) return `${line.match(/http\S+/)[0]}#token=${SECRET}`;
  }
}

async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

const shown = (time) => `${time.toFixed(2)} s`;
const sees = (page, text) => page.getByText(text).first().waitFor();
const step = (page, name) => page.evaluate((name) => void (location.hash = `#/${name}`), name);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const choose = (page, file) => page.locator('main input[type=file]').setInputFiles(file);

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** A fresh profile, with a pilot on screen. The time leaves out loading the core, as choosing a file does. */
async function withPilot(url, file) {
  const page = await newPage();
  await page.goto(url);
  await page.waitForTimeout(3000);
  const time = await seconds(() => choose(page, file).then(() => page.locator('.column').first().waitFor()));
  return { page, time };
}

async function firstScreen() {
  const page = await newPage();
  await (await page.context().newCDPSession(page)).send('Network.emulateNetworkConditions', SLOW_NETWORK);
  const time = await seconds(() => page.goto(staticUrl, { waitUntil: 'commit' }).then(() => sees(page, 'Drop a pilot')));
  await page.close();
  return time;
}

async function fit(page) {
  await step(page, 'publish');
  await sees(page, 'Fit the model');
  return seconds(() => press(page, 'Fit the model').then(() => sees(page, /The survey is ready|questions are unfinished/)));
}

async function typing(url) {
  const { page } = await withPilot(url, 'wide.csv');
  const field = page.getByLabel('Question', { exact: true });
  const opening = await seconds(() => step(page, 'edit/question/q500').then(() => field.click()));
  await page.evaluate(() => {
    // The browser reports only the events that took 16 ms or more to reach the screen.
    window.slowest = 16;
    const note = (list) => (window.slowest = Math.max(window.slowest, ...list.getEntries().map((one) => one.duration)));
    new PerformanceObserver(note).observe({ type: 'event', durationThreshold: 16 });
  });
  await page.keyboard.type(TYPED, { delay: KEY_GAP_MS });
  const saving = await seconds(() => page.locator('.save-state').getByText('Saved', { exact: true }).waitFor());
  const slowest = await page.evaluate(() => window.slowest);
  await page.close();
  return { opening, saving, slowest };
}

/** The study `fielded` as a zip. */
async function saveFielded() {
  const page = await newPage();
  await page.goto(await folderUrl('fielded'));
  const [zip] = await Promise.all([page.waitForEvent('download'), press(page, 'Save as zip')]);
  await zip.saveAs('fielded.zip');
  await page.close();
}

async function results(url) {
  const page = await newPage();
  await page.goto(url);
  await choose(page, 'fielded.zip');
  await page.locator('.save-state').waitFor();
  await step(page, 'results');
  await sees(page, 'Drop records here');
  const hasRecords = () => page.locator('.statistic').getByText(whole(RECORDS)).first().waitFor();
  const adding = await seconds(() => choose(page, 'records.jsonl').then(hasRecords));
  const opening = await seconds(() => page.reload().then(hasRecords));
  const charts = await seconds(() => step(page, 'results/charts').then(() => page.locator('.estimate').first().waitFor()));
  await page.close();
  return { adding, opening, charts };
}

async function figures(newUrl) {
  const pilot = await withPilot(await newUrl(), 'pilot.csv');
  const fitting = await fit(pilot.page);
  await pilot.page.close();
  const typed = await typing(await newUrl());
  const read = await results(await newUrl());
  return {
    'A pilot of 3,000 × 100, until its columns show': shown(pilot.time),
    [`Its fit, which takes ${shown(nativeFit)} natively on one thread`]: `${shown(fitting)}, ${(fitting / nativeFit).toFixed(1)} times`,
    'Opening the editor at 1,000 questions': shown(typed.opening),
    'Its slowest keystroke': `${typed.slowest} ms`,
    'From the last keystroke until saved': shown(typed.saving),
    [`Adding ${whole(RECORDS)} records`]: shown(read.adding),
    'Their fieldwork, after a reload': shown(read.opening),
    'Their charts': shown(read.charts),
  };
}

printTable(['Download', 'Gzipped'], sizes);
console.log(`\nThe first screen shows in ${shown(await firstScreen())} on slow 4G.\n`);
await saveFielded();
const inBrowser = await figures(() => staticUrl);
const onFolder = await figures(() => folderUrl(`empty-${++folders}`));
printTable(['Work', 'In the browser', 'On a folder'], Object.keys(inBrowser).map((work) => [work, inBrowser[work], onFolder[work]]));
await browser.close();
process.exit();
