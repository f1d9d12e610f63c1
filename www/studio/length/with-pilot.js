// A study with a pilot: play it at many lengths, choose one, and fit.

/** @import { Aim, Design, Designs } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
import { addressOf } from '../frame/route.js';
import { button, field, linkButton, segmented } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { counted, inMinutes, messageOf } from '../ui/format.js';
import { emptyState, notice, row } from '../ui/layout.js';
import { icon } from '../ui/icons.js';
import { isCancelled } from '../ui/cancelled.js';
import { noticePanel } from '../ui/notices.js';
import { designChooser, isSameDesign, totalOf } from './chooser.js';
import { newQuestionsState } from './new-questions.js';

const USUAL_RESPONDENTS = 1000;
/** Respondents hardly notice a smaller saving. */
const WORTHWHILE_MINUTES = 1;

/** @type {[Aim, string][]} */
const AIMS = [
  ['toplines', 'Toplines'],
  ['balance', 'A balance'],
  ['individuals', 'Individuals'],
];

/** @type {WeakMap<Study, { aim: Aim, respondents: number, played: Map<string, Designs> }>} Playing takes a while. */
const plans = new WeakMap();

/**
 * All that the designs depend on. Choosing among them changes none of it.
 * @param {Study} study
 * @param {object} request
 */
function keyOf({ survey, overview }, request) {
  const adaptive = { .../** @type {object} */ (survey.document?.adaptive), length: undefined, checks: undefined };
  const pilot = overview.files.filter(({ path }) => path.startsWith('pilot'));
  return JSON.stringify([request, pilot, { ...survey.document, adaptive: undefined }, adaptive]);
}

export class PilotLength {
  #study;
  #signal;
  #plan;
  #body = h('div', { class: 'stack' });
  #state = h('div', { class: 'grow length-state', role: 'status' });
  #actions = h('div', { class: 'row' });
  #notices = h('div');
  #playing = new AbortController();
  /** @type {Design | undefined} */
  #chosen;
  #drawnState = '';

