import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import {
  accessible,
  choose,
  finishShort,
  newPage,
  offlineReady,
  press,
  savedFile,
  sees,
  shelved,
  type,
  visit,
} from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { Study, fullSurvey, shortSurvey } from './support/study.js';

const NO_ENDPOINT = '[endpoint]\nkind = "none"';
const TABLET = { viewport: { width: 820, height: 1000 } };

async function enterPin(page, pin) {
  await page.getByLabel('PIN', { exact: true }).fill(pin);
  await press(page, 'Open');
}

async function openStaff(page, study) {
  await press(page, 'Staff');
  await enterPin(page, study.read('kiosk-pin').trim());
  await sees(page, 'On this device');
}

/** One visitor, from the welcome to Done. */
async function interview(page, label) {
  await press(page, 'Next');
  await finishShort(page, label);
  await press(page, 'Done');
}

/** A hosted kiosk, whose clock the test can move. */
async function openKiosk(t, study, routes = {}) {
  const site = await host(t, { '/': await study.site(), ...routes });
  const page = await newPage(t, TABLET);
  await page.clock.install();
  await page.goto(`${site.origin}/kiosk.html`);
  await sees(page, 'Staff: install this page');
  return { site, page };
}

const singleFile = async (study) => pathToFileURL(`${await study.site('--single-file')}/index.html`).href;
const shows = (page, text) => page.getByText(text).filter({ visible: true }).count();
const exportedRecords = async (page) =>
  readFileSync(await savedFile(page, 'Export to a file'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('an idle kiosk warns, then resets, and shows nothing of the last respondent', async (t) => {
  const inbox = await endpoint(t);
  const { page } = await openKiosk(t, new Study(`${fullSurvey()}\n${inbox.toml}`));
  const begin = async () => {
    await press(page, 'Next');
    await choose(page, 'I agree to take part');
  };
  await begin();
  await type(page, '44');
  await page.getByLabel('Bus').check();
  await accessible(page, 'kiosk');
  await page.getByRole('combobox').selectOption('ar');
  await page.clock.fastForward(101_000);
  await sees(page, 'هل ما زلت هنا');
  await page.clock.fastForward(20_000);
  await sees(page, 'This takes two minutes');
  await eventually(() => inbox.posts.some((record) => !record.finished && record.log[0].answer === 44));
  await begin();
  assert.equal(await page.getByRole('textbox').inputValue(), '');
  await type(page, '50');
  assert.equal(await page.getByLabel('Bus').isChecked(), false);
  await page.reload();
  await sees(page, 'This takes two minutes');
});

test('after a pause the answers are covered, and the next visitor gets a record of their own', async (t) => {
  const { page } = await openKiosk(t, new Study(shortSurvey(NO_ENDPOINT)));
  await press(page, 'Next');
  await choose(page, 'No');
  await page.getByLabel('A little').check();
  await page.clock.fastForward(45_000);
  await sees(page, 'Are you the person who began');
  assert.equal(await shows(page, 'A little'), 0);
  await accessible(page, 'kiosk-covered');
  await press(page, 'Yes, go on with my answers');
  assert.ok(await page.getByLabel('A little').isChecked());

  await page.clock.fastForward(45_000);
  await press(page, 'No, start again');
  await press(page, 'Next');
  await choose(page, 'A little');
  await press(page, 'Start again');
  await interview(page, 'Yes');
  const answers = (await shelved(page)).map(({ record }) => record.log.flatMap((entry) => entry.answer ?? []).join());
  assert.deepEqual(answers.sort(), ['1', '2', '3,3,3']);
});

test('the closing screen runs out however it is tapped', async (t) => {
  const { page } = await openKiosk(t, new Study(shortSurvey(`${NO_ENDPOINT}\n[kiosk]\nclosing_seconds = 600`)));
  await press(page, 'Next');
  await finishShort(page);
  await sees(page, 'have been saved');
  await page.clock.fastForward(400_000);
  await page.getByText('Thank you').click();
  await accessible(page, 'kiosk-closing');
  await page.clock.fastForward(201_000);
  await page.getByRole('heading', { name: 'Short' }).waitFor();
});

test('a clock that is set back does not stop the reset', async (t) => {
  const site = await host(t, { '/': await new Study(shortSurvey(`${NO_ENDPOINT}\n[kiosk]\nidle_seconds = 4`)).site() });
  const page = await visit(t, `${site.origin}/kiosk.html`);
  await press(page, 'Next');
  await page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() - 3_600_000;
  });
  await page.getByRole('heading', { name: 'Short' }).waitFor();
});

test('the idle warning stays off the staff screen, which locks itself', async (t) => {
  const study = new Study(shortSurvey(NO_ENDPOINT));
  const { page } = await openKiosk(t, study);
  await press(page, 'Next');
  await openStaff(page, study);
  await page.clock.fastForward(101_000);
  await page.clock.runFor(500);
  assert.deepEqual([await shows(page, 'still there'), await shows(page, 'This kiosk')], [0, 1]);
  await page.clock.fastForward(20_000);
  await page.getByRole('heading', { name: 'Short' }).waitFor();
});

