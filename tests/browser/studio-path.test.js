// A raw export becomes a working survey, and its records a workbook, with the command line's numbers.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { accessible, press, sees, visit } from './support/browser.js';
import { endpoint, host } from './support/host.js';
import { downloaded, dropFile, localStudio, saved, staticStudio, step, unpacked, unzip } from './support/studio.js';
import { askfew, parseCsv, ROOT, scratchFolder, toCsv } from './support/study.js';

const LABELS = ['Strongly disagree', 'Disagree', 'Neither agree nor disagree', 'Agree', 'Strongly agree'];
const MARKUP = 'Is <img src=x onerror="throw 1"> a picture?';
const QUESTIONS = 14;
const ROWS = 300;
/** Native and wasm arithmetic differ in the last digits. */
const TOLERANCE = 1e-6;

/** Part of the example's pilot, as Qualtrics exports it with labels. */
function rawExport() {
  const rows = parseCsv(readFileSync(join(ROOT, 'examples/opinions/pilot.csv'), 'utf8')).slice(0, ROWS);
  const ids = Object.keys(rows[0]).slice(0, QUESTIONS);
  // Qualtrics exports wording as HTML, whose tags are dropped and whose entities are read.
  const escaped = MARKUP.replace('<', '&lt;').replace('>', '&gt;');
  const wordings = ids.map((id, place) => (place ? `${id.replace('_', ' ')}: a good thing?` : escaped));
  return toCsv([
    ['StartDate', ...ids],
    ['Start Date', ...wordings],
    ['startDate', ...ids].map((id) => JSON.stringify({ ImportId: id })),
    ...rows.map((row) => ['2026-03-01 09:15:00', ...ids.map((id) => LABELS[row[id] - 1])]),
  ]);
}

async function draftAndFit(page) {
  await sees(page, 'Drop a pilot here');
  await accessible(page, 'studio-start');
  await dropFile(page, 'export.csv', rawExport());
  await sees(page, `${ROWS} rows and ${QUESTIONS + 1} columns`);
  await sees(page, MARKUP);
  await page.getByLabel('Role of tax_cut').selectOption('left_out');
  await saved(page);
  await accessible(page, 'studio-columns');
  await step(page, 'Length');
  await press(page, 'Use this length and fit');
  await page.getByRole('link', { name: 'Next: publish' }).click();
  await sees(page, `of the bank’s ${QUESTIONS - 1} questions,`);
}

async function takeSurvey(t, url) {
  const page = await visit(t, url);
  const ending = page.getByText('Your answers have been saved');
  const unanswered = page.getByLabel('Agree', { exact: true }).and(page.locator(':not(:checked)'));
  for (;;) {
    await unanswered.or(ending).first().waitFor();
    if (await ending.count()) return;
    await unanswered.check();
    await page.locator('[part~=next]').click();
  }
}

/** A copy of the study, and records that the pilot's rows make under it. */
async function copyWithRecords(page) {
  const folder = unpacked(await downloaded(page, 'Save as zip'), 'survey.toml');
  const [pilot, records] = ['export.csv', 'records.jsonl'].map((name) => join(scratchFolder(), name));
  writeFileSync(pilot, rawExport());
  await askfew('replay', folder, pilot, '--record', records);
  // Replayed interviews would stop counting beside a real one.
  const lines = readFileSync(records, 'utf8').trim().split('\n');
  return { folder, records: lines.map((line) => ({ ...JSON.parse(line), replayed: undefined })) };
}

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function numbersIn(workbook) {
  const sheets = [...unzip(workbook)].filter(([path]) => /worksheets\/sheet\d+\.xml$/.test(path));
  const cells = sheets.flatMap(([, xml]) => [...String(xml).matchAll(/<c (?![^>]*t="s")[^>]*><v>([^<]+)</g)]);
  return cells.map(([, value]) => Number(value));
}

async function assertSameWorkbook(page, folder) {
  await step(page, 'Results');
  await page.getByRole('link', { name: 'Downloads' }).click();
  const ours = numbersIn(await downloaded(page, 'Banner tables (Excel)'));
  const out = join(scratchFolder(), 'tables.xlsx');
  await askfew('tables', folder, '--out', out);
  const theirs = numbersIn(readFileSync(out));
  assert.ok(theirs.length > QUESTIONS * LABELS.length);
  assert.ok(theirs.includes(ROWS + 1), 'the base has the respondent and the replayed rows');
  assert.equal(ours.length, theirs.length);
  for (const [place, value] of ours.entries()) assert.ok(Math.abs(value - theirs[place]) < TOLERANCE, `cell ${place}`);
}

async function addRecords(page, records) {
  await step(page, 'Results');
  await sees(page, 'Drop records here');
  await dropFile(page, 'records.jsonl', jsonLines(records));
  await sees(page, /Read \d+ records/);
}

test('in the browser', async (t) => {
  const inbox = await endpoint(t);
  const page = await visit(t, (await staticStudio(t)).url);
  await draftAndFit(page);

  await page.getByLabel('Your own server').check();
  await page.getByLabel('The server’s address').fill(inbox.url);
  await press(page, 'Save and send a test record');
  await sees(page, 'The test record arrived');
  const site = await host(t, { '/': unpacked(await downloaded(page, 'Download the site'), 'survey.json') });
  await page.getByLabel('The site’s address').fill(site.origin);
  await press(page, 'Get the link and QR code');
  await page.getByAltText('A QR code of the link').waitFor();
  await accessible(page, 'studio-publish');
  await takeSurvey(t, await page.getByRole('group', { name: 'the link' }).textContent());

  const { folder, records } = await copyWithRecords(page);
  const all = [...inbox.posts, ...records];
  await addRecords(page, all);
  writeFileSync(join(folder, 'all.jsonl'), jsonLines(all));
  await askfew('import', folder, join(folder, 'all.jsonl'));
  await assertSameWorkbook(page, folder);
});

test('on a folder', async (t) => {
  const studio = await localStudio(t);
  const page = await visit(t, studio.url);
  await draftAndFit(page);

  await press(page, 'Publish now');
  await sees(page, 'New respondents get the survey as it stands');
  await press(page, 'Save and send a test record');
  await sees(page, 'The test record arrived');
  await accessible(page, 'studio-publish-live');
  await takeSurvey(t, await page.getByRole('group', { name: 'the link' }).textContent());

  await addRecords(page, (await copyWithRecords(page)).records);
  await assertSameWorkbook(page, studio.folder);
});
