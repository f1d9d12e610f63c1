// The manual's examples for browsers and Node, as they are printed.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { finishShort, sees, visit } from '../support/browser.js';
import { host } from '../support/host.js';
import { ROOT, Study, askfew, run, scratchFolder, shortSurvey } from '../support/study.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function blocks(page, language, url = '') {
  const found = [...read(page).matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))];
  assert.ok(found.length);
  return found.map(([, code]) => (url ? code.replaceAll('https://survey.example.org/', url) : code));
}

test('the JavaScript API', async () => {
  const cwd = scratchFolder();
  await askfew('package', '--out', cwd);
  await new Study(shortSurvey()).command('site', '--out', join(cwd, 'site'));
  const examples = [...blocks('docs/javascript.md', 'js'), ...blocks('www/package/README.md', 'js')];
  for (const [place, printed] of [/finished: true/, /^true\n$/, /finished: true/].entries()) {
    assert.match(
      (await run(process.execPath, ['--input-type=module', '--eval', examples[place]], { cwd })).stdout,
      printed,
    );
  }
});

test('each endpoint’s settings', async () => {
  for (const settings of blocks('docs/endpoints.md', 'toml')) await new Study(shortSurvey(settings)).command('check');
});

test('the script tag, with its policy and its theme', async (t) => {
  const { url } = await new Study(shortSurvey()).serve(t);
  const [[html], [policy], [css]] = ['html', 'text', 'css'].map((language) =>
    blocks('docs/embedding.md', language, url),
  );
  const routes = { '/page.html': `<link rel="stylesheet" href="theme.css">${html}`, '/theme.css': css };
  const site = await host(t, routes, { 'content-security-policy': policy.trim().replace('style-src', "$& 'self'") });
  const page = await visit(t, `${site.origin}/page.html`);
  assert.equal(
    await page.locator('.next').evaluate((node) => getComputedStyle(node).backgroundColor),
    'rgb(0, 105, 92)',
  );
  assert.match(await page.locator('h1').evaluate((node) => getComputedStyle(node).fontFamily), /Georgia/);
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.equal(await page.locator('.next').evaluate((node) => getComputedStyle(node).color), 'lch(100 0 0)');
  await finishShort(page);
  await sees(page, 'have been saved');
});

test('the iframe to paste fits its survey, and follows its redirect', async (t) => {
  const site = await host(t, { '/done.html': 'Thanks again' });
  const { url } = await new Study(shortSurvey(`[closing]\nredirect = "${site.origin}/done.html"`)).serve(t);
  site.routes['/page.html'] = blocks('docs/embedding.md', 'html', url)[1];
  const page = await visit(t, `${site.origin}/page.html`);
  await page.waitForFunction(() => document.querySelector('iframe').style.height !== '640px');
  await finishShort(page.frameLocator('iframe'));
  await sees(page, 'Thanks again');
});

test('the jsPsych trial is the example that the tests run', () => {
  for (const line of blocks('docs/embedding.md', 'js', 'http://127.0.0.1:8080/')[0].split('\n')) {
    assert.ok(read('examples/embedding/jspsych.html').includes(line), line);
  }
});

test('every property that a theme can set is listed', () => {
  const styles = ['page', 'styles/theme', 'styles/frame'].map((name) => read(`www/${name}.css`)).join();
  const named = (text) => new Set(text.match(/--askfew-[a-z-]+/g));
  assert.deepEqual(named(read('docs/embedding.md')), named(styles));
});
