import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import loadWabt from 'wabt';
import { newPage, sees } from '../support/browser.js';
import { host } from '../support/host.js';
import { ROOT, Study, shortSurvey } from '../support/study.js';

test('a respondent loads at most 110 kB of gzipped JS, wasm and CSS, each file once and cached for good', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const page = await newPage(t);
  const responses = [];
  page.on('response', (response) => /\.(js|wasm|css)\b/.test(response.url()) && responses.push(response));
  await page.goto(url);
  await sees(page, 'Question 1');
  let bytes = 0;
  for (const response of responses) {
    assert.equal(response.headers()['content-encoding'], 'gzip');
    assert.match(response.headers()['cache-control'], /immutable/);
    bytes += gzipSync(await (await fetch(response.url())).arrayBuffer(), { level: 9 }).length;
  }
  assert.ok(bytes > 30_000 && bytes <= 110_000, `${bytes} bytes`);
});

test('a site holds nothing private, and is never written over its study or another page', async () => {
  const study = new Study(shortSurvey('[kiosk]\npin = "90817263"'));
  const folder = await study.site();
  for (const name of readdirSync(folder).filter((name) => name !== 'versions')) {
    assert.doesNotMatch(name, /researcher|review|token|toml/);
    assert.doesNotMatch(readFileSync(join(folder, name), 'latin1'), /90817263/);
  }
  for (const out of [study.folder, study.home])
    await assert.rejects(study.command('site', '--out', out), /holds the study/);
  writeFileSync(join(folder, 'index.html'), 'My home page');
  for (const flags of [[], ['--single-file']]) await assert.rejects(study.site(...flags), /askfew did not write/);
});

test('the wasm keeps to what Safari 15 runs, and has no reference types', async () => {
  const bytes = readFileSync(join(await new Study(shortSurvey()).site(), 'askfew.wasm'));
  const wabt = await loadWabt();
  const safari15 = ['mutable_globals', 'sat_float_to_int', 'sign_extension', 'multi_value', 'bulk_memory'];
  const features = Object.fromEntries(Object.keys(wabt.FEATURES).map((name) => [name, safari15.includes(name)]));
  assert.equal(features.reference_types, false);
  const module = wabt.readWasm(bytes, { ...features, check: false });
  module.validate(features);
  assert.doesNotMatch(module.toText({}), /\bexternref\b/);
});

test('a browser reads the same rules from each minified stylesheet as from its sources', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const source = (path) =>
    readFileSync(path, 'utf8').replace(/@import '(.*)';/g, (_, name) => source(join(dirname(path), name)));
  const page = await newPage(t);
  // Values with var() are kept as written, so the spaces that mean nothing in them are taken out.
  const rulesOf = async (css) => {
    const rules = await page.evaluate(
      async (css) => [...(await new CSSStyleSheet().replace(css)).cssRules].map((rule) => rule.cssText),
      css,
    );
    return rules.map((rule) => rule.replace(/\s+/g, ' ').replace(/ ?([,*/]) ?|([(:]) | (\))/g, '$1$2$3'));
  };
  for (const name of readdirSync(join(ROOT, 'www')).filter((name) => name.endsWith('.css'))) {
    const minified = await (await fetch(url + name)).text();
    assert.deepEqual(await rulesOf(minified), await rulesOf(source(join(ROOT, 'www', name))), name);
  }
});

test('Supabase’s secret keys are refused, in either form and wherever they are put', async () => {
  const token = (role) =>
    [{ alg: 'HS256' }, { iss: 'supabase', role }, 'signature']
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
  const publish = (headers, query = '') =>
    new Study(
      shortSurvey(`[endpoint]\nkind = "supabase"\nurl = "https://example.org/rest${query}"\nheaders = { ${headers} }`),
    ).site();
  await publish(`apikey = "${token('anon')}"`);
  for (const key of [token('service_role'), 'sb_secret_abc']) {
    await assert.rejects(publish(`apikey = "${key}"`), /secret key/);
    await assert.rejects(publish(`apikey = "a", Authorization = "Bearer ${key}"`), /secret key/);
    await assert.rejects(publish('apikey = "a"', `?apikey=${key}`), /secret key/);
  }
});

test('a new study’s PIN is too long to search for, and a short one draws a warning', async () => {
  const publish = (study) => study.command('site', '--out', join(study.home, 'site'));
  const study = new Study(shortSurvey());
  const { stdout, stderr } = await publish(study);
  assert.match(stdout, new RegExp(`PIN is ${study.read('kiosk-pin').trim()}`));
  assert.match(study.read('kiosk-pin'), /^\d{16}\n$/);
  assert.doesNotMatch(stderr, /PIN/);
  study.write('kiosk-pin', '123456\n');
  assert.match((await publish(study)).stderr, /worked out from its page; delete .*kiosk-pin/);

  // One table of digests cannot serve for two studies.
  const digests = new Set();
  for (const twin of ['en', 'es'].map(
    (tag) => new Study(shortSurvey(`languages = ["${tag}"]\n[kiosk]\npin = "4829"`)),
  )) {
    assert.match((await publish(twin)).stderr, /worked out from its page; remove `pin`/);
    digests.add(/data-pin-digest="(\w+)"/.exec(readFileSync(join(twin.home, 'site/kiosk.html'), 'utf8'))[1]);
  }
  assert.equal(digests.size, 2);
});

test('a site takes the pictures in images/ and no other file, and is not written while one is missing', async () => {
  const picture =
    '[[before]]\nid = "cup"\ntext = "Look"\ntype = "info"\nimage = { src = "images/cup.png", alt = "A cup" }';
  const study = new Study(shortSurvey(picture));
  mkdirSync(join(study.folder, 'images'));
  await assert.rejects(study.site(), /question cup shows .*cup.png, but there is no picture/);
  for (const name of ['cup.png', 'notes.txt']) study.write(`images/${name}`, name);
  assert.deepEqual(readdirSync(join(await study.site(), 'images')), ['cup.png']);
});

test('a reload shows a new theme, though the host lets browsers cache for ten minutes', async (t) => {
  const study = new Study(shortSurvey());
  const publish = (colour) => (study.write('theme.css', `body { color: ${colour} }`), study.site());
  const site = await host(t, { '/': await publish('red') }, { 'cache-control': 'max-age=600' });
  const page = await newPage(t);
  await page.goto(site.origin);
  await publish('blue');
  await page.reload();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).color), 'rgb(0, 0, 255)');
});

test('the collector serves a picture whose name has a space and an accent', async (t) => {
  const study = new Study(shortSurvey());
  mkdirSync(join(study.folder, 'images'));
  study.write('images/café map.png', 'a picture');
  const { url } = await study.serve(t);
  assert.equal(await (await fetch(`${url}images/café map.png`)).text(), 'a picture');
});
