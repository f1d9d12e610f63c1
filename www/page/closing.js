/** @import { Outcome } from '../delivery/endpoints.js' */
/** @import { Watcher } from '../delivery/outbox.js' */
/** @import { Interview } from '../package/interview.js' */
/** @import { Frame } from './frame.js' */
/** @import { Setting } from './sitting.js' */
/** @import { Words } from './words.js' */
import { sharedOutbox } from '../delivery/outbox.js';
import { fill, h, saveFile } from './dom.js';
import { quietButton } from './form.js';
import { predictionList } from './predictions.js';
import { endingScreen, redirectAddress } from './screens.js';

/** A host may leave the page on `askfew:complete`, so the event waits this long for the first try at delivery. */
const PATIENCE_MS = 3000;

/** The end of an interview: its delivery, the screen that reports on it, and the redirect. */
export class Closing {
  #frame;
  #setting;
  #interview;
  #record;
  #words;
  /** @type {Outcome['state'] | 'sending' | 'kept'} `kept` means that there is nowhere to send it. */
  #state = 'sending';
  #status = h('p', { class: 'status', part: 'status', role: 'status' });
  #offer = h('div', { class: 'offer' });
  #stopped = false;
  #announced = false;

  /**
   * @param {Frame} frame
   * @param {Setting} setting
   * @param {Interview} interview
   * @param {Words} words
   */
  constructor(frame, setting, interview, words) {
    this.#frame = frame;
    this.#setting = setting;
    this.#interview = interview;
    this.#record = interview.record();
    this.#words = words;
  }

  async deliver() {
    const { route, source, kiosk, bookmark } = this.#setting;
    if (route.kind === 'none' && !kiosk) return this.#settle('kept');
    // A panel pays on the redirect, so one who leaves before it must find it on coming back.
    if (this.#redirect) bookmark?.hold(this.#record);
    const outbox = sharedOutbox();
    outbox.watchers.add(this.#watch);
    await outbox.add(this.#record, source, route, 0);
    // A kiosk sends it later by itself, so storing it is all that the respondent waits for.
    if (kiosk && outbox.durable) this.#settle('sent');
    else if (route.kind === 'none') this.#settle('refused');
    else setTimeout(() => this.#announce(), PATIENCE_MS);
  }

  stop() {
    this.#stopped = true;
    sharedOutbox().watchers.delete(this.#watch);
  }

  /** @param {Words} words */
  screen(words) {
    this.#words = words;
    this.#report();
    const guesses = this.#guessing && predictionList(this.#interview, words);
    return endingScreen(words, !this.#setting.kiosk, this.#ending, this.#status, this.#offer, guesses);
  }

  get #ending() {
    return this.#record.screened_out ? 'screened_out' : 'closing';
  }

  /** With no model there is nothing to guess from. */
  get #guessing() {
    const { survey, model } = this.#setting.study;
    return survey[this.#ending].show_predictions && model.prior.mean.length > 0;
  }

  /** Whether the respondent may hold the only copy. */
  get #stranded() {
    return this.#state === 'kept' ? !this.#setting.hosted : this.#state === 'waiting' || this.#state === 'refused';
  }

  get #redirect() {
    const { parameters, id } = this.#record;
    const { kiosk, study } = this.#setting;
    return kiosk ? undefined : redirectAddress(study.survey[this.#ending], { ...parameters, interview_id: id });
  }

  /** @type {Watcher} */
  #watch = ({ record }, state) => {
    if (record.id === this.#record.id && record.finished) this.#settle(state);
  };

  /** @param {Outcome['state'] | 'kept'} state */
  #settle(state) {
    if (this.#stopped || state === this.#state) return;
    this.#state = state;
    if (state !== 'waiting' && this.#redirect) this.#setting.bookmark?.write(this.#record);
    this.#report();
    this.#announce();
    if (state !== 'sent' && state !== 'kept') return;
    this.stop();
    const redirect = this.#redirect;
    const allowed = this.#frame.announce('delivered', { record: this.#record, redirect });
    if (!allowed || !redirect) return;
    if (this.#guessing || this.#stranded)
      this.#offer.prepend(h('a', { class: 'next', part: 'button next', href: redirect }, this.#words.phrase('next')));
    else location.replace(redirect);
  }

  #announce() {
    if (this.#announced || this.#stopped) return;
    this.#announced = true;
    this.#frame.announce('complete', this.#record);
  }

  #report() {
    const [state, words] = [this.#state, this.#words];
    this.#status.dataset.state = state;
    const stranded = this.#stranded;
    fill(this.#status, (stranded || state !== 'kept') && words.phrase(state));
    const download = () => saveFile(`askfew-${this.#record.id}.json`, JSON.stringify(this.#record));
    fill(
      this.#offer,
      this.#offer.querySelector('a'),
      stranded && quietButton(words.phrase('download'), 'download', download),
    );
  }
}
