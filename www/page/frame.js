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
  #progress = h(
    'div',
    { class: 'progress', part: 'progress', hidden: true },
    h('div', { class: 'track' }, this.#bar),
    this.#count,
  );
  #restart = h('button', { type: 'button', class: 'quiet restart', part: 'button restart', hidden: true });
  #top = h('div', { class: 'top' }, this.#title, this.#languages, this.#restart);
  #screen = h('div', { class: 'screen', part: 'screen' });
  #card = h('div', { class: 'card', part: 'card' }, this.#notice, this.#top, this.#progress, this.#screen);
  /** Whether the screen has changed since the last click. */
  #turned = false;
  #frozen = false;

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
    for (const type of ['click', 'change', 'submit'])
      this.#card.addEventListener(type, (event) => this.#guard(event), true);
  }

  /** Ignores the respondent until the next screen is shown. */
  freeze() {
    this.#frozen = true;
  }

  /**
   * The second half of a double click must not answer or skip the question that the first half brought up.
   * @param {Event} event
   */
  #guard(event) {
    const doubled = event instanceof MouseEvent && event.detail > 1 && this.#turned;
    this.#turned = false;
    if (!doubled && !this.#frozen) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * @param {Words} words
   * @param {boolean} preview
   * @param {(language: string) => void} onLanguage
   */
  dress(words, preview, onLanguage) {
    const { languages } = words.survey;
    Object.assign(this.#card, { lang: words.language, dir: words.direction });
    fill(this.#notice, preview && h('p', { class: 'notice', part: 'notice' }, words.phrase('preview')));
    fill(this.#title, words.title);
    fill(this.#restart, words.phrase('start_again'));
    this.#languages.hidden = languages.length < 2;
    // Naming a language loads the browser's locale data, which is slow on a phone.
    if (this.#languages.hidden) return;
    const select = fill(
      this.#languages,
      ...languages.map((tag) => h('option', { value: tag, lang: tag }, languageName(tag))),
    );
    select.value = words.language;
    select.setAttribute('aria-label', words.phrase('language'));
    select.onchange = () => onLanguage(select.value);
  }

  /** @param {(() => void) | undefined} onRestart Nothing takes the button away. */
  offerRestart(onRestart) {
    this.#restart.hidden = !onRestart;
    this.#restart.onclick = onRestart ?? null;
  }

  /**
   * Replaces part of the screen. Focus that was inside it goes to the screen's heading, and is not lost.
   * @param {HTMLElement} part
   * @param {Child[]} children
   */
  replace(part, ...children) {
    const hadFocus = part.contains(this.root.activeElement);
    fill(part, ...children);
    if (hadFocus) this.#screen.querySelector('h1')?.focus({ preventScroll: true });
  }

  /**
   * @param {Child} screen
   * @param {boolean} focus Whether to move to its heading. The first screen must not take focus from the page around it.
   * @param {{ label: string, share: number }} [progress]
   */
  show(screen, focus, progress) {
    this.#turned = true;
    this.#frozen = false;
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
    // This also scrolls the page around an iframe.
    this.#top.scrollIntoView({ block: 'nearest' });
  }

  /**
   * Fires an event that crosses shadow roots, and says whether its default may follow: no listener cancelled it,
   * and the survey is still on the page.
   * @param {string} name
   * @param {unknown} [detail]
   */
  announce(name, detail) {
    const event = new CustomEvent(`askfew:${name}`, { detail, bubbles: true, composed: true, cancelable: true });
    return this.host.dispatchEvent(event) && this.host.isConnected;
  }
}
