// Each statistical command on a study of the usual size, and on larger ones.
import { ASKFEW, enterScratch, measure, printTable, writePilot } from './processes.mjs';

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

const rows = COMMANDS.map((command) => [`\`${command.replace(/ --(out|record) \S+/, '')}\``]);
for (const study of STUDIES) {
  enterScratch();
  writePilot('pilot.csv', study.rows, study.questions, study.rank);
  for (const [index, command] of COMMANDS.entries()) {
    const { seconds, megabytes } = await measure(ASKFEW, ...command.split(' '));
    rows[index].push(`${seconds.toFixed(2)} s${megabytes ? `, ${megabytes.toFixed(0)} MB` : ''}`);
  }
}
const title = ({ rows, questions, rank }) => `${rows.toLocaleString('en')} × ${questions}, rank ${rank}`;
printTable(['Command', ...STUDIES.map(title)], rows);
