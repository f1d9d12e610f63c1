// The respondent's side of crowd questions.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { accessible, choose, keptRecord, press, sees, type, visit } from './support/browser.js';
import { eventually, host } from './support/host.js';
import { Study } from './support/study.js';

const crowdStudy = (seconds) =>
  new Study(`title = "Issues"
[crowd]
text = "How much does this matter?"
labels = ["Little", "Some", "Much"]
ratings = 2
seeds = ["Parks", "Buses", "Rents", "<i>Potholes</i>"]
fixed = ["Schools"]
wait_seconds = ${seconds}
pipeline = { embeddings = "none", toxicity = "none" }
[[crowd.open]]
id = "issue"
text = "What matters most?"
`);

const open = (t, url) => visit(t, url, { viewport: { width: 390, height: 740 } });

async function rate(page, count) {
  for (let done = 0; done < count; done++) await choose(page, 'Much');
  return (await keptRecord(page)).log;
}

test('with the collector: an open answer, its own rating, then drawn and fixed items', async (t) => {
  const { url } = await crowdStudy(30).serve(t);
  const page = await open(t, url);
  await type(page, 'Street lighting');
  await page.locator('.item', { hasText: /street lighting/i }).waitFor();
  await accessible(page, 'crowd');
  await choose(page, 'Some');
  const item = await page.locator('.item').textContent();
  await page.reload();
  assert.equal(await page.locator('.item').textContent(), item);
  const [asked, own, ...drawn] = await rate(page, 3);
  await sees(page, 'have been saved');
  assert.deepEqual(
    [asked.via, asked.answer, own.via, own.question, own.answer],
    ['fixed', 'Street lighting', 'own', 'issue', 2],
  );
  const { items } = await (await fetch(`${url}api/crowd`)).json();
  assert.ok(
    drawn.every(
      (entry) => entry.via === 'crowd' && items.some(({ id, text }) => id === entry.question && text === entry.text),
    ),
  );
  assert.deepEqual(drawn.map((entry) => entry.probability.toFixed(1)).sort(), ['0.5', '0.5', '1.0']);
});

test('an item that is retired while someone types is not drawn for them', async (t) => {
  const { url, token } = await crowdStudy(30).serve(t);
  const page = await open(t, url);
  await page.getByRole('textbox').waitFor();
  await page.waitForLoadState('networkidle');
  const body = JSON.stringify(['Parks', 'Buses', 'Rents'].map((item) => ({ action: 'retire', item })));
  await fetch(`${url}api/admin/crowd/decisions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body,
  });
  await type(page, 'no idea');
  const [, ...drawn] = await rate(page, 2);
  assert.deepEqual(drawn.map((entry) => entry.text).sort(), ['<i>Potholes</i>', 'Schools']);
});

test('a slow pipeline is waited for, and rejected text gets no own rating', async (t) => {
  let reply = [202, {}];
  const site = await host(t, { '/': await crowdStudy(60).site(), '/api/crowd/text': () => reply });
  const page = await open(t, site.origin);
  await type(page, 'asdf');
  await sees(page, 'One moment');
  await accessible(page, 'working');
  reply = [200, { text: null }];
  assert.deepEqual(
    (await rate(page, 3)).map((entry) => entry.via),
    ['fixed', 'crowd', 'crowd', 'crowd'],
  );
});

test('a pipeline that hangs leaves respondents to rate their own words, with the site’s snapshot', async (t) => {
  const site = await host(t, { '/': await crowdStudy(0.5).site(), '/api/crowd/text': () => new Promise(() => {}) });
  const page = await open(t, site.origin);
  await type(page, '<b>my own</b> words');
  await sees(page, '<b>my own</b> words');
  assert.deepEqual(
    (await rate(page, 4)).map((entry) => entry.via),
    ['fixed', 'own', 'crowd', 'crowd', 'crowd'],
  );
});

test('a kiosk with no network draws from the last snapshot', async (t) => {
  const site = await host(t, { '/': await crowdStudy(5).site() });
  const page = await open(t, `${site.origin}/kiosk.html`);
  await eventually(() =>
    page.evaluate(() => navigator.serviceWorker.controller && Object.values(localStorage).join().includes('Parks')),
  );
  site.down = true;
  await page.reload();
  await press(page, 'Next');
  await press(page, 'Skip');
  assert.deepEqual(
    (await rate(page, 3)).map((entry) => entry.via),
    ['fixed', 'crowd', 'crowd', 'crowd'],
  );
});

test('one who loses the network before the crowd block still gets its items', async (t) => {
  const first = '[[before]]\nid = "local"\ntext = "Do you live here?"\nlabels = ["No", "Yes"]';
  const site = await host(t, { '/': await new Study(`${crowdStudy(1).read('survey.toml')}${first}`).site() });
  const page = await open(t, site.origin);
  await eventually(() => page.evaluate(() => Object.values(localStorage).join().includes('Parks')));
  site.down = true;
  await choose(page, 'Yes');
  await type(page, 'Street lighting');
  assert.equal((await rate(page, 4)).filter((entry) => entry.via === 'crowd').length, 3);
});
