// One Chromium for each test file, and the moves that a respondent makes.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { CHROMIUM } from './programs.js';

let launched;
after(async () => (await launched)?.close());

/** A page in a fresh profile. An uncaught error in it fails the test. */
export async function newPage(t, options = {}) {
  const context = await (
    await (launched ??= chromium.launch({ executablePath: CHROMIUM }))
  ).newContext({ reducedMotion: 'reduce', ...options });
  const errors = [];
  context.on('weberror', (error) => errors.push(error.error()));
  context.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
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
