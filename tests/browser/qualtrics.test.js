// The snippet, in a stand-in for each of Qualtrics's layouts. The classic one loads the real Prototype.js.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { choose, finishShort, newPage, sees, type } from './support/browser.js';
import { host } from './support/host.js';
import { ROOT, Study, shortSurvey, toCsv } from './support/study.js';

const PROTOTYPE = readFileSync(join(ROOT, 'node_modules/prototype-js-core/prototype.js'));
const LAYOUTS = { 'new layout, in a frame': false, 'classic layout, in the page': true };

/** Runs in the page. Qualtrics saves only the fields that Survey Flow declares. */
function standIn({ declared, classic, flow }) {
  window.saved = {};
  const save = (name, value) => declared.includes(name) && (window.saved[name] = value);
  const question = {
    getQuestionContainer: () => document.body,
    hideNextButton: () => (window.next = 'hidden'),
    showNextButton: () => (window.next = 'shown'),
    clickNextButton: () => (window.next = 'clicked'),
  };
  const storage = classic
    ? { setEmbeddedData: save, getEmbeddedData: (name) => window.saved[name] ?? flow[name] }
    : {
        setJSEmbeddedData: (name, value) => save(`__js_${name}`, value),
        getJSEmbeddedData: (name) => window.saved[`__js_${name}`],
        getEmbeddedData() {},
      };
  const addOnReady = (ready) => {
    window.showQuestion = () => (document.body.replaceChildren(), ready.call(question));
    addEventListener('load', window.showQuestion);
  };
  window.Qualtrics = { SurveyEngine: { addOnReady, addOnUnload() {}, ...storage } };
}

/** Opens the snippet as a respondent would. `flow` holds the values that Survey Flow set. */
async function openInQualtrics(t, snippet, { classic, flow = {}, query = '' }) {
  const values = { ResponseID: 'R_1', ...flow };
  const piped = snippet.replace(/\${e:\/\/Field\/(\w+)}/g, (_, name) => values[name] ?? '');
  const declared = [...new Set(snippet.match(/__js_askfew_\w+/g))];
  const qualtrics = await host(t, {
    '/q.html': `<meta charset="utf-8">${classic ? '<script src="prototype.js"></script>' : ''}<script src="q.js"></script><body>`,
    '/prototype.js': PROTOTYPE,
    '/q.js': piped.replace('IN_FRAME = true', `IN_FRAME = ${!classic}`),
  });
  const page = await newPage(t);
  await page.addInitScript(standIn, { declared, classic, flow });
  await page.goto(`${qualtrics.origin}/q.html${query}`);
  return { page, declared, scope: classic ? page : page.frameLocator('iframe') };
}

async function snippetOf(t, study) {
  const site = await host(t, {}, { 'access-control-allow-origin': '*' });
  site.routes['/s/'] = await study.site('--url', `${site.origin}/s`);
  return readFileSync(join(site.routes['/s/'], 'qualtrics.js'), 'utf8');
}

/** The saved fields, once the snippet has moved on. */
async function savedFields(page) {
  await page.waitForFunction(() => window.next === 'clicked');
  return JSON.parse(await page.evaluate(() => JSON.stringify(window.saved)));
}

for (const [layout, classic] of Object.entries(LAYOUTS)) {
  test(`${layout}: a long record, with Survey Flow’s values, is saved and imported`, async (t) => {
    const essay = '[[after]]\nid = "essay"\ntext = "Tell us more"\ntype = "text"\nmax_length = 20000';
    const toml = `${shortSurvey('url_parameters = ["pid", "town"]')}${essay}`;
    const study = new Study(toml.replace('"Short"', '\'A "${short}" one\''));
    const snippet = await snippetOf(t, study);
    assert.doesNotMatch(snippet, /\${(?!e:\/\/)/);
    const town = 'L\'Haÿ "les"\\Roses `1`';
    const opened = await openInQualtrics(t, snippet, { classic, flow: { town }, query: '?pid=a%26b' });
    const { page, scope, declared } = opened;
    await finishShort(scope);
    assert.equal(await page.evaluate(() => window.next), 'hidden');
    const text = 'Ça va, "très" <b>bien</b> = ${x} 🙂 '.repeat(500).trim();
    await type(scope, text);

    const saved = await savedFields(page);
    assert.ok(saved.__js_askfew_2 && Object.values(saved).every((value) => Buffer.byteLength(value) < 15_000));
    const names = ['ResponseId', 'Q1', ...declared];
    const headers = [
      names,
      ['Response ID', 'Your region?', ...declared],
      names.map((name) => JSON.stringify({ ImportId: name })),
    ];
    const rows = [
      ['R_1', 'North', ...declared.map((name) => saved[name])],
      ['R_2', 'South', ...declared.map(() => '')],
    ];
    const csv = toCsv([...headers.slice(0, classic ? 2 : 3), ...rows]);
    await study.command('import', study.write('export.csv', csv), '--columns', 'Q1');
    assert.deepEqual(
      (await study.exported()).map((row) => [row.interview_id, row.pid, row.town, row.Q1, row.essay]),
      [[saved.__js_askfew_id, 'a&b', town, 'North', text]],
    );
  });

  test(`${layout}: Back starts no second interview`, async (t) => {
    const { page, scope } = await openInQualtrics(t, await snippetOf(t, new Study(shortSurvey())), { classic });
    await finishShort(scope);
    await savedFields(page);
    await page.evaluate(() => window.showQuestion());
    await sees(page, 'have been saved');
    assert.equal(await page.evaluate(() => window.next), 'shown');
    assert.equal(await page.locator('iframe, askfew-survey').count(), 0);
  });

  test(`${layout}: a closed study gives a status, and moves on`, async (t) => {
    const { url, admin } = await new Study(shortSurvey()).serve(t);
    await admin('closed', { method: 'PUT', body: 'true' });
    const snippet = (await (await fetch(`${url}qualtrics.js`)).text()).replace('https://YOUR-SITE/', url);
    const { page } = await openInQualtrics(t, snippet, { classic });
    assert.deepEqual(await savedFields(page), { __js_askfew_status: 'closed' });
  });
}

test('a crowd block runs beside Prototype.js', async (t) => {
  const crowd =
    '[crowd]\ntext = "How much does it matter?"\nlabels = ["Little", "Much"]\nratings = 2\npipeline = { embeddings = "none", toxicity = "none" }';
  const study = new Study(`${shortSurvey()}${crowd}\nseeds = ["Parks", "Buses", "Schools"]`);
  const { page } = await openInQualtrics(t, await snippetOf(t, study), { classic: true });
  await finishShort(page);
  await choose(page, 'Much');
  await choose(page, 'Much');
  const { log } = JSON.parse((await savedFields(page)).__js_askfew_1);
  assert.deepEqual(
    log.map((entry) => entry.answer),
    [3, 3, 3, 2, 2],
  );
});
