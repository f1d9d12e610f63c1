/** The kiosk's hold on its device: the offline copy, lasting storage, and new versions. */
export class Installation {
  /** Whether the offline copy is newer than this page. */
  outdated = false;
  /** Whether the browser has promised not to clear the storage. */
  persistent = false;
  /** @type {ServiceWorkerContainer | undefined} Missing without HTTPS. */
  #workers;

  /** @param {boolean} hosted Whether the page comes from a site, and is not a single file. */
  constructor(hosted, /** @type {import('../delivery/outbox.js').Outbox} */ outbox) {
    this.outbox = outbox;
    this.hosted = hosted;
    navigator.storage?.persist?.().then(
      (granted) => (this.persistent = granted),
      () => {},
    );
    const workers = (this.#workers = hosted ? navigator.serviceWorker : undefined);
    let controlled = Boolean(workers?.controller);
    workers?.addEventListener('controllerchange', () => {
      this.outdated = controlled;
      controlled = true;
    });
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
    if (this.outbox.storageFailing)
      return 'Staff: this browser is not storing answers. Export them before you close it.';
    if (!this.hosted) return '';
    if (!this.#workers)
      return 'Staff: this page cannot start without a network. It needs HTTPS, outside private browsing.';
    return this.installed
      ? ''
      : 'Staff: install this page (Add to Home Screen), or the browser may clear answers that are waiting.';
  }

  /** Fetches the newest copy in the background. */
  async refresh() {
    try {
      const registration = await this.#workers?.register('kiosk-worker.js', { scope: 'kiosk', updateViaCache: 'none' });
      await registration?.update();
    } catch {
      // There is no network, so the last copy stays.
    }
  }
}
