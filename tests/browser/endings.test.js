// What the page, other tabs and a host are told at the end, and who is let in.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { accessible, choose, finishShort, newPage, press, savedFile, sees, type, visit } from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { Study, embeddingExample, shortSurvey } from './support/study.js';

const CODE = '[closing]\ntext = "Your code is 4471."';

async function published(t, answer, settings = CODE) {
  const inbox = await endpoint(t, answer);
  const study = new Study(shortSurvey(`${settings}\n${inbox.toml}`));
  return { inbox, study, site: await host(t, { '/': await study.site() }) };
}

async function claimsNothing(page) {
  await sees(page, 'have not been sent yet');
  assert.doesNotMatch(await page.locator('.screen').textContent(), /Thank you|4471|saved/);
  assert.equal(await page.locator('.delivered').count(), 0);
}

const setClosed = (collector, closed) => collector.admin('closed', { method: 'PUT', body: String(closed) });

test('an endpoint that hangs earns no thanks, and the download is offered', async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { site } = await published(t, () => released);
  const page = await visit(t, site.origin);
  await finishShort(page);
  await claimsNothing(page);
  await accessible(page, 'undelivered');
  assert.equal(JSON.parse(readFileSync(await savedFile(page, 'Download my answers'))).finished, true);
  await sees(page, '4471');
  release([200, {}]);
  await sees(page, 'have been saved');
  await accessible(page, 'delivered');
});

test('a tab left behind gives the same account as the one that finished', async (t) => {
  let status = 503;
  const { site } = await published(t, () => [status]);
  const behind = await visit(t, site.origin);
  await choose(behind, 'No');
  const ahead = await behind.context().newPage();
  await ahead.goto(site.origin);
  await choose(ahead, 'Yes');
  await choose(ahead, 'Yes');
  await behind.waitForFunction(() => Object.values(localStorage).join().includes('"finished":true'));
  await choose(behind, 'No');
  await claimsNothing(behind);
  status = 200;
  for (const tab of [behind, ahead]) await sees(tab, 'have been saved');
});

test('an interview goes on when storage is cleared in the middle', async (t) => {
  const { inbox, site } = await published(t);
  const page = await visit(t, site.origin);
  await choose(page, 'No');
  await page.evaluate(() => (localStorage.clear(), indexedDB.deleteDatabase('askfew'), undefined));
  await choose(page, 'A little');
  await choose(page, 'Yes');
  await sees(page, 'have been saved');
  assert.deepEqual(
    inbox.posts.at(-1).log.map((entry) => entry.answer),
    [1, 2, 3],
  );
});

test('what was saved is still saved after a reload, and its answers have left lasting storage', async (t) => {
  const { inbox, site } = await published(t);
  const page = await visit(t, site.origin);
  await finishShort(page);
  await sees(page, 'have been saved');
  inbox.down = true;
  await page.reload();
  await sees(page, 'have been saved');
  assert.doesNotMatch(await page.evaluate(() => Object.values(localStorage).join()), /answer/);
});

test('a write that failed is made again', async (t) => {
  const { site } = await published(t, () => [503]);
  const page = await visit(t, site.origin);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value) {
      if (!window.hasRoom) throw new DOMException('Full', 'QuotaExceededError');
      window.written = value.record.finished;
      return put.call(this, value);
    };
  });
  await finishShort(page);
  await sees(page, 'have not been sent yet');
  await page.evaluate(() => (window.hasRoom = true));
  await page.waitForFunction(() => window.written);
});

