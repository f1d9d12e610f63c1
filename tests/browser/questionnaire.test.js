import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  accessible,
  choose,
  finishShort,
  keptRecord,
  newPage,
  press,
  questionId,
  sees,
  type,
  visit,
} from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { Study, fullSurvey, shortSurvey } from './support/study.js';

const PHONE = { viewport: { width: 360, height: 740 } };

async function pastConsent(page) {
  await press(page, 'Next');
  await choose(page, 'I agree to take part');
}

test('every screen is accessible on a phone, and every kind of answer reaches the export', async (t) => {
  const study = new Study(fullSurvey());
  const page = await visit(t, `${(await study.serve(t)).url}?PROLIFIC_PID=p1&email=secret`, PHONE);
  await sees(page, '<b>Nothing</b> here is markup');
  await accessible(page, 'welcome');
  await press(page, 'Next');
  await press(page, 'Next');
  await sees(page, 'Please answer this question.');
  assert.equal(await page.getByRole('link').getAttribute('href'), 'https://example.org/privacy');
  await accessible(page, 'consent');
  await choose(page, 'I agree to take part');

  assert.equal(await page.getByRole('button', { name: 'Skip' }).count(), 0);
  for (const [typed, fault] of [
    ['', 'Please answer'],
    ['old', 'Enter a number.'],
    ['130', 'Enter 120 or less.'],
    ['30,5', 'whole number'],
  ]) {
    await type(page, typed);
    await sees(page, fault);
  }
  await accessible(page, 'number');
  await type(page, ' ٣٤ ');

  for (const label of ['Car', 'Don’t know', 'Bus', 'Bicycle']) await page.getByLabel(label).check();
  await accessible(page, 'multiple');
  await press(page, 'Next');
  await press(page, 'Next');
  await sees(page, 'Give an answer, or choose Skip.');
  await accessible(page, 'slider-untouched');
  await page.getByRole('slider').fill('70');
  await accessible(page, 'slider');
  await press(page, 'Next');
  await page.getByLabel('7', { exact: true }).check();
  await accessible(page, 'scale');
  await choose(page, 'Don’t know');
  await accessible(page, 'single');
  await press(page, 'Skip');
  await accessible(page, 'text');
  await type(page, 'Fewer "potholes", 🚲\nplease');
  await sees(page, 'Your answers have been saved.');
  await accessible(page, 'closing');

  const [row, ...others] = await study.exported();
  assert.deepEqual(others, []);
  assert.deepEqual(
    [row.age, row.safety, row.attention, row.comment, row.PROLIFIC_PID],
    ['34', '70', '', 'Fewer "potholes", 🚲\nplease', 'p1'],
  );
  assert.doesNotMatch(JSON.stringify(row), /secret/);
  const long = await study.exported('--long');
  const of = (id) => Object.values(long.find((one) => one.question === id));
  assert.ok(of('modes').includes('1;2') && of('happy').includes('dont_know') && of('attention').includes('skipped'));
});

test('the keyboard alone finishes, arrow keys never advance, and focus lands on each question', async (t) => {
  const page = await visit(t, (await new Study(fullSurvey()).serve(t)).url);
  await sees(page, 'two minutes');
  const keys = async (list) => {
    for (const key of list.split(' ')) await page.keyboard.press(key);
  };
  const focused = () => page.locator('h1:focus').textContent();
  await keys('Tab Tab Enter Tab Tab Space Enter');
  assert.equal(await focused(), 'How old are you?');
  await keys('Tab 4 0 Enter Tab Tab Space Enter Tab ArrowRight Tab Enter');
  assert.equal(await focused(), 'How happy are you with your commute?');
  await keys('Tab ArrowDown ArrowDown ArrowDown');
  await page.getByRole('radiogroup', { name: 'How happy are you with your commute?' }).waitFor();
  await keys('Enter Tab ArrowDown Enter Tab o k Tab Enter');
  assert.deepEqual(
    (await keptRecord(page)).log.map((entry) => entry.answer),
    [40, [2], 51, 3, 2, 'ok'],
  );
});