  /**
   * @param {Study} study
   * @param {AbortSignal} signal
   */
  constructor(study, signal) {
    this.#study = study;
    this.#signal = signal;
    const aim = /** @type {any} */ (study.survey.document?.adaptive)?.target === 'scales' ? 'scales' : 'balance';
    this.#plan = plans.get(study) ?? { aim, respondents: USUAL_RESPONDENTS, played: new Map() };
    plans.set(study, this.#plan);
    const foot = h('div', { class: 'card row length-foot' }, this.#state, this.#actions);
    this.nodes = [this.#controls(), this.#body, this.#notices, foot];
    study.on('overview', () => this.#drawState(), signal);
    study.on('replaced', () => this.#play(), signal);
    this.#play();
  }

  get request() {
    return { aim: this.#plan.aim, respondents: this.#plan.respondents };
  }

  #controls() {
    const plan = this.#plan;
    /** @type {[Aim, string][]} */
    const aims = this.#study.survey.document?.scale ? [...AIMS, ['scales', 'Scale scores']] : AIMS;
    if (!aims.some(([aim]) => aim === plan.aim)) plan.aim = 'balance';
    const aim = segmented('What matters most', aims, plan.aim, (chosen) => {
      plan.aim = chosen;
      this.#play();
    });
    const respondents = h('input', {
      type: 'number',
      min: 30,
      max: 1_000_000,
      required: true,
      value: plan.respondents,
    });
    respondents.onchange = () => {
      if (!respondents.reportValidity()) return;
      plan.respondents = respondents.valueAsNumber;
      this.#play();
    };
    const aimField = h('div', { class: 'field' }, h('span', { class: 'label' }, 'What matters most'), aim);
    return h('div', { class: 'row length-controls' }, aimField, field('Respondents planned', respondents));
  }

  async #play() {
    this.#playing.abort();
    this.#playing = new AbortController();
    const playing = this.#playing;
    const key = keyOf(this.#study, this.request);
    this.#chosen = undefined;
    this.#drawState();
    try {
      const designs = this.#plan.played.get(key) ?? (await this.#simulate(playing));
      if (playing !== this.#playing) return;
      this.#plan.played.set(key, designs);
      this.#showDesigns(designs);
    } catch (error) {
      const added =
        !isCancelled(error) && (await newQuestionsState(this.#study, () => this.#play()).catch(() => undefined));
      if (playing !== this.#playing) return;
      if (added) fill(this.#body, h('div', { class: 'card length-wait' }, added));
      else this.#showObstacle(error);
    }
  }

  /** @param {AbortController} playing */
  async #simulate(playing) {
    const bar = h('progress', { 'aria-label': 'Trying each length' });
    const text =
      'Your pilot’s respondents are played through short surveys, and the results compared with what they really said.';
    const state = emptyState(
      { icon: 'sliders', title: 'Trying each length', text },
      bar,
      button('Cancel', () => playing.abort()),
    );
    fill(this.#body, h('div', { class: 'card length-wait' }, state));
    const signal = AbortSignal.any([this.#signal, playing.signal]);
    return (await this.#study.call('simulate', this.request, { signal, onProgress: (done) => (bar.value = done) }))
      .reply;
  }

  /** @param {unknown} error */
  #showObstacle(error) {
    const hadFocus = this.#body.contains(document.activeElement);
    const retry = button('Try each length', () => void this.#play(), { icon: 'refresh' });
    const state = isCancelled(error)
      ? emptyState(
          { icon: 'sliders', title: 'Cancelled', text: 'You can still fit the model at the present length.' },
          retry,
        )
      : emptyState(
          { icon: 'warning', title: 'The lengths could not be compared', text: messageOf(error) },
          retry,
          linkButton('Check the columns', addressOf('columns')),
        );
    fill(this.#body, h('div', { class: 'card length-wait' }, state));
    if (hadFocus) retry.focus();
  }

  /** @param {Designs} designs */
  #showDesigns(designs) {
    const { overview } = this.#study;
    const present = [...designs.lengths, ...designs.divisions].find((design) => isSameDesign(design, overview));
    // Until there is a model, the length in the file is only a draft's.
    const first = (overview.model !== 'none' && present) || designs.advised;
    const onChoose = (/** @type {Design} */ design) => {
      this.#chosen = design;
      this.#drawState();
    };
    fill(
      this.#body,
      shortBankNotice(designs),
      unpredictableNotice(designs),
      ...designChooser(designs, first, onChoose),
    );
  }

  #drawState() {
    const { overview } = this.#study;
    const chosen = this.#chosen;
    const isChanged = Boolean(chosen && !isSameDesign(chosen, overview));
    const isFitted = overview.model === 'current';
    const now = `Each respondent gets ${counted(totalOf(overview), 'bank question')}.`;
    const words = {
      current: [isChanged ? 'Not applied yet' : 'Ready to publish', `${now} The model is fitted.`],
      stale: ['The model needs a refit', overview.model_note ?? ''],
      none: ['No model yet', 'Fitting learns from the pilot how the answers go together.'],
    }[overview.model];
    const label = isFitted ? 'Use this length' : chosen ? 'Use this length and fit' : 'Fit the model';
    const isReady = isFitted && !isChanged;
    if (String([words, label, isReady]) === this.#drawnState) return;
    this.#drawnState = String([words, label, isReady]);

    const hadFocus = this.#actions.contains(document.activeElement);
    fill(
      this.#state,
      icon(isReady ? 'done' : 'info'),
      h('p', {}, h('b', {}, words[0]), h('span', { class: 'muted' }, words[1])),
    );
    this.#state.classList.toggle('good', isReady);
    const main = isReady
      ? linkButton('Next: publish', addressOf('publish'), { kind: 'primary' })
      : button(label, () => this.#apply(!isFitted), { kind: 'primary' });
    fill(this.#actions, row(isReady && button('Fit again', () => this.#apply(true)), main));
    if (hadFocus) main.focus();
  }

  /** @param {boolean} withFit */
  async #apply(withFit) {
    const study = this.#study;
    const chosen = this.#chosen;
    // In a browser, the fit would wait for the simulation.
    if (!chosen) this.#playing.abort();
    if (
      chosen &&
      !(await study.change('choose', { length: chosen.length, checks: chosen.checks, aim: this.#plan.aim }))
    )
      return;
    if (withFit) {
      const outcome = await study.run('Fitting the model', 'fit');
      fill(this.#notices, noticePanel(outcome.notices, 'About the fit'));
    }
    await study.refresh();
  }
}

/** @param {Designs} designs */
function shortBankNotice({ whole, advised }) {
  const saved = whole.minutes - advised.minutes;
  const text = `With so few questions, shortening saves only ${inMinutes(saved)}. Asking more costs little, and narrows the margin.`;
  return saved > 0 && saved < WORTHWHILE_MINUTES && notice('info', text);
}

/** @param {Designs} designs */
function unpredictableNotice({ unpredictable, whole }) {
  const NAMED = 8;
  if (!unpredictable.length) return undefined;
  const names = unpredictable.slice(0, NAMED).join(', ') + (unpredictable.length > NAMED ? ' and others' : '');
  const isMost = 2 * unpredictable.length > whole.questions;
  const advice = isMost
    ? 'Toplines will still be right, but a short survey will tell little about individuals.'
    : 'Where you need each respondent’s own answer, ask the question of everyone.';
  const share = `${unpredictable.length} of the ${counted(whole.questions, 'question')}`;
  return notice(isMost ? 'warn' : 'neutral', `Other answers say little about ${share}: ${names}. ${advice}`);
}
