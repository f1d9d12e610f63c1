// Kiosks in a Chromium of their own, which can be killed.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { offlineReady, press, shelved, type } from '../support/browser.js';
import { eventually, host } from '../support/host.js';
import { CHROMIUM } from '../support/programs.js';
import { Study, scratchFolder, shortSurvey } from '../support/study.js';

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

test('Chromium finds the kiosk installable, with the parameters of its address', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const { page } = await tablet(t, scratchFolder());
  for (const address of [`${url}kiosk.html`, `${url}kiosk.html?site=north&lang=es`]) {
    await page.goto(address);
    await offlineReady(page);
    await page.locator('link[rel=manifest]').waitFor({ state: 'attached' });
    const devtools = await page.context().newCDPSession(page);
    const { errors, manifest } = await devtools.send('Page.getAppManifest');
    assert.deepEqual([errors, manifest.startUrl], [[], address]);
    assert.deepEqual((await devtools.send('Page.getInstallabilityErrors')).installabilityErrors, []);
  }
});
