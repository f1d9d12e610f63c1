import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DOUBLE_CLICKS, accessible, choose, press, sees, type, visit } from './support/browser.js';
import { eventually } from './support/host.js';
import { ROOT, Study } from './support/study.js';

const TEMPLATE = readFileSync(join(ROOT, 'examples/issues/survey.toml'), 'utf8');
const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);
const listed = (page) => page.getByRole('main').getByRole('listitem');

async function issues(t, answers) {
  const toml = TEMPLATE.replace('ratings = 8', 'ratings = 2\nwait_seconds = 60').replace('top = 10', 'top = 3');
  const server = await new Study(`${toml}\n[crowd.pipeline]\nembeddings = "none"\ntoxicity = "none"`).serve(t);
  const get = async (path) => (await fetch(server.url + path)).json();
  const post = (path, body) => fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) });
  for (const text of answers) await post('api/crowd/text', { key: hash(text), question: 'issue', text });
  const state = async (text) => (await server.admin('crowd')).items.find((item) => item.text === text)?.state;
  return {
    ...server,
    get,
    post,
    review: `${server.url}review#token=${server.token}`,
    becomes: (text, wanted) => eventually(async () => (await state(text)) === wanted),
  };
}

test('the queue can be worked by keyboard alone', async (t) => {
  const server = await issues(t, ['Bus fares', 'Turtles', 'libary hours', 'Burglary', 'Noise']);
  const page = await visit(t, server.review);
  await sees(page, 'Bus fares');
  await page.keyboard.type('are');
  await page.keyboard.type('Library hours\n');
  await server.becomes('Library hours', 'active');
  await page.locator('form').waitFor({ state: 'detached' });
  await page.keyboard.type('mcri\n');
  await server.becomes('Burglary', 'replaced');
  await page.locator('form').waitFor({ state: 'detached' });
  await page.keyboard.type('a');
  await sees(page, 'Nothing is waiting');
  await server.becomes('Noise', 'active');
  await page.keyboard.type('u');
  await server.becomes('Noise', 'pending');
  await server.becomes('Turtles', 'retired');
  const added = async () => (await server.get('api/crowd')).items.slice(8).map(({ text }) => text);
  await eventually(async () => String(await added()) === 'Bus fares,Library hours');
});

test('a respondent’s words arrive in the open queue, and reach the next respondent once approved', async (t) => {
  const server = await issues(t, []);
  const [reviewer, respondent] = [await visit(t, server.review), await visit(t, server.url)];
  await respondent.locator('[part~=next]').click();
  await choose(respondent, 'Under 30');
  await type(respondent, 'I worry about bus fares');
  await sees(respondent, 'Bus fares');
  for (let count = 0; count < 3; count++) await choose(respondent, 'Very important');
  await sees(reviewer, 'I worry about bus fares');
  assert.ok((await server.get('api/crowd')).items.every(({ text }) => text !== 'Bus fares'));
  await press(reviewer, 'Approve');
  await eventually(async () => (await server.get('api/crowd')).items.some(({ text }) => text === 'Bus fares'));
  await eventually(async () => (await server.admin('crowd/ranking')).filter(({ mean }) => mean === 4).length === 2);
});

test('a double click approves one item, and not the next as well', DOUBLE_CLICKS, async (t) => {
  const server = await issues(t, ['Bus fares', 'Turtles']);
  const page = await visit(t, server.review);
  await sees(page, 'Turtles');
  await page.getByRole('button', { name: 'Approve' }).first().dblclick();
  await server.becomes('Bus fares', 'active');
  assert.equal(await listed(page).count(), 1);
});

test('a decision that does not reach the collector is not shown as made', async (t) => {
  const server = await issues(t, ['Bus fares']);
  const page = await visit(t, server.review);
  await page.route('**/decisions', (route) => route.abort());
  await press(page, 'Approve');
  await sees(page, 'Not saved');
  await listed(page).getByText('Bus fares').waitFor();
});

