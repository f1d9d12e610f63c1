import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build, createServer } from 'vite';
import { finishShort, sees, visit } from '../support/browser.js';
import { host } from '../support/host.js';
import { ROOT, Study, askfew, embeddingExample, run, scratchFolder, shortSurvey } from '../support/study.js';

test('the npm tarball, in a fresh project', async (t) => {
  const study = new Study(shortSurvey());
  const { url } = await study.serve(t);
  // A ranking's control is in a chunk of its own.
  const ranking = '[[before]]\nid = "best"\ntext = "Rank these"\ntype = "ranking"\nlabels = ["Milk", "Sugar"]';
  const ranked = await new Study(shortSurvey(ranking)).serve(t);
  const [packed, cwd] = [scratchFolder(), scratchFolder()];
  await askfew('package', '--out', packed);
  for (const name of ['package.json', 'index.html', 'main.js'])
    writeFileSync(join(cwd, name), embeddingExample(`vite/${name}`, url));
  writeFileSync(join(cwd, 'node.mjs'), embeddingExample('node.mjs', url));
  const tarball = (await run('npm', ['pack', '--silent', packed], { cwd })).stdout.trim();
  await run('npm', ['install', '--offline', '--no-audit', `./${tarball}`], { cwd });

  async function finishAt(t, address) {
    const page = await visit(t, address);
    await finishShort(page);
    await page.waitForFunction(() => document.title === '3 questions answered');
    assert.notEqual(await page.locator('.card').evaluate((card) => getComputedStyle(card).borderRadius), '0px');
    await page
      .locator('askfew-survey')
      .evaluate((survey, src) => survey.setAttribute('src', src), `${ranked.url}survey.json`);
    await sees(page, 'Sugar');
  }

  await t.test('runs in Node', async () => {
    await study.command(
      'import',
      study.write('record.json', (await run(process.execPath, ['node.mjs'], { cwd })).stdout),
    );
    assert.deepEqual(
      (await study.exported()).map((row) => [row.tea, row.coffee, row.cocoa]),
      [['1', '1', '1']],
    );
  });

  await t.test('has types that accept the examples and catch a mistake', async () => {
    writeFileSync(
      join(cwd, 'wrong.ts'),
      "import { loadStudy } from 'askfew';\nimport 'askfew/jspsych';\n// @ts-expect-error\n(await loadStudy('')).start().respond('tea', true);",
    );
    const flags = '--noEmit --strict --checkJs --module nodenext --target es2022 node.mjs main.js wrong.ts'.split(' ');
    await run(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags], { cwd });
  });

  await t.test('runs in Vite’s development server', async (t) => {
    const server = await createServer({ root: cwd, logLevel: 'error', server: { host: '127.0.0.1' } });
    t.after(() => server.close());
    await finishAt(t, (await server.listen()).resolvedUrls.local[0]);
  });

  await t.test('runs in Vite’s build', async (t) => {
    // Starting the development server above set this for the whole process.
    process.env.NODE_ENV = 'production';
    const { output } = await build({ root: cwd, logLevel: 'error' });
    assert.ok(output.some((file) => file.fileName.endsWith('.wasm')));
    await finishAt(t, (await host(t, { '/': join(cwd, 'dist') })).origin);
  });
});
