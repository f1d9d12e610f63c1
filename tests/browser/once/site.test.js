import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { newPage, sees } from '../support/browser.js';
import { Study, shortSurvey } from '../support/study.js';

test('a respondent loads at most 60 kB of gzipped JS, wasm and CSS, each file once and cached for good', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const page = await newPage(t);
  const responses = [];
  page.on('response', (response) => /\.(js|wasm|css)\b/.test(response.url()) && responses.push(response));
  await page.goto(url);
  await sees(page, 'Question 1');
  let bytes = 0;
  for (const response of responses) {
    assert.deepEqual(
      [response.headers()['content-encoding'], /immutable/.test(response.headers()['cache-control'])],
      ['gzip', true],
    );
    bytes += gzipSync(await (await fetch(response.url())).arrayBuffer(), { level: 9 }).length;
  }
  assert.ok(bytes > 30_000 && bytes <= 60_000, `${bytes} bytes`);
});

test('a site holds nothing private, and is never written over its study or another page', async () => {
  const study = new Study(shortSurvey('[kiosk]\npin = "90817263"'));
  const folder = await study.site();
  for (const name of readdirSync(folder).filter((name) => name !== 'versions')) {
    assert.doesNotMatch(name, /researcher|review|token|toml/);
    assert.doesNotMatch(readFileSync(join(folder, name), 'latin1'), /90817263/);
  }
  for (const out of [study.folder, study.home])
    await assert.rejects(study.command('site', '--out', out), /holds the study/);
  writeFileSync(join(folder, 'index.html'), 'My home page');
  for (const flags of [[], ['--single-file']]) await assert.rejects(study.site(...flags), /askfew did not write/);
});
