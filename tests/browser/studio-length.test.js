import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { accessible, press, sees, visit } from './support/browser.js';
import { eventually } from './support/host.js';
import { dropFile, localStudio, retype, step } from './support/studio.js';
import { ROOT, Study, shortSurvey } from './support/study.js';

const example = (name) => readFileSync(join(ROOT, 'examples/opinions', name), 'utf8');

test('a length is chosen by keyboard and fitted, after the comparison was cancelled once', async (t) => {
  const study = new Study(example('survey.toml'));
  const page = await visit(t, (await localStudio(t, study.folder)).url);
  await step(page, 'Length');
  const isSimulation = (route) => route.request().postDataBuffer()?.includes('"simulate"');
  await page.route('**/studio/call', (route) => isSimulation(route) || route.continue());
  await dropFile(page, 'pilot.csv', example('pilot.csv').split('\n').slice(0, 301).join('\n'));
  await sees(page, 'Trying each length');
  await press(page, 'Cancel');
  await sees(page, 'Cancelled');
  await page.unrouteAll();
  await press(page, 'Try each length');
  await sees(page, /^Recommended$/);
  await accessible(page, 'length');

  await page.getByRole('slider').press('ArrowRight');
  await sees(page, 'Recommended: ');
  const [, length, checks] = /(\d+) adaptive, (\d+) at random/.exec(await page.locator('.statistics').innerText());
  await press(page, 'Use this length and fit');
  await sees(page, 'Ready to publish');
  assert.match(study.read('survey.toml'), new RegExp(`length = ${length}\nchecks = ${checks}\n`));
  assert.ok(existsSync(join(study.folder, 'model.json')));
  await page.setViewportSize({ width: 360, height: 740 });
  // A control that is scrolled nearly under the top bar would count as too small.
  await page.evaluate(() => scrollTo(0, 0));
  await accessible(page, 'length-phone');
});

test('a study with no pilot is told how it will learn, and sets its length', async (t) => {
  const study = new Study(shortSurvey());
  const page = await visit(t, (await localStudio(t, study.folder)).url);
  await step(page, 'Length');
  await sees(page, 'It learns as they come in');
  await page.getByLabel('Learn in the field').check();
  await retype(page.getByLabel('Random questions'), '1');
  await sees(page, '2 of 3');
  await eventually(() => /checks = 1\nlearn = true/.test(study.read('survey.toml')));
  await accessible(page, 'length-no-pilot');
});

test('a bank question that the pilot lacks can be left to learn in the field', async (t) => {
  const study = await Study.example((toml) => toml.split('# `serve`')[0]);
  cpSync(join(study.folder, 'pilot.csv'), join(study.folder, 'pilot/pilot.csv'));
  const page = await visit(t, (await localStudio(t, study.folder)).url, { viewport: { width: 1400, height: 900 } });
  await step(page, 'Edit');
  await press(page, 'Add to the question bank');
  await page.getByRole('button', { name: 'Rating scale' }).click();
  await page.locator('textarea:focus').waitFor();
  await step(page, 'Length');
  await sees(page, 'Your pilot lacks 1 question: q1');
  await press(page, 'Learn them in the field');
  await sees(page, 'The model is fitted.');
  await study.command('check');
});
