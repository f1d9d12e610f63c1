// Runs the cases in tests/cases in wasm. A Rust test runs the same ones natively.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Study, askfew, scratchFolder } from '../support/study.js';

const read = (name) => readFileSync(new URL(`../../cases/${name}`, import.meta.url), 'utf8');
const packed = scratchFolder();
await askfew('package', '--out', packed);
const { loadStudy } = await import(pathToFileURL(join(packed, 'interview.js')));
const folder = new Study(read('survey.toml'));
folder.write('model.json', read('model.json'));
const study = await loadStudy(join(await folder.site(), 'survey.json'));

function replyOf({ status, answer, other, opt_out }) {
  if (status === 'skipped') return null;
  if (status === 'dont_know') return { status, opt_out };
  return other ? { answer, other } : answer;
}

for (const { name, parameters, steps } of JSON.parse(read('cases.json'))) {
  test(name, () => {
    let interview = study.start({ seed: 1, parameters });
    for (const step of steps) {
      const before = interview.record();
      const respond = () => interview.respond(step.respond, replyOf(step.reply));
      if (step.refused) {
        assert.throws(respond, RangeError);
        assert.deepEqual(interview.record(), before);
      } else if (step.reply) respond();
      if (step.back) interview.back();
      if (step.resume) interview = study.resume(before);
      if (step.full) interview.setFullQuotas(step.full);
      if (step.page)
        assert.deepEqual(
          interview.page.map(({ id }) => id),
          step.page,
        );
      const { log, finished, screened_out, over_quota } = interview.record();
      const answered = log.filter((entry) => 'answer' in entry).map((entry) => [entry.question, entry.answer]);
      if (step.answers) assert.deepEqual(Object.fromEntries(answered), step.answers);
      if (step.ending)
        assert.equal(finished && (over_quota ?? (screened_out ? 'screened_out' : 'complete')), step.ending);
      if ('factor' in step) assert.ok(Math.abs(interview.scores().factors[0].value - step.factor) < 1e-9);
    }
  });
}
