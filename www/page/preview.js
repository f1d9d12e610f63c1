// The respondent's page as an author sees it while writing. It stores nothing, sends nothing and goes nowhere.

/** @import { Outbox } from '../delivery/outbox.js' */
/** @import { Published, Question, Snapshot, Survey } from '../package/interview.js' */
import { loadStudy } from '../engine/load.js';
import { questionsOf } from '../engine/study.js';
import { h } from './dom.js';
import { Frame } from './frame.js';
import { lazyControlOf, loadPart } from './lazy.js';
import { pipedAnswer } from './piping.js';
import { questionScreen } from './questions.js';
import { consentScreen, endingText, welcomeScreen } from './screens.js';
import { Session } from './session.js';
import { Words } from './words.js';

/**
 * @typedef {'welcome' | 'consent' | 'closing' | 'screened_out' | 'over_quota' | 'declined'} ScreenName
 * @typedef {{ screen: ScreenName } | { question: string } | { crowd: 'open' | 'rating' }} Spot
 *   A question is named by its id, or by its grid's.
 */

/** A session with no route asks nothing more of its outbox. */
const NO_OUTBOX = /** @type {Outbox} */ ({ route: { kind: 'none', url: '' } });

/**
 * The questions that share a screen with this one. A grid in the bank shows every row, though few come up at once.
 * @param {Survey} survey
 * @param {string} id
 */
function screenOf(survey, id) {
  for (const block of [survey.before, survey.question, survey.after]) {
    let first = block.findIndex((question) => question.id === id || question.grid?.id === id);
    if (first < 0) continue;
    while (first > 0 && block[first].same_screen) first--;
    let end = first + 1;
    while (block[end]?.same_screen || block[end]?.grid?.id === id) end++;
    return block.slice(first, end);
  }
  return [];
}

/**
 * @param {Survey} survey
 * @param {{ question: string } | { crowd: 'open' | 'rating' }} spot
 * @returns {Question[]}
 */
function questionsAt(survey, spot) {
  if ('question' in spot) return screenOf(survey, spot.question);
  if (!survey.crowd) return [];
  const { open, rating } = questionsOf(survey.crowd);
  const [item = '…'] = [...survey.crowd.fixed, ...survey.crowd.seeds];
  return spot.crowd === 'open' && open.length ? open.slice(0, 1) : [{ ...rating, item }];
}

/**
 * The author's own items, as a bank that nobody has added to.
 * @param {Survey['crowd']} crowd
 * @returns {Snapshot}
 */
function seedSnapshot(crowd) {
  const { seeds = [], fixed = [], ratings = 0 } = crowd ?? {};
  const chance = Math.min(1, ratings / seeds.length);
  const items = [...fixed.map((text) => ({ text, chance: 1 })), ...seeds.map((text) => ({ text, chance }))];
  return { snapshot: 1, items: items.map((item, place) => ({ ...item, id: `item-${place}` })) };
}

export class Preview {
  #frame;
  #wasm;
  /** @type {Session | undefined} */
  #session;
  /** Counts showings, so that a slow one cannot replace a later one. */
  #showings = 0;

  /**
   * @param {HTMLElement} host
   * @param {{ styles: string, wasm: string }} assets The addresses of askfew.css and askfew.wasm.
   */
  constructor(host, { styles, wasm }) {
    this.#frame = new Frame(host, styles);
    this.#wasm = wasm;
    // These would follow the survey's redirects.
    for (const type of ['delivered', 'declined', 'redirect'])
      host.addEventListener(`askfew:${type}`, (event) => event.preventDefault());
  }

  stop() {
    this.#showings += 1;
    this.#session?.stop();
    this.#session = undefined;
  }

  /**
   * Runs the whole interview, from its first screen.
   * @param {Published} published
   * @param {string} language
   */
  async run(published, language) {
    this.stop();
    const showing = this.#showings;
    const [study] = await Promise.all([loadStudy(published, { wasm: this.#wasm }), this.#frame.styled]);
    if (showing !== this.#showings) return;
    this.#session = new Session(this.#frame, {
      study,
      start: { preview: true, language },
      base: document.baseURI,
      outbox: NO_OUTBOX,
      hosted: true,
      onlySnapshot: seedSnapshot(study.survey.crowd),
    });
  }

  /**
   * Shows one screen, whatever conditions lead to it.
   * @param {Survey} survey
   * @param {Spot} spot
   * @param {string} language
   * @param {{ onNext: () => void, onLanguage: (language: string) => void }} listeners
   */
  async show(survey, spot, language, { onNext, onLanguage }) {
    this.stop();
    const showing = this.#showings;
    const questions = 'screen' in spot ? [] : questionsAt(survey, spot);
    const parts = questions.flatMap((question) => lazyControlOf(question) ?? []);
    await Promise.all([this.#frame.styled, ...parts.map(loadPart)]);
    if (showing !== this.#showings || !('screen' in spot || questions.length)) return;

    /** @param {string} id */
    const answerTo = (id) => pipedAnswer(id, [], new Words(survey, language));
    const words = new Words(survey, language, { base: document.baseURI, answerTo, links: true });
    const blank = { draftOf: () => null, onDraft: () => {}, onReplies: onNext };
    const screen =
      'screen' in spot
        ? proseScreen(words, spot.screen, onNext)
        : questionScreen({ questions, words, onBack: false, ...blank });
    this.#frame.dress(words, false, onLanguage);
    this.#frame.show(screen, false);
  }
}

/**
 * @param {Words} words
 * @param {ScreenName} name
 * @param {() => void} onNext
 */
function proseScreen(words, name, onNext) {
  if (name === 'welcome') return welcomeScreen(words, onNext);
  if (name === 'consent') return consentScreen(words, onNext);
  return h('div', { class: name === 'closing' ? 'ending delivered' : 'ending' }, ...endingText(words, name));
}
