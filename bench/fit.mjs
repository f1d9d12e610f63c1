// `askfew fit` at a given rank and by default, beside mirt (if RSCRIPT is set) and the binary in ASKFEW_BASELINE.
// The tables are generated, unless ASKFEW_TEST_DATA names a folder with the public ones.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ASKFEW, BASELINE, DATA, enterScratch, measure, printTable, writePilot } from './processes.mjs';
import { normal, seeded } from './synthetic.mjs';

const PROGRAMS = BASELINE ? [ASKFEW, BASELINE] : [ASKFEW];
const TABLES = [
  { name: 'cces16', rank: 4, rows: 2000, questions: 38 },
  { name: 'bfi', rank: 5, rows: 2800, questions: 25 },
  { name: 'cces12', rank: 4, rows: 6000, questions: 29 },
  { name: 'spi', rank: 8, rows: 4000, questions: 135, takesMirtMinutes: true },
];
const DRAWS = 40_000;

const mirt = (rank) => `
  suppressMessages(library(mirt))
  pilot <- read.csv("pilot.csv")
  set.seed(1)
  time <- system.time(model <- mirt(pilot, ${rank}, "graded", method = "MHRM", calcLL = FALSE, verbose = FALSE))
  parameters <- coef(model, simplify = TRUE, rotate = "none", verbose = FALSE)$items
  items <- lapply(seq_along(pilot), function(item) list(codes = sort(unique(pilot[[item]])),
    loadings = unname(parameters[item, 1:${rank}]), cutpoints = -as.numeric(na.omit(parameters[item, -(1:${rank})]))))
  jsonlite::write_json(list(seconds = time[["elapsed"]], items = items), "mirt.json", digits = NA)`;

