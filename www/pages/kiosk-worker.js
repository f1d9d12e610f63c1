// Keeps one whole copy of the kiosk, so that it starts with no network. Any change to the site changes
// this file, which is how a browser learns of it.

const PREFIX = `askfew ${self.registration.scope} `;
const CACHE = `${PREFIX}{{ stamp }}`;
const SURVEY = "{{ asset['survey.json'] }}";
const FILES = [
  'kiosk.html',
  'kiosk.webmanifest',
  SURVEY,
  // {% for name in ['kiosk.js', 'askfew.wasm', 'askfew.css', 'page.css', 'panel.css', 'kiosk.css', 'theme.css', 'icon.svg', 'icon.png'] if asset[name] %}
  '{{ asset[name] }}', // {% endfor %}{% for path in images %}
  "{{ path | quoted }}", // {% endfor %}
];
// Text that each of these files holds only if it belongs to this site.
const MARKS = { 'kiosk.html': '{{ stamp }}', [SURVEY]: '{{ version }}' };

async function copyOf(file) {
  const response = await fetch(file, { cache: 'no-cache' });
  if (!response.ok) throw new Error(`${file} answered ${response.status}.`);
  // A host may be halfway through a deployment. Failing here keeps the last copy, and the page tries again.
  const mark = MARKS[file];
  if (mark && !(await response.clone().text()).includes(mark)) throw new Error('The site is changing.');
  // A response that was redirected may not answer a navigation, and some hosts redirect away from .html.
  return new Response(await response.blob(), { headers: { 'content-type': response.headers.get('content-type') } });
}

async function install() {
  const copies = await Promise.all(FILES.map(copyOf));
  const cache = await caches.open(CACHE);
  await Promise.all(FILES.map((file, place) => cache.put(file, copies[place])));
  // An open page already holds all that it needs, and reloads itself between interviews.
  await self.skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('fetch', (event) => {
  const { href, pathname } = new URL(event.request.url);
  const isPage = event.request.mode === 'navigate' && /\/kiosk(\.html)?$/.test(pathname);
  const file = isPage ? 'kiosk.html' : FILES.find((name) => new URL(name, location.href).href === href);
  if (file) event.respondWith(caches.match(file, { cacheName: CACHE }).then((copy) => copy ?? fetch(event.request)));
});