test('nothing is stored or sent without consent, and a screen-out ends the interview', async (t) => {
  const inbox = await endpoint(t);
  const site = await host(t, { '/': await new Study(`${fullSurvey()}\n${inbox.toml}`).site() });
  const page = await visit(t, site.origin, PHONE);
  await press(page, 'Next');
  await choose(page, 'I do not agree');
  await sees(page, 'Nothing has been stored or sent.');
  await accessible(page, 'declined');
  assert.equal(
    await page.evaluate(
      async () =>
        localStorage.length + sessionStorage.length + document.cookie.length + (await indexedDB.databases()).length,
    ),
    0,
  );

  await page.reload();
  assert.deepEqual(inbox.posts, []);
  await pastConsent(page);
  await type(page, '17');
  await sees(page, 'Your answers have been saved.');
  await sees(page, 'We have no more questions for you.');
  await accessible(page, 'screened-out');
  assert.deepEqual(
    inbox.posts.map((record) => [record.finished, record.screened_out, record.log.length]),
    [[true, true, 1]],
  );
});

test('Back restores the answer, drops a branch that no longer applies, and stops at the first check', async (t) => {
  const page = await visit(t, (await new Study(fullSurvey()).serve(t)).url);
  await pastConsent(page);
  await type(page, '40');
  await choose(page, 'Bicycle');
  assert.equal(await questionId(page), 'safety');
  await press(page, 'Back');
  assert.ok(await page.getByLabel('Bicycle').isChecked());
  await page.getByLabel('Bicycle').uncheck();
  await choose(page, 'Car');
  assert.equal(await questionId(page), 'happy');
  assert.equal(await page.getByRole('button', { name: 'Back' }).count(), 0);
  await choose(page, '10');
  await choose(page, 'Green');
  await press(page, 'Next');
  const { log } = await keptRecord(page);
  assert.deepEqual(
    log.map((entry) => [entry.question, entry.answer]),
    [
      ['age', 40],
      ['modes', [3]],
      ['happy', 10],
      ['attention', 2],
      ['comment', undefined],
    ],
  );
});

test('Arabic turns the page and its scales round, and changing language keeps the answer', async (t) => {
  const page = await visit(t, (await new Study(fullSurvey()).serve(t)).url, {
    locale: 'ar-EG',
    viewport: { width: 900, height: 700 },
  });
  await press(page, 'التالي');
  await choose(page, 'أوافق على المشاركة');
  assert.deepEqual(await page.evaluate(() => [document.documentElement.lang, document.dir]), ['ar', 'rtl']);
  await type(page, '40');
  await page.getByLabel('الدراجة').check();
  await accessible(page, 'arabic-multiple');
  await press(page, 'التالي');
  await page.getByRole('slider').fill('20');
  await accessible(page, 'arabic-slider');
  await press(page, 'التالي');
  const left = async (label) => (await page.getByLabel(label, { exact: true }).boundingBox()).x;
  await page.getByLabel('3', { exact: true }).check();
  assert.ok((await left('0')) > (await left('10')));
  await accessible(page, 'arabic-scale');
  await page.getByRole('combobox').selectOption('en');
  await sees(page, 'How happy');
  assert.ok((await left('0')) < (await left('10')));
  assert.ok(await page.getByLabel('3', { exact: true }).isChecked());
});

