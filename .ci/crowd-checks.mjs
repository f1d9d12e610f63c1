// Checks crowd questions on the data in ../shared, and prints the figures in docs/crowd-methods.md. Name checks to run only those.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const ASKFEW = resolve('target/release/askfew');
const DATA = resolve(process.env.SHARED ?? '../shared', 'data');
const folder = mkdtempSync(join(tmpdir(), 'askfew-crowd-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const askfew = (...words) => execFileSync(ASKFEW, words, { cwd: folder, encoding: 'utf8' });
const read = (name) => readFileSync(resolve(folder, name), 'utf8');
const write = (name, lines) => writeFileSync(join(folder, name), lines.join('\n') + '\n');
const idOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);

function table(name) {
  const rows = [[]];
  for (const [, quoted, plain, end] of read(name).trimEnd().concat('\n').matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== ',') rows.push([]);
  }
  return rows.slice(1, -1).map((row) => Object.fromEntries(rows[0].map((heading, at) => [heading, row[at]])));
}

function study(name, mode, { seeds = [], question = 'What should change?', pipeline = [] } = {}) {
  mkdirSync(join(folder, name), { recursive: true });
  const scale = ['codes = [-1, 0, 1]', 'labels = ["Disagree", "Pass", "Agree"]', 'text = "Do you agree?"'];
  const open = ['[[crowd.open]]', 'id = "idea"', `text = "${question}"`, '[crowd.pipeline]', ...pipeline];
  write(`${name}/survey.toml`, ['[crowd]', `mode = "${mode}"`, `seeds = ${JSON.stringify(seeds)}`, ...scale, ...open]);
}

function tried(mode, texts, settings) {
  study(mode, mode, settings);
  write('texts.txt', texts.map((text) => text.replace(/\s+/g, ' ')));
  askfew('crowd', 'try', mode, 'texts.txt', '--out', 'tried.csv');
  return table('tried.csv');
}

function cases() {
  const all = table(`${DATA}/open-text-cases.csv`);
  const wrong = all.filter(({ mode, first, second, expected }) => {
    const [one, two] = tried(mode, [first, second]);
    return expected !== (!two.item ? 'no item' : two.item === one.item ? 'same' : 'different');
  });
  console.log(`${all.length - wrong.length} of ${all.length} open-text cases are right`, wrong);
  assert(all.length - wrong.length >= 22);
}

// The first 150 statements that the conversation's moderators accepted: few should be thrown out or merged.
function statements() {
  const accepted = table(`${DATA}/polis-statements.csv`).filter((row) => row.moderated === '1').slice(0, 150);
  const verdicts = tried('claim', accepted.map((row) => row['comment-body'])).map((row) => row.verdict);
  const counts = Object.fromEntries([...new Set(verdicts)].map((verdict) => [verdict, verdicts.filter((other) => other === verdict).length]));
  console.log('Pol.is statements as claims:', counts);
  assert(counts.new + counts.held >= 0.9 * accepted.length);
}

// Groups 400 answers. A subject is the answers that have one of its words, and no other subject's.
function grouped(name, texts, question, subjects) {
  const rows = tried('topic', texts, { question, pipeline: ['toxicity = "none"'] });
  const itemsOf = (row) => row.items.split(' | ').filter(Boolean);
  const toReview = new Set(rows.flatMap(itemsOf)).size;
  const subjectsOf = (row) => Object.keys(subjects).filter((subject) => subjects[subject].test(row.text));
  const shares = Object.keys(subjects).map((subject) => {
    const own = rows.filter((row) => String(subjectsOf(row)) === subject);
    const items = own.flatMap(itemsOf);
    const largest = Math.max(0, ...items.map((item) => items.filter((other) => other === item).length));
    return { subject, answers: own.length, together: largest };
  });
  const total = (name) => shares.reduce((sum, share) => sum + share[name], 0);
  const together = total('together') / total('answers');
  console.log(`${name}: ${toReview} items to review, and ${Math.round(100 * together)}% of a subject's answers together`);
  console.table(shares);
  // Whether a theme fits takes a reader. SAMPLE=1 prints every fourth answer for one.
  if (process.env.SAMPLE) rows.forEach((row, at) => at % 4 === 2 && console.log(`${(at - 2) / 4} [${row.item === row.items ? '' : '+'}${row.item.slice(0, 40)}] ${row.text}`));
  return { toReview, together };
}

