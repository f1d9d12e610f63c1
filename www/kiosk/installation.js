import { requestWithin } from '../delivery/request.js';
import { h } from '../page/dom.js';

const PAGE = 'kiosk.html';
const MANIFEST = 'kiosk.webmanifest';
const WORKER = 'kiosk-worker.js';
const CHECK_SECONDS = 15;

/** The kiosk's hold on its device: the offline copy, lasting storage, and new versions. */
export class Installation {
  /** Whether the browser has promised not to clear the storage. */
  persistent = false;
  /** Whether a reload would bring a newer site than this page. */
  #hasNewVersion = false;
  #stamp;
  /** @type {ServiceWorkerContainer | undefined} Missing without HTTPS. */
  #workers;

  /**
   * @param {boolean} hosted Whether the page comes from a site, and is not a single file.
   * @param {string} stamp Names this page's site. The page and the worker's script both hold it.
   */
  constructor(hosted, stamp) {
    this.hosted = hosted;
    this.#stamp = stamp;
    navigator.storage?.persist?.().then(
      (granted) => (this.persistent = granted),
      () => {},
    );
    this.#workers = hosted ? navigator.serviceWorker : undefined;
    this.#workers?.addEventListener('controllerchange', async () => {
      const offlineCopy = await requestWithin(PAGE, CHECK_SECONDS);
      this.#hasNewVersion = Boolean(offlineCopy && !offlineCopy.text.includes(stamp));
    });
    if (hosted) linkManifest();
  }

  get worksOffline() {
    return !this.hosted || Boolean(this.#workers?.controller);
  }

  get installed() {
    return (
      matchMedia('(display-mode: standalone), (display-mode: fullscreen)').matches ||
      /** @type {any} */ (navigator).standalone === true
    );
  }

  /** What staff should put right, if anything. */
  get warning() {
    if (!this.hosted) return '';
    if (!this.#workers)
      return 'Staff: this page cannot start without a network. It needs HTTPS, outside private browsing.';
    return this.installed
      ? ''
      : 'Staff: install this page (Add to Home Screen), or the browser may clear answers that are waiting.';
  }

  /**
   * Compares this page with the site, and has the offline copy brought up to date in the background.
   * @returns {Promise<'current' | 'outdated' | 'unreachable'>}
   */
  async check() {
    if (!this.hosted) return 'current';
    const reply = await requestWithin(WORKER, CHECK_SECONDS);
    // A Wi-Fi login may answer in the site's place.
    const isReached = Boolean(reply?.response.ok && reply.response.headers.get('content-type')?.includes('script'));
    const isOutdated = isReached && !reply?.text.includes(this.#stamp);
    // With no offline copy, a reload is safe only while the site is in reach.
    if (!this.#workers) this.#hasNewVersion = isOutdated;
    if (!isReached) return 'unreachable';
    if (isOutdated || !this.worksOffline) this.#updateOfflineCopy();
    return isOutdated ? 'outdated' : 'current';
  }

  /** Reloads the page, if a new version is ready. */
  loadNewVersion() {
    if (!this.#hasNewVersion) return;
    this.#hasNewVersion = false;
    location.reload();
  }

  async #updateOfflineCopy() {
    try {
      const registration = await this.#workers?.register(WORKER, { scope: 'kiosk', updateViaCache: 'none' });
      await registration?.update();
    } catch {
      // The last copy stays, and the next check tries again.
    }
  }
}

/** An installed app opens at its manifest's `start_url`, so a page with parameters needs a manifest of its own. */
async function linkManifest() {
  let href = MANIFEST;
  if (location.search) {
    const manifest = (await requestWithin(MANIFEST, CHECK_SECONDS))?.json;
    if (!manifest) return;
    /** @param {string} path */
    const inFull = (path) => new URL(path, location.href).href;
    manifest.start_url = inFull(PAGE + location.search);
    manifest.scope = inFull(manifest.scope);
    for (const icon of manifest.icons) icon.src = inFull(icon.src);
    href = `data:application/manifest+json,${encodeURIComponent(JSON.stringify(manifest))}`;
  }
  document.head.append(h('link', { rel: 'manifest', href }));
}
