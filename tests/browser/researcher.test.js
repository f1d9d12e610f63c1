// The studio's Results screen on a collector, at the address of the researcher's page.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { accessible, choose, finishShort, keptRecord, press, sees, visit } from './support/browser.js';
import { downloaded, part } from './support/studio.js';
import { Study, parseCsv, shortSurvey } from './support/study.js';

const saved = async (page, name) => String(await downloaded(page, name));
const shows = (page, label, value) =>
  page.locator('.statistics > *', { hasText: label }).getByText(String(value), { exact: true }).first().waitFor();

test('the researcher’s page needs the token, follows the field, and can close the study and erase', async (t) => {
  const study = new Study(shortSurvey());
  const { url, token, stop } = await study.serve(t);
  const page = await visit(t, `${url}researcher#token=wrong`, { viewport: { width: 1200, height: 900 } });
  await sees(page, 'That is not this study’s token.');
  await accessible(page, 'token');
  await page.getByLabel('Token').fill(token);
  await press(page, 'Open');
  await sees(page, 'Nobody has answered yet');
  assert.equal(page.url(), `${url}researcher#/results`);

  const [finisher, straggler] = [await visit(t, url), await visit(t, url)];
  await finishShort(finisher);
  await shows(page, /^Finished/, 1);
  await page.reload();
  await part(page, 'Downloads');
  const [{ interview_id }] = parseCsv(await saved(page, 'Interviews (CSV)'));
  assert.deepEqual(
    parseCsv(await saved(page, 'Means (CSV)')).map((row) => row.question),
    ['tea', 'coffee', 'cocoa'],
  );
  await accessible(page, 'results-downloads');
  await press(page, 'Show the report');
  await sees(page.frameLocator('iframe'), 'Do you like cocoa?');
  await press(page, 'Close');
  await part(page, 'Fieldwork');
  await shows(page, /^Finished/, 1);
  await accessible(page, 'researcher');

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

  await press(page, `Erase ${interview_id}`);
  await press(page, 'Erase it');
  await sees(page, 'The interview was erased.');
  assert.ok((await study.exported()).every((row) => row.interview_id !== interview_id));
  await stop();
  await sees(page, 'These figures are not live.');
});

test('a study can be closed while its survey has an error', async (t) => {
  const study = new Study(shortSurvey());
  const { url, token, admin } = await study.serve(t);
  study.write('survey.toml', 'title = ');
  const page = await visit(t, `${url}researcher#token=${token}`);
  await press(page, 'Close the study');
  await sees(page, 'Reopen the study');
  assert.ok((await admin('progress')).closed);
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
  const first = await respond();
  await press(page, `Erase ${first}`);
  await press(page, 'Cancel');
  const second = await respond();
  await page.getByRole('button', { name: `Erase ${second}` }).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), `Erase ${first}`);

  study.write('exclude.csv', `${first}\n`);
  await sees(page, 'Left out of these totals and of the results: 1 that you excluded.');
  await shows(page, /^Finished/, 1);
  await sees(page, /^excluded$/);
  assert.ok(await page.locator('.recent .scroller').evaluate((list) => list.scrollWidth <= list.clientWidth));
  await accessible(page, 'researcher-small-phone');
});

test('every download works, split by the chosen variable', async (t) => {
  const { page, respond } = await openDashboard(t, new Study(shortSurvey('url_parameters = ["wave"]')));
  await respond('?wave=spring');
  await respond('?wave=autumn');
  await part(page, 'Downloads');
  await page.getByLabel('Split by').selectOption('wave');
  assert.match(await saved(page, 'Means (CSV)'), /autumn[^]*spring/);
  // Imputations need a model, which this study lacks.
  const buttons = page.locator('.download', { hasNotText: 'imputations' }).locator('button[aria-label]');
  const labels = await buttons.evaluateAll((all) => all.map((button) => button.ariaLabel));
  assert.ok(labels.length >= 20);
  for (const label of labels) assert.ok((await saved(page, label)).length, label);
});
