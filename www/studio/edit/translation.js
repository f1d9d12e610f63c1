// A text in one language. In the file it is one string for every language, or a table that has them all.

/** @import { Edit, Json } from '../protocol.js' */
/** @import { Table } from './document.js' */
import { isTable, languagesOf, setting, valueAt } from './document.js';
import { textPaths } from './references.js';

/**
 * @param {unknown} text
 * @param {string} language
 * @returns {string}
 */
export const inLanguage = (text, language) =>
  String((isTable(text) ? (text[language] ?? Object.values(text)[0]) : text) ?? '');

/**
 * A language with no wording of its own repeats the first one's, and goes on doing so when that changes.
 * @param {unknown} text
 * @param {string[]} languages
 * @param {string} language
 * @param {string} words
 * @returns {Json}
 */
export function withWording(text, languages, language, words) {
  const [first] = languages;
  const original = inLanguage(text, first);
  const newOriginal = language === first ? words : original;
  const wordings = languages.map((tag) => {
    const own = tag === language ? words : inLanguage(text, tag);
    const repeats = !own || (tag !== language && own === original);
    return [tag, repeats ? newOriginal : own];
  });
  return wordings.every(([, own]) => own === newOriginal) ? newOriginal : Object.fromEntries(wordings);
}

/**
 * How many of the survey's texts have a wording of their own in this language.
 * @param {Table} survey
 * @param {string} language
 */
export function countTranslated(survey, language) {
  const [first] = languagesOf(survey);
  const texts = textPaths(survey).map((path) => valueAt(survey, path));
  const done = texts.filter((text) => inLanguage(text, language) !== inLanguage(text, first));
  return { done: done.length, total: texts.length };
}

/**
 * Sets the languages, and gives every translated text just those, in that order.
 * @param {Table} survey
 * @param {string[]} languages
 * @returns {Edit[]}
 */
export function settingLanguages(survey, languages) {
  const translated = textPaths(survey).filter((path) => isTable(valueAt(survey, path)));
  const edits = translated.map((path) => {
    const text = valueAt(survey, path);
    return setting(path, withWording(text, languages, languages[0], inLanguage(text, languages[0])));
  });
  return [setting(['languages'], languages), ...edits];
}
