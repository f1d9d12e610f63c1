import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { accessible, press, sees, visit } from './support/browser.js';
import { eventually } from './support/host.js';
import { downloaded, dropFile, localStudio, part, staticStudio, step, retype } from './support/studio.js';
import { Study, parseCsv, shortSurvey, toCsv } from './support/study.js';

const MARKUP = '<img src=x>';
const FIXED = `
[[before]]
id = "side"
text = "Where do you live?"
labels = ["North", "${MARKUP}"]
ordered = false
[[after]]
id = "alert"
text = "Choose Yes."
labels = ["No", "Yes"]
expect = 2
`;

/** 200 interviews, of which a quarter are from the north and two failed the attention check. */
async function openResults(t) {
  const study = new Study(shortSurvey() + FIXED);
  const person = (_, row) => [
    row % 4 ? 2 : 1,
    1 + (row % 3),
    row % 4 ? 1 + (row % 2) : 3,
    1 + ((row >> 1) % 3),
    row < 2 ? 1 : 2,
  ];
  const table = study.write(
    'people.csv',
    toCsv([['side', 'tea', 'coffee', 'cocoa', 'alert'], ...Array.from({ length: 200 }, person)]),
  );
  const records = join(study.home, 'records.jsonl');
  await study.command('replay', table, '--record', records);
  const page = await visit(t, (await localStudio(t, study.folder)).url, { viewport: { width: 1280, height: 900 } });
  await step(page, 'Results');
  await sees(page, 'Nobody has answered yet');
  await dropFile(page, 'records.jsonl', readFileSync(records));
  await sees(page, 'Read 200 records.');
  const shares = async (...flags) => {
    const out = join(study.home, 'shares.csv');
    await study.command('estimate', '--shares', '--out', out, ...flags);
    return parseCsv(readFileSync(out, 'utf8'));
  };
  return { study, page, shares };
}

const cellsOf = (page, question, label) =>
  page
    .getByRole('group', { name: `Results of ${question}` })
    .getByRole('row', { name: label })
    .getByRole('cell');
const asShown = ({ share, low, high }) =>
  `${Math.round(100 * share)}%${Math.round(100 * low)} to ${Math.round(100 * high)}`;

test('the charts show the command line’s numbers, by subgroup and then raked', async (t) => {
  const { page, shares } = await openResults(t);
  const expected = async () =>
    (await shares('--by', 'side')).filter((row) => row.question === 'coffee' && row.label === 'Yes').map(asShown);
  await part(page, 'Charts');
  await page.getByLabel('Split by').selectOption('side');
  await page.getByRole('columnheader', { name: MARKUP }).first().waitFor();
  const unweighted = await cellsOf(page, 'coffee', 'Yes').allTextContents();
  assert.deepEqual(unweighted, await expected());
  await accessible(page, 'results-charts');

  await part(page, 'Weights');
  await press(page, 'Add a target');
  await retype(page.getByLabel('Percent for North'), '60');
  await retype(page.getByLabel(`Percent for ${MARKUP}`), '30');
  await press(page, 'Save the targets');
  await sees(page, 'The shares add up to 90%');
  await retype(page.getByLabel(`Percent for ${MARKUP}`), '40');
  await press(page, 'Save the targets');
  await sees(page, '0.53 to 2.40');
  await page.getByRole('row', { name: 'North 50 25.0% 60.0%' }).waitFor();
  await accessible(page, 'results-weights');

  await page.setViewportSize({ width: 360, height: 740 });
  await part(page, 'Charts');
  await sees(page, 'raked');
  const raked = await cellsOf(page, 'coffee', 'Yes').allTextContents();
  assert.deepEqual(raked, await expected());
  assert.notEqual(raked[0], unweighted[0]);
  await accessible(page, 'results-charts-phone');
});

