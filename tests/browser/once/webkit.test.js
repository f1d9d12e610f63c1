// A smoke test in WebKitGTK, through plain WebDriver.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { eventually, host } from '../support/host.js';
import { installed } from '../support/programs.js';
import { Study, embeddingExample, fullSurvey, shortSurvey } from '../support/study.js';

async function webkit(t) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  // WebKit's sandbox needs user namespaces, which containers withhold.
  const env = { ...process.env, WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: '1', WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  const driver = spawn('xvfb-run', ['--auto-servernum', 'WebKitWebDriver', `--port=${port}`], {
    detached: true,
    stdio: 'ignore',
    env,
  });
  t.after(() => process.kill(-driver.pid));
  const call = async (path, body) => {
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}/${path}`, body && { method: 'POST', body: JSON.stringify(body) })
    ).json();
    if (value?.error) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  };
  await eventually(() => call('status').catch(() => false));
  const session = `session/${(await call('session', { capabilities: {} })).sessionId}`;
  const run = (code) => call(`${session}/execute/sync`, { script: `return ${code}`, args: [] });
  return { goto: (url) => call(`${session}/url`, { url }), run };
}

function respondent({ run }) {
  const find = (selector) =>
    `document.querySelector('askfew-survey, main > div')?.shadowRoot?.querySelector(${JSON.stringify(selector)})`;
  const wait = (selector) => eventually(() => run(`Boolean(${find(selector)})`));
  /** Each step is a selector to click or a text to enter, and Next follows it. */
  async function answer(...steps) {
    for (const step of steps) {
      await wait(step.text ? '[part=input]' : step);
      if (step.text)
        await run(
          `Object.assign(${find('[part=input]')}, { value: ${JSON.stringify(step.text)} }).dispatchEvent(new Event('input'))`,
        );
      else await run(`${find(step)}.click()`);
      await run(`${find('.next')}.click()`);
    }
  }
  return { answer, saved: () => wait('[data-state=sent]') };
}

const YES = Array(3).fill('[value="3"]');
const skip = !(installed('WebKitWebDriver') && installed('xvfb-run')) && 'it needs webkit2gtk-driver and xvfb';

test('WebKit', { skip }, async (t) => {
  const browser = await webkit(t);
  const { answer, saved } = respondent(browser);

  await t.test('every kind of question, with a reload in the middle', async (t) => {
    const study = new Study(fullSurvey());
    const { url } = await study.serve(t);
    await browser.goto(url);
    await answer('h1', '[value=agree]', { text: '41' }, '[value="2"]', { text: '80' });
    await browser.goto(`${url}?again`);
    await answer('[value="10"]', '[value="2"]', { text: 'Ça va' });
    await saved();
    assert.deepEqual(
      (await study.exported()).map((row) => [row.age, row.safety, row.happy, row.comment]),
      [['41', '80', '10', 'Ça va']],
    );
  });

  await t.test('a script from another origin, under a strict policy', async (t) => {
    const study = new Study(shortSurvey());
    const { url } = await study.serve(t);
    const policy = { 'content-security-policy': `default-src ${url}; script-src ${url} 'wasm-unsafe-eval'` };
    await browser.goto(
      `${(await host(t, { '/page.html': embeddingExample('script.html', url) }, policy)).origin}/page.html`,
    );
    await answer(...YES);
    await saved();
    assert.equal((await study.exported()).length, 1);
  });

  await t.test('a kiosk that starts offline, and delivers later', async (t) => {
    const study = new Study(shortSurvey());
    const first = await study.serve(t);
    await browser.goto(`${first.url}kiosk.html`);
    await eventually(() => browser.run('Boolean(navigator.serviceWorker.controller)'));
    await first.stop();
    await browser.goto(`${first.url}kiosk.html?offline`);
    await answer('h1', ...YES);
    await saved();
    const { admin } = await study.serve(t, new URL(first.url).port);
    await browser.goto(`${first.url}kiosk.html`);
    await eventually(async () => (await admin('progress')).finished === 1);
  });

  await t.test('the single file', async () => {
    await browser.goto(pathToFileURL(join(await new Study(shortSurvey()).site('--single-file'), 'index.html')).href);
    await answer('h1', ...YES);
    await saved();
  });
});
