// Grids, rankings, long lists, rotation, piping, pictures, moving on at a tap, and quotas.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { accessible, choose, keptRecord, newPage, press, questionId, sees, visit } from './support/browser.js';
import { host } from './support/host.js';
import { ROOT, Study } from './support/study.js';

const PLATE = `<svg xmlns="http://www.w3.org/2000/svg" width="480" height="200">
<rect width="480" height="200" fill="#e8e2d4"/><circle cx="240" cy="100" r="80" fill="#fff"/></svg>`;

function kindsStudy(edit = (toml) => toml) {
  const study = new Study(edit(readFileSync(new URL('studies/kinds.toml', import.meta.url), 'utf8')));
  mkdirSync(join(study.folder, 'images'));
  study.write('images/plate.svg', PLATE);
  return study;
}

const tick = (scope, label) => scope.getByLabel(label, { exact: true }).check();
const row = (page, name) => page.getByRole('radiogroup', { name });
const shownOptions = (page) => page.locator('.option:visible').allTextContents();
const byQuestion = ({ log }) => Object.fromEntries(log.map((entry) => [entry.question, entry]));

/** Answers everything, and calls `look` at each screen. */
async function answerAll(page, look = () => {}) {
  await page.getByRole('img', { name: 'An empty plate' }).evaluate((image) => image.decode());
  assert.equal(await page.getByRole('button', { name: 'Skip' }).count(), 0);
  await look('info');
  await press(page, 'Next');
  await tick(page, 'Prefer not to say');
  await tick(page, 'Something else');
  await page.getByLabel('Please say').fill('Georgian');
  const order = await shownOptions(page);
  await look('other');
  await press(page, 'Next');

  await page.getByLabel('How many times did you eat Georgian food?').last().fill('3');
  for (const label of ['Someone else', 'Nobody', 'Friends', 'Family']) await tick(page, label);
  await look('same-screen');
  await press(page, 'Next');

  await tick(row(page, 'costs too much'), 'Agree');
  await tick(row(page, 'Staff are kind'), 'Unsure');
  await press(page, 'Next');
  await sees(page, 'Give an answer, or choose Skip.');
  await look('grid');
  await press(page, 'Skip');

  await sees(page, 'when you eat with Family and Friends?');
  for (const label of ['Price', 'Speed', 'Price', 'Taste']) await page.getByLabel(label).click();
  await press(page, 'Next');
  await sees(page, 'Give every option a place.');
  await page.getByLabel('Taste: place 2 of 3').waitFor();
  await look('ranking');
  await page.getByLabel('Price').click();
  await press(page, 'Next');

  await sees(page, 'Where were you born?');
  await look('long-list');
  await page.getByRole('searchbox').fill('cote');
  assert.deepEqual(await shownOptions(page), ['Côte d’Ivoire', 'Elsewhere']);
  await look('searched');
  await choose(page, 'Côte d’Ivoire');
  return order;
}

for (const width of [320, 1000]) {
  test(`every kind is accessible at ${width} px, and its answer is recorded`, async (t) => {
    const study = kindsStudy();
    const page = await visit(t, (await study.serve(t)).url, { viewport: { width, height: 700 } });
    const order = await answerAll(page, async (screen) => {
      await accessible(page, `${screen}-${width}`);
      if (screen !== 'grid') return;
      const top = async (label) =>
        (await row(page, 'costs too much').getByLabel(label, { exact: true }).boundingBox()).y;
      assert.equal((await top('Disagree')) === (await top('Unsure')), width > 320);
    });
    await sees(page, 'have been saved');
    const { cuisine, times, company, dear, loud, kind, matters, country } = byQuestion(await keptRecord(page));
    const labels = ['Indian', 'Italian', 'Mexican', 'Thai', 'Something else'];
    assert.deepEqual(order, [...cuisine.order.map((code) => labels[code - 1]), 'Unsure', 'Prefer not to say']);
    assert.deepEqual([cuisine.order[4], cuisine.answer, cuisine.other], [5, 5, 'Georgian']);
    assert.deepEqual([times.answer, company.answer, company.other, times.page], [3, [1, 2], undefined, company.page]);
    assert.deepEqual([dear.answer, loud.status, kind.status, kind.opt_out], [4, 'skipped', 'dont_know', 0]);
    assert.deepEqual([matters.answer, country.answer], [[3, 2, 1], 8]);
  });
}

