// Each route under wrk with 200 connections, beside the same server's health route. Every submission is a
// new ten-question interview, and the server is killed outright before they are counted.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ASKFEW, enterScratch, measure, peakMegabytes, printTable, writePilot } from './processes.mjs';

const [ROUNDS, SECONDS, KEYS] = [3, 8, 400_000];
const TOKEN = 'a-token-for-the-benchmark';
const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);
const whole = (number) => Math.round(number).toLocaleString('en');

async function serve(database) {
  const env = { ...process.env, ASKFEW_TOKEN: TOKEN, ASKFEW_DATABASE: database };
  const child = spawn(ASKFEW, ['serve', 'study', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => child.kill());
  const [line] = await once(createInterface(child.stdout), 'line');
  const url = line.match(/http\S+/)[0];
  const admin = (path) => fetch(`${url}api/admin/${path}`, { headers: { authorization: `Bearer ${TOKEN}` } });
  const kill = () => child.kill('SIGKILL') && once(child, 'exit');
  return { url, admin, kill, pid: child.pid };
}

async function wrk(url, seconds, ...options) {
  const { printed } = await measure('wrk', '-t1', '-c200', `-d${seconds}s`, '--latency', ...options, url);
  if (/Non-2xx|Socket errors/.test(printed)) throw new Error(printed);
  const figure = (pattern) => printed.match(pattern)[1];
  return { count: +figure(/(\d+) requests in/), rate: +figure(/Requests\/sec:\s+(\S+)/), slowest: figure(/99%\s+(\S+)/) };
}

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
  for (const path of name === 'SQLite' ? ['api/health', '', 'survey.json', 'askfew.wasm', 'api/status'] : []) {
    add(`\`GET /${path}\``, await wrk(server.url + path, 2, '-H', 'accept-encoding: gzip'));
  }
  let acknowledged = 0;
  for (let round = 1; round <= ROUNDS; round++) {
    const result = await wrk(`${server.url}api/interviews`, SECONDS, ...submissions(round));
    acknowledged += result.count;
    add(`\`POST /api/interviews\`, ${name}, until ${whole(acknowledged)} records`, result);
  }
  await server.kill();
  server = await serve(database);
  const started = performance.now();
  const { finished } = await (await server.admin('progress')).json();
  totals.push([name, whole(acknowledged), whole(finished), `${((performance.now() - started) / 1000).toFixed(2)} s`]);
  await server.kill();
  if (finished < acknowledged) throw new Error(`${name} lost records`);
}
printTable(['Route', 'Requests a second', '99% within', 'Peak memory so far (MB)'], routes);
console.log();
printTable(['Database', 'Acknowledged', 'Stored after SIGKILL', '`GET /api/admin/progress`'], totals);
