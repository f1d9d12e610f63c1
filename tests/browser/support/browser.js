// One browser for each test file, and the moves that a respondent makes.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium, firefox } from 'playwright-core';
import { PATIENCE_MS } from './host.js';
import { CHROMIUM, FIREFOX } from './programs.js';
import { scratchFolder } from './study.js';

const IN_FIREFOX = process.env.TEST_BROWSER === 'firefox';
export const DOUBLE_CLICKS = { skip: IN_FIREFOX && 'its driver sends two single clicks' };

// This channel drives an unpatched Firefox. Playwright stays at 1.64: later ones send a command that ESR 153 lacks.
const launch = () =>
  IN_FIREFOX
    ? firefox.launch({ channel: 'moz-firefox', executablePath: FIREFOX })
    : chromium.launch({ executablePath: CHROMIUM });

let launched;
after(async () => (await launched)?.close());

/** A page in a fresh profile. An uncaught error in it fails the test. */
export async function newPage(t, options = {}) {
  const browser = await (launched ??= launch());
  const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
  const errors = [];
  context.on('weberror', (error) => errors.push(error.error()));
  context.setDefaultTimeout(PATIENCE_MS);
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await context.addInitScript(() => {
    window.records = [];
    addEventListener('askfew:complete', (event) => window.records.push(event.detail));
  });
  return context.newPage();
}

export async function visit(t, url, options) {
  const page = await newPage(t, options);
  await page.goto(url);
  return page;
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const questionId = (scope) => scope.locator('[data-question]').first().getAttribute('data-question');

/** Picks an option by its label, and goes on. */
export async function choose(scope, label) {
  await scope.getByLabel(label, { exact: true }).check();
  await scope.locator('[part~=next]').click();
}

export async function type(scope, text) {
  await scope.getByRole('textbox').fill(text);
  await scope.locator('[part~=next]').click();
}

/** Answers the three questions of `shortSurvey`. */
export async function finishShort(scope, label = 'Yes') {
  for (let count = 0; count < 3; count++) await choose(scope, label);
}

/** The record of the page’s first `askfew:complete`. */
export const keptRecord = async (page) => (await page.waitForFunction(() => window.records[0])).jsonValue();

export const offlineReady = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

/** Presses a button, and gives the path of the file that it saves. */
export async function savedFile(page, name) {
  if (!IN_FIREFOX) return (await Promise.all([page.waitForEvent('download'), press(page, name)]))[0].path();
  // Firefox's driver reports no downloads, so this takes what the page offers for one.
  await page.evaluate(() => {
    window.offered = new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob.text()), 'data:,')));
  });
  await press(page, name);
  const path = join(scratchFolder(), 'download');
  writeFileSync(path, await page.evaluate(() => window.offered));
  return path;
}

/** The outbox, as IndexedDB holds it. */
export const shelved = (page) =>
  page.evaluate(async () => {
    if (!(await indexedDB.databases()).length) return [];
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open('askfew'));
    const parcels = await done(database.transaction('outbox').objectStore('outbox').getAll());
    database.close();
    return parcels;
  });

/** Fails on any WCAG 2.2 AA finding, light or dark, and on sideways scrolling. */
export async function accessible(page, state) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const tags = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice'];
  for (const [colorScheme, runOnly] of [
    ['dark', ['color-contrast']],
    ['light', tags],
  ]) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(
      async (runOnly) => (await window.axe.run({ runOnly, iframes: false, preload: false })).violations,
      runOnly,
    );
    assert.deepEqual(
      found.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
      [],
      `${state}, ${colorScheme}`,
    );
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${state}-${colorScheme}.png`), fullPage: true });
  }
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${state} scrolls sideways`);
}
