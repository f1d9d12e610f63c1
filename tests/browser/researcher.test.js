import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { accessible, choose, finishShort, press, savedFile, sees, visit } from './support/browser.js';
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
