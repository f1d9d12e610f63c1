// Each route under wrk with 200 connections, beside the same server's health route. Every submission is a
// new ten-question interview, and the server is killed outright before they are counted.
import { readFileSync, writeFileSync } from 'node:fs';
import { ASKFEW, enterScratch, measure, peakMegabytes, printTable, writePilot } from './processes.mjs';
import { hash, serve, whole, wrk } from './serving.mjs';

const [CONNECTIONS, ROUNDS, SECONDS, KEYS] = [200, 3, 8, 400_000];

function submissions(round) {
  const keys = Array.from({ length: KEYS }, (_, index) => hash(`${round} ${index}`));
  writeFileSync('keys', keys.map((key) => `"id":"${hash(key)}","key":"${key}"\n`).join(''));
  const rest = JSON.parse(readFileSync('record.jsonl', 'utf8').split('\n')[0], (name, value) =>
    name === 'id' || name === 'key' ? undefined : value,
  );
  writeFileSync(
    'submit.lua',
    `local keys = io.lines("keys")
     function request() return wrk.format("POST", nil, nil, "{" .. keys() .. [[,${JSON.stringify(rest).slice(1)} ]]) end`,
  );
  return ['--script', 'submit.lua'];
}

enterScratch();
writePilot('pilot.csv', 1000, 38, 4);
await measure(ASKFEW, 'init', 'pilot.csv', '--out', 'study');
await measure(ASKFEW, 'fit', 'study', 'pilot.csv', '--rank', 4);
await measure(ASKFEW, 'replay', 'study', 'pilot.csv', '--record', 'record.jsonl');

const databases = { SQLite: 'responses.db' };
if (process.env.ASKFEW_TEST_POSTGRES) {
  databases.PostgreSQL = `${process.env.ASKFEW_TEST_POSTGRES}/bench_${Date.now()}`;
  await measure('psql', `${process.env.ASKFEW_TEST_POSTGRES}/postgres`, '-c', `CREATE DATABASE ${databases.PostgreSQL.split('/').pop()}`);
}
const [routes, totals] = [[], []];
for (const [name, database] of Object.entries(databases)) {
  let server = await serve(database);
  const add = (work, { rate, slowest }) => routes.push([work, whole(rate), slowest, whole(peakMegabytes(server.pid))]);
  const { version } = await server.call('survey.json');
  for (const path of name === 'SQLite' ? ['api/health', '', 'survey.json', 'askfew.wasm', `versions/${version}.json`, 'api/status'] : []) {
    add(`\`GET /${path.replace(version, 'ID')}\``, await wrk(server.url + path, CONNECTIONS, 2));
  }
  let acknowledged = 0;
  for (let round = 1; round <= ROUNDS; round++) {
    const result = await wrk(`${server.url}api/interviews`, CONNECTIONS, SECONDS, ...submissions(round));
    acknowledged += result.count;
    add(`\`POST /api/interviews\`, ${name}, until ${whole(acknowledged)} records`, result);
  }
  await server.kill();
  server = await serve(database);
  const started = performance.now();
  const { finished } = await server.call('api/admin/progress');
  totals.push([name, whole(acknowledged), whole(finished), `${((performance.now() - started) / 1000).toFixed(2)} s`]);
  await server.kill();
  if (finished < acknowledged) throw new Error(`${name} lost records`);
}
printTable(['Route', 'Requests a second', '99% within', 'Peak memory so far (MB)'], routes);
console.log();
printTable(['Database', 'Acknowledged', 'Stored after SIGKILL', '`GET /api/admin/progress`'], totals);
