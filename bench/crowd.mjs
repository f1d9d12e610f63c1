// Draws from a bank of 100 items under wrk, with the pipeline idle and with it working through a backlog.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ASKFEW, enterScratch, measure, printTable } from './processes.mjs';

// One draw from 100 items by the paper's Django app, timed once on the benchmarks' machine. It is not rerun here.
const PAPER_SECONDS = 1.8;
const [SECRET, BACKLOG] = ['a-secret-for-the-benchmark', 3000];
const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);
const whole = (number) => Math.round(number).toLocaleString('en');

enterScratch();
mkdirSync('study');
const seeds = JSON.stringify(Array.from({ length: 100 }, (_, index) => `Bus route ${index + 1}`));
const open = '[[crowd.open]]\nid = "issue"\ntext = "What matters?"';
writeFileSync('study/survey.toml', `[crowd]\ntext = "How much?"\ncodes = [1, 2, 3, 4, 5]\nratings = 8\nseeds = ${seeds}\n${open}`);

const env = { ...process.env, ASKFEW_TOKEN: SECRET, ASKFEW_QUALTRICS_KEY: SECRET };
const server = spawn(ASKFEW, ['serve', 'study', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => server.kill());
const url = (await once(createInterface(server.stdout), 'line'))[0].match(/http\S+/)[0];
const call = async (path, body) => {
  const options = { method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers: { authorization: `Bearer ${SECRET}` } };
  return (await fetch(url + path, options)).json();
};
while ((await call('api/admin/crowd')).loading) await sleep(200);
const { outages } = await call('api/admin/crowd');
if (outages.length) throw new Error(outages.join('\n'));

const rows = [];
async function draws(state) {
  const routes = { 'Snapshot for a page': 'api/crowd', 'Draw for Qualtrics': `api/qualtrics/draw?ResponseID=R_1&key=${SECRET}` };
  for (const [name, path] of Object.entries(routes)) {
    const { printed } = await measure('wrk', '-t1', '-c1', '-d3s', '--latency', '-H', 'accept-encoding: gzip', url + path);
    if (/Non-2xx|Socket errors/.test(printed)) throw new Error(printed);
    const rate = Number(printed.match(/Requests\/sec:\s+(\S+)/)[1]);
    rows.push([name, state, (1000 / rate).toFixed(3), printed.match(/99%\s+(\S+)/)[1], whole(PAPER_SECONDS * rate)]);
  }
}
await draws('idle');

const [{ version }, { snapshot, items }] = [await call('survey.json'), await call('api/crowd')];
const respond = (person) => {
  const rating = (slot) => ({ question: items[(person * 8 + slot) % 100].id, via: 'crowd', status: 'answered', answer: 1 + ((person + slot * slot) % 5), snapshot });
  const text = { question: 'issue', via: 'fixed', status: 'answered', answer: `I waited ${person} minutes, and the bus fares keep rising` };
  const [key, log] = [hash(`${person}`), [text, ...[0, 1, 2, 3, 4, 5, 6, 7].map(rating)]];
  return call('api/interviews', { format: 1, id: hash(key), key, revision: 1, version, seed: 1, finished: true, log });
};
for (let done = 0; done < BACKLOG; done += 100) await Promise.all(Array.from({ length: 100 }, (_, lane) => respond(done + lane)));
await sleep(1000);
const [waiting, started] = [(await call('api/admin/crowd')).queued, performance.now()];
await draws('busy');
const read = waiting - (await call('api/admin/crowd')).queued;
const [pace, deciding] = [(1000 * read) / (performance.now() - started), performance.now()];
await call('api/admin/crowd/decisions', [{ action: 'add', text: 'Trams' }]);
const republish = performance.now() - deciding;

printTable(['One request at a time', 'Pipeline', 'Mean (ms)', '99% within', `Times faster than the paper's app (${PAPER_SECONDS} s)`], rows);
console.log(`\nMeanwhile the pipeline read ${pace.toFixed(1)} texts a second.`);
console.log(`Adding an item, with new chances from ${whole(8 * BACKLOG)} ratings stored and served, took ${whole(republish)} ms.`);
server.kill();