function themes() {
  const austin = table(`${DATA}/austin-comments.csv`).slice(-400).map((row) => row.text);
  const city = grouped('Austin', austin, 'If you could share one thing with the Mayor about the City of Austin, what would it be?', {
    traffic: /traffic|congestion/i,
    homelessness: /homeless|panhandl/i,
    taxes: /\btax/i,
    housing: /housing/i,
    transit: /transit|public transp/i,
    police: /police|\bAPD\b|\bcops/i,
  });
  assert(city.toReview <= 100 && city.together >= 0.7);
  const polis = table(`${DATA}/polis-statements.csv`).slice(0, 400).map((row) => row['comment-body']);
  const town = grouped('Pol.is', polis, 'What should change in Bowling Green and Warren County?', {
    traffic: /traffic|congestion/i,
    schools: /school/i,
    cannabis: /marijuana|cannabis/i,
    taxes: /\btax/i,
    internet: /internet|broadband/i,
    police: /police/i,
  });
  assert(town.together >= 0.7);
}

function samplers() {
  const simulated = (...flags) => {
    console.log(askfew('crowd', 'simulate', '--respondents', '820,1640', '--out', 'plan.csv', ...flags));
    return (sampler, size, column) => Number(table('plan.csv').find((row) => row.sampler === sampler && row.respondents === `${size}`)[column]);
  };
  for (const truth of [[], ['--from', `${DATA}/polis-votes.csv`]]) {
    const top = simulated(...truth);
    for (const column of ['coverage', 'late_coverage']) assert(Math.abs(top('top', 820, column) - 0.95) <= 0.02);
    assert(top('top', 820, 'top_shortfall') <= top('thompson', truth.length ? 820 : 1640, 'top_shortfall'));
    const first = simulated(...truth, '--top', '1');
    const [ours, papers] = ['top', 'thompson'].map((sampler) => ['', '_se'].map((end) => first(sampler, 820, `first_shortfall${end}`)));
    assert(ours[0] - papers[0] <= 2 * Math.hypot(ours[1], papers[1]));
  }
}

// Each person's votes become a record, less every fifth vote, which the refitted model must predict.
function refit() {
  const people = table(`${DATA}/polis-votes.csv`);
  const seeds = Object.keys(people[0]).map((column) => `Statement ${column}`);
  study('votes', 'claim', { seeds });
  askfew('site', 'votes', '--out', 'site');
  const [{ version }, { snapshot, items }] = ['survey', 'crowd'].map((name) => JSON.parse(read(`site/${name}.json`)));
  const hidden = [];
  const sums = new Map(items.map(({ id }) => [id, [0, 0]]));
  const record = (votes, person) => {
    const key = idOf(`person ${person}`);
    const log = Object.values(votes).flatMap((vote, column) => {
      const [question, answer] = [items[column].id, Number(vote)];
      if (vote === '') return [];
      if (parseInt(idOf(`${person} ${column}`).slice(0, 8), 16) % 5 === 0) return hidden.push([idOf(key), question, answer]) && [];
      sums.set(question, [sums.get(question)[0] + answer, sums.get(question)[1] + 1]);
      return [{ question, via: 'crowd', status: 'answered', answer, snapshot }];
    });
    return JSON.stringify({ format: 1, id: idOf(key), key, revision: 1, version, seed: 1, finished: true, log });
  };
  write('votes.jsonl', people.map(record));
  askfew('import', 'votes', 'votes.jsonl');
  console.log(askfew('fit', 'votes'));
  askfew('export', 'votes', '--out', 'out.csv');
  const predicted = new Map(table('out-crowd-predicted.csv').map((row) => [row.interview_id, row]));
  const scored = hidden.filter(([person, item]) => predicted.get(person)[item]);
  const error = (guess) => scored.reduce((sum, [person, item, vote]) => sum + (vote - guess(person, item)) ** 2, 0) / scored.length;
  const [ours, means] = [error((person, item) => predicted.get(person)[item]), error((_, item) => sums.get(item)[0] / sums.get(item)[1])];
  console.log(`Squared error on ${scored.length} of ${hidden.length} held-out votes: model ${ours.toFixed(3)}, item means ${means.toFixed(3)}`);
  assert(ours < 0.9 * means);
}

const checks = { cases, statements, themes, samplers, refit };
for (const name of process.argv[2] ? process.argv.slice(2) : Object.keys(checks)) checks[name]();