test('a theme is split and an answer moved, and Undo puts back each count', async (t) => {
  const said = ['Buses', 'The buses are late', 'Run night buses', 'We need more night buses', 'Turtles'];
  const server = await issues(t, said);
  const page = await visit(t, server.review);
  const row = (text) => listed(page).filter({ has: page.getByText(text, { exact: true }).and(page.locator('strong')) });
  const counts = (text, count) => row(text).getByText(`Suggested by ${count}`).waitFor();
  await counts('Buses', 4);
  assert.match(await listed(page).first().innerText(), /^Buses.*The buses are late/s);

  await row('Buses').getByRole('button', { name: 'Split' }).click();
  await page.keyboard.type('Night buses');
  await sees(page, '2 of 4 answers ticked');
  await accessible(page, 'review-split');
  await press(page, 'Split off');
  await counts('Night buses', 2);
  await counts('Buses', 2);

  await row('Buses').getByRole('button', { name: 'View answers' }).click();
  await page.getByRole('checkbox', { name: 'The buses are late' }).check();
  await page.getByPlaceholder('Type to search').fill('turt');
  await page.getByRole('button', { name: 'Move', exact: true }).click();
  await counts('Turtles', 2);

  await press(page, 'Undo the last decision');
  await counts('Turtles', 1);
  await page.keyboard.type('u');
  await counts('Buses', 4);
  assert.equal(await row('Night buses').count(), 0);
});

test('a refused edit keeps what was typed, and Undo yields to a later decision elsewhere', async (t) => {
  const server = await issues(t, ['Bus fares']);
  const page = await visit(t, server.review);
  await press(page, 'Edit');
  await page.getByLabel('Wording').fill('Fares [removed]');
  await press(page, 'Save and approve');
  await page.getByRole('alert').getByText('Contact details were cut').waitFor();
  assert.equal(await page.getByLabel('Wording').inputValue(), 'Fares [removed]');
  await press(page, 'Cancel');

  await press(page, 'Approve');
  await server.becomes('Bus fares', 'active');
  const body = JSON.stringify([{ action: 'retire', item: 'Bus fares' }]);
  const headers = { authorization: `Bearer ${server.token}` };
  await fetch(`${server.url}api/admin/crowd/decisions`, { method: 'POST', headers, body });
  await press(page, 'Undo the last decision');
  await sees(page, 'has been changed since');
  await server.becomes('Bus fares', 'retired');
});

for (const [size, viewport] of Object.entries({
  phone: { width: 360, height: 740 },
  desktop: { width: 1280, height: 800 },
})) {
  test(`every tab is accessible on a ${size}, and markup stays text`, async (t) => {
    const markup = '<img src=x onerror=alert(1)> see example.com';
    const server = await issues(t, [
      'I worry about bus fares',
      'bus fare',
      'Mental health care',
      markup,
      'no idea',
      'Crime',
    ]);
    const [{ version }, { snapshot, items }] = [await server.get('survey.json'), await server.get('api/crowd')];
    for (let person = 0; person < 40; person++) {
      const rating = ({ id }, at) => ({
        question: id,
        via: 'crowd',
        status: 'answered',
        answer: Math.max(1, 5 - ((person * 7 + at) % (2 + at))),
        snapshot,
      });
      const key = hash(`${person}`);
      await server.post('api/interviews', {
        format: 1,
        id: hash(key),
        key,
        revision: 1,
        version,
        seed: 1,
        log: items.slice(0, 3 + (person % 6)).map(rating),
      });
    }
    const page = await visit(t, `${server.url}review`, { viewport });
    await page.getByLabel('Token').fill(server.token);
    await press(page, 'Open');
    await sees(page, '<img src=x');
    await page.getByRole('button', { name: 'Merge' }).first().click();
    await page.getByRole('radio').first().waitFor();
    await accessible(page, `review-queue-${size}`);
    await press(page, 'Cancel');

    await page.getByRole('button', { name: 'Bank' }).click();
    await page.getByLabel('Add a seed').fill('Water quality');
    await press(page, 'Add');
    await listed(page).getByText('Water quality').waitFor();
    await accessible(page, `review-bank-${size}`);
    await press(page, 'Ranking');
    await page.getByRole('row', { name: /^1 Cost of living 4\.50 .* 40$/ }).waitFor();
    await accessible(page, `review-ranking-${size}`);
    await press(page, 'Answers');
    await sees(page, 'it gives no answer');
    await accessible(page, `review-answers-${size}`);
    await press(page, 'Try');
    await page.getByRole('textbox').fill('the quality of water');
    await press(page, 'Try it');
    await sees(page, 'Joined an item');
    await accessible(page, `review-try-${size}`);
  });
}
