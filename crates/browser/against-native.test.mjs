// The studio's core in wasm must give the binary's numbers. `./build.sh core-wasm` builds both, and runs this.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';

const MAX_GZIPPED_BYTES = 2_500_000;

const root = join(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'askfew-core-'));
after(() => rmSync(scratch, { recursive: true }));
const askfew = (line) =>
  execFileSync(join(root, 'target/release/askfew'), line.split(' '), { cwd: scratch, stdio: 'pipe' }).toString();
const bytes = (name) => readFileSync(join(scratch, name));
const text = (name) => bytes(name).toString();
const decode = (content) => Buffer.from(content).toString();

askfew('studio --out app');
const bindings = join(process.env.ASKFEW_PREBUILT_CORE || join(root, 'target/release/core/bindings'), 'core.js');
cpSync(bindings, join(scratch, 'core.mjs'));
const { initSync, Core } = await import(pathToFileURL(join(scratch, 'core.mjs')));
initSync({ module: bytes('app/studio-core.wasm') });

const core = new Core(bytes('app/studio-kit.zip'));
const attempt = (request, ...names) =>
  core.call(
    request,
    names.map((name) => ({ name, bytes: bytes(name) })),
    () => {},
  );
function call(request, ...names) {
  const done = attempt(request, ...names);
  assert.equal(done.failure, undefined);
  return done;
}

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

test('the core is a small download', (context) => {
  const size = gzipSync(bytes('app/studio-core.wasm')).length;
  context.diagnostic(`${size} bytes gzipped`);
  assert.ok(size <= MAX_GZIPPED_BYTES);
});

test('a pilot gives the native draft', () => {
  cpSync(join(root, 'examples/opinions/pilot.csv'), join(scratch, 'pilot.csv'));
  askfew('init pilot.csv --out study');
  core.setFile('study-id', bytes('study/study-id'));
  const { files } = call({ op: 'start', from: 'file' }, 'pilot.csv');
  assert.equal(decode(files.get('survey.toml')), text('study/survey.toml'));
});

test('a simulation gives the native advice', () => {
  const { length, checks, kept } = call({ op: 'simulate' }).answer.reply.advised;
  const advice = `ask ${length} adaptive questions and ${checks} checks. They keep ${Math.round(100 * kept)}%`;
  assert.ok(askfew('simulate study pilot.csv').includes(advice), advice);
});

test('a fit gives the native model', (context) => {
  askfew('fit study pilot.csv');
  // The native fit uses whatever vector instructions the processor has, and so may round otherwise.
  assertClose(context, decode(call({ op: 'fit' }).files.get('model.json')), text('study/model.json'), 1e-3);
});

test('dropped records give the native results', (context) => {
  askfew('replay study pilot.csv --record records.jsonl');
  const records = text('records.jsonl').trim().split('\n').map(JSON.parse);
  const rows = records.map(({ id }, row) => `${id},${1 + (row % 3)},${row % 2 ? 'odd' : 'even'}\n`);
  writeFileSync(join(scratch, 'weights.csv'), `interview_id,weight,half\n${rows.join('')}`);
  writeFileSync(join(scratch, 'study/exclude.csv'), records[0].id);
  askfew('import study records.jsonl weights.csv');
  askfew('estimate study --shares --by half --weight weight --out shares.csv');

  core.setFile('model.json', bytes('study/model.json'));
  assert.equal(call({ op: 'site', form: 'zip' }).answer.reply.version, records[0].version);
  call({ op: 'add_records' }, 'records.jsonl', 'weights.csv');
  call({ op: 'exclude', add: [{ id: records[0].id, reason: 'speeder' }] });
  const shares = call({ op: 'download', name: 'shares.csv', scope: { by: ['half'], weight: 'weight' } });
  assertClose(context, decode(shares.download), text('shares.csv'), 1e-8);
  assert.match(shares.answer.notices[0].text, /1 on the exclusion list/);
});

test('no operation wants a clock, a disk or a thread', () => {
  const starts = { 'tables.xlsx': 'PK', 'wide.xlsx': 'PK', 'wide.sav': '$FL', 'long.csv': '', 'report.html': '<!' };
  for (const [name, start] of Object.entries(starts)) {
    assert.ok(decode(call({ op: 'download', name }).download.subarray(0, 3)).startsWith(start), name);
  }
  call({ op: 'download', name: 'imputations.csv', imputations: 2 });
  call({ op: 'share', url: 'https://example.org/' });
  call({ op: 'site', form: 'single_file' });
  for (const op of ['columns', 'design_report', 'endpoint', 'rehearse', 'learn', 'export_study']) call({ op });
});

test('a refusal can be told by its kind', () => {
  writeFileSync(join(scratch, 'few.csv'), text('pilot.csv').split('\n').slice(0, 6).join('\n'));
  call({ op: 'set_pilot' }, 'few.csv');
  assert.equal(attempt({ op: 'fit' }).failure.kind, 'PilotTooSmall');
});
