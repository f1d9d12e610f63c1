import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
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

async function openStaff(page, pin) {
  await press(page, 'Staff');
  await page.getByLabel('PIN').fill(pin);
  await press(page, 'Open');
}

test('an idle kiosk warns, then resets, and shows nothing of the last respondent', async (t) => {
  const inbox = await endpoint(t);
  const site = await host(t, { '/': await new Study(`${fullSurvey()}\n${inbox.toml}`).site() });
  const page = await newPage(t, { viewport: { width: 820, height: 1000 } });
  await page.clock.install();
  await page.goto(`${site.origin}/kiosk.html`);
  const begin = async () => {
    await press(page, 'Next');
    await choose(page, 'I agree to take part');
  };
  await sees(page, 'Staff: install this page');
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

test('a new version waits for the interview under way', async (t) => {
  const study = new Study(shortSurvey('[endpoint]\nkind = "none"\n[kiosk]\nclosing_seconds = 1'));
  const site = await host(t, { '/': await study.site() });
  const page = await visit(t, `${site.origin}/kiosk.html`);
  await offlineReady(page);
  await press(page, 'Next');
  site.routes['/'] = await new Study(study.read('survey.toml').replace('Short', 'Second edition')).site();
  await page.evaluate(async () => {
    const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener('controllerchange', resolve));
    const registration = await navigator.serviceWorker.ready;
    const asking = setInterval(() => registration.update().catch(() => {}), 500);
    await changed;
    clearInterval(asking);
  });
  site.down = true;
  await page.waitForTimeout(600);
  await finishShort(page);
  await sees(page, 'Second edition');
  assert.deepEqual(
    (await shelved(page)).map((parcel) => parcel.record.finished),
    [true],
  );
  assert.equal(await page.evaluate(async () => (await caches.keys()).length), 1);
});

test('the single file runs from a disk, and staff export its records with the PIN', async (t) => {
  const study = new Study(shortSurvey());
  const folder = await study.site('--single-file');
  assert.deepEqual(readdirSync(folder), ['index.html']);
  const pin = study.read('kiosk-pin').trim();
  const page = await newPage(t, { offline: true, viewport: { width: 820, height: 900 } });
  await page.goto(pathToFileURL(`${folder}/index.html`).href);
  await openStaff(page, `${pin}0`);
  await sees(page, 'That is not the PIN.');
  await accessible(page, 'pin');
  await press(page, 'Back to the survey');
  await openStaff(page, pin);
  await page.getByLabel('Device name').fill('Van 2');
  await press(page, 'Start a new interview');
  await press(page, 'Next');
  await finishShort(page);
  await sees(page, 'have been saved');

  await page.reload();
  await openStaff(page, pin);
  await sees(page, 'Not tried');
  const file = await savedFile(page, 'Export to a file');
  await accessible(page, 'staff');
  await study.command('import', file);
  assert.deepEqual(
    (await study.exported()).map((row) => [row.device, row.tea]),
    [['Van 2', '3']],
  );
  page.on('dialog', (dialog) => dialog.accept());
  await press(page, 'Delete exported records');
  await eventually(async () => !(await shelved(page)).length);
});

test('the kiosk of a closed study turns people away', async (t) => {
  const site = await host(t, {
    '/': await new Study(shortSurvey()).site(),
    '/api/status': () => [200, { closed: true }],
  });
  await sees(await visit(t, `${site.origin}/kiosk.html`), 'This survey is closed');
});
