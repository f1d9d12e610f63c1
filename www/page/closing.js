/** @import { DeliveryState } from '../delivery/outbox.js' */
/** @import { Study } from '../engine/study.js' */
/** @import { Interview } from '../package/interview.js' */
/** @import { Frame } from './frame.js' */
/** @import { Settings } from './session.js' */
/** @import { Words } from './words.js' */
import { fill, h, saveFile } from './dom.js';
import { questionField } from './fields.js';
import { mainButton, quietButton } from './form.js';
import { loadPart } from './lazy.js';
import { endingOf, endingText, redirectAddress } from './screens.js';

/**
 * What has become of a finished record. Beyond the outbox's states: `handed` to the page around the survey, or
 * `kept` by the respondent, because there is nowhere to send it.
 * @typedef {DeliveryState | 'handed' | 'kept'} Fate
 */

/** How long the first try at delivery may take before the respondent and the host are told that it has not worked. */
const FIRST_TRY_MS = 3000;

/** The end of an interview: the screen and the events that report on its delivery, and the redirect. */
export class Closing {
  #frame;
  #settings;
  #interview;
  #record;
  #words;
  #text = h('div');
  #status = h('p', { class: 'status', part: 'status', role: 'status' });
  #offer = h('div', { class: 'offer' });
  #predictions = h('div');
  #node = h('div', { class: 'ending' }, this.#text, this.#status, this.#offer, this.#predictions);
  /** @type {Fate | undefined} As last reported. */
  #reported;
  #isOverdue = false;
  #downloaded = false;
  #completeAnnounced = false;
  /** Whether the respondent is offered the redirect as a link. */
  #linksOnward = false;
  #stopped = false;
  #unwatch = () => {};

  /**
   * @param {Frame} frame
   * @param {Settings & { study: Study }} settings
   * @param {Interview} interview
   * @param {Words} words
   */
  constructor(frame, settings, interview, words) {
    this.#frame = frame;
    this.#settings = settings;
    this.#interview = interview;
    this.#record = interview.record();
    this.#words = words;
  }

  async deliver() {
    const { outbox, kiosk } = this.#settings;
    if (outbox.route.kind !== 'none' || kiosk) {
      this.#unwatch = outbox.watch(() => this.#update());
      setTimeout(() => {
        this.#isOverdue = true;
        this.#update();
      }, FIRST_TRY_MS);
      await outbox.add(this.#record, 0);
    }
    this.#update();
  }

  stop() {
    this.#stopped = true;
    this.#unwatch();
  }

  /** @param {Words} words */
  screen(words) {
    this.#words = words;
    fill(this.#text);
    this.#draw();
    if (this.#showsPredictions) this.#drawPredictions();
    return this.#node;
  }

  /** @returns {Fate} */
  get #fate() {
    const { outbox, kiosk, hosted } = this.#settings;
    if (outbox.route.kind === 'none' && !kiosk) return hosted ? 'handed' : 'kept';
    // A kiosk sends it later by itself, so storing it is all that the respondent waits for.
    if (this.#reported === 'sent' || (kiosk && outbox.hasStored(this.#record))) return 'sent';
    const state = outbox.stateOf(this.#record);
    return state === 'sending' && this.#isOverdue ? 'waiting' : state;
  }

  /** With no model there is nothing to predict from. */
  get #showsPredictions() {
    const { survey, model } = this.#settings.study;
    return survey[endingOf(this.#record)]?.show_predictions && model.prior.mean.length > 0;
  }

  get #redirect() {
    const { kiosk, study } = this.#settings;
    const { parameters, id } = this.#record;
    const ending = study.survey[endingOf(this.#record)];
    return kiosk ? undefined : redirectAddress(ending, { ...parameters, interview_id: id });
  }

  #update() {
    const fate = this.#fate;
    if (this.#stopped || fate === this.#reported) return;
    this.#reported = fate;
    const isDelivered = fate === 'sent' || fate === 'handed';
    if (isDelivered) this.#settings.bookmark?.settle(this.#record, true);
    this.#draw();
    if (fate !== 'sending' && !this.#completeAnnounced) {
      this.#completeAnnounced = true;
      this.#frame.announce('complete', this.#record);
    }
    if (isDelivered) this.#moveOn();
  }

  #moveOn() {
    this.stop();
    const redirect = this.#redirect;
    const allowed = this.#frame.announce('delivered', { record: this.#record, redirect });
    if (!allowed || !redirect) return;
    if (!this.#showsPredictions) return location.replace(redirect);
    this.#linksOnward = true;
    this.#draw();
  }

  #download() {
    saveFile(`askfew-${this.#record.id}.json`, JSON.stringify(this.#record));
    this.#downloaded = true;
    if (this.#fate === 'kept' || this.#fate === 'refused') this.#settings.bookmark?.settle(this.#record, false);
    this.#draw();
  }

  #draw() {
    const words = this.#words;
    const { kiosk } = this.#settings;
    const fate = this.#fate;
    const isDelivered = fate === 'sent' || fate === 'handed';
    // The author's thanks, and any completion code in them, would tell the respondent that they may leave.
    const mayLeave = isDelivered || fate === 'kept' || this.#downloaded;
    const ending = mayLeave ? endingOf(this.#record) : 'undelivered';
    this.#node.classList.toggle('delivered', isDelivered && ending === 'closing');
    if (this.#text.dataset.ending !== ending || !this.#text.firstChild) {
      this.#frame.replace(this.#text, ...endingText(words, ending));
      this.#text.dataset.ending = ending;
    }
    this.#status.dataset.state = fate;
    const status = fate === 'handed' ? '' : words.phrase(fate);
    // Setting the same words again would make a screen reader repeat them.
    if (this.#status.textContent !== status) fill(this.#status, status);
    this.#frame.replace(
      this.#offer,
      !isDelivered && fate !== 'sending' && quietButton(words.phrase('download'), 'download', () => this.#download()),
      (this.#linksOnward || fate === 'kept') && this.#onwardLink(),
      kiosk && fate !== 'sending' && mainButton(words.phrase('done'), 'done', kiosk.onRestart),
    );
  }

  /** The ending stands without them, if they cannot be fetched. */
  async #drawPredictions() {
    const part = await loadPart('predictions').catch(() => undefined);
    fill(this.#predictions, part?.predictionList(this.#interview, this.#words, questionField));
  }

  #onwardLink() {
    const redirect = this.#redirect;
    /** @param {Event} event */
    const onclick = (event) => this.#frame.announce('redirect', { redirect }) || event.preventDefault();
    const attributes = { class: 'next', part: 'button next', href: redirect, onclick };
    return redirect && h('a', attributes, this.#words.phrase('next'));
  }
}