test('two variables can be crossed, and a target that nobody meets yet leaves a way on', async (t) => {
  const { study, page, shares } = await openResults(t);
  await part(page, 'Charts');
  await page.getByLabel('Split by').selectOption('side');
  await page.getByLabel('Crossed with').selectOption('alert');
  await page.getByRole('columnheader', { name: 'North, Yes' }).first().waitFor();
  const rows = await shares('--by', 'side+alert');
  const expected = rows.find((row) => row.group === 'North, Yes' && row.question === 'tea' && row.label === 'Yes');
  assert.ok((await cellsOf(page, 'tea', 'Yes').allTextContents()).includes(asShown(expected)));
  await accessible(page, 'results-crossed');

  study.write('survey.toml', `${study.read('survey.toml')}[weighting.targets]\nside = { North = 50, South = 50 }`);
  await page.reload();
  await sees(page, 'No interview has “South” for side');
  await accessible(page, 'results-empty-target');
  await press(page, 'Show unweighted figures');
  await sees(page, '200 interviews, unweighted');
  await part(page, 'Weights');
  await page.getByRole('row', { name: 'South 0 0.0% 50.0%' }).waitFor();
});

test('a tick leaves a suspect out, and taking it back restores the interview', async (t) => {
  const { study, page } = await openResults(t);
  await part(page, 'Quality');
  const box = page.getByRole('checkbox', { name: 'Leave out' }).first();
  const id = (await box.getAttribute('aria-label')).split(' ').at(-1);
  await box.check();
  await sees(page, 'rehearsal: 199 interviews');
  assert.ok(study.read('exclude.csv').includes(id));
  await accessible(page, 'results-quality');
  await page.reload();
  await page.getByRole('checkbox', { name: id }).uncheck();
  await eventually(() => !study.read('exclude.csv').includes(id));
});

/** A study that learns, and the records of 400 people whose answers all go together. */
async function learningStudy() {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const questions = ids.map(
    (id) => `[[question]]\nid = "${id}"\ntext = "About ${id}"\nlabels = ["No", "Maybe", "Yes"]`,
  );
  const study = new Study(`[adaptive]\nlength = 2\nchecks = 2\nlearn = true\n${questions.join('\n')}`);
  const person = (_, row) => ids.map((_, place) => 1 + ((row + Number((row + place) % 7 === 0)) % 3));
  const table = study.write('people.csv', toCsv([ids, ...Array.from({ length: 400 }, person)]));
  const path = join(study.home, 'records.jsonl');
  await study.command('replay', table, '--record', path);
  return { study, records: readFileSync(path, 'utf8').replaceAll(/,"replayed":true/g, '') };
}

test('a collector’s learned version shows with its gain, and can be paused and gone back from', async (t) => {
  const { study, records } = await learningStudy();
  await study.command('import', study.write('records.jsonl', records));
  const { url, token, admin } = await study.serve(t);
  const page = await visit(t, `${url}researcher#token=${token}`);
  await part(page, 'Learning');
  await page.getByRole('row', { name: /Learned 400 [\d.]+% less error Live/ }).waitFor();
  await accessible(page, 'results-learning');
  await press(page, 'Pause');
  await sees(page, /^Paused$/);
  await press(page, 'Resume');
  await sees(page, 'The last refit');
  await press(page, 'Go back to version 1');
  await press(page, 'Go back');
  await sees(page, 'Went back to version 1.');
  const { paused, versions } = await admin('versions');
  assert.ok(paused);
  assert.equal(versions.find(({ live }) => live).version, versions.at(-1).version);
});

test('with no collector, dropped records bring the offer to learn from them', async (t) => {
  const { study, records } = await learningStudy();
  const native = await visit(t, (await localStudio(t, study.folder)).url);
  const zip = await downloaded(native, 'Save as zip');
  const page = await visit(t, (await staticStudio(t)).url);
  await dropFile(page, 'study.zip', zip);
  await page.waitForURL(/#\/edit/);
  await step(page, 'Results');
  await sees(page, 'Drop records here');
  await dropFile(page, 'records.jsonl', records);
  await press(page, 'Learn from them');
  await sees(page, 'The new model predicts better.');
  await accessible(page, 'results-learned');
  await step(page, 'Length');
  await sees(page, /^Fitted$/);
});
