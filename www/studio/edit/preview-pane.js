// The respondent's page beside the form. It has a frame of its own, so that its styles meet a page of their own size.

/** @import { Published } from '../../package/interview.js' */
/** @import { Spot } from '../../page/preview.js' */
/** @import { Study } from '../study/study.js' */
import { Preview } from '../../page/preview.js';
import { iconButton, segmented } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';

/** While someone types, the preview is fetched no more often than this. */
const REFRESH_MS = 200;
/** A page with an address. Firefox refuses a `srcdoc` frame the styles that come from the offline copy. */
const FRAME_PAGE = 'studio-preview.html';

/** @param {string} name */
const asset = (name) => new URL(`${name}?v=${document.documentElement.dataset.build}`, document.baseURI).href;

export class PreviewPane {
  /** @type {Published | undefined} */
  published;
  /** @type {'screen' | 'whole'} */
  #mode = 'screen';
  #study;
  #host;
  #frame = h('iframe', { title: 'Preview of the survey', src: asset(FRAME_PAGE), onload: () => this.#furnish() });
  #theme = h('style');
  #note = h('p', { class: 'hint' });
  #modes = h('div');
  /** @type {Preview | undefined} */
  #preview;
  #isAdaptive = true;
  #isDue = false;
  #isFetching = false;
  #obstacle = '';

  /**
   * @param {Study} study
   * @param {AbortSignal} signal
   * @param {object} host
   * @param {() => Spot} host.spot
   * @param {() => string} host.language
   * @param {() => void} host.onNext
   * @param {(language: string) => void} host.onLanguage
   */
  constructor(study, signal, host) {
    this.#study = study;
    this.#host = host;
    const widen = iconButton('monitor', 'Show as on a wide screen', () => {
      widen.ariaPressed = String(this.#frame.classList.toggle('is-wide'));
    });
    widen.ariaPressed = 'false';
    const restart = iconButton('refresh', 'Start the preview again', () => this.#draw());
    const bar = h('div', { class: 'preview-bar' }, this.#modes, restart, widen);
    const device = h('div', { class: 'preview-device' }, this.#frame);
    this.node = h('section', { class: 'preview', 'aria-label': 'Preview' }, bar, device, this.#note);
    this.#drawModes();
    study.on('edit', () => this.refresh(), signal);
    study.on('replaced', () => this.refresh(), signal);
    signal.addEventListener('abort', () => this.#preview?.stop());
    /** Settles once the first preview has come, or failed to. */
    this.ready = this.#fetch();
  }

  /** Goes to the screen that is being edited. */
  jump() {
    if (this.#mode === 'whole') {
      this.#mode = 'screen';
      this.#drawModes();
    }
    this.#draw();
  }

  /** @param {string} css */
  showTheme(css) {
    this.#theme.textContent = css;
  }

  async refresh() {
    this.#isDue = true;
    if (this.#isFetching) return;
    this.#isFetching = true;
    while (this.#isDue) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      this.#isDue = false;
      await this.#fetch();
    }
    this.#isFetching = false;
  }

  async #fetch() {
    try {
      const { reply } = await this.#study.call('preview');
      this.published = JSON.parse(reply.survey_json);
      this.#isAdaptive = reply.is_adaptive;
      this.showTheme(reply.theme_css ?? '');
      this.#obstacle = '';
      this.#draw();
    } catch (error) {
      this.#obstacle = this.#study.survey.fault ? 'The preview waits until the error is mended.' : messageOf(error);
      this.#drawNote();
    }
  }

  #drawModes() {
    /** @type {['screen' | 'whole', string][]} */
    const modes = [
      ['screen', 'This screen'],
      ['whole', 'Whole survey'],
    ];
    const onChange = (/** @type {'screen' | 'whole'} */ mode) => {
      this.#mode = mode;
      this.#draw();
    };
    fill(this.#modes, segmented('What to preview', modes, this.#mode, onChange));
  }

  #furnish() {
    const page = this.#frame.contentDocument;
    if (!page) return;
    const host = h('div');
    page.head.append(h('link', { rel: 'stylesheet', href: asset('page.css') }), this.#theme);
    fill(page.body, h('main', {}, host));
    this.#preview = new Preview(host, { styles: asset('askfew.css'), wasm: asset('askfew.wasm') });
    this.#draw();
  }

  async #draw() {
    const { published } = this;
    this.#drawNote();
    if (!published || !this.#preview) return;
    const wanted = this.#host.language();
    const language = published.survey.languages.includes(wanted) ? wanted : published.survey.languages[0];
    if (this.#mode === 'whole') await this.#preview.run(published, language);
    else await this.#preview.show(published.survey, this.#host.spot(), language, this.#host);
  }

  #drawNote() {
    const isRandom = this.#mode === 'whole' && !this.#isAdaptive;
    const usual = isRandom
      ? 'Until a model is fitted, bank questions come at random.'
      : 'Nothing here is stored or sent.';
    fill(this.#note, this.#obstacle || usual);
    this.#frame.classList.toggle('is-stale', Boolean(this.#obstacle));
  }
}