test('the keyboard alone answers every kind, and Back shows each answer again', async (t) => {
  const page = await visit(t, (await kindsStudy().serve(t)).url);
  const keysAt = async (heading, keys) => {
    await page.locator('h1:focus', { hasText: heading }).waitFor();
    for (const key of keys.split(' ')) await page.keyboard.press(key);
  };
  await page.locator('h1').focus();
  await keysAt('About your meals', 'Tab Tab Enter');
  await keysAt('Which food', 'Tab ArrowDown ArrowDown ArrowDown ArrowDown Tab o k Enter');
  await keysAt('eat ok food', 'Tab 2 Tab Space Enter');
  await keysAt('How far', 'Tab Space Tab ArrowDown Tab ArrowDown ArrowDown Enter');
  await page.getByLabel('Price').waitFor();
  await keysAt('What matters', 'Tab Tab Space Tab Space Shift+Tab Shift+Tab Space Enter');
  await page.getByRole('searchbox').waitFor();
  for (let count = 0; count < 4; count++) await press(page, 'Back');
  assert.equal(await page.getByLabel('Please say').inputValue(), 'ok');
  for (let count = 0; count < 4; count++) await press(page, 'Next');
  await keysAt('Where were', 'Tab p e r Enter Space Enter');
  assert.deepEqual(
    (await keptRecord(page)).log.slice(1).map((entry) => entry.answer),
    [5, 2, [1], 1, 2, 3, [2, 3, 1], 19],
  );
});

test('the single file and an offline kiosk have every control, and the picture', async (t) => {
  const study = kindsStudy();
  const site = await host(t, { '/': await study.site() });
  const kiosk = await visit(t, `${site.origin}/kiosk.html`);
  await kiosk.waitForFunction(() => navigator.serviceWorker.controller);
  site.down = true;
  await kiosk.reload();
  const file = await newPage(t, { offline: true });
  await file.goto(pathToFileURL(`${await kindsStudy().site('--single-file')}/index.html`).href);
  for (const page of [kiosk, file]) {
    await press(page, 'Next');
    await answerAll(page);
    await sees(page, 'have been saved');
  }
});

test('every kind works beside Prototype.js, which Qualtrics’s classic layout loads', async (t) => {
  const { url } = await kindsStudy().serve(t);
  const tags = `<script src="prototype.js"></script><script type="module" src="${url}askfew.js"></script>`;
  const site = await host(t, {
    '/': join(ROOT, 'node_modules/prototype-js-core'),
    '/page.html': `<!doctype html>${tags}<askfew-survey></askfew-survey>`,
  });
  const page = await visit(t, `${site.origin}/page.html`);
  await answerAll(page);
  await sees(page, 'have been saved');
});

test('rows of a bank’s grid that are drawn together share its heading', async (t) => {
  const rows = ['Buses', 'Trams', 'Trains'].map((text) => `{ id = "${text.toLowerCase()}", text = "${text}" }`);
  const study = new Study(`[adaptive]\nlength = 0\nchecks = 3\npage_size = 3
[[question]]\nid = "g"\ntext = "Do you use these?"\ntype = "grid"\nlabels = ["No", "Yes"]\nrows = [${rows}]`);
  const page = await visit(t, (await study.serve(t)).url);
  await tick(row(page, 'Trams'), 'Yes');
  assert.deepEqual(await page.locator('h1').allTextContents(), ['Do you use these?']);
  await press(page, 'Skip');
  assert.equal(byQuestion(await keptRecord(page)).trams.answer, 2);
});

test('with auto_advance a tap moves on, but keys and "Other" do not', async (t) => {
  const other = '[[before]]\nid = "pet"\ntext = "Pet?"\nlabels = ["Cat", "Dog", "Other"]\nother = [3]';
  const page = await newPage(t);
  await page.clock.install();
  await page.goto((await new Study(`auto_advance = true\n${other}\n${other.replace('pet', 'next')}`).serve(t)).url);
  await page.getByLabel('Cat').focus();
  for (const key of ['Space', 'ArrowDown']) await page.keyboard.press(key);
  await page.clock.runFor(2000);
  await page.getByText('Other', { exact: true }).click();
  await page.clock.runFor(2000);
  assert.equal(await questionId(page), 'pet');
  await page.getByText('Dog').click();
  await sees(page, 'Question 2 of 2');
  await press(page, 'Back');
  await page.getByLabel('Dog').click();
  await sees(page, 'Question 2 of 2');
});

test('a full quota has its own ending and redirect, and holds nobody up without the collector', async (t) => {
  const panel = await host(t, { '/full.html': 'Full' });
  const study = new Study(`[over_quota]\ntext = "Enough cat owners."\nredirect = "${panel.origin}/full.html"
[[quota]]\nid = "cats"\nlimit = 1\nwhen = { question = "pet", is = [1] }
[[before]]\nid = "pet"\ntext = "Pet?"\nlabels = ["Cat", "Dog"]
[[after]]\nid = "last"\ntext = "Happy?"\nlabels = ["No", "Yes"]`);
  const { url } = await study.serve(t);
  const respondent = async (pet) => {
    const page = await newPage(t);
    const [status] = await Promise.all([page.waitForResponse('**/api/status'), page.goto(url)]);
    await status.finished();
    await choose(page, pet);
    return page;
  };
  const first = await respondent('Cat');
  await choose(first, 'Yes');
  await sees(first, 'have been saved');
  await sees(await respondent('Dog'), 'Happy?');
  await (await respondent('Cat')).waitForURL(`${panel.origin}/full.html`);

  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  await choose(page, 'Cat');
  await sees(page, 'Happy?');
});
