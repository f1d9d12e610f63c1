/** @import { Interview, Snapshot } from '../../package/interview.js' */
/** @import { Settings } from '../session.js' */
import { newestSnapshot, wordingFor } from '../crowd.js';

const FRESH_SNAPSHOT_MS = 1500;

/** Gets what one interview's crowd block needs from the collector. */
export class CrowdBlock {
  #settings;
  /** @type {Promise<Snapshot> | undefined} */
  #snapshot;

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = settings;
    if (settings.onlySnapshot) return;
    // The items are kept now, in case the network is gone by the time that they are wanted.
    if (!settings.kiosk) newestSnapshot(settings.outbox.route, settings.base);
  }

  /**
   * Meets the interview's need, if it has one.
   * @param {Interview} interview
   * @returns {Promise<(() => void) | undefined>} The change to make to the interview.
   */
  async supply(interview) {
    const { outbox, study, start } = this.#settings;
    const { crowd } = study.survey;
    const { need, page } = interview;
    // The items load while the respondent types.
    if (crowd?.open.some(({ id }) => id === page[0]?.id)) this.#fetchSnapshot();
    if (!need) return undefined;
    if (need.kind === 'snapshot') {
      const snapshot = await this.#freshSnapshot();
      return () => interview.supplySnapshot(snapshot);
    }
    const submission = { key: interview.record().key, question: need.question, text: need.text };
    const wording = start.preview ? need.text : await wordingFor(outbox.route, submission, crowd?.wait_seconds ?? 0);
    return () => interview.supplyWording(wording);
  }

  /** An item may have been retired while the respondent typed. On a slow network the earlier snapshot has to do. */
  #freshSnapshot() {
    const earlier = this.#snapshot;
    this.#snapshot = undefined;
    const fresh = this.#fetchSnapshot();
    const patience = new Promise((resolve) => setTimeout(resolve, FRESH_SNAPSHOT_MS));
    return earlier ? Promise.race([fresh, patience.then(() => earlier)]) : fresh;
  }

  #fetchSnapshot() {
    const { outbox, base, snapshot, onlySnapshot } = this.#settings;
    if (onlySnapshot) return Promise.resolve(onlySnapshot);
    return (this.#snapshot ??= newestSnapshot(outbox.route, base, snapshot));
  }
}
