// Each statistical command on a study of the usual size, and on larger ones.
// With ASKFEW_BASELINE, only the two slowest are timed, beside that binary.
import { readFileSync, writeFileSync } from 'node:fs';
import { ASKFEW, BASELINE, DATA, enterScratch, measure, printTable, writePilot } from './processes.mjs';

const USUAL = [
  { rows: 10_000, questions: 40, rank: 5 },
  { rows: 100_000, questions: 40, rank: 5 },
  { rows: 10_000, questions: 400, rank: 16 },
];
const LARGE = [
  { rows: 500_000, questions: 100, rank: 8 },
  { rows: 10_000, questions: 1000, rank: 32 },
];
const STUDIES = process.env.ASKFEW_BENCH_LARGE ? LARGE : USUAL;
const COMMANDS = [
  'init pilot.csv --out study',
  'fit study pilot.csv',
  'check study',
  'simulate study pilot.csv',
  'site study --out site',
  'replay study pilot.csv --record records.jsonl',
  'import study records.jsonl',
  'estimate study --out toplines.csv',
  'export study --out wide.csv',
  'export study --long --out long.csv',
  'export study --imputations 5 --out imputed.csv',
  'report study',
  'fit study',
];

const described = ({ seconds, megabytes }) =>
  `${seconds.toFixed(2)} s${megabytes ? `, ${megabytes.toFixed(0)} MB` : ''}`;
const title = ({ rows, questions, rank }) => `${rows.toLocaleString('en')} × ${questions}, rank ${rank}`;

async function everyCommand() {
  const rows = COMMANDS.map((command) => [`\`${command.replace(/ --(out|record) \S+/, '')}\``]);
  for (const study of STUDIES) {
    enterScratch();
    writePilot('pilot.csv', study.rows, study.questions, study.rank);
    for (const [index, command] of COMMANDS.entries())
      rows[index].push(described(await measure(ASKFEW, ...command.split(' '))));
  }
  printTable(['Command', ...STUDIES.map(title)], rows);
}

async function simulate(program, study) {
  await measure(program, 'init', 'pilot.csv', '--out', study);
  return measure(program, 'simulate', study, 'pilot.csv');
}

/** One half of the poll is the pilot, and the other is played as the field, under the design that the program drafts. */
async function impute(program, study) {
  const [pilot, field] = [1, 2].map((half) => `${DATA}/nonvoters-${half}.sav`);
  await measure(program, 'init', pilot, '--out', study);
  const survey = `${study}/survey.toml`;
  writeFileSync(survey, readFileSync(survey, 'utf8').replaceAll('unconfirmed = true', ''));
  await measure(program, 'fit', study, pilot);
  await measure(program, 'replay', study, field, '--record', 'records.jsonl');
  await measure(program, 'import', study, 'records.jsonl');
  return measure(program, 'export', study, '--imputations', 20, '--out', 'imputed.csv');
}

async function besideBaseline() {
  enterScratch();
  const widest = LARGE.at(-1);
  writePilot('pilot.csv', widest.rows, widest.questions, widest.rank);
  const jobs = [{ name: `\`simulate\`, ${title(widest)}`, run: simulate }];
  if (DATA) jobs.push({ name: '`export --imputations 20`, the non-voters poll', run: impute });
  const rows = [];
  for (const { name, run } of jobs) {
    const own = await run(ASKFEW, run.name);
    const baseline = await run(BASELINE, `${run.name}-baseline`);
    rows.push([name, described(own), described(baseline), (baseline.seconds / own.seconds).toFixed(1)]);
  }
  printTable(['Command', 'This build', 'Baseline', 'Times faster'], rows);
}

await (BASELINE ? besideBaseline() : everyCommand());
