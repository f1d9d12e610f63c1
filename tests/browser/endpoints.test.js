// Each outside service is a local stand-in, which runs the script or the SQL that askfew ships for it.

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { PGlite } from '@electric-sql/pglite';
import { postRecord } from '../../www/delivery/endpoints.js';
import { choose, sees, type, visit } from './support/browser.js';
import { CORS, endpoint, eventually, host } from './support/host.js';
import { Study, shortSurvey, toCsv } from './support/study.js';

const ESSAY = 'Très =long, "🙂🙂🙂" '.repeat(900).trim();
const studyWith = (settings) =>
  new Study(
    `${shortSurvey(`[endpoint]\n${settings}`)}[[after]]\nid = "essay"\ntext = "More?"\ntype = "text"\nmax_length = 20000`,
  );

/** Sends an unfinished revision and then the finished one. */
async function interview(t, study, arrived) {
  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  await choose(page, 'Yes');
  await page.evaluate(() => dispatchEvent(new Event('pagehide')));
  await eventually(arrived);
  await choose(page, 'Yes');
  await choose(page, 'Yes');
  await type(page, ESSAY);
  await sees(page, 'have been saved');
}

async function assertImports(study, path) {
  await study.command('import', path);
  assert.deepEqual(
    (await study.exported()).map((row) => [row.tea, row.coffee, row.cocoa, row.essay]),
    [['3', '3', '3', ESSAY]],
  );
}

/** Stores the first finished record, and then loses the reply. */
function losingOneReply(answer) {
  let lost = false;
  return async (body, headers) => {
    const reply = await answer(body, headers);
    if (lost || !JSON.stringify(body).includes('Très') || reply[0] >= 300) return reply;
    lost = true;
    return [502];
  };
}

test('any JSON address, with headers that `site` names as public', async (t) => {
  const inbox = await endpoint(t, (_, headers) => [
    headers['x-key'] === 'k' && headers['content-type'] === 'application/json' ? 204 : 401,
  ]);
  const study = studyWith(`kind = "json"\nurl = "${inbox.url}"\nheaders = { X-Key = "k" }`);
  assert.match((await study.command('site', '--out', join(study.home, 'site'))).stderr, /public.*X-Key/);
  await interview(t, study, () => inbox.posts.length);
  await assertImports(
    study,
    study.write(
      'all.jsonl',
      inbox.posts
        .reverse()
        .map((record) => JSON.stringify(record))
        .join('\n'),
    ),
  );
});

