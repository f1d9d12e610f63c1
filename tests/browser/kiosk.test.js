import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { accessible, choose, finishShort, newPage, press, sees, shelved, type, visit } from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { CHROMIUM } from './support/programs.js';
import { Study, fullSurvey, scratchFolder, shortSurvey } from './support/study.js';

const offlineReady = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

async function openStaff(page, pin) {
  await press(page, 'Staff');
  await page.getByLabel('PIN').fill(pin);
  await press(page, 'Open');
}

/** A browser of its own on a lasting profile, which `kill` ends as a power cut would. */
async function tablet(t, profile) {
  const flags = [
    '--headless',
    '--no-sandbox',
    '--disable-background-networking',
    '--disable-dev-shm-usage',
    '--remote-debugging-port=0',
    `--user-data-dir=${profile}`,
  ];
  const child = spawn(CHROMIUM, [...flags, 'about:blank'], { detached: true });
  const exited = once(child, 'exit');
  const kill = () => (child.signalCode || process.kill(-child.pid, 'SIGKILL'), exited);
  t.after(kill);
  for await (const line of createInterface(child.stderr)) {
    const address = /ws:\/\/\S+/.exec(line)?.[0];
    if (!address) continue;
    child.stderr.resume();
    return { page: await (await chromium.connectOverCDP(address)).contexts()[0].newPage(), kill };
  }
  throw new Error('Chromium did not start.');
}

/** Runs in the page. Each respondent types their number, and leaves once told that it is saved. */
async function queueOfRespondents([first, last]) {
  const root = () => document.querySelector('main > div').shadowRoot;
  const find = async (selector) => {
    while (!root()?.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 2));
    return root().querySelector(selector);
  };
  for (let number = first; number <= last; number++) {
    (await find('.prose + .actions .next')).click();
    (await find('.number')).value = number;
    for (let question = 0; question < 3; question++) {
      root().querySelector('.next').click();
      root().querySelector('[type=radio]').click();
    }
    root().querySelector('.next').click();
    await find('[data-state=sent]');
    // The closing screen's time passes.
    const { now } = Date;
    Date.now = () => now() + 60_000;
    document.dispatchEvent(new Event('visibilitychange'));
    Date.now = now;
  }
}

test('200 interviews offline, a killed browser and a flaky network: each arrives exactly once', async (t) => {
  const study = new Study(shortSurvey('[[before]]\nid = "ticket"\ntext = "Your ticket?"\ntype = "number"'));
  const collector = await study.serve(t);
  let requests = 0;
  const flaky = async ({ body }) => {
    const fault = ++requests % 12;
    if (fault === 1) return undefined;
    if (fault === 5) return [503];
    const reply = await fetch(`${collector.url}api/interviews`, { method: 'POST', body });
    return fault === 9 ? [502] : [reply.status, await reply.text()];
  };
  const site = await host(t, { '/s/': await study.site(), '/s/api/interviews': flaky });
  const [address, profile] = [`${site.origin}/s/kiosk.html?device=lobby`, scratchFolder()];

  const before = await tablet(t, profile);
  await before.page.goto(address);
  await offlineReady(before.page);
  site.down = true;
  await before.page.evaluate(queueOfRespondents, [1, 100]);
  await press(before.page, 'Next');
  await type(before.page, '999');
  await eventually(async () => (await shelved(before.page)).length === 101);
  await before.kill();

  const { page } = await tablet(t, profile);
  await page.goto(address);
  await page.evaluate(queueOfRespondents, [101, 200]);
  assert.equal(requests, 0);
  site.down = false;
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await eventually(async () => {
    // Staff would press "Send now" rather than wait out the backoff.
    await page.evaluate(() => dispatchEvent(new Event('online')));
    return !(await shelved(page)).length;
  });
  const rows = await study.exported();
  assert.deepEqual(
    rows.map((row) => Number(row.ticket)).sort((a, b) => a - b),
    [...Array.from({ length: 200 }, (_, place) => place + 1), 999],
  );
  assert.ok(rows.every((row) => row.device === 'lobby'));
  assert.equal((await collector.admin('progress')).finished, 200);
});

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
  study.edit('"Short"', '"Second edition"');
  await study.site();
  await page.evaluate(async () => {
    const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener('controllerchange', resolve));
    const registration = await navigator.serviceWorker.ready;
    const asking = setInterval(() => registration.update(), 500);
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

test('Chromium finds the kiosk installable', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const { page } = await tablet(t, scratchFolder());
  await page.goto(`${url}kiosk.html`);
  await offlineReady(page);
  const devtools = await page.context().newCDPSession(page);
  assert.deepEqual((await devtools.send('Page.getAppManifest')).errors, []);
  assert.deepEqual((await devtools.send('Page.getInstallabilityErrors')).installabilityErrors, []);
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
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export to a file')]);
  await accessible(page, 'staff');
  await study.command('import', await download.path());
  assert.deepEqual(
    (await study.exported()).map((row) => [row.device, row.tea]),
    [['Van 2', '3']],
  );
  page.on('dialog', (dialog) => dialog.accept());
  await press(page, 'Delete exported records');
  await eventually(async () => !(await shelved(page)).length);
});
