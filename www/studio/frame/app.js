// The frame around the screens: which study is open, and which screen shows.

/** @import { Study } from '../study/study.js' */
/** @import { Notice } from '../protocol.js' */
/** @import { Place } from './places.js' */
import { startScreen } from '../start/screen.js';
import { button, linkButton } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { emptyState, loading, page } from '../ui/layout.js';
import { clearToasts, showError, toast, toasts } from '../ui/toast.js';
import { addressOf, currentRoute, go, noteAddress } from './route.js';
import { SideBar } from './side-bar.js';
import { STEPS } from './steps.js';
import { topBar } from './top-bar.js';

export class App {
  /** @type {Study | undefined} */
  study;
  /** Settles once `study` is known. Start does not wait for it. */
  opening = Promise.resolve();
  #main = h('main', { tabindex: -1 });
  #top = h('header', { class: 'top' });
  #studyLife = new AbortController();
  #screenLife = new AbortController();
  #step = STEPS[0];

  /** @param {Place} place */
  constructor(place) {
    this.place = place;
    this.sideBar = new SideBar(place.kind);
    const skip = button('Skip to the content', () => this.#main.focus());
    skip.classList.add('skip-link');
    this.sideBar.node.prepend(skip);
    fill(document.body, h('div', { class: 'app' }, this.sideBar.node, this.#top, this.#main), toasts);
    addEventListener('hashchange', () => this.show());
  }

  /** @param {Promise<Study | undefined>} coming */
  open(coming) {
    clearToasts();
    this.#adopt(undefined);
    const { signal } = this.#studyLife;
    this.opening = coming.then((study) => void (signal.aborted || this.#adopt(study)), showError);
    return this.opening;
  }

  /**
   * Opens the place's study afresh, at a step.
   * @param {string} step
   * @param {Notice[]} [draftNotices]
   */
  reopen(step, draftNotices = []) {
    const opening = this.open(this.place.open().then((study) => study && Object.assign(study, { draftNotices })));
    if (location.hash === addressOf(step)) this.show();
    else go(step);
    return opening;
  }

  /** @param {Study | undefined} study */
  #adopt(study) {
    this.#studyLife.abort();
    this.#studyLife = new AbortController();
    const { signal } = this.#studyLife;
    this.study = study;
    fill(this.#top, ...(study ? topBar(study, signal) : [])).hidden = !study;
    this.#label();
    study?.backend.watch(() => study.refresh().catch(() => {}), signal);
    study?.on('overview', () => (study.overview.exists ? this.#label() : this.#onDeleted()), signal);
  }

  #onDeleted() {
    this.reopen('start');
    toast('The study that was open here has been deleted elsewhere.', { tone: 'bad' });
  }

  #label() {
    this.sideBar.show(this.#step.name, this.study);
    document.title = [this.#step.label, this.study?.overview.title, 'askfew studio'].filter(Boolean).join(' · ');
  }

  /** Shows the screen that the address names. */
  async show() {
    const [name, ...route] = currentRoute();
    const step = STEPS.find((step) => step.name === name) ?? STEPS[0];
    const isNewStep = step !== this.#step;
    this.#step = step;
    this.#screenLife.abort();
    this.#screenLife = new AbortController();
    const { signal } = this.#screenLife;
    this.#label();
    fill(this.#main, loading());
    const screen = await this.#screen(route, signal).catch((error) => this.#failure(error));
    if (signal.aborted) return;
    fill(this.#main, screen);
    if (isNewStep) scrollTo(0, 0);
    // A screen may have put the focus somewhere better.
    if (!this.#main.contains(document.activeElement)) this.#main.querySelector('h1')?.focus({ preventScroll: true });
  }

  /**
   * @param {string[]} route
   * @param {AbortSignal} signal
   */
  async #screen(route, signal) {
    const { screen } = this.#step;
    if (screen) {
      await this.opening;
      signal.throwIfAborted();
      if (this.study) return screen({ study: this.study, route, signal });
      this.#step = STEPS[0];
      noteAddress('start');
      this.#label();
    }
    return startScreen(this);
  }

  /** @param {unknown} error */
  #failure(error) {
    const retry = button('Try again', () => this.show(), { icon: 'refresh' });
    const words = { title: 'This step could not be opened', text: messageOf(error) };
    const mend = this.study?.survey.fault && linkButton('Mend the survey', addressOf('edit'), { kind: 'primary' });
    const state = emptyState({ icon: 'warning', ...words }, mend, retry);
    return page({ title: this.#step.label }, h('div', { class: 'card' }, state));
  }
}