test('switching tabs spends none of DataPipe’s uploads', async (t) => {
  const inbox = await endpoint(t, () => [201, { message: 'Success' }]);
  const study = new Study(shortSurvey(`[endpoint]\nkind = "datapipe"\nexperiment = "abc"\nurl = "${inbox.url}"`));
  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  for (let count = 0; count < 3; count++) {
    await page.evaluate(() => {
      Object.defineProperty(document, 'hidden', { value: true, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    });
    await choose(page, 'Yes');
  }
  await sees(page, 'have been saved');
  assert.equal(inbox.posts.length, 1);
});

test('a frame with no endpoint keeps its host until the respondent goes on, and a reload shows its ending', async (t) => {
  const panel = await host(t, { '/done.html': 'Paid' });
  const study = new Study(shortSurvey(`[endpoint]\nkind = "none"\n[closing]\nredirect = "${panel.origin}/done.html"`));
  const site = await host(t, { '/': await study.site() });
  const parent = await host(t, { '/page.html': embeddingExample('iframe.html', `${site.origin}/`) });
  const page = await newPage(t);
  await page.addInitScript(() => addEventListener('message', ({ data }) => (window.types ??= []).push(data.type)));
  await page.goto(`${parent.origin}/page.html`);
  const frame = page.frameLocator('iframe');
  await finishShort(frame);
  await sees(page, 'Interview ');
  await page.reload();
  await sees(frame, 'Please download your answers');
  await sees(page, 'Interview ');
  assert.ok(!(await page.evaluate(() => window.types)).includes('askfew:delivered'));
  await frame.getByRole('link', { name: 'Next' }).click();
  await page.waitForURL(`${panel.origin}/done.html`);
});

test('reloading the host of a frame that has delivered shows the closing screen', async (t) => {
  const { site } = await published(t);
  const parent = await host(t, { '/page.html': embeddingExample('iframe.html', `${site.origin}/`) });
  const page = await visit(t, `${parent.origin}/page.html`);
  await finishShort(page.frameLocator('iframe'));
  await sees(page.frameLocator('iframe'), 'have been saved');
  await page.reload();
  await sees(page.frameLocator('iframe'), 'have been saved');
});

test('a participant who was screened out gets no second try, and another participant does', async (t) => {
  const age = '[[before]]\nid = "age"\ntext = "Age?"\ntype = "number"\nscreen_out_if = { at_most = 17 }';
  const { inbox, site } = await published(
    t,
    undefined,
    `url_parameters = ["pid", "session"]\nparticipant_id = "pid"\n${age}`,
  );
  const first = await visit(t, `${site.origin}/?pid=p1&session=1`);
  await type(first, '15');
  await sees(first, 'no more questions');
  const page = await first.context().newPage();
  for (const session of [1, 2]) {
    await page.goto(`${site.origin}/?pid=p1&session=${session}`);
    await sees(page, 'no more questions');
  }
  assert.equal(inbox.posts.length, 1);
  await page.goto(`${site.origin}/?pid=p2&session=1`);
  await sees(page, 'Age?');
});

test('a screen-out is also remembered by an id that was typed', async (t) => {
  const questions = `participant_id = "who"\n[[before]]\nid = "who"\ntext = "Your id?"\ntype = "text"
[[before]]\nid = "age"\ntext = "Age?"\ntype = "number"\nscreen_out_if = { at_most = 17 }`;
  const { site } = await published(t, undefined, questions);
  const page = await visit(t, site.origin);
  await type(page, 'p1');
  await type(page, '15');
  await sees(page, 'no more questions');
  for (const [id, text] of Object.entries({ p1: 'no more questions', p2: 'Age?' })) {
    await page.goto(`${site.origin}/?${id}`);
    await type(page, id);
    await sees(page, text);
  }
});

for (const [screen, settings, start] of [
  ['welcome', '[welcome]\ntext = "Hello"', (page) => press(page, 'Next')],
  ['first question', '', (page) => choose(page, 'Yes')],
]) {
  test(`one who waits at the ${screen} until the study closes is turned away, and the host is told`, async (t) => {
    const collector = await new Study(shortSurvey(settings)).serve(t);
    const page = await newPage(t);
    await page.addInitScript(() => addEventListener('askfew:closed', () => (window.told = true)));
    await Promise.all([page.waitForResponse('**/api/status'), page.goto(collector.url)]);
    await setClosed(collector, true);
    await start(page);
    await sees(page, 'This survey is closed');
    assert.ok(await page.evaluate(() => window.told));
  });
}

test('one who has answered may finish after the study closes', async (t) => {
  const collector = await new Study(shortSurvey()).serve(t);
  const page = await newPage(t);
  let asked = 0;
  page.on('response', (response) => response.url().endsWith('/status') && asked++);
  await page.goto(collector.url);
  await choose(page, 'Yes');
  await eventually(() => asked === 2);
  await setClosed(collector, true);
  await page.reload();
  await choose(page, 'Yes');
  await choose(page, 'Yes');
  await sees(page, 'have been saved');
});
