// How the time to read suggestions grows with their number, and how long a respondent then waits for their item.
// Usage: node bench/themes.mjs ANSWERS.txt, with a real answer on each line. Longer runs join pairs of them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ASKFEW, enterScratch, printTable } from './processes.mjs';
import { hash, serve, whole } from './serving.mjs';

const SIZES = [300, 3000, 30_000];
const WAITS = 20;

if (!process.argv[2]) {
  console.log('This one needs real answers: node bench/themes.mjs ANSWERS.txt');
  process.exit();
}
const real = readFileSync(process.argv[2], 'utf8').split('\n').filter(Boolean);
const pick = (salt) => real[parseInt(hash(salt).slice(0, 8), 16) % real.length];
// The number keeps the models' memory of repeated texts from flattering the result.
const answer = (person) =>
  (real[person] ?? `${pick(`a${person}`).slice(0, 200)}, since ${1900 + (person % 120)}`).slice(0, 500);
const askfew = (...words) => execFileSync(ASKFEW, words, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });

enterScratch();
const rows = [];
for (const size of SIZES) {
  rmSync('study', { recursive: true, force: true });
  mkdirSync('study');
  const open = '[[crowd.open]]\nid = "issue"\ntext = "What should the city change?"';
  writeFileSync('study/survey.toml', `[crowd]\ntext = "How much?"\ncodes = [1, 2, 3]\nwait_seconds = 60\n${open}`);
  askfew('site', 'study', '--out', 'site');
  const { version } = JSON.parse(readFileSync('site/survey.json', 'utf8'));
  const record = (_, person) => {
    const key = hash(`${person}`);
    const log = [{ question: 'issue', via: 'fixed', status: 'answered', answer: answer(person) }];
    return JSON.stringify({ format: 1, id: hash(key), key, revision: 1, version, seed: 1, finished: true, log });
  };
  writeFileSync('records.jsonl', Array.from({ length: size }, record).join('\n'));
  const started = performance.now();
  const waiting = askfew('import', 'study', 'records.jsonl').match(/(\d+) waiting/)[1];
  const elapsed = performance.now() - started;

  const { call, time, kill } = await serve();
  while ((await call('api/admin/crowd')).loading) await sleep(200);
  const waits = [];
  for (let person = 0; person < WAITS; person++) {
    await sleep(500);
    const text = `${pick(`b${person}`).slice(0, 200)} And so say ${person} of us.`;
    waits.push(await time('POST', 'api/crowd/text', { key: hash(`live ${person}`), question: 'issue', text }));
  }
  await kill();
  rows.push([
    whole(size),
    (elapsed / 1000).toFixed(1),
    (elapsed / size).toFixed(1),
    waiting,
    whole(1000 * Math.max(...waits)),
  ]);
}
printTable(['Answers', 'Import (s)', 'Each (ms)', 'Items to review', `Longest of ${WAITS} waits (ms)`], rows);
