// An answer is kept, and means what the respondent meant.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readNumber, writeNumber } from '../../www/page/controls/numerals.js';
import { choose, keptRecord, press, sees, type, visit } from './support/browser.js';
import { eventually, host } from './support/host.js';
import { Study, fullSurvey } from './support/study.js';

const question = (id, more) => `[[before]]\nid = "${id}"\ntext = "About ${id}?"\n${more}\n`;
const open = async (t, toml, options) => visit(t, (await new Study(toml).serve(t)).url, options);
const answers = async (page) => (await keptRecord(page)).log.map((entry) => entry.answer);

test('looking back erases nothing, here or at the collector', async (t) => {
  const study = new Study([...'abcdefg'].map((id) => question(id, 'labels = ["No", "Yes"]')).join(''));
  const page = await visit(t, (await study.serve(t)).url);
  const given = ['No', 'Yes', 'Yes', 'No', 'Yes', 'No'];
  for (const label of given) await choose(page, label);
  for (let count = 0; count < 5; count++) await press(page, 'Back');
  await page.reload();
  await sees(page, 'About b?');
  const stored = async () => (await study.exported('--long').catch(() => [])).filter((row) => row.answer).length;
  await eventually(async () => (await stored()) === 6);
  await choose(page, 'No');
  for (const label of given.slice(2)) {
    assert.ok(await page.getByLabel(label).isChecked());
    await press(page, 'Next');
  }
  await choose(page, 'Yes');
  assert.deepEqual(await answers(page), [1, 1, 2, 1, 2, 1, 2]);
});

test('what is typed or ticked outlasts a reload and a Back', async (t) => {
  const page = await open(
    t,
    question('pets', 'type = "multiple"\nlabels = ["Cat", "Dog"]') +
      question('pay', 'type = "number"') +
      question('why', 'type = "text"'),
  );
  await page.getByLabel('Dog').check();
  await page.reload();
  await press(page, 'Next');
  for (const text of ['1 200', 'Half a sentence, ']) {
    await page.getByRole('textbox').fill(text);
    await page.reload();
    await press(page, 'Back');
    await press(page, 'Next');
    assert.equal(await page.getByRole('textbox').inputValue(), text);
    await press(page, 'Next');
  }
  assert.deepEqual(await answers(page), [[2], 1200, 'Half a sentence,']);
});

test('a number is read only where its marks leave no doubt', () => {
  for (const [typed, languages, expected] of [
    ['45,000', 'en en-US', 45000],
    ['45.000', 'de de-DE', 45000],
    ['1.125', 'en en-GB', 1.125],
    ['0,125', 'es es-MX', 0.125],
    ['45,5', 'es es-MX', 45.5],
    ['1,234,567', 'es es-MX', 1234567],
    ['1,234.5', 'fr fr', 1234.5],
    ['1.234,5', 'en en', 1234.5],
    ['12,50,000', 'en en-IN', 1250000],
    ['1,2,3', 'en en', NaN],
    ['45,000', 'es es-MX', { whole: '45000', fraction: '45' }],
    ['45,500', 'es es', { whole: '45500', fraction: '45,5' }],
    ['45.000', 'en en', { whole: '45000', fraction: '45' }],
    ['1,125', 'de en-US', { whole: '1125', fraction: '1,1250' }],
  ]) {
    assert.deepEqual(readNumber(typed, languages.split(' ')), expected, `${typed} in ${languages}`);
  }
  for (const number of [1.125, 45000, -2.5]) assert.equal(readNumber(writeNumber(number, 'es'), ['es', 'en']), number);
});

test('a Mexican browser on a Spanish study is asked what 45,000 means', async (t) => {
  const page = await open(t, `languages = ["es"]\n${question('pay', 'type = "number"')}`, { locale: 'es-MX' });
  await type(page, '45,000');
  await sees(page, 'como 45000 o como 45');
  await type(page, '45000');
  assert.deepEqual(await answers(page), [45000]);
});

