// A collector at work: its results at 100,000 records while more arrive, and its submissions during a refit.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ASKFEW, enterScratch, measure, peakMegabytes, printTable, writePilot } from './processes.mjs';
import { hash, serve, whole } from './serving.mjs';

const SIZE = Number(process.argv[2] ?? 100_000);
const VIEWS = 20;
const ARRIVALS_PER_SECOND = 20;
const ROUTES = ['progress', 'report', 'download/toplines.csv'];

enterScratch();
writePilot('pilot.csv', 1000, 38, 4);
await measure(ASKFEW, 'init', 'pilot.csv', '--out', 'study');
await measure(ASKFEW, 'fit', 'study', 'pilot.csv', '--rank', 4);
const survey = readFileSync('study/survey.toml', 'utf8');
writeFileSync('study/survey.toml', survey.replace(/^\[adaptive\]/m, '[adaptive]\nlearn = true'));
let server = await serve();
await server.time('PUT', 'api/admin/learning/paused', true);
writePilot('answers.csv', SIZE, 38, 4);
await measure(ASKFEW, 'replay', 'study', 'answers.csv', '--record', 'records.jsonl');
await measure(ASKFEW, 'import', 'study', 'records.jsonl');
const records = readFileSync('records.jsonl', 'utf8')
  .split('\n', 1000)
  .map((line) => JSON.parse(line));

let sent = 0;
/** Submits new interviews for as long as `job` runs, and returns the seconds that each took. */
async function whileArriving(job) {
  const replies = [];
  const submit = () => {
    const key = hash(`respondent ${sent}`);
    replies.push(server.time('POST', 'api/interviews', { ...records[sent++ % records.length], key, id: hash(key) }));
  };
  const timer = setInterval(submit, 1000 / ARRIVALS_PER_SECOND);
  await job();
  clearInterval(timer);
  return Promise.all(replies);
}
const quantile = (seconds, share) => seconds.toSorted((a, b) => a - b)[Math.ceil(share * seconds.length) - 1];
const inSeconds = (seconds) => `${seconds.toFixed(3)} s`;

const rows = [];
for (const route of ROUTES) {
  await server.kill();
  server = await serve();
  const view = () => server.time('GET', `api/admin/${route}`);
  const first = await view();
  const later = [];
  await whileArriving(async () => {
    while (later.length < VIEWS) later.push(await sleep(1000).then(view));
  });
  writeFileSync('study/exclude.csv', records[rows.length].id);
  const afterExclusion = await view();
  const times = [first, quantile(later, 0.5), quantile(later, 1), afterExclusion].map(inSeconds);
  rows.push([`\`${route}\``, ...times, whole(peakMegabytes(server.pid))]);
}
printTable(
  [`${whole(SIZE)} records`, 'First view', 'Later, median', 'Later, slowest', 'After an exclusion', 'Peak MB'],
  rows,
);

await server.kill();
server = await serve();
const quiet = await whileArriving(() => sleep(10_000));
const started = performance.now();
const busy = await whileArriving(async () => {
  await server.time('PUT', 'api/admin/learning/paused', false);
  while (!(await server.call('api/admin/versions')).last_refit) await sleep(500);
});
const took = ((performance.now() - started) / 1000).toFixed(0);
const row = (name, seconds) => [
  name,
  whole(seconds.length),
  ...[0.5, 0.99].map((share) => inSeconds(quantile(seconds, share))),
];
console.log();
printTable(
  ['Submissions', 'Sent and stored', 'Median', '99% within'],
  [row('With no refit', quiet), row(`During a refit of ${took} s`, busy)],
);
await server.kill();
