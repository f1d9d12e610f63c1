// One step, which is taking in an answer and choosing the next question, in Chromium beside mirtCAT.
// Both play interviews of ten questions on the same bank, and the time to start an interview counts.
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { host } from '../tests/browser/support/host.js';
import { CHROMIUM } from '../tests/browser/support/programs.js';
import { ASKFEW, enterScratch, measure, printTable } from './processes.mjs';
import { makeItems, parameterTable, respond, seeded } from './synthetic.mjs';

const LENGTH = 10;
const BANKS = [[38, 4], [135, 8], [100, 8], [1000, 8], [135, 32], [1000, 32]];
const WITH_PEER = 2;

const MIRTCAT = `
  suppressMessages(library(mirtCAT))
  model <- generate.mirt_object(read.csv("parameters.csv")[, -1], itemtype = "graded")
  answers <- as.matrix(read.csv("answers.csv", header = FALSE)) - 1
  play <- function(rows) mirtCAT(mo = model, local_pattern = answers[rows, ], method = "MAP", criteria = "APrule",
    start_item = 1, design = list(min_items = ${LENGTH}, max_items = ${LENGTH}))
  invisible(play(1:2))
  cat("\\n", system.time(play(1:20))[["elapsed"]] / 20 / ${LENGTH} * 1e6)`;

/** Runs in the page. Gives the median microseconds of a step, in the engine and through the JS API. */
async function timeSteps({ folder, people, length }) {
  const { loadStudy } = await import('/npm/interview.js');
  const published = await (await fetch(`/${folder}/survey.json`)).json();
  Object.assign(published.design, { length, checks: 0 });
  const study = await loadStudy(published);
  const places = new Map(study.survey.question.map(({ id }, place) => [id, place]));
  const inEngine = (answers, seed) => {
    const flow = study.questionnaire.start(seed, [], undefined);
    for (let question; (question = flow.questionAt(0)) >= 0; ) flow.respondWithCode(0, answers[question]);
    flow.free();
  };
  const throughApi = (answers, seed) => {
    const interview = study.start({ seed });
    while (!interview.finished) interview.respond(interview.page[0].id, answers[places.get(interview.page[0].id)]);
    interview.free();
  };
  return [inEngine, throughApi].map((play) => {
    const round = () => {
      const started = performance.now();
      let played = 0;
      while (performance.now() - started < 150) play(people[played % people.length], played++);
      return ((performance.now() - started) * 1000) / played / length;
    };
    return Array.from({ length: 9 }, round).sort((a, b) => a - b)[4];
  });
}

enterScratch();
await measure(ASKFEW, 'package', '--out', 'npm');
const cleanups = [];
const site = await host({ after: (cleanup) => cleanups.push(cleanup) }, { '/': process.cwd() });
const browser = await chromium.launch({ executablePath: CHROMIUM });
const rows = [];
for (const [index, [count, rank]] of BANKS.entries()) {
  const [random, folder] = [seeded(1), `site-${index}`];
  const items = makeItems(count, rank, 5, random);
  const people = Array.from({ length: 100 }, () => respond(items, random));
  writeFileSync('parameters.csv', parameterTable(items));
  writeFileSync('answers.csv', `${people.join('\n')}\n`);
  await measure(ASKFEW, 'init', 'parameters.csv', '--out', `${folder}-study`);
  await measure(ASKFEW, 'site', `${folder}-study`, '--out', folder);

  const page = await browser.newPage();
  await page.goto(`${site.origin}/${folder}/survey.json`);
  const times = await page.evaluate(timeSteps, { folder, people, length: LENGTH });
  await page.close();
  const printed = index < WITH_PEER && (await measure(process.env.RSCRIPT_CAT ?? 'Rscript', '-e', MIRTCAT)).printed;
  const peer = printed && Number(printed.trim().split(/\s/).at(-1));
  const shown = (time) => `${time.toFixed(1)} µs${peer ? ` (${Math.round(peer / time).toLocaleString('en')}×)` : ''}`;
  rows.push([count, rank, ...times.map(shown), peer ? `${(peer / 1000).toFixed(1)} ms` : '']);
}
await browser.close();
cleanups.forEach((cleanup) => cleanup());
printTable(['Questions', 'Rank', 'In the engine', 'Through the JS API', 'mirtCAT'], rows);