test('Google Apps Script', async (t) => {
  const rows = [];
  const appendRow = (row) => {
    assert.ok(row.every((cell) => String(cell).length <= 50_000 && !String(cell).startsWith('=')));
    rows.push(row.map((cell) => String(cell).replace(/^'/, '')));
  };
  let locks = 0;
  const properties = new Map();
  const services = {
    ContentService: { createTextOutput: (text) => ({ setMimeType: () => text }), MimeType: {} },
    // The sheet is busy the first time, which arrives as a 200.
    LockService: { getScriptLock: () => ({ tryLock: () => ++locks > 1, releaseLock() {} }) },
    PropertiesService: {
      getScriptProperties: () => ({
        getProperty: (name) => properties.get(name) ?? null,
        setProperty: (name, value) => properties.set(name, value),
      }),
    },
  };
  const book = { getId: () => 'b1', getSheetByName: () => ({ getLastRow: () => rows.length, appendRow }) };
  const inEditor = { ...services, SpreadsheetApp: { getActiveSpreadsheet: () => book } };
  // A web app has no active spreadsheet.
  const inWebApp = { ...services, SpreadsheetApp: { openById: (id) => id === 'b1' && book, flush() {} } };
  const post = (contents) =>
    runInNewContext(`${study.read('apps-script.gs')}; doPost`, { ...inWebApp })({ postData: { contents } });
  let result;
  // Google answers no preflight, and gives the result by way of a redirect.
  const exec = ({ method, body }) =>
    method === 'POST' ? ((result = post(body)), [302, '', { ...CORS, location: '/echo' }]) : [405];
  const google = await host(t, { '/exec': exec, '/echo': () => [200, result, CORS] });
  const study = studyWith(`kind = "apps-script"\nurl = "${google.origin}/exec"`);
  await study.site();
  assert.match(post(JSON.stringify({ id: 'a'.repeat(32), revision: 1, log: [] })), /Run setUp/);
  runInNewContext(`${study.read('apps-script.gs')}; setUp()`, inEditor);
  await interview(t, study, () => rows.length);
  for (const junk of ['', 'null', '{"id":"=1+1"}']) assert.equal(JSON.parse(post(junk)).refused, true);
  const [names, ...stored] = rows;
  assert.ok(stored.at(-1)[names.indexOf('askfew_2')]);
  await assertImports(
    study,
    study.write('sheet.csv', toCsv([names, ...stored.reverse().map((row) => names.map((_, place) => row[place]))])),
  );
});

test('Supabase, whose table the public can only add to', async (t) => {
  const database = new PGlite();
  t.after(() => database.close());
  const asPublic = (sql, values) =>
    database.transaction(async (session) => {
      await session.exec('set local role anon');
      return session.query(sql, values);
    });
  const insert = ({ id, revision, record }) =>
    asPublic('insert into askfew_records (id, revision, record) values ($1, $2, $3)', [id, revision, record]);
  const answer = (row, { apikey }) =>
    apikey === 'public'
      ? insert(row).then(
          () => [201],
          ({ code }) => [code === '23505' ? 409 : 400, { code }],
        )
      : [401];
  const inbox = await endpoint(t, losingOneReply(answer));
  const study = studyWith(`kind = "supabase"\nurl = "${inbox.url}"\nheaders = { apikey = "public" }`);
  await study.site();
  await database.exec(
    'create role anon; create role authenticated; alter default privileges grant all on tables to anon, authenticated',
  );
  await database.exec(study.read('supabase.sql'));
  await interview(t, study, () => inbox.posts.length);

  for (const sql of [
    'select * from askfew_records',
    'delete from askfew_records',
    'update askfew_records set revision = 0',
  ]) {
    await assert.rejects(asPublic(sql), /permission denied/);
  }
  await assert.rejects(insert({ id: inbox.posts[0].id, revision: 99, record: { key: 'guess' } }), /id_is_hash_of_key/);
  const { rows } = await database.query('select id, revision, record::text from askfew_records order by revision desc');
  assert.equal(rows.length, 2);
  await assertImports(study, study.write('table.csv', toCsv([Object.keys(rows[0]), ...rows.map(Object.values)])));
});

test('DataPipe, with metadata on, gets one upload for an interview, once its settings allow', async (t) => {
  const files = new Set();
  const answer = ({ experimentID, filename, data }) => {
    const trials = JSON.parse(data);
    if (experimentID !== 'e1') return [400, { error: 'EXPERIMENT_NOT_FOUND' }];
    if (!Array.isArray(trials)) return [400, { error: 'METADATA_ERROR' }];
    // At first the experiment requires a field that no record has.
    if (inbox.posts.length === 1 || !trials[0].trial_type) return [400, { error: 'INVALID_DATA' }];
    if (files.has(filename)) return [400, { error: 'OSF_FILE_EXISTS' }];
    files.add(filename);
    study.write(`files/${filename}`, data);
    return [201, { message: 'Success' }];
  };
  const inbox = await endpoint(t, losingOneReply(answer));
  const study = studyWith(`kind = "datapipe"\nexperiment = "e1"\nurl = "${inbox.url}"`);
  mkdirSync(join(study.folder, 'files'));
  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  for (let question = 0; question < 3; question++) {
    await choose(page, 'Yes');
    await page.evaluate(() => {
      Object.defineProperty(document, 'hidden', { value: true, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
      delete document.hidden;
    });
  }
  await type(page, ESSAY);
  await sees(page, 'have been saved');
  assert.equal(files.size, 1);
  await assertImports(study, join(study.folder, 'files'));
});

test('a web page is no acknowledgement, however it starts and whatever its status', async (t) => {
  const html = { 'content-type': 'text/html; charset=UTF-8' };
  let reply;
  const inbox = await endpoint(t, () => reply);
  const post = async (kind, ...answer) => {
    reply = answer;
    return postRecord({ kind, url: inbox.url }, { id: 'a', revision: 1 });
  };
  for (const kind of ['json', 'supabase', 'datapipe', 'apps-script', 'collector']) {
    for (const page of ['<!-- login --><p>Sign in', '<?xml version="1.0"?><p/>', '<br />\n<b>Warning</b>', 'Fatal']) {
      const { state, reason } = await post(kind, 200, page, html);
      assert.equal(state, 'waiting', `${kind}: ${page}`);
      assert.match(reason, /web page/);
    }
    for (const status of [400, 409]) assert.equal((await post(kind, status, '<p>No', html)).state, 'waiting');
  }
  // PHP labels even these as HTML.
  for (const body of ['', '{"ok":true}']) assert.equal((await post('json', 200, body, html)).state, 'sent');
  assert.equal((await post('json', 200, 'ok', { 'content-type': 'text/plain' })).state, 'sent');
  assert.match((await post('collector', 200, {})).reason, /does not confirm/);
});
