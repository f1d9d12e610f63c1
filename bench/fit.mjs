// `askfew fit` beside mirt, on the even rows of a table. Both models are scored on the odd rows by one routine.
// The tables are generated, unless ASKFEW_TEST_DATA names a folder with the public ones.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ASKFEW, enterScratch, measure, printTable, writePilot } from './processes.mjs';
import { normal, seeded } from './synthetic.mjs';

const DATA = process.env.ASKFEW_TEST_DATA && resolve(process.env.ASKFEW_TEST_DATA);
const TABLES = [
  { name: 'cces16', rank: 4, rows: 2000, questions: 38 },
  { name: 'bfi', rank: 5, rows: 2800, questions: 25 },
  { name: 'cces12', rank: 4, rows: 6000, questions: 29 },
  { name: 'spi', rank: 8, rows: 4000, questions: 135 },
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

enterScratch();
const results = [];
for (const { name, rank, rows, questions } of TABLES) {
  if (!DATA) writePilot(`${name}.csv`, rows, questions, rank);
  const [heading, ...lines] = readFileSync(resolve(DATA ?? '.', `${name}.csv`), 'utf8').trim().split(/\r?\n/).slice(0, rows + 1);
  const half = (first) => lines.filter((line, row) => row % 2 === first && /\d/.test(line));
  writeFileSync('pilot.csv', `${[heading, ...half(0)].join('\n')}\n`);
  await measure(ASKFEW, 'init', 'pilot.csv', '--out', name);
  const times = [];
  for (let run = 0; run < 5; run++) times.push((await measure(ASKFEW, 'fit', name, 'pilot.csv', '--rank', rank)).seconds);
  await measure(process.env.RSCRIPT ?? 'Rscript', '-e', mirt(rank));

  const [own, peer] = [`${name}/model.json`, 'mirt.json'].map((path) => JSON.parse(readFileSync(path)));
  // mirt gives no chance to an answer that the pilot lacks.
  const answered = (line) => [...line.split(',').map(parseFloat).entries()].filter(([item, code]) => peer.items[item].codes.includes(code));
  const people = half(1).map(answered);
  const ours = logLikelihoods(own.items.map((item) => ({ ...item, ...item.likelihood.ordinal })), people);
  const gaps = logLikelihoods(peer.items, people).map((theirs, row) => ours[row] - theirs);
  const se = Math.sqrt(mean(gaps.map((gap) => (gap - mean(gaps)) ** 2)) / gaps.length);
  const seconds = times.sort((a, b) => a - b)[2];
  results.push([
    `${DATA ? name : 'Generated'}, ${half(0).length.toLocaleString('en')} × ${questions}`,
    rank,
    `${seconds.toFixed(3)} s (${Math.round(peer.seconds / seconds)}×)`,
    `${peer.seconds[0].toFixed(1)} s`,
    mean(ours).toFixed(2),
    `${mean(gaps).toFixed(3)} ± ${se.toFixed(3)}`,
  ]);
}
printTable(['Pilot', 'Rank', '`askfew fit`', 'mirt', 'Held-out log-likelihood', "Less mirt's"], results);
