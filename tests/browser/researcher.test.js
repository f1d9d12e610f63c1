import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { accessible, choose, finishShort, keptRecord, press, savedFile, sees, visit } from './support/browser.js';
import { Study, parseCsv, shortSurvey } from './support/study.js';

test('the researcher’s page needs the token, follows the field, and can close the study and erase', async (t) => {
  const study = new Study(shortSurvey());
  const { url, token, stop } = await study.serve(t);
  const page = await visit(t, `${url}researcher#token=wrong`, { viewport: { width: 1200, height: 900 } });
  await sees(page, 'That is not this study’s token.');
  await accessible(page, 'token');
  await page.getByLabel('Token').fill(token);
  await press(page, 'Open');
  await sees(page, 'Nobody has answered yet.');
  assert.equal(page.url(), `${url}researcher`);

  const [finisher, straggler] = [await visit(t, url), await visit(t, url)];
  await finishShort(finisher);
  await sees(page, /^Finished1$/);
  await page.reload();
  const saved = async (name) => readFileSync(await savedFile(page, name), 'utf8');
  const [{ interview_id }] = parseCsv(await saved('Interviews (CSV)'));
  assert.deepEqual(
    parseCsv(await saved('Toplines')).map((row) => row.question),
    ['tea', 'coffee', 'cocoa'],
  );
  assert.ok((await saved('Qualtrics snippet')).includes(`"${url}"`));
  await press(page, 'Show the report');
  await sees(page.frameLocator('iframe'), 'Do you like cocoa?');
  await accessible(page, 'researcher');
  await page.setViewportSize({ width: 390, height: 800 });
  await accessible(page, 'researcher-phone');

  await choose(straggler, 'No');
  await press(page, 'Close the study');
  await sees(page, 'Reopen the study');
  const latecomer = await visit(t, url);
  await sees(latecomer, 'This survey is closed.');
  await accessible(latecomer, 'closed');
  await straggler.reload();
  await choose(straggler, 'No');
  await choose(straggler, 'No');
  await sees(page, /^late$/);

  page.on('dialog', (dialog) => dialog.accept());
  await press(page, `Erase ${interview_id}`);
  await sees(page, 'The interview was erased.');
  assert.ok((await study.exported()).every((row) => row.interview_id !== interview_id));
  await stop();
  await sees(page, 'These figures are not live.');
});

async function openDashboard(t, study, options) {
  const collector = await study.serve(t);
  const page = await visit(t, `${collector.url}researcher/#token=${collector.token}`, options);
  const respond = async (query = '') => {
    const respondent = await visit(t, collector.url + query);
    await finishShort(respondent);
    await sees(respondent, 'have been saved');
    return (await keptRecord(respondent)).id;
  };
  return { page, respond };
}

test('the list goes on after a cancelled Erase, fits a small phone, and says what exclude.csv leaves out', async (t) => {
  const study = new Study(shortSurvey());
  const { page, respond } = await openDashboard(t, study, { viewport: { width: 320, height: 640 } });
  await sees(page, 'Interviews that you list in exclude.csv are left out');
  const first = await respond();
  page.on('dialog', (dialog) => dialog.dismiss());
  await press(page, `Erase ${first}`);
  const second = await respond();
  await page.getByRole('button', { name: `Erase ${second}` }).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), `Erase ${first}`);

  study.write('exclude.csv', `${first}\n`);
  await sees(page, 'Left out of these totals and of the results: 1 listed in exclude.csv.');
  await sees(page, /^Finished1$/);
  await sees(page, /^excluded$/);
  assert.ok(await page.locator('.recent .scroller').evaluate((list) => list.scrollWidth <= list.clientWidth));
  await accessible(page, 'researcher-small-phone');
});

test('every download works, split by the chosen variable', async (t) => {
  const { page, respond } = await openDashboard(t, new Study(shortSurvey('url_parameters = ["wave"]')));
  await respond('?wave=spring');
  await respond('?wave=autumn');
  await page.getByLabel('Split by').selectOption('wave');
  const saved = async (name) => readFileSync(await savedFile(page, name), 'utf8');
  assert.match(await saved('Toplines'), /autumn[^]*spring/);
  // Imputations need a model, which this study lacks.
  const labels = await page.locator('.files button', { hasNotText: 'imputations' }).allTextContents();
  assert.ok(labels.length >= 9);
  for (const label of labels) assert.ok((await saved(label)).length, label);
});
