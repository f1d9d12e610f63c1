// What respondents and host pages do that nobody planned for.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import {
  DOUBLE_CLICKS,
  accessible,
  choose,
  finishShort,
  keptRecord,
  press,
  questionId,
  sees,
  shelved,
  type,
  visit,
} from './support/browser.js';
import { CORS, endpoint, eventually, host } from './support/host.js';
import { Study, shortSurvey } from './support/study.js';

const NOWHERE = '[endpoint]\nkind = "none"';

async function embedded(t, toml, tag = '<askfew-survey></askfew-survey>') {
  const html = `<script type="module" src="askfew.js"></script><div>${tag}</div><aside></aside>`;
  const site = await host(t, { '/': await new Study(toml).site(), '/page.html': html });
  const page = await visit(t, `${site.origin}/page.html`);
  return { site, page, survey: page.locator('askfew-survey') };
}

test('a double click on Skip, Next or Back counts once', DOUBLE_CLICKS, async (t) => {
  const { page } = await embedded(t, shortSurvey(NOWHERE).replace('length = 1\nchecks = 2', 'length = 3\nchecks = 0'));
  const twice = (name) => page.getByRole('button', { name }).dblclick();
  await twice('Skip');
  await sees(page, 'Question 2 of 3');
  await page.getByLabel('Yes').check();
  await twice('Next');
  await sees(page, 'Question 3 of 3');
  assert.equal(await page.getByText('Give an answer').count(), 0);
  await twice('Back');
  await sees(page, 'Question 2 of 3');
});

test('a tab left on the welcome joins the interview that another tab began', async (t) => {
  const { site, page } = await embedded(t, shortSurvey(`[welcome]\ntext = "Hello"\n${NOWHERE}`));
  const other = await page.context().newPage();
  await other.goto(`${site.origin}/page.html`);
  await press(other, 'Next');
  await choose(other, 'No');
  await eventually(() => page.evaluate(() => Object.values(localStorage).join().includes('"answer":1')));
  await press(page, 'Next');
  await sees(page, 'Question 2 of 3');
  assert.equal(await questionId(page), await questionId(other));
});

test('a tab left behind ends when another has finished the interview', async (t) => {
  const { site, page } = await embedded(t, shortSurvey(NOWHERE));
  await sees(page, 'Question 1 of 3');
  const other = await page.context().newPage();
  await other.goto(`${site.origin}/page.html`);
  await finishShort(other);
  await eventually(() => page.evaluate(() => Object.values(localStorage).join().includes('"finished":true')));
  await choose(page, 'No');
  await sees(page, 'Thank you');
});

test('a space joins only thousands, and a text box shows its limit', async (t) => {
  const toml = `[[before]]\nid = "pay"\ntext = "Pay?"\ntype = "number"
[[before]]\nid = "why"\ntext = "Why?"\ntype = "text"\nmax_length = 10\n${NOWHERE}`;
  const { page } = await embedded(t, toml);
  await type(page, '1 2');
  await sees(page, 'Enter a number');
  await type(page, '1 200 000');
  await page.getByRole('textbox').pressSequentially('far too many letters');
  await sees(page, '10 / 10');
  await press(page, 'Next');
  assert.equal((await keptRecord(page)).log[0].answer, 1200000);
});

test('attributes set late take effect, and moving the element keeps the answer on the screen', async (t) => {
  const inbox = await endpoint(t);
  const { page, survey } = await embedded(t, shortSurvey(`url_parameters = ["wave"]\n${NOWHERE}`));
  const set = (name, value) =>
    survey.evaluate(
      (node, [name, value]) => {
        node.setAttribute(name, value);
        return new Promise((resolve) => node.addEventListener('askfew:language', () => resolve()));
      },
      [name, value],
    );
  await sees(page, 'Question 1 of 3');
  await set('parameters', 'wave=2');
  await choose(page, 'No');
  await set('endpoint', inbox.url);
  await page.getByLabel('Yes').check();
  await survey.evaluate((node) => document.querySelector('aside').append(node));
  await press(page, 'Next');
  await choose(page, 'No');
  await sees(page, 'have been saved');
  const { parameters, log } = inbox.posts.at(-1);
  assert.deepEqual([parameters, log.map((entry) => entry.answer)], [{ wave: '2' }, [1, 3, 1]]);
});

