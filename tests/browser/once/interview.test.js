// The JS API, in Node.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { seeded } from '../../../bench/synthetic.mjs';
import { Study, askfew, fullSurvey, parseCsv, scratchFolder } from '../support/study.js';

const packed = scratchFolder();
await askfew('package', '--out', packed);
const { DONT_KNOW, loadStudy } = await import(pathToFileURL(join(packed, 'interview.js')));
const load = async (study) => loadStudy(join(await study.site(), 'survey.json'));

const bankOnly = (toml) => toml.replace(/^\[\[?crowd[^]*?\n\n/gm, '').replace(/^\[\[?crowd[^]*/m, '');
// One Gaussian question makes the bank a mixed one.
const demo = await Study.example((toml) =>
  bankOnly(toml).replace('id = "flats"', 'id = "flats"\nlikelihood = "gaussian"'),
);
const opinions = await load(demo);

function play(interview, answer, most = Infinity) {
  for (let count = 0; !interview.finished && count < most; count++)
    interview.respond(interview.page[0].id, answer(interview.page[0]));
  return interview;
}

test('wasm chooses and predicts as the native engine does', async () => {
  const table = demo.write('some.csv', demo.read('pilot.csv').split('\n').slice(0, 101).join('\n'));
  await demo.command(
    'replay',
    table,
    '--out',
    join(demo.folder, 'filled.csv'),
    '--record',
    join(demo.folder, 'records.jsonl'),
  );
  const [rows, filled] = [parseCsv(demo.read('some.csv')), parseCsv(demo.read('filled.csv'))];
  const records = demo.read('records.jsonl').trim().split('\n').map(JSON.parse);
  assert.equal(records.length, 100);
  records.forEach((native, row) => {
    const interview = play(opinions.start({ seed: native.seed }), ({ id }) => Number(rows[row][id]) || null);
    const { log } = interview.record();
    const path = (entries) => entries.map(({ question, via, status }) => [question, via, status]);
    assert.deepEqual(path(log), path(native.log));
    log.forEach((entry, place) =>
      assert.ok(Math.abs((entry.probability ?? 0) - (native.log[place].probability ?? 0)) < 1e-6),
    );
    for (const predictions of [interview.predictions(), opinions.resume(native).predictions()]) {
      for (const { question, mean } of predictions)
        assert.ok(Math.abs(mean - filled[row][question]) < 1e-6, `row ${row}, ${question}`);
    }
  });
});

test('an interview saved at any point resumes at the same question and ends the same way', () => {
  const answer = ({ id }) => (id.length % 4 ? 1 + (id.length % 5) : null);
  const whole = play(opinions.start({ seed: 7 }), answer);
  for (let cut = 0; cut <= 10; cut++) {
    const before = play(opinions.start({ seed: 7 }), answer, cut);
    const after = opinions.resume(JSON.parse(JSON.stringify(before.record())));
    assert.deepEqual([after.page, after.record()], [before.page, before.record()]);
    assert.deepEqual(play(after, answer).record().log, whole.record().log);
    assert.deepEqual(after.scores(), whole.scores());
  }
});

test('a resume follows the log, even where the rule would choose otherwise', () => {
  const record = opinions.start().record();
  const other = opinions.survey.question.find(({ id }) => id !== record.log[0].question);
  record.log[0].question = other.id;
  assert.deepEqual(opinions.resume(record).page, [other]);
  assert.throws(() => opinions.resume({ ...record, version: 'abc' }), /another version/);
});

test('Back takes an answer out of the posterior', () => {
  const changed = play(opinions.start({ seed: 3 }), () => 5, 3);
  changed.back();
  assert.equal(changed.back()[0].answer, 5);
  const direct = play(opinions.start({ seed: 3 }), () => 5, 1);
  assert.deepEqual(play(changed, () => 1).predictions(), play(direct, () => 1).predictions());
});

test('all-extreme answers give finite predictions that sum to one', () => {
  for (const code of [1, 5]) {
    const interview = play(opinions.start(), () => code);
    for (const { mean, shares } of interview.predictions())
      assert.ok(mean >= 1 && mean <= 5 && Math.abs(shares.reduce((a, b) => a + b) - 1) < 1e-9);
    const { factors, scales } = interview.scores();
    assert.ok([...factors, scales.pro_building].every(({ value, se }) => Number.isFinite(value + se)));
  }
});

test('a reply that the question does not offer is refused and changes nothing', async () => {
  const interview = (await load(new Study(fullSurvey()))).start();
  const refuses = (id, replies) => {
    const before = interview.record();
    for (const reply of replies) assert.throws(() => interview.respond(id, reply), RangeError);
    assert.deepEqual(interview.record(), before);
  };
  refuses('age', [null, undefined, DONT_KNOW, NaN, 121, '40', [40], {}]);
  refuses('modes', [[1]]);
  interview.respond('age', 40);
  refuses('modes', [1, [1, 1], [4]]);
  interview.respond('modes', DONT_KNOW);
  refuses('happy', [11, 0.5, '3']);
  assert.deepEqual(
    interview.record().log.map((entry) => entry.status),
    ['answered', 'dont_know', 'shown'],
  );
  await assert.rejects(loadStudy({ format: 3 }), /format 1 or 2/);
});

test('one extreme answer does not end an interview that stops early', async () => {
  const study = await load(
    await Study.example((toml) => bankOnly(toml).replace('checks = 2', 'checks = 0\nstop_at = 0.05')),
  );
  const interview = play(study.start(), () => 5, 1);
  assert.ok(!interview.finished && interview.scores().factors.every(({ se }) => se > 0.3));
});

test('a question that everyone gets first reaches the posterior', async () => {
  const study = await load(await Study.example((toml) => bankOnly(toml).replace('id = "flats"', '$&\nalways = true')));
  const [against, keen] = [1, 5].map((code) => {
    const interview = study.start();
    interview.respond('flats', code);
    return interview.predictions().find(({ question }) => question === 'tall_buildings').mean;
  });
  assert.ok(keen > against + 0.5);
});

const EXTRAS = `
[[before]]
id = "age"
text = "Age?"
type = "number"
dont_know = true
screen_out_if = { at_most = 5 }
[[before]]
id = "pets"
text = "Pets?"
type = "multiple"
labels = ["Cat", "Dog"]
show_if = { question = "age", at_least = 50 }
[[after]]
id = "why"
text = "Why?"
type = "text"
show_if = { any = [{ question = "flats", is = [4, 5] }, { question = "pets", is = [2] }] }
[topics.transport]
min = 1
max = 2
[crowd.pipeline]
embeddings = "none"
toxicity = "none"
`;

test('whatever a respondent does, the native reader accepts every revision, and one revision has one content', async () => {
  const study = await Study.example(
    (toml) => toml.replace('id = "flats"', '$&\nalways = true\ndont_know = true') + EXTRAS,
  );
  const [random, revisions] = [seeded(5), new Map()];
  const pick = (list) => list[Math.floor(random() * list.length)];
  const reply = ({ type, codes, dont_know }) => {
    if (random() < 0.2) return dont_know ? pick([null, DONT_KNOW]) : null;
    return pick(
      { single: codes, multiple: [[1], [2, 1]], number: [3, 20.5, 60, 99], text: ['Buses', ' \ud83d\0'] }[type],
    );
  };
  const designs = [
    'page_size = 3',
    'stop_at = 0.2\nepsilon = 0.3',
    'arms = ["a-optimal", "random", "fixed"]\nsame_order = true',
  ];
  for (const design of designs) {
    study.edit(/checks = 2[^]*?\n\n/, `checks = 2\n${design}\n\n`);
    const site = await study.site();
    const [version, snapshot] = [
      await loadStudy(join(site, 'survey.json')),
      JSON.parse(readFileSync(join(site, 'crowd.json'))),
    ];
    for (let seed = 0; seed < 12; seed++) {
      for (let interview = version.start({ seed }); !interview.finished;) {
        const { need, page, canGoBack } = interview;
        const { log, position } = interview.record();
        const waiting = log.filter((entry) => entry.status === 'shown');
        if (need?.kind === 'snapshot') interview.supplySnapshot(snapshot);
        else if (need) interview.supplyWording(pick([need.text, null]));
        else if (canGoBack && random() < 0.2) interview.back();
        else if (position) page.forEach((question) => interview.respond(question.id, reply(question)));
        else {
          const { question } = pick(waiting);
          interview.respond(question, reply(page.find(({ id }) => id === question)), 1000 * random());
        }
        const record = interview.record();
        const { done, total } = interview.progress;
        assert.ok(record.finished ? done === total : done < total || interview.need);
        assert.ok(!revisions.has(`${record.id} ${record.revision}`));
        revisions.set(`${record.id} ${record.revision}`, JSON.stringify(record));
        if (random() < 0.3) interview = version.resume(record);
      }
    }
  }
  const { stdout } = await study.command(
    'import',
    study.write('all.jsonl', [...revisions.values()].reverse().join('\n')),
  );
  assert.match(stdout, new RegExp(`${revisions.size} records, ${revisions.size} new`));
  assert.equal((await study.exported()).length, 36);
});
