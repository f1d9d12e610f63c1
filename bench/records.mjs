// The store's commands and the researcher's routes, on ten-question interviews from a bank of 38.
import { rmSync } from 'node:fs';
import { ASKFEW, enterScratch, measure, peakMegabytes, printTable, writePilot } from './processes.mjs';
import { serve, whole } from './serving.mjs';

const SIZES = [100_000, 1_000_000];
// These routes run the code of `export` and `report`, so they are timed at the smaller size only.
const DOWNLOADS = ['download/wide.csv', 'download/long.csv', 'download/codebook.csv', 'report'];

enterScratch();
writePilot('pilot.csv', 1000, 38, 4);
await measure(ASKFEW, 'init', 'pilot.csv', '--out', 'study');
await measure(ASKFEW, 'fit', 'study', 'pilot.csv', '--rank', 4);

const rows = {};
const note = (work, { seconds, megabytes }) => (rows[work] ??= []).push(`${seconds.toFixed(2)} s, ${whole(megabytes)} MB`);
const command = async (...words) => note(`\`askfew ${words[0]}\``, await measure(ASKFEW, ...words));
for (const size of SIZES) {
  writePilot('answers.csv', size, 38, 4);
  await command('replay', 'study', 'answers.csv', '--record', 'records.jsonl');
  await command('import', 'study', 'records.jsonl');
  await command('backup', 'study', '--out', 'copy');
  await command('estimate', 'study', '--out', 'toplines.csv');
  await command('export', 'study', '--out', 'wide.csv');

  const server = await serve();
  const route = async (method, path, body) => {
    const seconds = await server.time(method, `api/admin/${path}`, body);
    note(`\`${method} /api/admin/${path.replace(/[0-9a-f]{32}/, 'ID')}\``, { seconds, megabytes: peakMegabytes(server.pid) });
  };
  const { finished, recent } = await server.call('api/admin/progress');
  if (finished !== size) throw new Error(`${finished} of ${size} records were stored`);
  await route('GET', 'progress');
  await route('PUT', 'closed', true);
  await route('DELETE', `interviews/${recent[0].id}`);
  for (const path of size === SIZES[0] ? DOWNLOADS : []) await route('GET', path);
  await server.kill();
  for (const name of ['copy', 'study/responses.db', 'study/responses.db-wal', 'study/responses.db-shm']) {
    rmSync(name, { recursive: true, force: true });
  }
}
const headings = SIZES.map((size) => `${whole(size)} records`);
printTable(['Time and peak memory', ...headings], Object.entries(rows).map(([work, [small, large = '']]) => [work, small, large]));
