import assert from 'node:assert/strict';
import { test } from 'node:test';
import { accessible, choose, finishShort, newPage, savedFile, sees, shelved, visit } from './support/browser.js';
import { endpoint, eventually, host } from './support/host.js';
import { Study, shortSurvey } from './support/study.js';

async function published(t, answer, settings = '') {
  const inbox = await endpoint(t, answer);
  const study = new Study(shortSurvey(`${settings}\n${inbox.toml}`));
  return { inbox, study, site: await host(t, { '/': await study.site() }) };
}

test('a record waits in IndexedDB, retries back off, and the redirect follows the acknowledgement', async (t) => {
  const panel = await host(t, { '/done.html': 'Paid' });
  const times = [];
  let status = 503;
  const settings = `url_parameters = ["PID"]\n[closing]\nredirect = "${panel.origin}/done.html?pid={PID}&id={interview_id}"`;
  const { inbox, site } = await published(t, () => (times.push(Date.now()), [status]), settings);
  const page = await visit(t, `${site.origin}/?PID=a%26b`);
  await finishShort(page);
  await sees(page, 'have not been sent yet');
  await accessible(page, 'waiting');
  await eventually(() => times.length >= 3);
  assert.ok(times[2] - times[1] >= 1000);
  assert.deepEqual(
    (await shelved(page)).map((parcel) => parcel.record),
    [inbox.posts[0]],
  );
  assert.ok(page.url().startsWith(site.origin));
  status = 200;
  await page.waitForURL(`${panel.origin}/done.html?pid=a%26b&id=${inbox.posts[0].id}`);
  assert.equal(new Set(inbox.posts.map((record) => JSON.stringify(record))).size, 1);
  await page.goto(site.origin);
  assert.deepEqual(await shelved(page), []);
});

test('one who leaves before the record is delivered gets the redirect on coming back, once', async (t) => {
  const panel = await host(t, { '/done.html': 'Paid' });
  let status = 503;
  const { site } = await published(t, () => [status], `[closing]\nredirect = "${panel.origin}/done.html"`);
  const page = await visit(t, site.origin);
  await finishShort(page);
  await sees(page, 'have not been sent yet');
  const later = await page.context().newPage();
  await page.close();
  status = 200;
  await later.goto(site.origin);
  await sees(later, 'Paid');
  await later.goto(site.origin);
  await sees(later, 'Question 1 of 3');
});

test('a refused record is set aside and kept, and blocks no other', async (t) => {
  const { inbox, site } = await published(t, (record) => [record.log[0].answer === 1 ? 400 : 201]);
  const page = await visit(t, site.origin);
  await finishShort(page, 'No');
  await sees(page, 'could not be delivered');
  await accessible(page, 'refused');
  await page.goto(`${site.origin}/?again`);
  await finishShort(page, 'Yes');
  await sees(page, 'have been saved');
  assert.deepEqual(
    inbox.posts.map((record) => record.log[0].answer),
    [1, 3],
  );
  assert.deepEqual(
    (await shelved(page)).map((parcel) => [parcel.record.id, parcel.refused]),
    [[inbox.posts[0].id, true]],
  );
});

test('a record that could not be sent goes on the next visit, and a login page is no acknowledgement', async (t) => {
  let reply = [200, '<!DOCTYPE html><title>Wi-Fi</title>'];
  const { inbox, site } = await published(t, () => reply);
  const first = await visit(t, site.origin);
  await finishShort(first);
  await sees(first, 'have not been sent yet');
  const second = await first.context().newPage();
  await first.close();
  reply = [200, {}];
  const tries = inbox.posts.length;
  await second.goto(site.origin);
  await eventually(async () => inbox.posts.length > tries && !(await shelved(second)).length);
  assert.deepEqual(inbox.posts.at(-1), inbox.posts[0]);
});

test('an unfinished interview is sent as the page closes', async (t) => {
  const study = new Study(shortSurvey());
  const { url, admin } = await study.serve(t);
  const page = await visit(t, url);
  await choose(page, 'Yes');
  await page.goto('about:blank');
  await eventually(async () => (await admin('progress')).started === 1);
  await page.goto(url);
  await choose(page, 'Yes');
  await choose(page, 'Yes');
  await sees(page, 'have been saved');
  const { started, finished } = await admin('progress');
  assert.deepEqual([started, finished], [1, 1]);
});

const BROKEN_STORAGE = {
  'forbids all storage': () => {
    const get = () => {
      throw new DOMException('Denied', 'SecurityError');
    };
    for (const name of ['localStorage', 'sessionStorage', 'indexedDB']) Object.defineProperty(window, name, { get });
  },
  'closes IndexedDB in the middle': () => {
    const { transaction } = IDBDatabase.prototype;
    let calls = 0;
    IDBDatabase.prototype.transaction = function (...given) {
      if (++calls > 1) this.close();
      return transaction.apply(this, given);
    };
  },
};

for (const [fault, script] of Object.entries(BROKEN_STORAGE)) {
  test(`a browser that ${fault} still finishes and delivers`, async (t) => {
    const { inbox, site } = await published(t);
    const page = await newPage(t);
    await page.addInitScript(script);
    await page.goto(site.origin);
    await finishShort(page);
    await sees(page, 'have been saved');
    assert.equal(inbox.posts.at(-1).finished, true);
  });
}

test('on a static host with no collector, the respondent is not told that the answers were saved', async (t) => {
  const study = new Study(shortSurvey());
  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  await finishShort(page);
  await sees(page, 'have not been sent yet');
  const file = await savedFile(page, 'Download my answers');
  await study.command('import', file);
  assert.equal((await study.exported()).length, 1);
});

test('a store that another page keeps locked does not keep a record from being sent', async (t) => {
  const { inbox, site } = await published(t);
  const page = await visit(t, site.origin);
  await page.evaluate(async () => {
    const request = indexedDB.open('askfew', 1);
    request.onupgradeneeded = () =>
      request.result.createObjectStore('outbox', { keyPath: ['record.id', 'record.revision'] });
    await new Promise((resolve) => (request.onsuccess = resolve));
    const store = request.result.transaction('outbox', 'readwrite').objectStore('outbox');
    const hold = () => (store.count().onsuccess = hold);
    hold();
  });
  await finishShort(page);
  await eventually(() => inbox.posts.some((record) => record.finished));
  assert.equal(inbox.posts.at(-1).log.length, 3);
});
