/** @import { Child } from './dom.js' */
/** @import { Words } from './words.js' */
import { stamped } from '../engine/assets.js';
import { fill, h } from './dom.js';
import { languageName } from './words.js';

/** What surrounds every screen: the styles, the title, the choice of language and the progress bar. */
export class Frame {
  #notice = h('div');
  #title = h('p', { class: 'title', part: 'title' });
  #languages = h('select', { part: 'language', hidden: true });
  #count = h('p', { class: 'count', part: 'count', id: 'count' });
  #bar = h('div', { part: 'bar' });
  #progress = h('div', { class: 'progress', part: 'progress', hidden: true }, h('div', { class: 'track' }, this.#bar), this.#count);
  #screen = h('div', { class: 'screen', part: 'screen' });
  #card = h('div', { class: 'card', part: 'card' }, this.#notice, h('div', { class: 'top' }, this.#title, this.#languages), this.#progress, this.#screen);

  /**
   * @param {HTMLElement} host
   * @param {string} [styles] The stylesheet's address. A link is the one way that a strict policy and Safari 15 both allow.
   */
  constructor(host, styles = stamped(new URL('./askfew.css', import.meta.url))) {
    this.host = host;
    this.root = host.attachShadow({ mode: 'open' });
    const link = h('link', { rel: 'stylesheet', href: styles });
    /** Settles once the styles have loaded or failed to. The survey works without them. */
    this.styled = new Promise((resolve) => (link.onload = link.onerror = resolve));
    this.root.append(link);
  }

  /**
   * @param {Words} words
   * @param {boolean} preview
   * @param {(language: string) => void} onLanguage
   */
  dress(words, preview, onLanguage) {
    const { title, languages } = words.survey;
    Object.assign(this.#card, { lang: words.language, dir: words.direction });
    fill(this.#notice, preview && h('p', { class: 'notice', part: 'notice' }, words.phrase('preview')));
    fill(this.#title, words.say(title));
    const select = fill(this.#languages, ...languages.map((tag) => h('option', { value: tag, lang: tag }, languageName(tag))));
    select.value = words.language;
    select.hidden = languages.length < 2;
    select.setAttribute('aria-label', words.phrase('language'));
    select.onchange = () => onLanguage(select.value);
  }

  /**
   * @param {Child} screen
   * @param {boolean} focus Whether to move to its heading. The first screen must not take focus from the page around it.
   * @param {{ label: string, share: number }} [progress]
   */
  show(screen, focus, progress) {
    this.#progress.hidden = !progress;
    fill(this.#count, progress?.label);
    this.#bar.style.width = `${100 * (progress?.share ?? 0)}%`;
    fill(this.#screen, screen);
    if (!this.#card.parentNode) this.root.append(this.#card);
    const heading = this.#screen.querySelector('h1');
    this.#title.hidden = heading?.textContent === this.#title.textContent;
    if (progress) heading?.setAttribute('aria-describedby', this.#count.id);
    if (!focus) return;
    heading?.focus({ preventScroll: true });
    if (this.host.getBoundingClientRect().top < 0) this.host.scrollIntoView();
  }

  /**
   * Fires an event that crosses shadow roots, and says whether no listener cancelled it.
   * @param {string} name
   * @param {unknown} [detail]
   */
  announce(name, detail) {
    return this.host.dispatchEvent(new CustomEvent(`askfew:${name}`, { detail, bubbles: true, composed: true, cancelable: true }));
  }
}