test('a new version waits for the interview under way', async (t) => {
  const study = new Study(shortSurvey(NO_ENDPOINT));
  const { site, page } = await openKiosk(t, study);
  await offlineReady(page);
  await press(page, 'Next');
  study.edit('Short', 'Second edition');
  await study.site();
  await page.evaluate(async () => {
    const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener('controllerchange', resolve));
    dispatchEvent(new Event('online'));
    await changed;
  });
  site.down = true;
  await page.clock.runFor(5000);
  await finishShort(page);
  await press(page, 'Done');
  await sees(page, 'Second edition');
  assert.deepEqual(
    (await shelved(page)).map(({ record }) => record.finished),
    [true],
  );
  assert.equal(await page.evaluate(async () => (await caches.keys()).length), 1);
});

for (const offlineCopy of [true, false]) {
  test(`a kiosk ${offlineCopy ? 'with' : 'without'} an offline copy takes a new version by itself, or for staff`, async (t) => {
    const study = new Study(shortSurvey(NO_ENDPOINT));
    const site = await host(t, { '/': await study.site() });
    const page = await newPage(t);
    if (!offlineCopy) await page.addInitScript(() => delete Navigator.prototype.serviceWorker);
    await page.clock.install();
    await page.goto(`${site.origin}/kiosk.html`);
    await openStaff(page, study);
    if (offlineCopy) await offlineReady(page);
    await press(page, 'Check for a new version');
    await sees(page, 'This is the newest version');
    site.down = true;
    study.edit('Short', 'Second edition');
    await study.site();
    await press(page, 'Check for a new version');
    await sees(page, 'cannot be reached');
    await press(page, 'Start a new interview');

    site.down = false;
    await page.clock.fastForward(30_000);
    await sees(page, 'Second edition');

    await openStaff(page, study);
    study.edit('Second', 'Third');
    await study.site();
    await press(page, 'Check for a new version');
    await sees(page, 'Third edition');
  });
}

test('a kiosk keeps its copy while a deployment is half done, and takes the new one afterwards', async (t) => {
  const study = new Study(shortSurvey(NO_ENDPOINT));
  const { site, page } = await openKiosk(t, study);
  await offlineReady(page);
  site.routes['/kiosk.html'] = readFileSync(`${site.routes['/']}/kiosk.html`);
  study.edit('Short', 'Second edition');
  await study.site();
  const outcome = await page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    const settled = new Promise((resolve) => {
      registration.onupdatefound = () =>
        (registration.installing.onstatechange = ({ target }) => resolve(target.state));
    });
    registration.update().catch(() => {});
    return settled;
  });
  assert.equal(outcome, 'redundant');
  delete site.routes['/kiosk.html'];
  await page.clock.fastForward(30_000);
  await sees(page, 'Second edition');
});

test('a kiosk follows its study as it closes and opens again', async (t) => {
  let closed = false;
  const { site, page } = await openKiosk(t, new Study(shortSurvey()), { '/api/status': () => [200, { closed }] });
  closed = true;
  await page.clock.fastForward(30_000);
  await sees(page, 'This survey is closed');
  site.down = true;
  await page.getByText('This survey is closed').click();
  await page.clock.fastForward(121_000);
  assert.equal(await shows(page, 'This survey is closed'), 1);
  site.down = false;
  closed = false;
  await page.clock.fastForward(30_000);
  await press(page, 'Next');
  await sees(page, 'Question 1');
});

test('the single file runs from a disk, and staff export its records with the PIN', async (t) => {
  const study = new Study(shortSurvey());
  const address = await singleFile(study);
  assert.deepEqual(readdirSync(`${study.home}/site`), ['index.html']);
  const page = await visit(t, address, { offline: true, ...TABLET });
  await press(page, 'Staff');
  await enterPin(page, '0000');
  await sees(page, 'That is not the PIN.');
  await accessible(page, 'pin');
  await press(page, 'Back to the survey');
  await openStaff(page, study);
  await press(page, 'Export to a file');
  await sees(page, 'nothing to export');
  await page.getByLabel('Device name').fill('Van 2');
  await press(page, 'Start a new interview');
  await interview(page);

  await page.reload();
  await openStaff(page, study);
  await sees(page, 'Not tried');
  const file = await savedFile(page, 'Export to a file');
  await sees(page, `Exported 1 record to askfew-${study.read('study-id').slice(0, 8)}-Van-2-`);
  await accessible(page, 'staff');
  await page.setViewportSize({ width: 320, height: 700 });
  await accessible(page, 'staff-phone');
  await study.command('import', file);
  assert.deepEqual(
    (await study.exported()).map((row) => [row.device, row.tea]),
    [['Van 2', '3']],
  );
  page.on('dialog', (dialog) => dialog.accept());
  await press(page, 'Delete exported records');
  await sees(page, 'Deleted 1 record');
  assert.deepEqual(await shelved(page), []);
});

