// `askfew tables` beside R's survey package, on the same weighted tables. Everyone is asked every question, since
// that is all R can estimate. askfew also tests the columns and writes the workbook; R only estimates, with errors.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { ASKFEW, enterScratch, measure, printTable, writePilot } from './processes.mjs';
import { seeded } from './synthetic.mjs';

const QUESTIONS = 60;
/** Each variable's number of groups. */
const BANNER = { party: 5, age: 4, gender: 2, region: 4 };
const BY = Object.keys(BANNER);

const PEER = `
suppressMessages(library(survey))
people <- cbind(read.csv("answers.csv", colClasses = "factor"), read.csv("people.csv"))
design <- svydesign(~1, weights = ~w, data = people)
tables <- list()
for (question in paste0("q", 1:${QUESTIONS})) {
  answers <- reformulate(question)
  tables[[question]] <- c(
    list(svymean(answers, design)),
    lapply(c(${BY.map((name) => `"${name}"`)}), function(by) svyby(answers, reformulate(by), design, svymean))
  )
}
cat(coef(tables$q1[[2]])[1], SE(tables$q1[[2]])[1, 1])
`;

const lines = (path) => readFileSync(path, 'utf8').trim().split('\n');

async function makeStudy(study, size) {
  writePilot('answers.csv', size, QUESTIONS, 4);
  const question = (_, index) => `[[question]]\nid = "q${index + 1}"\ntext = "Statement"\ncodes = [1, 2, 3, 4, 5]\n`;
  const questions = Array.from({ length: QUESTIONS }, question).join('');
  mkdirSync(study);
  writeFileSync(`${study}/survey.toml`, `[adaptive]\nlength = 0\nchecks = ${QUESTIONS}\n${questions}`);
  await measure(ASKFEW, 'replay', study, 'answers.csv', '--record', 'records.jsonl');

  const random = seeded(2);
  const groups = () => Object.values(BANNER).map((count) => 1 + Math.floor(count * random()));
  const people = lines('records.jsonl').map((line) => [JSON.parse(line).id, 0.5 + random(), ...groups()]);
  writeFileSync('people.csv', [['interview_id', 'w', ...BY], ...people, ''].join('\n'));
  await measure(ASKFEW, 'import', study, 'records.jsonl', 'people.csv');
}

/** The first share of the first group, and its standard error, must be R's. */
async function checkAgreement(study, printed) {
  await measure(ASKFEW, 'estimate', study, '--shares', '--by', BY[0], '--weight', 'w', '--out', 'shares.csv');
  const [headings, , cells] = lines('shares.csv').map((line) => line.split(','));
  const ours = ['share', 'se'].map((name) => Number(cells[headings.indexOf(name)]));
  const theirs = printed.trim().split(' ').map(Number);
  if (!ours.every((value, place) => Math.abs(value / theirs[place] - 1) < 0.05))
    throw new Error(`${ours} and ${theirs}`);
}

enterScratch();
writeFileSync('peer.R', PEER);
const rows = [];
for (const size of process.argv[2] ? [Number(process.argv[2])] : [3000, 30_000]) {
  const study = `study-${size}`;
  await makeStudy(study, size);
  const ours = await measure(ASKFEW, 'tables', study, '--by', BY, '--weight', 'w');
  const theirs = await measure(process.env.RSCRIPT ?? 'Rscript', 'peer.R');
  await checkAgreement(study, theirs.printed);
  const times = [ours, theirs].map(({ seconds }) => `${seconds.toFixed(2)} s`);
  rows.push([size.toLocaleString('en'), ...times, (theirs.seconds / ours.seconds).toFixed(1)]);
}
printTable(['Respondents', '`askfew tables`', "R's survey", 'Times faster'], rows);
