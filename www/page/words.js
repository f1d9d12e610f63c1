/** @import { Question, Survey, Text } from '../package/interview.js' */

const RIGHT_TO_LEFT = /^(ar|ckb|dv|fa|he|ks|ps|sd|ug|ur|yi)(?!-latn)(-|$)|-(arab|hebr)/i;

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

/** A survey's words in one language. */
export class Words {
  #phrases;

  /**
   * @param {Survey} survey
   * @param {string} language
   * @param {Survey['interface']} [phrases] For any that the survey lacks.
   */
  constructor(survey, language, phrases) {
    this.survey = survey;
    this.#phrases = { ...phrases, ...survey.interface };
    this.language = language;
    this.direction = RIGHT_TO_LEFT.test(language) ? 'rtl' : 'ltr';
  }

  /**
   * The author's text.
   * @param {Text | undefined} text
   */
  say(text = '') {
    return typeof text === 'string' ? text : (text[this.language] ?? Object.values(text)[0]);
  }

  /**
   * One of the page's own phrases, with its `{marks}` filled in.
   * @param {string} name
   * @param {{ [mark: string]: unknown }} values
   */
  phrase(name, values = {}) {
    return this.say(this.#phrases[name]).replace(/{(\w+)}/g, (mark, key) => String(values[key] ?? mark));
  }

  /**
   * The label of each code, or the code itself where it has none.
   * @param {Question} question
   */
  labels({ codes = [], labels = [] }) {
    return codes.map((code, place) => this.say(labels[place]) || String(code));
  }
}
