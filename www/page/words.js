/** @import { Question, Survey, Text } from '../package/interview.js' */
/** @import { Child } from './dom.js' */
import { h } from './dom.js';

const RIGHT_TO_LEFT = /^(ar|ckb|dv|fa|he|ks|ps|sd|ug|ur|yi)(?!-latn)(-|$)|-(arab|hebr)/i;
const MARK = /{([^{}]+)}/g;
const WEB_ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)”’،。])/;
/** Web and e-mail addresses, and phone numbers: what reads from left to right in any language. */
const LEFT_TO_RIGHT =
  /((?:https?:\/\/|www\.|[\w.+-]{1,64}@)[!-~]*[\w/]|\+?\(?\p{Nd}(?:(?:\) ?| \(|[ .-])?\p{Nd}){6,})/u;

/**
 * The first wanted language that the survey has, by its tag or else by its base.
 * @param {string[]} offered
 * @param {(string | null | undefined)[]} wanted
 */
export function chooseLanguage(offered, wanted) {
  /** @param {string} tag */
  const base = (tag) => tag.toLowerCase().split('-')[0];
  for (const tag of wanted) {
    const found =
      tag &&
      (offered.find((one) => one.toLowerCase() === tag.toLowerCase()) ??
        offered.find((one) => base(one) === base(tag)));
    if (found) return found;
  }
  return offered[0];
}

/**
 * A language's name in that language.
 * @param {string} tag
 */
export function languageName(tag) {
  try {
    const name = new Intl.DisplayNames(tag, { type: 'language' }).of(tag) ?? tag;
    return name[0].toUpperCase() + name.slice(1);
  } catch {
    return tag;
  }
}

/** A survey's words in one language, and how they are set on the page. */
export class Words {
  #options;
  #phrases;

  /**
   * @param {Survey} survey
   * @param {string} language
   * @param {object} [options]
   * @param {string} [options.base] The address of survey.json.
   * @param {boolean} [options.links] Whether web addresses become links. On a kiosk they would lead out of the survey.
   * @param {Survey['interface']} [options.phrases] For any that the survey lacks.
   * @param {(id: string) => string | undefined} [options.answerTo] What `{id}` stands for in the author's text.
   */
  constructor(survey, language, options = {}) {
    this.survey = survey;
    this.language = language;
    this.direction = RIGHT_TO_LEFT.test(language) ? 'rtl' : 'ltr';
    this.#options = options;
    this.#phrases = { ...options.phrases, ...survey.interface };
  }

  get title() {
    return this.#translated(this.survey.title);
  }

  /** The language as `Intl` takes it, or nothing if its tag is the author's own. */
  get locale() {
    try {
      return Intl.getCanonicalLocales(this.language)[0];
    } catch {
      return undefined;
    }
  }

  /**
   * The author's text, with earlier answers in place of their `{ids}`.
   * @param {Text | undefined} text
   */
  say(text) {
    return this.#translated(text).replace(MARK, (mark, id) => this.#options.answerTo?.(id) ?? mark);
  }

  /**
   * One of the page's own phrases, with its `{marks}` filled in.
   * @param {string} name
   * @param {{ [mark: string]: unknown }} values
   */
  phrase(name, values = {}) {
    return this.#translated(this.#phrases[name]).replace(MARK, (mark, key) => String(values[key] ?? mark));
  }

  /**
   * The label of each code, or the code itself where it has none.
   * @param {Question} question
   */
  labels({ codes = [], labels = [] }) {
    return codes.map((code, place) => this.say(labels[place]) || String(code));
  }

  /** @param {string} src A web address, or a file of the study. */
  address(src) {
    return new URL(src, this.#options.base).href;
  }

  /**
   * Keeps addresses and phone numbers in order within right-to-left text.
   * @param {string} text
   * @returns {Child[]}
   */
  isolate(text) {
    if (this.direction === 'ltr') return [text];
    return text.split(LEFT_TO_RIGHT).map((piece, place) => (place % 2 ? h('bdo', { dir: 'ltr' }, piece) : piece));
  }

  /**
   * @param {string} text
   * @returns {Child[]}
   */
  withLinks(text) {
    if (!this.#options.links) return this.isolate(text);
    /** @param {string} href */
    const link = (href) => h('a', { href, target: '_blank', rel: 'noreferrer', dir: 'ltr' }, href);
    return text.split(WEB_ADDRESS).flatMap((piece, place) => (place % 2 ? link(piece) : this.isolate(piece)));
  }

  /** @param {Text | undefined} text */
  #translated(text = '') {
    return typeof text === 'string' ? text : (text[this.language] ?? Object.values(text)[0]);
  }
}
