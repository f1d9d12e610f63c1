// Seeded runs of everything that a respondent and a network do, checked after every move.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../bench/synthetic.mjs';
import { newPage, press, sees } from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { Study } from './support/study.js';

const RUNS = Number(process.env.RANDOM_RUNS ?? 4);
const MOVES = 30;
const MOST_TABS = 3;
const FAILURES = [() => [503], () => undefined, () => [200, '<!-- x --><p>Log in', { 'content-type': 'text/html' }]];
const QUESTIONS = ['a', 'b', 'c', 'd'].map((id) => `[[before]]\nid = "${id}"\ntext = "Say ${id}"\ntype = "text"`);

/** What a tab shows. */
const screenOf = (tab) =>
  tab.locator('.screen').evaluate((screen) => ({
    question: screen.querySelector('[data-question]')?.dataset.question,
    canGoBack: Boolean(screen.querySelector('.back')),
    claimsSuccess: /Thank you|been saved/.test(screen.textContent) || Boolean(screen.querySelector('.delivered')),
  }));

const bookmarkOf = (tab) =>
  tab.evaluate(() => JSON.parse(Object.entries(localStorage).find(([key]) => key.startsWith('askfew ['))?.[1] ?? '{}'));

/** Presses a button, and waits for the screen to be replaced. */
async function turn(tab, button) {
  const form = await tab.locator('form').elementHandle();
  await press(tab, button);
  await eventually(() => form.evaluate((node) => !node.isConnected));
}

class Run {
  tabs = [];
  /** The records that the endpoint has acknowledged. */
  stored = [];
  /** The answers that a tab took, by interview and question. Every answer's text is its own. */
  taken = [];
  /** The interview that each tab has finished. */
  finished = new Map();
  history = [];
  failure;

  constructor(seed) {
    this.random = seeded(seed);
  }

  pick = (list) => list[Math.floor(this.random() * list.length)];
  isStored = ({ text }) => this.stored.some((record) => JSON.stringify(record).includes(`"${text}"`));

  async open(tab) {
    this.tabs.push(tab);
    await tab.goto(this.url);
    await tab.locator('h1').waitFor();
  }

  async answer(tab, question) {
    const text = `answer ${this.history.length}`;
    await tab.getByRole('textbox').fill(text);
    await turn(tab, 'Next');
    // A tab that gives way to another does not take the answer, and shows where the other has got to.
    const ending = await tab.evaluate(() => JSON.parse(Object.values(sessionStorage)[0] ?? 'null'));
    const record = [ending, await bookmarkOf(tab)].find((one) => JSON.stringify(one).includes(`"${text}"`));
    if (!record) return;
    this.taken.push({ id: record.id, question, text });
    if (record.finished) this.finished.set(tab, this.taken.at(-1));
  }

  async reload(tab) {
    // Storage was cleared, and now memory goes too: nothing could save what had not been sent.
    for (const answer of this.taken) answer.forfeit ||= answer.cleared && !this.isStored(answer);
    await tab.reload();
    await tab.locator('h1').waitFor();
    if ((await screenOf(tab)).question) this.finished.delete(tab);
  }

  async clear(tab) {
    for (const answer of this.taken) answer.cleared = true;
    await tab.evaluate(async () => {
      localStorage.clear();
      await new Promise((resolve) => (indexedDB.deleteDatabase('askfew').onsuccess = resolve));
    });
    // Web storage reaches other tabs a moment later.
    for (const other of this.tabs)
      await other.waitForFunction(() => !Object.keys(localStorage).join().includes('askfew ['));
  }

  async move() {
    const tab = this.pick(this.tabs);
    const { question, canGoBack } = await screenOf(tab);
    const reply = question && (() => this.answer(tab, question));
    const moves = [
      ...Array(5).fill(['answer', reply]),
      ...Array(2).fill(['Back', canGoBack && (() => turn(tab, 'Back'))]),
      ['reload', () => this.reload(tab)],
      ['new tab', this.tabs.length < MOST_TABS && (async () => this.open(await tab.context().newPage()))],
      ['clear storage', this.random() < 0.4 && (() => this.clear(tab))],
      ['endpoint', () => (this.failure = this.failure ? undefined : this.pick(FAILURES))],
    ];
    const [name, make] = this.pick(moves.filter(([, possible]) => possible));
    this.history.push(`${name} in tab ${this.tabs.indexOf(tab)}`);
    await make();
    await eventually(
      async () => new Set(await Promise.all(this.tabs.map((one) => bookmarkOf(one).then(JSON.stringify)))).size === 1,
    );
  }

  async checkScreens() {
    for (const tab of this.tabs) {
      if (!(await screenOf(tab)).claimsSuccess) continue;
      const last = this.finished.get(tab);
      const delivered = this.stored.some((record) => record.finished && (!last || record.id === last.id));
      assert.ok(delivered, `A tab claims success after: ${this.history.join(', ')}`);
    }
  }

  /** The answers that the researcher would not get. */
  lost() {
    const latest = new Map(this.taken.map((answer) => [`${answer.id} ${answer.question}`, answer]));
    return [...latest.values()].filter((answer) => {
      const revisions = this.stored.filter((record) => record.id === answer.id);
      const entryIn = (record) => record?.log.find((entry) => entry.question === answer.question);
      // Two tabs that lost sight of each other may each have answered it.
      if (this.taken.some((other) => other.id === answer.id && other.cleared))
        return !answer.forfeit && !revisions.some((record) => entryIn(record)?.answer);
      const [best] = revisions.sort((a, b) => b.finished - a.finished || b.revision - a.revision);
      return entryIn(best)?.answer !== answer.text;
    });
  }
}

for (let seed = 1; seed <= RUNS; seed++) {
  test(`no answer is lost and nothing untrue is shown: seed ${seed}`, async (t) => {
    const run = new Run(seed);
    const inbox = await endpoint(t, (record) => (run.failure ? run.failure() : (run.stored.push(record), [200, {}])));
    run.url = (await host(t, { '/': await new Study([...QUESTIONS, inbox.toml].join('\n')).site() })).origin;
    await run.open(await newPage(t));
    while (run.history.length < MOVES) {
      await run.move();
      await run.checkScreens();
    }
    run.failure = undefined;
    const sendWhatWaits = () => ['pagehide', 'online'].forEach((type) => dispatchEvent(new Event(type)));
    await eventually(async () => {
      for (const tab of run.tabs) await tab.evaluate(sendWhatWaits);
      return !run.lost().length;
    }).catch(() => assert.deepEqual(run.lost(), [], run.history.join(', ')));
    for (const tab of run.tabs) if (!(await screenOf(tab)).question) await sees(tab, 'have been saved');
    assert.ok(run.taken.length > 0);
  });
}