test('a survey that was removed still delivers, and does not redirect its page', async (t) => {
  let status = 503;
  const inbox = await endpoint(t, () => [status]);
  const { site, page, survey } = await embedded(
    t,
    shortSurvey(`[closing]\nredirect = "${inbox.origin}/done"\n${inbox.toml}`),
  );
  await finishShort(page);
  await sees(page, 'have not been sent yet');
  await survey.evaluate((node) => {
    node.addEventListener('askfew:delivered', () => setTimeout(() => (window.stayed = true), 500));
    node.remove();
  });
  status = 200;
  await page.waitForFunction(() => window.stayed);
  assert.deepEqual([page.url(), await shelved(page)], [`${site.origin}/page.html`, []]);
});

test('two studies on one origin keep their own versions, places and endpoints', async (t) => {
  const inboxes = [await endpoint(t), await endpoint(t)];
  const [a, b] = await Promise.all(inboxes.map((inbox) => new Study(shortSurvey(inbox.toml)).site()));
  const { origin } = await host(t, { '/a/': a, '/b/': b });
  const page = await visit(t, `${origin}/a/`);
  await choose(page, 'No');
  await page.goto(`${origin}/b/`);
  await finishShort(page);
  await sees(page, 'have been saved');
  await page.goto(`${origin}/a/`);
  await sees(page, 'Question 2 of 3');
  await eventually(() => inboxes[0].posts.length);
  const seen = inboxes.map(({ posts }) => [...new Set(posts.map(({ log }) => log[0].answer))]);
  assert.deepEqual(seen, [[1], [3]]);
  assert.notEqual(inboxes[0].posts[0].version, inboxes[1].posts[0].version);
});

test('odd URL parameters are stored as text, and the record is accepted', async (t) => {
  const study = new Study(shortSurvey('url_parameters = ["a", "b", "c", "d"]'));
  const { url } = await study.serve(t);
  const page = await visit(
    t,
    `${url}?a=%00%E0%A4%A&b=${'🙂x'.repeat(700)}&c=&d=1&d=<b>&lang=%&__proto__=1&endpoint=none&preview=False#x`,
  );
  await finishShort(page);
  await sees(page, 'have been saved');
  const [{ b, c, d }] = await study.exported();
  assert.deepEqual([b.startsWith('🙂x🙂x'), c, d], [true, '', '<b>']);
});

test('a scale with worded ends keeps to one row, and long words fit the narrowest phone', async (t) => {
  const labels = JSON.stringify(['Not at all likely', ...'123456789', '10 - Extremely likely']);
  const long = 'Donaudampfschifffahrtsgesellschaftskapitänswitwenrente';
  const toml = `title = "${long} ${long}"
[[before]]\nid = "nps"\ntext = "Would you recommend us?"\ncodes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\nlabels = ${labels}
[[before]]\nid = "long"\ntext = "${long} ${'and so on, '.repeat(20)}?"\nlabels = ["${long}", "${'Many words. '.repeat(25)}", "No"]`;
  const page = await visit(t, (await new Study(toml).serve(t)).url, { viewport: { width: 320, height: 480 } });
  const [low, high] = [page.getByLabel('Not at all likely'), page.getByLabel('10 - Extremely likely')];
  await high.check();
  assert.equal((await low.boundingBox()).y, (await high.boundingBox()).y);
  await sees(page, 'Not at all likely');
  await accessible(page, 'worded-scale');
  await press(page, 'Next');
  assert.ok((await page.locator('h1').boundingBox()).y >= 0);
  await accessible(page, 'long');
  await choose(page, 'No');
  assert.deepEqual(
    (await keptRecord(page)).log.map((entry) => entry.answer),
    [10, 3],
  );
});

test('an endpoint that redirects is no acknowledgement', async (t) => {
  const moved = ({ method }) => (method === 'POST' ? [301, '', { location: '/list' }] : [204]);
  const { origin } = await host(t, { '/in': moved, '/list': () => [200, '[]'] }, CORS);
  const { page } = await embedded(t, shortSurvey(`[endpoint]\nkind = "json"\nurl = "${origin}/in"`));
  await finishShort(page);
  await sees(page, 'have not been sent yet');
});

test('a collector may be named by its front page', async (t) => {
  const study = new Study(shortSurvey());
  const { url, admin } = await study.serve(t);
  study.write('survey.toml', shortSurvey(`[endpoint]\nurl = "${url.slice(0, -1)}"`));
  const page = await visit(t, (await host(t, { '/': await study.site() })).origin);
  await finishShort(page);
  await sees(page, 'have been saved');
  assert.equal((await admin('progress')).finished, 1);
});

test('a site opened from a disk says why it does not start', async (t) => {
  const page = await visit(t, pathToFileURL(join(await new Study(shortSurvey()).site(), 'index.html')).href);
  await sees(page, 'not from a disk');
});
