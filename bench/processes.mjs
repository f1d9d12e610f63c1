// Runs programs in a scratch folder, and measures them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { makeItems, respond, seeded } from './synthetic.mjs';

export const ASKFEW = fileURLToPath(new URL('../target/release/askfew', import.meta.url));
/** An earlier release's binary, to be timed in the same run. */
export const BASELINE = process.env.ASKFEW_BASELINE && resolve(process.env.ASKFEW_BASELINE);
/** The folder with the public tables. */
export const DATA = process.env.ASKFEW_TEST_DATA && resolve(process.env.ASKFEW_TEST_DATA);

/** Moves into a folder that is removed at exit. */
export function enterScratch() {
  const folder = mkdtempSync(join(tmpdir(), 'askfew-bench-'));
  process.chdir(folder);
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
}

/** A running process's peak resident memory. NaN where there is no /proc. */
export function peakMegabytes(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1] / 1024;
  } catch {
    return NaN;
  }
}

/** Runs a program to its end, and gives its time, its peak memory and what it printed. */
export async function measure(program, ...words) {
  const [started, child] = [performance.now(), spawn(program, words.map(String))];
  let [printed, megabytes] = ['', NaN];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  const watch = setInterval(() => (megabytes = peakMegabytes(child.pid) || megabytes), 5);
  const [code] = await once(child, 'close');
  clearInterval(watch);
  if (code !== 0) throw new Error(`${program} ${words.join(' ')}\n${printed}`);
  return { seconds: (performance.now() - started) / 1000, megabytes, printed };
}

/** Writes a pilot of five-point answers to the questions q1, q2… */
export function writePilot(path, rows, questions, rank) {
  const random = seeded(1);
  const items = makeItems(questions, rank, 5, random);
  writeFileSync(path, `${items.map((_, index) => `q${index + 1}`)}\n`);
  for (let done = 0; done < rows; done += 5000) {
    const lines = Array.from({ length: Math.min(5000, rows - done) }, () => `${respond(items, random)}\n`);
    appendFileSync(path, lines.join(''));
  }
}

export function printTable(headings, rows) {
  for (const cells of [headings, headings.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
}
