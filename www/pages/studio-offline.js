// Keeps one whole copy of the studio, so that it starts with no network. A new build changes this file, which is how
// a browser learns of it.

const BUILD = '{{ build }}';
const PREFIX = `askfew-studio ${self.registration.scope} `;
const CACHE = PREFIX + BUILD;
const FILES = JSON.parse(`{{ files }}`);
const PAGE = 'index.html';

async function copyOf(file) {
  // The same address as the page's, so that the core is downloaded once.
  const response = await fetch(`${file}?v=${BUILD}`);
  if (!response.ok) throw new Error(`${file} answered ${response.status}.`);
  // A host may be halfway through a deployment. Failing here keeps the last copy.
  if (file === PAGE && !(await response.clone().text()).includes(BUILD)) throw new Error('The studio is changing.');
  // A response that was redirected may not answer a navigation.
  return new Response(await response.blob(), { headers: { 'content-type': response.headers.get('content-type') } });
}

// A new copy waits until every tab has closed, so that no open page meets another build's worker.
async function install() {
  const copies = await Promise.all(FILES.map(copyOf));
  const cache = await caches.open(CACHE);
  await Promise.all(FILES.map((file, place) => cache.put(file, copies[place])));
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('fetch', (event) => {
  const [address] = event.request.url.split(/[?#]/);
  const { scope } = self.registration;
  const file = address === scope ? PAGE : FILES.find((name) => scope + name === address);
  if (file) event.respondWith(caches.match(file, { cacheName: CACHE }).then((copy) => copy ?? fetch(event.request)));
});