/** Each respondent's log-likelihood, averaged over draws of the factors. */
function logLikelihoods(items, people) {
  const random = seeded(1);
  const draws = Array.from({ length: DRAWS }, () => items[0].loadings.map(() => normal(random)));
  const chances = items.map(({ codes, loadings, cutpoints }) => {
    const etas = draws.map((factors) => factors.reduce((sum, factor, f) => sum + factor * loadings[f], 0));
    const atMost = (place, eta) => (place < 0 ? 0 : 1 / (1 + Math.exp(eta - (cutpoints[place] ?? Infinity))));
    const ofPlace = (place) => Float64Array.from(etas, (eta) => atMost(place, eta) - atMost(place - 1, eta));
    return new Map(codes.map((code, place) => [code, ofPlace(place)]));
  });
  return people.map((answers) => {
    const product = new Float64Array(DRAWS).fill(1);
    for (const [item, code] of answers) {
      const chance = chances[item].get(code);
      for (let draw = 0; draw < DRAWS; draw++) product[draw] *= chance[draw];
    }
    return Math.log(product.reduce((sum, one) => sum + one) / DRAWS);
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const linesOf = (path) => readFileSync(path, 'utf8').trim().split(/\r?\n/);
const numbersOf = (line) => line.split(',').map(parseFloat);
const half = (lines, first) => lines.filter((line, row) => row % 2 === first && /\d/.test(line));
const writeTable = (path, heading, lines) => writeFileSync(path, `${[heading, ...lines].join('\n')}\n`);
const title = (name, lines) => `${name}, ${lines.length.toLocaleString('en')} × ${numbersOf(lines[0]).length}`;
const beside = (own, other) => (other ? `${other.toFixed(2)} s (${(other / own).toFixed(1)}×)` : '');

function readTable({ name, rank, rows, questions }) {
  if (!DATA) writePilot(`${name}.csv`, rows, questions, rank);
  return linesOf(resolve(DATA ?? '.', `${name}.csv`)).slice(0, rows + 1);
}

let studies = 0;

/** Each program fits pilot.csv in a study of its own, in turns. Gives each one's folder and median time. */
async function fitByEach(runs, ...flags) {
  const fits = PROGRAMS.map((program) => ({ program, study: `study-${studies++}`, times: [] }));
  for (const { program, study } of fits) await measure(program, 'init', 'pilot.csv', '--out', study);
  for (let run = 0; run < runs; run++) {
    for (const { program, study, times } of fits) {
      times.push((await measure(program, 'fit', study, 'pilot.csv', ...flags)).seconds);
    }
  }
  return fits.map(({ study, times }) => ({ study, seconds: median(times) }));
}

/** mirt's time, and the gain in held-out log-likelihood over its model. One routine scores both. */
async function againstMirt({ study, seconds }, rank, field) {
  await measure(process.env.RSCRIPT, '-e', mirt(rank));
  const [own, peer] = [`${study}/model.json`, 'mirt.json'].map((path) => JSON.parse(readFileSync(path)));
  // mirt gives no chance to an answer that the pilot lacks.
  const answered = (line) =>
    [...numbersOf(line).entries()].filter(([item, code]) => peer.items[item].codes.includes(code));
  const people = field.map(answered);
  const ours = logLikelihoods(
    own.items.map((item) => ({ ...item, ...item.likelihood.ordinal })),
    people,
  );
  const gaps = logLikelihoods(peer.items, people).map((theirs, row) => ours[row] - theirs);
  const se = Math.sqrt(mean(gaps.map((gap) => (gap - mean(gaps)) ** 2)) / gaps.length);
  return [beside(seconds, peer.seconds[0]), `${mean(gaps).toFixed(3)} ± ${se.toFixed(3)}`];
}

/** The mean squared error on [-1, 1] over all of field.csv, after ten adaptive questions. */
async function heldOutError({ study }) {
  await measure(ASKFEW, 'replay', study, 'field.csv', '--length', 10, '--checks', 0, '--out', 'filled.csv');
  const { items } = JSON.parse(readFileSync(`${study}/model.json`));
  const [heading, ...filled] = linesOf('filled.csv');
  const columns = items.map(({ id }) => heading.split(',').indexOf(id));
  const errors = linesOf('field.csv')
    .slice(1)
    .flatMap((line, row) => {
      const predictions = numbersOf(filled[row]);
      const halfRange = ({ codes }) => (codes.at(-1) - codes[0]) / 2;
      return numbersOf(line).map((code, item) => ((predictions[columns[item]] - code) / halfRange(items[item])) ** 2);
    });
  return mean(errors.filter((error) => !Number.isNaN(error))).toFixed(5);
}

async function atGivenRank(table) {
  const [heading, ...lines] = readTable(table);
  const pilot = half(lines, 0);
  writeTable('pilot.csv', heading, pilot);
  const [own, baseline] = await fitByEach(5, '--rank', table.rank);
  // A run beside the baseline is meant to be quick.
  const runsMirt = process.env.RSCRIPT && !(BASELINE && table.takesMirtMinutes);
  return [
    title(DATA ? table.name : 'Generated', pilot),
    table.rank,
    `${own.seconds.toFixed(3)} s`,
    beside(own.seconds, baseline?.seconds),
    ...(runsMirt ? await againstMirt(own, table.rank, half(lines, 1)) : ['', '']),
  ];
}

/** Times a fit to `timed`. The errors on `field` are those of a fit to `pilot`. */
async function byDefault(name, heading, { timed, pilot, field }) {
  writeTable('pilot.csv', heading, timed);
  const fits = await fitByEach(3);
  writeTable('pilot.csv', heading, pilot);
  writeTable('field.csv', heading, field);
  const errors = ['', ''];
  for (const [index, fit] of (pilot === timed ? fits : await fitByEach(1)).entries())
    errors[index] = await heldOutError(fit);
  const [own, baseline] = fits;
  return [title(name, timed), `${own.seconds.toFixed(2)} s`, beside(own.seconds, baseline?.seconds), ...errors];
}

enterScratch();
const given = [];
for (const table of TABLES) given.push(await atGivenRank(table));
printTable(['Pilot', 'Rank', '`askfew fit`', 'Baseline', 'mirt', "Held-out log-likelihood, less mirt's"], given);

const [spiHeading, ...spi] = readTable(TABLES.at(-1));
writePilot('wide.csv', 11_000, 400, 16);
const [wideHeading, ...wide] = linesOf('wide.csv');
const widePilot = wide.slice(0, 10_000);
const defaults = [
  await byDefault(DATA ? 'spi' : 'Generated', spiHeading, { timed: spi, pilot: half(spi, 0), field: half(spi, 1) }),
  await byDefault('Generated', wideHeading, { timed: widePilot, pilot: widePilot, field: wide.slice(10_000) }),
];
console.log();
printTable(['Pilot', '`askfew fit`, by default', 'Baseline', 'Held-out error', "The baseline's"], defaults);