test('a worded answer beside numbers shows its words, and never its code', async (t) => {
  const numbers = '"1", "2", "3", "4", "5"';
  const lists = [
    `labels = [${numbers}, "Prefer not to say"]`,
    `labels = [${numbers}, "Prefer not to say"]\ncodes = [1, 2, 3, 4, 5, 99]`,
    `labels = ["None", ${numbers}, "Prefer not to say"]\ncodes = [0, 1, 2, 3, 4, 5, 6]`,
  ];
  const page = await open(t, lists.map((list, place) => question(`q${place}`, list)).join(''));
  for (const place of lists.keys()) {
    await sees(page, `About q${place}?`);
    assert.equal(await page.locator('.option').last().textContent(), 'Prefer not to say');
    await choose(page, 'Prefer not to say');
  }
  assert.deepEqual(await answers(page), [6, 99, 6]);
});

test('a slider reaches both of its ends', async (t) => {
  const ranges = [[0.1, 0.8], [-0.35, 1.005], [0.1, 10.1]]; // prettier-ignore
  const toml = ranges.map(([min, max], place) => question(`q${place}`, `type = "slider"\nmin = ${min}\nmax = ${max}`));
  const page = await open(t, toml.join(''));
  for (const [min] of ranges) {
    await page.getByRole('slider').press('Home');
    assert.equal(await page.getByRole('slider').inputValue(), String(min));
    await page.getByRole('slider').press('End');
    await press(page, 'Next');
  }
  assert.deepEqual(await answers(page), [0.8, 1.005, 10.1]);
});

test('a scale fits a narrow column of a wide page', async (t) => {
  const study = new Study(question('nps', 'codes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]'));
  const html = '<script type="module" src="askfew.js"></script><askfew-survey style="width: 300px"></askfew-survey>';
  const site = await host(t, { '/': await study.site(), '/page.html': html });
  const page = await visit(t, `${site.origin}/page.html`, { viewport: { width: 1400, height: 800 } });
  await sees(page, 'About nps?');
  const spills = (tiles) =>
    tiles.filter((tile) => [...tile.children].some((child) => child.offsetWidth > tile.offsetWidth)).length;
  assert.equal(await page.locator('.option').evaluateAll(spills), 0);
});

test('one who skips everything is not told that they answered', async (t) => {
  const study = await Study.example((toml) => toml.replace(/^\[\[?crowd[^]*/m, ''));
  const page = await visit(t, (await study.serve(t)).url);
  await press(page, 'Next');
  for (let count = 0; count < 10; count++) await press(page, 'Skip');
  await sees(page, 'You answered 0 of 30');
});

test('addresses and phone numbers read from left to right in Arabic', async (t) => {
  const pieces = ['+44 20 7946 0958', 'https://example.org/a/', '555-010-2030'];
  const page = await open(
    t,
    `languages = ["ar"]\n[welcome]\ntext = "اتصل ${pieces.join(' أو ')}"\n${question('a', 'type = "text"')}`,
  );
  await sees(page, 'اتصل');
  const backwards = await page.locator('.prose').evaluate((prose, pieces) => {
    const walker = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
    const characters = [];
    for (let node; (node = walker.nextNode());) {
      for (let at = 0; at < node.length; at++) {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        characters.push(range.getBoundingClientRect().x);
      }
    }
    return pieces.filter((piece) => {
      const places = characters.slice(prose.textContent.indexOf(piece)).slice(0, piece.length);
      return places.some((x, at) => x < places[at - 1]);
    });
  }, pieces);
  assert.deepEqual(backwards, []);
});

test('a language chosen before consent outlasts a reload, and not a refusal', async (t) => {
  const page = await open(t, fullSurvey());
  await page.getByRole('combobox').selectOption('ar');
  await page.reload();
  await press(page, 'التالي');
  await choose(page, 'لا أوافق');
  assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
});
