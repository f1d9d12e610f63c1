import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { accessible, finishShort, press, sees, visit } from './support/browser.js';
import { eventually, host } from './support/host.js';
import { localStudio, part, retype, saved, step } from './support/studio.js';
import { Study, shortSurvey } from './support/study.js';

const DESKTOP = { viewport: { width: 1400, height: 900 } };
const AGE = '[[before]]\nid = "age"\ntext = "How old are you?"\nlabels = ["Young", "Middling", "Old"]\n';

async function openEditor(t, toml, options = DESKTOP) {
  const study = new Study(toml);
  const page = await visit(t, (await localStudio(t, study.folder)).url, options);
  await step(page, 'Edit');
  const file = async () => (await saved(page), study.read('survey.toml'));
  const box = (name) => page.getByRole('textbox', { name, exact: true });
  const open = (name) => page.locator('.outline').getByRole('button', { name }).click();
  return { study, page, file, box, open, preview: page.frameLocator('.preview iframe') };
}

test('typing loses nothing to slow replies, shows in the preview as text, keeps comments, and is undone', async (t) => {
  const { page, file, box, preview } = await openEditor(t, shortSurvey('# Agreed with the client.'));
  await sees(preview, 'Do you like tea?');
  await page.route('**/studio/call', (route) => setTimeout(() => route.continue().catch(() => {}), 150));
  const wording = 'Is <b>tea</b> "good" for you?';
  await box('Question').selectText();
  await page.keyboard.type(wording, { delay: 15 });
  await sees(preview, wording);
  assert.equal(await box('Question').inputValue(), wording);
  assert.equal(await page.evaluate(() => document.activeElement.tagName), 'TEXTAREA');
  assert.match(await file(), /# Agreed with the client\.[^]*<b>tea<\/b>/);
  await accessible(page, 'edit');

  await box('Question').fill('');
  await page.locator('.field .fault', { hasText: 'rite the question' }).waitFor();
  assert.equal(await box('Question').getAttribute('aria-invalid'), 'true');
  await press(page, 'Undo');
  await eventually(async () => (await box('Question').inputValue()) !== '');
  await page.locator('.field .fault', { hasText: 'rite the question' }).waitFor({ state: 'detached' });
});

test('every type can be added, changed into every other and moved, and the survey stays valid', async (t) => {
  const { study, page, file, box, preview } = await openEditor(t, shortSurvey());
  const types = [
    'Rating scale',
    'Single choice',
    'Select all',
    'Ranking',
    'Grid',
    'Number',
    'Slider',
    'Open text',
    'Information',
  ];
  for (const type of types) {
    await press(page, 'Add to the opening questions');
    await page.getByRole('dialog').getByRole('button', { name: type }).click();
    await page.locator('textarea:focus').waitFor();
    await page.keyboard.type(`About ${type}`);
    await sees(preview, `About ${type}`);
  }
  for (const label of [...types, 'Grid', 'Single choice', 'Slider', 'Ranking', 'Rating scale']) {
    await page.getByLabel('Type', { exact: true }).selectOption({ label });
    await file();
    assert.deepEqual(await page.locator('.fault:not(:empty), .edit-banner > *').allTextContents(), [], label);
  }
  await page.getByLabel('Asked in').selectOption('question');
  await press(page, 'Move the question up');
  await press(page, 'Duplicate the question');
  await box('Question').fill('A copy');
  assert.match(await file(), /coffee[^]*About Information[^]*A copy[^]*cocoa/);
  await press(page, 'Delete the question');
  assert.doesNotMatch(await file(), /A copy/);
  await study.command('check');
});

test('logic and quotas follow an answer that moves, and a question that is renamed', async (t) => {
  const { study, page, file, box, open } = await openEditor(t, shortSurvey() + AGE);
  await open('Do you like tea?');
  await press(page, 'Ask only if…');
  await page.getByRole('checkbox', { name: 'Middling' }).check();
  await part(page, 'Quotas');
  await press(page, 'Add a quota');
  await retype(page.getByLabel('Finished interviews'), '50');
  await accessible(page, 'edit-quotas');
  await part(page, 'Questions');
  await open('How old are you?');
  await press(page, 'Reverse');
  await page.getByText('Id and analysis').click();
  await retype(box('Id in tables and records'), 'band');
  await page.keyboard.press('Enter');
  await file();
  const { survey } = JSON.parse(readFileSync(`${await study.site()}/survey.json`));
  const labelsOf = ({ question, is }) => [question, ...is.map((code) => survey.before[0].labels[code - 1]).sort()];
  assert.deepEqual(survey.before[0].labels, ['Old', 'Middling', 'Young']);
  assert.deepEqual(labelsOf(survey.question[0].show_if), ['band', 'Middling', 'Young']);
  assert.deepEqual(labelsOf(survey.quota[0].when), ['band', 'Young']);
  assert.equal(survey.quota[0].limit, 50);
});

test('the whole survey runs in the preview, which stores nothing, sends nothing and follows no redirect', async (t) => {
  const panel = await host(t, {});
  const crowd = '[crowd]\ntext = "Does it matter?"\nlabels = ["No", "Yes"]\nratings = 1\nseeds = ["Buses", "Parks"]';
  const { page, preview } = await openEditor(t, shortSurvey(`[closing]\nredirect = "${panel.origin}/done"\n${crowd}`));
  await sees(preview, 'Do you like tea?');
  const requests = [];
  page.on('request', (request) => requests.push(new URL(request.url()).pathname));
  const stored = () =>
    page.evaluate(async () => [{ ...localStorage }, { ...sessionStorage }, await indexedDB.databases()]);
  const before = await stored();
  await page.getByRole('radio', { name: 'Whole survey' }).check();

  for (let count = 1; count <= 4; count++) {
    await sees(preview, `Question ${count} of`);
    // The driver misses with the mouse in a frame that is scaled.
    await preview.getByLabel('Yes', { exact: true }).press('Space');
    await preview.getByRole('button', { name: 'Next' }).press('Enter');
  }
  await sees(preview, 'Thank you');
  assert.deepEqual(await stored(), before);
  assert.deepEqual(
    requests.filter((path) => !/\.(wasm|js)$|studio\/call$/.test(path)),
    [],
  );
});

test('a raking target follows its label', async (t) => {
  const targets = '[weighting.targets]\nage = { Young = 30, Middling = 40, Old = 30 }\n';
  const { box, open, file } = await openEditor(t, shortSurvey() + AGE + targets);
  await open('How old are you?');
  await retype(box('Answer 1'), 'Oldish');
  await box('Answer 1').press('Enter');
  await eventually(async () => /Oldish = 30.*Middling = 40.*Old = 30/s.test(await file()));
});

test('a label that would split results says so, and can be pooled or taken back', async (t) => {
  const study = new Study(shortSurvey());
  const { url, token } = await study.serve(t);
  const respondent = await visit(t, url);
  await finishShort(respondent);
  await sees(respondent, 'have been saved');
  const page = await visit(t, `${url}studio#token=${token}`, DESKTOP);
  await step(page, 'Edit');
  const label = page.getByRole('textbox', { name: 'Answer 2' });
  await retype(label, 'Somewhat');
  await label.press('Enter');
  await sees(page, 'This change splits results');
  await press(page, 'Cancel');
  await eventually(async () => (await label.inputValue()) === 'A little');

  await retype(label, 'Somewhat');
  await label.press('Enter');
  await page.getByLabel('The two mean the same').check();
  await press(page, 'Change the label');
  await eventually(() => /formerly.*"A little" = "Somewhat"/s.test(study.read('survey.toml')));
});

test('on a phone: a translation, the look, a screen, and the file as text', async (t) => {
  const { study, page, file, box, open, preview } = await openEditor(t, shortSurvey(), {
    viewport: { width: 390, height: 800 },
  });
  await open('Welcome');
  await press(page, 'Add this screen');
  await page.keyboard.type('Hello');
  await part(page, 'Languages');
  await press(page, 'Add a language');
  await page.getByRole('dialog').getByLabel('Language').fill('Spanish');
  await press(page, 'Add');
  await press(page, 'Translate');
  await open('Welcome');
  await box('Text').fill('Hola');
  assert.match(await file(), /en = "Hello", es = "Hola"/);
  await accessible(page, 'edit-phone');

  await part(page, 'Look');
  await page.getByRole('radio', { name: 'Teal' }).check();
  await page.getByRole('radio', { name: 'Preview' }).check();
  const next = preview.getByRole('button', { name: 'Siguiente' });
  await eventually(
    async () => (await next.evaluate((node) => getComputedStyle(node).backgroundColor)) === 'rgb(0, 121, 107)',
  );
  await eventually(() => existsSync(`${study.folder}/theme.css`));
  assert.match(study.read('theme.css'), /accent: #00796b/);

  await part(page, 'Text');
  const text = await box('survey.toml').inputValue();
  await box('survey.toml').fill(`tilte = 1\n${text}`);
  await sees(page, 'Go to line 1');
  await accessible(page, 'edit-text-phone');
  await box('survey.toml').fill(text.replace('Short', 'Brief'));
  assert.match(await file(), /title = "Brief"/);
});
