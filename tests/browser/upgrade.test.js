// Today's pages, in a browser that the pages of 0.1 have used.

import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { choose, newPage, press, savedFile, sees, shelved } from './support/browser.js';
import { eventually } from './support/host.js';
import { Study } from './support/study.js';

const FIXTURES = new URL('fixtures/0.1/', import.meta.url);
const leftBy = (name, origin = '') =>
  JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8').replaceAll('ORIGIN', origin));
const firstAnswers = (queued) => queued.map(({ record }) => record.log[0].answer);

function oldStudy() {
  const study = new Study('');
  cpSync(new URL('study', FIXTURES), study.folder, { recursive: true });
  return study;
}

/** A browser that holds `stored` for the origin of `url`, which must run no survey. */
async function browserWith(t, url, stored) {
  const page = await newPage(t);
  await page.goto(url);
  await page.evaluate(async (stored) => {
    Object.assign(localStorage, stored.localStorage);
    Object.assign(sessionStorage, stored.sessionStorage);
    const request = indexedDB.open('askfew', 1);
    request.onupgradeneeded = () => {
      const store = request.result.createObjectStore('outbox', { keyPath: ['record.id', 'record.revision'] });
      for (const queued of stored.outbox) store.put(queued);
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
  }, stored);
  return page;
}

async function collecting(t, name, study = oldStudy()) {
  const { url } = await study.serve(t);
  const stored = leftBy(name, url.slice(0, -1));
  return { study, url, stored, page: await browserWith(t, `${url}api/health`, stored) };
}

test('a respondent who stopped goes on, and one who finished is delivered and redirected', async (t) => {
  const { study, url, page } = await collecting(t, 'hosted');
  // The redirect is noted and not followed.
  await page.addInitScript(() =>
    addEventListener(
      'askfew:delivered',
      (event) => (event.preventDefault(), (window.redirect = event.detail.redirect)),
    ),
  );
  await page.goto(`${url}?pid=finished`);
  await sees(page, 'have been saved');
  assert.match(await page.evaluate(() => window.redirect), /done\?id=[0-9a-f]{32}$/);
  await page.goto(`${url}?pid=under-way`);
  await sees(page, 'Question 3 of 3');
  await choose(page, 'A little');
  await sees(page, 'have been saved');
  await eventually(async () => !(await shelved(page)).length);
  const rows = (await study.exported()).map((row) => [row.pid, row.why, [row.tea, row.coffee].sort().join()]);
  assert.deepEqual(rows.sort(), [
    ['finished', 'Ça va 🙂', '1,3'],
    ['under-way', 'Half done', '2,3'],
  ]);
});

test('a kiosk that was offline delivers what it held, and keeps its name', async (t) => {
  const { study, url, page } = await collecting(t, 'kiosk');
  await page.goto(`${url}kiosk.html`);
  await eventually(async () => !(await shelved(page)).length);
  const rows = (await study.exported('--long')).filter((row) => row.question === 'why');
  assert.deepEqual(rows.map((row) => row.answer).sort(), ['A visit', 'Walked away']);
  await press(page, 'Staff');
  await page.getByLabel('PIN').fill('482913');
  await press(page, 'Open');
  assert.equal(await page.getByLabel('Device name').inputValue(), 'Lobby');
});

test('another study at the same address takes none of it', async (t) => {
  const other = new Study(
    oldStudy()
      .read('survey.toml')
      .replace('like tea', 'like cake')
      .replace(/redirect.*/, ''),
  );
  const { url, page, stored } = await collecting(t, 'hosted', other);
  await page.goto(`${url}?pid=under-way`);
  await page.getByRole('textbox').fill('New');
  await press(page, 'Next');
  await choose(page, 'No');
  await choose(page, 'No');
  await sees(page, 'have been saved');
  await eventually(async () => (await shelved(page)).length === 2);
  assert.deepEqual(await shelved(page), stored.outbox);
});

test('a single file finds its own records under a new title, and leaves those of another study', async (t) => {
  const study = oldStudy();
  study.edit('"Survey"', '"A better title"');
  const file = pathToFileURL(`${await study.site('--single-file')}/index.html`).href;
  const stored = leftBy('single-file');
  // Firefox ties storage to the file's path, so the records are put there by the file itself, with its script off.
  const content = readFileSync(new URL(file));
  study.write('../site/index.html', 'Empty');
  const page = await browserWith(t, file, stored);
  study.write('../site/index.html', content);
  await page.reload();
  await press(page, 'Staff');
  await page.getByLabel('PIN').fill('482913');
  await press(page, 'Open');
  await sees(page, 'Finished');
  const exported = readFileSync(await savedFile(page, 'Export to a file'), 'utf8');
  const own = stored.outbox.find(({ record }) => record.log[0].answer === 'This study');
  assert.deepEqual(JSON.parse(exported), own.record);
  assert.deepEqual(firstAnswers(await shelved(page)), firstAnswers(stored.outbox));
});

test('a page of 0.1 that is still open can use the store, and the collector takes what it posts', async (t) => {
  const { url, page, stored } = await collecting(t, 'kiosk');
  await page.goto(url);
  await page.getByRole('textbox').fill('Today');
  await press(page, 'Next');
  await eventually(async () => firstAnswers(await shelved(page)).includes('Today'));
  assert.deepEqual(await page.evaluate(() => indexedDB.databases()), [{ name: 'askfew', version: 1 }]);
  for (const { record } of [...stored.outbox, ...leftBy('hosted').outbox]) {
    const reply = await fetch(`${url}api/interviews`, { method: 'POST', body: JSON.stringify(record) });
    assert.equal((await reply.json()).stored, true);
  }
});