test('a reload resumes at the same question, even after a new version is published', async (t) => {
  const inbox = await endpoint(t);
  const study = new Study(shortSurvey(inbox.toml));
  const site = await host(t, { '/deep/path/': await study.site() });
  const page = await newPage(t);
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${site.origin}/deep/path/`);
  await choose(page, 'No');
  const waiting = await questionId(page);
  study.edit(/Do you like/g, 'Do you enjoy');
  await study.site();
  await page.reload();
  await sees(page, `Do you like ${waiting}?`);
  await sees(page, 'Question 2 of 3');
  await choose(page, 'No');
  await choose(page, 'No');
  await sees(page, 'have been saved');
  await page.reload();
  await sees(page, 'Thank you');
  assert.equal(new Set(inbox.posts.map((record) => record.id)).size, 1);
  assert.deepEqual(origins, new Set([site.origin, inbox.origin]));
  await page.goto(`${site.origin}/deep/path/?again`);
  await sees(page, 'Do you enjoy');
});

test('two tabs never give one revision two contents', async (t) => {
  const inbox = await endpoint(t);
  const site = await host(t, { '/': await new Study(shortSurvey(inbox.toml)).site() });
  const first = await visit(t, site.origin);
  await choose(first, 'No');
  const second = await first.context().newPage();
  await second.goto(site.origin);
  await choose(second, 'Yes');
  await eventually(() =>
    first.evaluate(() => Object.values(localStorage).some((saved) => saved.includes('"answer":3'))),
  );
  await choose(first, 'A little');
  await sees(first, 'Question 3 of 3');
  await choose(first, 'No');
  await sees(first, 'have been saved');
  assert.deepEqual(
    inbox.posts.find((record) => record.finished).log.map((entry) => entry.answer),
    [1, 3, 1],
  );
});

test('the demo ends with its guesses, which the respondent can check, and the export predicts the rest', async (t) => {
  const study = await Study.example();
  const page = await visit(t, (await study.serve(t)).url, { viewport: { width: 1100, height: 760 } });
  await press(page, 'Next');
  const asked = [];
  while (asked.length < 10) {
    asked.push(await questionId(page));
    await page.getByLabel('Agree', { exact: true }).check();
    if (asked.length === 3) await accessible(page, 'demo');
    await press(page, 'Next');
  }
  await press(page, 'Skip');
  for (const place of [12, 13]) {
    await sees(page, `Question ${place} of 13`);
    await page.getByRole('radio').first().check();
    await press(page, 'Next');
  }
  await sees(page, 'have been saved');
  assert.equal(await page.locator('details').count(), 20);
  await page.locator('summary').first().click();
  await page.getByLabel('Agree', { exact: true }).first().check();
  await sees(page, /We gave that answer a \d+% chance/);
  await accessible(page, 'predictions');

  const [row] = await study.exported();
  const bank = [...study.read('survey.toml').matchAll(/\[\[question]]\nid = "(\w+)"/g)].map((found) => found[1]);
  assert.deepEqual(bank.filter((id) => Number(row[id]) === 4).sort(), asked.sort());
  assert.ok(bank.every((id) => Number(row[id]) >= 1 && Number(row[id]) <= 5));
});

test('a page of several questions, in the study’s own theme', async (t) => {
  const study = new Study(shortSurvey().replace('checks = 2', 'checks = 2\npage_size = 3'));
  study.write('theme.css', ':root { --askfew-radius: 2px } ::part(heading) { font-style: italic }');
  const page = await visit(t, `${(await study.serve(t)).url}?preview`);
  await page.getByLabel('Yes').first().check();
  await press(page, 'Next');
  assert.equal(await page.getByText('Give an answer').count(), 2);
  const style = (selector, name) =>
    page
      .locator(selector)
      .first()
      .evaluate((node, name) => getComputedStyle(node)[name], name);
  assert.deepEqual([await style('.next', 'borderRadius'), await style('h1', 'fontStyle')], ['2px', 'italic']);
  await accessible(page, 'several');
  await press(page, 'Skip');
  await sees(page, 'have been saved');
  assert.deepEqual([(await study.exported()).length, (await study.exported('--previews')).length], [0, 1]);
});

test('a survey that fails to load says so, and can try again', async (t) => {
  const site = await host(t, {
    '/': await new Study(shortSurvey('[endpoint]\nkind = "none"')).site(),
    '/survey.json': () => [503],
  });
  const page = await visit(t, site.origin, PHONE);
  await sees(page, 'could not be loaded');
  await accessible(page, 'failure');
  delete site.routes['/survey.json'];
  await press(page, 'Try again');
  await finishShort(page);
  await sees(page, 'Thank you');
});

test('a tap on the handle of a slider chooses its middle', async (t) => {
  const study = new Study('[[before]]\nid = "warmth"\ntext = "How warm?"\ntype = "slider"\nmin = 0\nmax = 10');
  const page = await visit(t, (await study.serve(t)).url, PHONE);
  // Chromium sends only pointer and touch events for a finger on the handle.
  await page.getByRole('slider').dispatchEvent('pointerup');
  assert.equal(await page.getByRole('slider').getAttribute('aria-valuetext'), '5');
});
