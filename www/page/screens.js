// The screens that hold prose: welcome, consent and the endings.

/** @import { InterviewRecord, Screen } from '../package/interview.js' */
/** @import { Ended } from './bookmark.js' */
/** @import { Words } from './words.js' */
import { optionRow } from './controls/choice.js';
import { fill, h } from './dom.js';
import { mainButton, paragraphsOf, prose, quietButton, screenForm, screenHeading } from './form.js';

/**
 * @param {Words} words
 * @param {() => void} onNext
 */
export function welcomeScreen(words, onNext) {
  const { welcome, title } = words.survey;
  return screenForm(words, onNext, [
    screenHeading(words.say(welcome?.title ?? title)),
    prose(words, paragraphsOf(words.say(welcome?.text))),
  ]);
}

/**
 * @param {Words} words
 * @param {(agreed: boolean) => void} onChoice
 */
export function consentScreen(words, onChoice) {
  const { consent } = words.survey;
  const title = words.say(consent?.title) || words.phrase('consent_title');
  const [yes, no] = ['agree', 'disagree'].map((name) => optionRow('radio', 'consent', name, false, words.phrase(name)));
  const error = h('p', { class: 'error', part: 'error', id: 'consent-error', role: 'alert' });
  const group = { role: 'radiogroup', 'aria-label': title, 'aria-describedby': error.id, oninput: () => fill(error) };
  const choice = h('fieldset', group, error, h('div', { class: 'options', part: 'options' }, yes.node, no.node));
  const onNext = () => {
    if (yes.input.checked || no.input.checked) return onChoice(yes.input.checked);
    fill(error, words.phrase('required'));
    yes.input.focus();
  };
  return screenForm(words, onNext, [
    screenHeading(title),
    prose(words, paragraphsOf(words.say(consent?.text))),
    choice,
  ]);
}

/** @param {Words} words */
export const workingScreen = (words) => h('div', { class: 'working' }, screenHeading(words.phrase('working')));

/**
 * What a kiosk shows in place of the answers after a pause, when someone else may have come to it.
 * @param {Words} words
 * @param {() => void} onContinue
 * @param {() => void} onRestart
 */
export const coverScreen = (words, onContinue, onRestart) =>
  h(
    'div',
    {},
    screenHeading(words.phrase('who_is_there')),
    h(
      'div',
      { class: 'choices', part: 'actions' },
      mainButton(words.phrase('i_am_new'), 'restart', onRestart),
      quietButton(words.phrase('still_me'), 'continue', onContinue),
    ),
  );

/** @param {Pick<InterviewRecord, 'screened_out' | 'over_quota'>} record */
export function endingOf({ screened_out, over_quota }) {
  if (over_quota) return 'over_quota';
  return screened_out ? 'screened_out' : 'closing';
}

/**
 * @param {Words} words
 * @param {'closing' | 'screened_out' | 'over_quota' | 'declined' | 'undelivered'} ending
 */
export function endingText(words, ending) {
  if (ending === 'undelivered') return [screenHeading(words.phrase('almost_done') || words.phrase('working'))];
  const { title, text } = words.survey[ending] ?? {};
  return [
    screenHeading(words.say(title) || words.phrase('thanks')),
    prose(words, paragraphsOf(words.say(text) || words.phrase(ending))),
  ];
}

/**
 * @param {Words} words
 * @param {(() => void) | undefined} onDone A kiosk's.
 */
export const declinedScreen = (words, onDone) =>
  h(
    'div',
    { class: 'ending' },
    ...endingText(words, 'declined'),
    onDone && h('div', { class: 'offer' }, mainButton(words.phrase('done'), 'done', onDone)),
  );

/**
 * The ending of an interview that was finished in another tab.
 * @param {Words} words
 * @param {Ended} ended
 */
export function endedScreen(words, ended) {
  const ending = endingOf(ended);
  const classes = ended.delivered && ending === 'closing' ? 'ending delivered' : 'ending';
  const status = ended.delivered && h('p', { class: 'status', part: 'status' }, words.phrase('sent'));
  return h('div', { class: classes }, ...endingText(words, ending), status);
}

/**
 * In English, since the survey's own words are in what failed to load.
 * @param {unknown} error
 * @param {() => void} onRetry
 */
export function failureScreen(error, onRetry) {
  const retry = h('button', { class: 'next', part: 'button', onclick: onRetry }, 'Try again');
  const cause = h('p', { class: 'hint' }, String(/** @type {Error} */ (error)?.message ?? error));
  return h(
    'div',
    { lang: 'en' },
    screenHeading('The survey could not be loaded'),
    cause,
    h('div', { class: 'actions' }, retry),
  );
}

/**
 * @param {Screen | undefined} screen
 * @param {{ [name: string]: string | undefined }} values
 */
export const redirectAddress = (screen, values) =>
  screen?.redirect?.replace(/{([^}]*)}/g, (_, name) => encodeURIComponent(values[name] ?? ''));