test('two studies with one title each see only their own records', async (t) => {
  const inbox = await endpoint(t);
  const keeper = new Study(shortSurvey(NO_ENDPOINT));
  const sender = new Study(shortSurvey(inbox.toml));
  const page = await visit(t, await singleFile(keeper));
  await interview(page, 'No');
  await page.goto(await singleFile(sender));
  await interview(page, 'Yes');
  await openStaff(page, sender);
  await sees(page, /^Waiting0$/);
  assert.deepEqual([...new Set(inbox.posts.map((record) => record.study))], [sender.read('study-id').trim()]);
  await page.goto(await singleFile(keeper));
  await openStaff(page, keeper);
  await sees(page, /^Waiting1$/);
});

test('staff see the records made under an earlier title, and in another tab', async (t) => {
  const study = new Study(shortSurvey(NO_ENDPOINT));
  const page = await visit(t, await singleFile(study));
  await interview(page);
  study.edit('Short', 'Renamed');
  await page.goto(await singleFile(study));
  await openStaff(page, study);
  await sees(page, /^Waiting1$/);
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await interview(tab);
  await page.bringToFront();
  await sees(page, /^Waiting2$/);
  assert.deepEqual(
    (await exportedRecords(page)).map((record) => record.study),
    Array(2).fill(study.read('study-id').trim()),
  );
});

/** Stores copies of the outbox's one record in its place, each with some of its fields changed. */
async function replaceStored(page, changes) {
  const [queued] = await shelved(page);
  const copies = changes.map(({ source = queued.source, ...fields }, place) => {
    const record = { ...queued.record, id: String(place).padStart(32, '0'), ...fields };
    return { ...queued, source, record };
  });
  await page.evaluate(async (copies) => {
    const request = indexedDB.open('askfew');
    await new Promise((resolve) => (request.onsuccess = resolve));
    const store = request.result.transaction('outbox', 'readwrite').objectStore('outbox');
    store.clear();
    copies.forEach((copy) => store.put(copy));
    await new Promise((resolve) => (store.transaction.oncomplete = resolve));
  }, copies);
}

test('a single file takes over the records stored before studies had ids, if their version is its own', async (t) => {
  const study = new Study(shortSurvey(NO_ENDPOINT));
  const page = await visit(t, await singleFile(study));
  await interview(page);
  const old = { source: 'file "Short"', study: undefined };
  await replaceStored(page, [old, { ...old, version: 'of-another-study' }]);
  study.edit('Short', 'Renamed');
  await page.goto(await singleFile(study));
  await openStaff(page, study);
  assert.deepEqual(
    (await exportedRecords(page)).map((record) => record.id),
    ['0'.repeat(32)],
  );
  assert.equal((await shelved(page)).length, 2);
});

test('Send now tries every record, shows its progress, and says in words why one stays', async (t) => {
  let answer = () => [200, '<p>Sign in', { 'content-type': 'text/html' }];
  const inbox = await endpoint(t, (record) => answer(record));
  const study = new Study(shortSurvey(inbox.toml));
  const page = await visit(t, await singleFile(study), TABLET);
  await interview(page);
  await replaceStored(page, Array(60).fill({}));
  await page.reload();
  await openStaff(page, study);
  await press(page, 'Send now');
  await sees(page, 'Sent 0 of 60 records');
  assert.equal(await shows(page, 'answers with a web page'), 60);
  await accessible(page, 'staff-failing');

  let release;
  const released = new Promise((resolve) => (release = resolve));
  answer = () => released.then(() => [201]);
  await press(page, 'Send now');
  await sees(page, 'Sending: 0 of 60 records tried');
  release();
  await sees(page, 'Sent 60 of 60 records.');
  await sees(page, /^Waiting0$/);
});

test('a record that could not be written is written once storage works, and the warning lasts until then', async (t) => {
  const page = await visit(t, await singleFile(new Study(shortSurvey(NO_ENDPOINT))));
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    window.mend = () => (IDBObjectStore.prototype.put = put);
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('The disk is full.', 'QuotaExceededError');
    };
  });
  await interview(page, 'No');
  await sees(page, 'not storing answers');
  await page.evaluate(() => void window.mend());
  await interview(page, 'Yes');
  await eventually(async () => !(await shows(page, 'not storing answers')));
  await page.reload();
  assert.equal((await shelved(page)).filter(({ record }) => record.finished).length, 2);
});

test('a lockout outlasts a reload, and a device’s own PIN lasts until the study’s changes', async (t) => {
  const study = new Study(shortSurvey(`${NO_ENDPOINT}\n[kiosk]\npin = "482913"`));
  const page = await newPage(t);
  await page.clock.install();
  const reopen = async () => {
    await page.goto(await singleFile(study));
    await press(page, 'Staff');
  };
  await reopen();
  for (let wrong = 0; wrong < 5; wrong++) await enterPin(page, '1234');
  await reopen();
  await enterPin(page, '482913');
  await sees(page, 'Too many tries');
  await page.clock.fastForward(30_000);
  await enterPin(page, '482 913');
  await page.getByLabel('Four or more digits').fill('1234');
  await press(page, 'Save');
  await reopen();
  await enterPin(page, '1234');
  await sees(page, 'has a PIN of its own');
  study.edit('482913', '482914');
  await reopen();
  await enterPin(page, '1234');
  await sees(page, 'That is not the PIN.');
});
