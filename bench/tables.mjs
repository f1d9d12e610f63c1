// Reading a large pilot: `askfew init`, which also drafts the survey, beside R's read.csv.
import { statSync } from 'node:fs';
import { ASKFEW, enterScratch, measure, printTable, writePilot } from './processes.mjs';

enterScratch();
const shown = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
const rows = [];
for (const count of [50_000, 500_000]) {
  writePilot('pilot.csv', count, 100, 4);
  rows.push([
    `${count.toLocaleString('en')} × 100, ${(statSync('pilot.csv').size / 1e6).toFixed(0)} MB`,
    shown(await measure(ASKFEW, 'init', 'pilot.csv', '--out', 'study', '--force')),
    shown(await measure(process.env.RSCRIPT ?? 'Rscript', '-e', 'invisible(read.csv("pilot.csv"))')),
  ]);
}
printTable(['Table', '`askfew init`', "R's `read.csv`"], rows);
