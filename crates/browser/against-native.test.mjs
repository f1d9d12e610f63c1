// The core in wasm must give the binary's numbers. `./build.sh core-wasm` builds both, and runs this.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

const root = join(import.meta.dirname, '../..');
const { initSync, Project } = await import(pathToFileURL(join(root, 'target/browser/askfew_browser.js')));
initSync({ module: readFileSync(join(root, 'target/browser/askfew_browser_bg.wasm')) });

const scratch = mkdtempSync(join(tmpdir(), 'askfew-core-'));
after(() => rmSync(scratch, { recursive: true }));
const askfew = (line) =>
  execFileSync(join(root, 'target/release/askfew'), line.split(' '), { cwd: scratch, stdio: 'pipe' });
const bytes = (name) => readFileSync(join(scratch, name));
const text = (name) => bytes(name).toString();
const decode = (content) => Buffer.from(content).toString();

cpSync(join(root, 'examples/opinions/pilot.csv'), join(scratch, 'pilot.csv'));
askfew('init --template opinions --out study');
askfew('fit study pilot.csv --rank 3');
const open = () => new Project(text('study/study-id'), text('study/survey.toml'));

/** The two texts must be the same but for their numbers, which may differ by `tolerance`. */
function assertClose(context, found, expected, tolerance) {
  const NUMBER = /-?\d+(?:\.\d+)?(?:e-?\d+)?/g;
  assert.equal(found.replace(NUMBER, '#'), expected.replace(NUMBER, '#'));
  const numbers = expected.match(NUMBER);
  const gaps = found.match(NUMBER).map((number, index) => Math.abs(number - numbers[index]));
  const widest = gaps.reduce((a, b) => Math.max(a, b));
  context.diagnostic(`${gaps.length} numbers, of which the furthest is off by ${widest}`);
  assert.ok(gaps.length > 100 && widest <= tolerance);
}

test('a fit gives the native model', (context) => {
  const project = open();
  const { files, notices } = project.fit('pilot.csv', bytes('pilot.csv'), 3);
  // The native fit uses whatever vector instructions the processor has, and so may round otherwise.
  assertClose(context, decode(files.get('model.json')), text('study/model.json'), 1e-4);
  assert.ok(notices.some(({ level, text }) => level === 'info' && text.includes('Fitted 3 factors')));
  assert.ok(project.check().notices.some(({ text }) => text.includes('The model has 3 factors')));
});

test('estimates from files give the native toplines', (context) => {
  askfew('replay study pilot.csv --record records.jsonl');
  const records = text('records.jsonl').trim().split('\n').map(JSON.parse);
  const rows = records.map(({ id }, row) => `${id},${1 + (row % 3)},${row % 2 ? 'odd' : 'even'}\n`);
  writeFileSync(join(scratch, 'weights.csv'), `interview_id,weight,half\n${rows.join('')}`);
  writeFileSync(join(scratch, 'study/exclude.csv'), records[0].id);
  askfew('import study records.jsonl weights.csv');
  askfew('estimate study --shares --by half --weight weight --out shares.csv');

  const project = open();
  project.setModel(text('study/model.json'));
  project.setExclusions(text('study/exclude.csv'));
  for (const name of readdirSync(join(scratch, 'study/versions'))) project.addVersion(text(`study/versions/${name}`));
  const files = new Map(['records.jsonl', 'weights.csv'].map((name) => [name, bytes(name)]));
  const shares = project.result('shares.csv', files, { by: ['half'], weight: 'weight' });
  assertClose(context, decode(shares.files.get('shares.csv')), text('shares.csv'), 1e-8);
  assert.match(shares.notices[0].text, /1 on the exclusion list/);

  // These writers are the likeliest to want a clock or a disk.
  for (const [name, start] of Object.entries({ 'wide.xlsx': 'PK', 'wide.sav': '$FL', 'report.html': '<!' })) {
    assert.ok(decode(project.result(name, files).files.get(name).subarray(0, 3)).startsWith(start), name);
  }
});

test('a refusal is an error that can be told by its name', () => {
  const fewRows = new TextEncoder().encode(text('pilot.csv').split('\n').slice(0, 6).join('\n'));
  assert.throws(() => open().fit('few.csv', fewRows), { name: 'PilotTooSmall' });
  assert.throws(() => new Project(text('study/study-id'), 'titel = 1'), { name: 'Place', message: /line 1/ });
});
