// The parts of the page that few surveys use, and that only those download.

/** @import { Question, Survey } from '../package/interview.js' */

const IMPORTS = {
  crowd: () => import('./lazy/crowd-block.js'),
  predictions: () => import('./lazy/predictions.js'),
  ranking: () => import('./lazy/ranking.js'),
  search: () => import('./lazy/search.js'),
};

/** @typedef {{ [Name in keyof typeof IMPORTS]: Awaited<ReturnType<(typeof IMPORTS)[Name]>> }} Parts */

/** A choice with more options than this is too long to read through, and gets a search box. */
const LONGEST_PLAIN_LIST = 20;

/** @type {Partial<Parts>} */
export const loadedParts = {};

/**
 * @template {keyof Parts} Name
 * @param {Name} name
 */
export const loadPart = async (name) => (loadedParts[name] = /** @type {Parts[Name]} */ (await IMPORTS[name]()));

/** @param {Question} question */
export function lazyControlOf({ type, codes = [], grid }) {
  if (type === 'ranking') return 'ranking';
  return codes.length > LONGEST_PLAIN_LIST && !grid ? 'search' : undefined;
}

/**
 * Fetches now what the survey will need, in case the network is gone by then.
 * @param {Survey} survey
 */
export function prefetchParts(survey) {
  const controls = [...survey.before, ...survey.question, ...survey.after].map(lazyControlOf);
  /** @type {Set<keyof Parts | false | undefined>} */
  const names = new Set([...controls, survey.crowd && 'crowd', survey.closing.show_predictions && 'predictions']);
  // Whatever needs a part asks for it again, and reports the failure.
  for (const name of names) if (name) loadPart(name).catch(() => {});
}
