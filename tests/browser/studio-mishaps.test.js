// What the studio keeps through a reload, a second tab, a bad file, a full store and a lost network.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { accessible, offlineReady, press, sees, visit } from './support/browser.js';
import { downloaded, dropFile, localStudio, retype, saved, staticStudio, step, unzip } from './support/studio.js';
import { ROOT } from './support/study.js';

const PILOT = readFileSync(join(ROOT, 'examples/opinions/pilot.csv'), 'utf8');

const role = (page, column) => page.getByLabel(`Role of ${column}`, { exact: true });
const hasRole = (page, column, value) =>
  page.waitForFunction(
    ([column, value]) => document.querySelector(`[aria-label="Role of ${column}"]`)?.value === value,
    [column, value],
  );

const asksBeforeClosing = (page) =>
  page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));

async function startFromPilot(t, url, options) {
  const page = await visit(t, url, options);
  await dropFile(page, 'pilot.csv', PILOT);
  await sees(page, 'Check the columns');
  return page;
}

async function surveyText(page) {
  const files = unzip(await downloaded(page, 'Save as zip'));
  return String([...files].find(([path]) => path.endsWith('survey.toml'))[1]);
}

test('a study in the browser survives a bad file, a second tab, a full store and having no network', async (t) => {
  const site = await staticStudio(t);
  const page = await startFromPilot(t, site.url);

  await step(page, 'Start');
  await dropFile(page, 'broken.xlsx', 'PK\x03\x04 and then nothing that a zip holds');
  await sees(page, 'the open one is as it was');
  await sees(page, 'broken.xlsx');
  assert.equal(await page.locator('.study-row').count(), 1);

  await step(page, 'Columns');
  const other = await page.context().newPage();
  await other.goto(`${site.url}#/columns`);
  await role(other, 'bus_tax').selectOption('always');
  await hasRole(page, 'bus_tax', 'always');
  await other.close();

  await page.evaluate(() => {
    window.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('Full', 'QuotaExceededError');
    };
  });
  await role(page, 'car_free').selectOption('left_out');
  await sees(page, 'storage is full');
  assert.ok(await asksBeforeClosing(page));
  assert.match(await surveyText(page), /car_free/, 'what was stored can still be rescued');
  await page.evaluate(() => void (IDBObjectStore.prototype.put = window.put));
  await saved(page);

  assert.ok(!(await asksBeforeClosing(page)));

  await offlineReady(page);
  site.down = true;
  await page.reload();
  await hasRole(page, 'car_free', 'left_out');
  await hasRole(page, 'bus_tax', 'always');

  await step(page, 'Edit');
  await page.waitForFunction(() => {
    const preview = document.querySelector('.preview iframe')?.contentDocument;
    const card = preview?.querySelector('main > div')?.shadowRoot.querySelector('.card');
    return card && getComputedStyle(preview.body).margin === '0px' && getComputedStyle(card).padding !== '0px';
  });
});

test('many columns are corrected at once, and undone, and a saved zip opens as the same study', async (t) => {
  const page = await startFromPilot(t, (await staticStudio(t)).url, { viewport: { width: 390, height: 800 } });
  const drafted = await surveyText(page);
  await page.getByLabel('Find a column').fill('tax');
  await page.getByLabel('Select all of these columns').check();
  await page.getByLabel('Set the role').selectOption('after');
  await hasRole(page, 'tax_cut', 'after');
  await hasRole(page, 'bus_tax', 'after');
  await press(page, 'Values of bus_tax');
  await accessible(page, 'studio-columns-phone');

  await press(page, 'Undo');
  await hasRole(page, 'tax_cut', 'bank');
  assert.equal(await surveyText(page), drafted);
  await press(page, 'Redo');
  await hasRole(page, 'tax_cut', 'after');

  const corrected = await surveyText(page);
  const zip = await downloaded(page, 'Save as zip');
  await step(page, 'Start');
  await page.getByRole('button', { name: /^Delete/ }).click();
  await press(page.getByRole('dialog'), 'Delete');
  await page.locator('.study-row').waitFor({ state: 'detached' });
  await accessible(page, 'studio-start-phone');
  await dropFile(page, 'study.zip', zip);
  await hasRole(page, 'tax_cut', 'after');
  assert.equal(await surveyText(page), corrected);
});

test('leaving out a question that was reworded asks first', async (t) => {
  const page = await startFromPilot(t, (await staticStudio(t)).url);
  await step(page, 'Edit');
  await retype(page.getByRole('textbox', { name: 'Question', exact: true }), 'More bike lanes?');
  await saved(page);
  await step(page, 'Columns');
  await role(page, 'bike_lanes').selectOption('left_out');
  await sees(page, 'The wording and labels that you gave bike_lanes go too.');
  await press(page, 'Cancel');
  await hasRole(page, 'bike_lanes', 'bank');
  assert.match(await surveyText(page), /More bike lanes/);
});

test('screens answer during a fit, and a cancelled fit changes nothing', async (t) => {
  const page = await startFromPilot(t, (await staticStudio(t)).url);
  // A fit that never ends, on any machine.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (job) {
      if (job.request.op !== 'fit') postMessage.call(this, job);
    };
  });
  await step(page, 'Publish');
  await press(page, 'Fit the model');
  await step(page, 'Columns');
  await role(page, 'trees').selectOption('left_out');
  await page.locator('.is-left-out').waitFor();
  await press(page, 'Cancel');
  await step(page, 'Publish');
  await sees(page, 'The survey is not adaptive yet');
  assert.doesNotMatch(await surveyText(page), /id = "trees"/);
});

test('an edit to a folder waits for a server that is down, and asks before it overwrites another', async (t) => {
  const studio = await localStudio(t);
  const survey = () => readFileSync(join(studio.folder, 'survey.toml'), 'utf8');
  const page = await startFromPilot(t, studio.url);
  assert.doesNotMatch(page.url(), /token/);

  await studio.stop();
  await role(page, 'car_free').selectOption('left_out');
  await sees(page, 'Your latest changes are not saved');
  await localStudio(t, studio.folder, studio.port);
  await saved(page);
  assert.doesNotMatch(survey(), /id = "car_free"/);

  // With no focus event, this tab does not learn of the change until it saves.
  await page.evaluate(() => addEventListener('focus', (event) => event.stopImmediatePropagation(), { capture: true }));
  const other = await visit(t, studio.url.replace(/#.*/, '#/columns'));
  await other.getByLabel('Token').fill('a guess');
  await press(other, 'Open');
  await sees(other, 'not this study’s token');
  await other.getByLabel('Token').fill(studio.url.split('#token=')[1]);
  await press(other, 'Open');
  await role(other, 'flats').selectOption('left_out');
  await other.waitForFunction(() => document.querySelectorAll('.is-left-out').length === 2);

  await role(page, 'trees').selectOption('left_out');
  await press(page, 'Keep my version');
  await saved(page);
  assert.match(survey(), /id = "flats"/);
  assert.doesNotMatch(survey(), /id = "trees"/);
});
