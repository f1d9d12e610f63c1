import assert from 'node:assert/strict';
import { test } from 'node:test';
import { choose, finishShort, keptRecord, newPage, savedFile, sees, visit } from './support/browser.js';
import { eventually, host } from './support/host.js';
import { ROOT, Study, embeddingExample, shortSurvey } from './support/study.js';

test('one script tag runs two surveys from another origin, under a strict policy', async (t) => {
  const study = new Study(shortSurvey());
  const { url } = await study.serve(t);
  const policy = `default-src 'none'; img-src 'self'; script-src ${url} 'wasm-unsafe-eval'; style-src ${url}; connect-src ${url}; require-trusted-types-for 'script'`;
  const site = await host(
    t,
    { '/page.html': embeddingExample('script.html', url) },
    { 'content-security-policy': policy },
  );
  const page = await newPage(t);
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => reportError(new Error(event.violatedDirective))),
  );
  await page.goto(`${site.origin}/page.html`);
  const [first, second] = [page.locator('#first'), page.locator('#second')];
  await choose(first, 'No');
  await page.reload();
  await sees(first, 'Question 2 of 3');
  await finishShort(second);
  await choose(first, 'No');
  await choose(first, 'No');
  await page.waitForFunction(() => window.records.length === 2);
  await sees(first, 'have been saved');
  await sees(second, 'have been saved');
  assert.deepEqual((await study.exported()).map((row) => row.tea).sort(), ['1', '3']);
  assert.equal(
    await second.locator('.card').evaluate((card) => getComputedStyle(card).backgroundColor),
    'rgb(26, 28, 40)',
  );

  await first.evaluate((survey) => survey.restart());
  await sees(first, 'Question 1 of 3');
});

test('the endpoint and parameters attributes override the study and the address', async (t) => {
  const study = new Study(shortSurvey('url_parameters = ["wave"]\n[endpoint]\nkind = "none"'));
  const { url } = await study.serve(t);
  const tag = `<askfew-survey src="s/survey.json" endpoint="${url}api/interviews" parameters="wave=2"></askfew-survey>`;
  const site = await host(t, {
    '/s/': await study.site(),
    '/page.html': `<script type="module" src="s/askfew.js"></script>${tag}`,
  });
  const page = await visit(t, `${site.origin}/page.html?wave=1`);
  await finishShort(page);
  await sees(page, 'have been saved');
  assert.equal((await study.exported())[0].wave, '2');
});

test('an iframe reports its height and its result', async (t) => {
  const study = new Study(shortSurvey());
  const site = await host(t, { '/page.html': embeddingExample('iframe.html', (await study.serve(t)).url) });
  const page = await visit(t, `${site.origin}/page.html`);
  const frame = page.frameLocator('iframe');
  const height = async (locator) => (await locator.boundingBox()).height;
  const fits = async () =>
    Math.abs((await height(page.locator('iframe'))) - (await height(frame.locator('.card')))) <= 1;
  await eventually(fits);
  await finishShort(frame);
  await sees(frame, 'have been saved');
  await eventually(fits);
  await sees(page, `Interview ${(await study.exported())[0].interview_id}`);
});

test('the plugin runs in jsPsych, and import reads jsPsych’s data', async (t) => {
  const study = new Study(shortSurvey('[endpoint]\nkind = "none"'));
  const site = await host(t, { '/': ROOT, '/site/': await study.site() });
  site.routes['/examples/embedding/jspsych.html'] = embeddingExample('jspsych.html', `${site.origin}/site/`);
  const page = await newPage(t);
  const warnings = [];
  page.on('console', (message) => message.type() === 'warning' && warnings.push(message.text()));
  await page.goto(`${site.origin}/examples/embedding/jspsych.html`);
  await finishShort(page, 'A little');
  const data = await page.locator('#jspsych-data-display').textContent();
  const [trial] = JSON.parse(data);
  assert.deepEqual(
    [trial.trial_type, trial.status, trial.response],
    ['askfew', 'finished', { tea: 2, coffee: 2, cocoa: 2 }],
  );
  assert.deepEqual(
    warnings.filter((text) => /plugin/i.test(text)),
    [],
  );
  await study.command('import', study.write('jspsych.json', data));
  assert.equal((await study.exported())[0].interview_id, trial.record.id);
});

test('a closed study ends the jsPsych trial, with a status', async (t) => {
  const { url, admin } = await new Study(shortSurvey()).serve(t);
  await admin('closed', { method: 'PUT', body: 'true' });
  const site = await host(t, { '/': ROOT, '/examples/embedding/jspsych.html': embeddingExample('jspsych.html', url) });
  const page = await visit(t, `${site.origin}/examples/embedding/jspsych.html`);
  const [trial] = JSON.parse(await page.locator('#jspsych-data-display').textContent());
  assert.deepEqual([trial.status, trial.record, trial.response], ['closed', null, {}]);
});

test('a host that takes the record is not asked to download it, and a respondent with nowhere to send it is', async (t) => {
  const study = new Study(shortSurvey('[endpoint]\nkind = "none"\n[closing]\nredirect = "https://example.org/done"'));
  const site = await host(t, {
    '/': await study.site(),
    '/page.html': '<script type="module" src="askfew.js"></script><askfew-survey endpoint="none"></askfew-survey>',
  });
  const page = await newPage(t);
  await page.addInitScript(
    () => location.pathname === '/page.html' && addEventListener('askfew:delivered', (event) => event.preventDefault()),
  );
  await page.goto(`${site.origin}/page.html`);
  await finishShort(page);
  await keptRecord(page);
  assert.equal(await page.getByRole('button').count(), 0);

  await page.goto(site.origin);
  await finishShort(page);
  assert.equal(await page.getByRole('link', { name: 'Next' }).getAttribute('href'), 'https://example.org/done');
  const file = await savedFile(page, 'Download my answers');
  await study.command('import', file);
  assert.equal((await study.exported())[0].cocoa, '3');
});
