// What the first screen waits for, and which version it shows.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { choose, finishShort, newPage, press, sees, visit } from './support/browser.js';
import { host } from './support/host.js';
import { Study, shortSurvey } from './support/study.js';

const SCREENS = '[welcome]\ntext = "Hello"\n[consent]\ntext = "First terms"\n[endpoint]\nkind = "none"';
const TAG = '<script type="module" src="askfew.js"></script><askfew-survey></askfew-survey>';

for (const [where, path] of [
  ['its own page', '/'],
  ['another page', '/page.html'],
]) {
  test(`on ${where}, the welcome and the consent wait for neither the wasm nor the model`, async (t) => {
    const folder = await new Study(shortSurvey(SCREENS)).site();
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const late = (name, type) => () =>
      released.then(() => [200, readFileSync(join(folder, name)), { 'content-type': type }]);
    const site = await host(t, {
      '/': folder,
      '/page.html': TAG,
      '/askfew.wasm': late('askfew.wasm', 'application/wasm'),
      '/survey.json': late('survey.json', 'application/json'),
    });
    const page = await newPage(t);
    await page.goto(site.origin + path, { waitUntil: 'commit' });
    await press(page, 'Next');
    await choose(page, 'I agree to take part');
    await sees(page, 'One moment');
    release();
    await finishShort(page);
    await sees(page, 'Thank you');
  });

  test(`on ${where}, a new version shows although the host caches for ten minutes`, async (t) => {
    for (const screens of [SCREENS.replace('Hello', 'Do you like this?'), '']) {
      const study = new Study(shortSurvey(screens));
      const site = await host(t, { '/': await study.site(), '/page.html': TAG }, { 'cache-control': 'max-age=600' });
      const page = await visit(t, site.origin + path);
      await sees(page, 'Do you like');
      study.edit(/like/g, 'enjoy');
      await study.site();
      await page.reload();
      await sees(page, 'Do you enjoy');
      study.edit(/enjoy/g, 'want');
      await study.site();
      const later = await page.context().newPage();
      await later.goto(site.origin + path);
      await sees(later, 'Do you want');
    }
  });
}

test('a survey fetches only the parts of the page that it uses', async (t) => {
  const scriptsOf = async (toml, text) => {
    const page = await newPage(t);
    const scripts = new Set();
    page.on('request', (request) => /\.js\b/.test(request.url()) && scripts.add(new URL(request.url()).pathname));
    await page.goto((await new Study(toml).serve(t)).url);
    await sees(page, text);
    return scripts;
  };
  const plain = await scriptsOf(shortSurvey(), 'Do you like');
  const ranked = await scriptsOf(
    '[[before]]\nid = "r"\ntext = "Rank"\ntype = "ranking"\nlabels = ["A", "B", "Cake"]',
    'Cake',
  );
  assert.equal([...ranked].filter((script) => !plain.has(script)).length, 1);
});
