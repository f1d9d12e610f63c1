// Draws from a bank of 100 items under wrk, with the pipeline idle and with it working through a backlog.
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { enterScratch, printTable } from './processes.mjs';
import { SECRET, hash, serve, whole, wrk } from './serving.mjs';

// One draw from 100 items by the paper's Django app, timed once on the benchmarks' machine. It is not rerun here.
const PAPER_SECONDS = 1.8;
const BACKLOG = 3000;

enterScratch();
mkdirSync('study');
const seeds = JSON.stringify(Array.from({ length: 100 }, (_, index) => `Bus route ${index + 1}`));
const open = '[[crowd.open]]\nid = "issue"\ntext = "What matters?"';
writeFileSync('study/survey.toml', `[crowd]\ntext = "How much?"\ncodes = [1, 2, 3, 4, 5]\nratings = 8\nseeds = ${seeds}\n${open}`);

const { url, call, time, kill } = await serve();
while ((await call('api/admin/crowd')).loading) await sleep(200);
const { outages } = await call('api/admin/crowd');
if (outages.length) throw new Error(outages.join('\n'));

const rows = [];
async function draws(state) {
  const routes = { 'Snapshot for a page': 'api/crowd', 'Draw for Qualtrics': `api/qualtrics/draw?ResponseID=R_1&key=${SECRET}` };
  for (const [name, path] of Object.entries(routes)) {
    const { rate, slowest } = await wrk(url + path, 1, 3);
    rows.push([name, state, (1000 / rate).toFixed(3), slowest, whole(PAPER_SECONDS * rate)]);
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
const pace = (1000 * read) / (performance.now() - started);

const qualtrics = `ResponseID=R_1&key=${SECRET}`;
const others = [];
for (const [method, path, body] of [
  ['POST', 'api/crowd/text', { key: hash('last'), question: 'issue', text: 'The trams are always full' }],
  ['GET', `api/qualtrics/submit?${qualtrics}&input=Too+few+cycle+lanes`],
  ['GET', `api/qualtrics/rate?${qualtrics}&snapshot=${snapshot}&r_1=3`],
  ['GET', 'api/admin/crowd'],
  ['GET', 'api/admin/crowd/ranking'],
  ['GET', `api/admin/crowd/nearest/${items[0].id}`],
  ['POST', 'api/admin/crowd/try', { text: 'Night buses' }],
  ['POST', 'api/admin/crowd/decisions', [{ action: 'add', text: 'Trams' }]],
]) {
  others.push([`\`${method} /${path.split('?')[0].replace(items[0].id, 'ID')}\``, whole(1000 * (await time(method, path, body)))]);
}

printTable(['One request at a time', 'Pipeline', 'Mean (ms)', '99% within', `Times faster than the paper's app (${PAPER_SECONDS} s)`], rows);
console.log(`\nMeanwhile the pipeline read ${pace.toFixed(1)} texts a second.`);
console.log();
printTable([`Once, with ${whole(8 * BACKLOG)} ratings and the pipeline busy`, 'Time (ms)'], others);
await kill();
