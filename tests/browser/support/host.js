// A static host, which can also stand in for an endpoint.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';

export const TYPES = {
  '.json': 'application/json',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
};
export const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': '*',
  'access-control-expose-headers': '*',
};

/**
 * `routes` maps a path to a folder (if the path ends in a slash), to content, or to a function of the request
 * that gives `[status, body, headers]`, or nothing to drop the connection. While `down`, every one is dropped.
 */
export async function host(t, routes, headers = {}) {
  const site = { routes, down: false };
  async function reply(request) {
    const { pathname } = new URL(request.url, 'http://host');
    const route = routes[pathname];
    if (typeof route === 'function')
      return route({ method: request.method, headers: request.headers, body: await text(request) });
    const name = pathname.replace(/\/$/, '/index.html');
    const type = { 'content-type': TYPES[extname(name)] ?? 'application/octet-stream' };
    if (route && !pathname.endsWith('/')) return [200, route, type];
    const prefix = Object.keys(routes).findLast((path) => path.endsWith('/') && name.startsWith(path));
    const content = prefix && (await readFile(join(routes[prefix], name.slice(prefix.length))).catch(() => undefined));
    return content ? [200, content, type] : [404, 'Not found'];
  }
  const server = createServer(async (request, response) => {
    const [status, body, own] = (!site.down && (await reply(request).catch(() => undefined))) || [];
    if (!status) return request.socket.destroy();
    response.writeHead(status, { ...headers, ...own }).end(body?.constructor === Object ? JSON.stringify(body) : body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  site.origin = `http://127.0.0.1:${server.address().port}`;
  return site;
}

/** An endpoint on its own origin. `answer` gets each POST's JSON, and gives the reply. */
export async function endpoint(t, answer = () => [200, {}]) {
  const posts = [];
  const route = async ({ method, headers, body }) => {
    if (method === 'OPTIONS') return [204];
    posts.push(JSON.parse(body));
    return answer(posts.at(-1), headers);
  };
  const site = await host(t, { '/in': route }, CORS);
  return Object.assign(site, {
    posts,
    url: `${site.origin}/in`,
    toml: `[endpoint]\nkind = "json"\nurl = "${site.origin}/in"`,
  });
}

/** How long a test waits for anything. Lower it to see a failure sooner. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

/** Waits until `probe` gives something truthy, and returns that. */
export async function eventually(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const value = await probe();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`This never held: ${probe}`);
}
