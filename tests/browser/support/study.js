// Studies in scratch folders, driven through the real binary.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const BINARY = join(ROOT, 'target/release/askfew');
const ENVIRONMENT = { ...process.env, HF_HUB_OFFLINE: '1', ASKFEW_DATABASE: undefined, ASKFEW_TOKEN: undefined };

const SCRATCH = mkdtempSync(join(tmpdir(), 'askfew-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 5 }));
export const scratchFolder = () => mkdtempSync(join(SCRATCH, 'x'));

export const run = promisify(execFile);
export const askfew = (...words) => run(BINARY, words, { env: ENVIRONMENT });

/** Three bank questions and no model. `settings` goes before them. */
export const shortSurvey = (settings = '') => `title = "Short"
${settings}
[adaptive]
length = 1
checks = 2
${['tea', 'coffee', 'cocoa'].map((id) => `[[question]]\nid = "${id}"\ntext = "Do you like ${id}?"\nlabels = ["No", "A little", "Yes"]`).join('\n')}
`;

export const fullSurvey = () => readFileSync(new URL('../studies/full.toml', import.meta.url), 'utf8');

export function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.trimEnd().matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (!end) break;
    if (end !== ',') rows.push([]);
  }
  const [names, ...body] = rows;
  return body.map((row) => Object.fromEntries(names.map((name, place) => [name, row[place]])));
}

export const toCsv = (rows) =>
  rows.map((row) => `${row.map((cell) => `"${String(cell ?? '').replaceAll('"', '""')}"`).join(',')}\r\n`).join('');

export class Study {
  home = scratchFolder();
  folder = join(this.home, 'study');

  constructor(toml) {
    mkdirSync(this.folder);
    this.write('survey.toml', toml);
  }

  /** The demo, fitted, with eight adaptive questions and two checks. */
  static async example(edit = (toml) => toml, ...flags) {
    const study = new Study('');
    cpSync(join(ROOT, 'examples/opinions/pilot.csv'), join(study.folder, 'pilot.csv'));
    const example = readFileSync(join(ROOT, 'examples/opinions/survey.toml'), 'utf8');
    study.write('survey.toml', edit(example.replace('length = 5\nchecks = 5', 'length = 8\nchecks = 2')));
    await study.command('fit', join(study.folder, 'pilot.csv'), '--rank', '3', ...flags);
    return study;
  }

  read = (name) => readFileSync(join(this.folder, name), 'utf8');

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  edit = (from, to) => this.write('survey.toml', this.read('survey.toml').replace(from, to));

  command = (name, ...words) => askfew(name, this.folder, ...words);

  async site(...flags) {
    const out = join(this.home, 'site');
    await this.command('site', '--out', out, ...flags);
    return out;
  }

  async exported(...flags) {
    const out = join(this.home, 'export.csv');
    await this.command('export', '--out', out, ...flags);
    return parseCsv(readFileSync(out, 'utf8'));
  }

  /** Starts the collector, which stops when the test ends. */
  async serve(t, port = 0) {
    const { address: url, stop } = await startServer(t, ['serve', this.folder, '--port', String(port)], 'Survey');
    const token = this.read('token').trim();
    const admin = async (path, options) =>
      (await fetch(`${url}api/admin/${path}`, { ...options, headers: { authorization: `Bearer ${token}` } })).json();
    return { url, token, admin, stop };
  }
}

/** Runs askfew until the test ends, and gives the address that it prints after `label`. */
export async function startServer(t, words, label) {
  const server = spawn(BINARY, words, { env: ENVIRONMENT });
  const exited = once(server, 'exit');
  const stop = () => (server.kill('SIGKILL'), exited);
  t.after(stop);
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  for await (const line of createInterface(server.stdout)) {
    const address = new RegExp(`^${label}: +([^\\s#]+)`).exec(line)?.[1];
    if (address) return { address, stop };
  }
  throw new Error(`askfew ${words[0]} did not start: ${log}`);
}

/** A file from examples/embedding, pointed at `url` in place of the demo. */
export const embeddingExample = (name, url) =>
  readFileSync(join(ROOT, 'examples/embedding', name), 'utf8').replaceAll('http://127.0.0.1:8080/', url);
