// Starts collectors, and loads them with wrk.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { ASKFEW, measure } from './processes.mjs';

export const SECRET = 'a-secret-for-the-benchmark';
export const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);
export const whole = (number) => Math.round(number).toLocaleString('en');

/** Serves the folder `study` until it is killed or this process ends. */
export async function serve(database = '') {
  const env = { ...process.env, ASKFEW_TOKEN: SECRET, ASKFEW_QUALTRICS_KEY: SECRET, ASKFEW_DATABASE: database };
  const child = spawn(ASKFEW, ['serve', 'study', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => child.kill());
  const url = (await once(createInterface(child.stdout), 'line'))[0].match(/http\S+/)[0];
  const send = async (method, path, body) => {
    const reply = await fetch(url + path, { method, body: JSON.stringify(body), headers: { authorization: `Bearer ${SECRET}` } });
    if (!reply.ok) throw new Error(`${method} /${path}: ${await reply.text()}`);
    return reply;
  };
  return {
    url,
    pid: child.pid,
    call: async (path, body) => (await send(body ? 'POST' : 'GET', path, body)).json(),
    /** The seconds until the whole reply has arrived. */
    async time(method, path, body) {
      const started = performance.now();
      await (await send(method, path, body)).body.pipeTo(new WritableStream());
      return (performance.now() - started) / 1000;
    },
    kill: () => child.kill('SIGKILL') && once(child, 'exit'),
  };
}

export async function wrk(url, connections, seconds, ...options) {
  const flags = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '10s', '--latency', '-H', 'accept-encoding: gzip'];
  const { printed } = await measure('wrk', ...flags, ...options, url);
  if (/Non-2xx|Socket errors/.test(printed)) throw new Error(printed);
  const figure = (pattern) => printed.match(pattern)[1];
  return { count: +figure(/(\d+) requests in/), rate: +figure(/Requests\/sec:\s+(\S+)/), slowest: figure(/ 99%\s+(\S+)/) };
}
