/** @import { Edit, Json, Path, Split } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
/** @import { Table } from './document.js' */
import { checkbox } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { acceptsSplits } from '../study/questions.js';
import { applyEdit, entriesOf, idsOf, setting, valueAt } from './document.js';
import { holderOfAnswers } from './answers.js';
import { pinningLabels, wordedColumns } from './pilot-labels.js';

const TYPING_PAUSE_MS = 600;

/**
 * The survey with every edit made so far, saved or not. Fields read only this, so a late reply changes none of them.
 * It fires `edit` after an edit, and `replaced` when all that shows it must be drawn again.
 */
export class Draft extends EventTarget {
  /** @type {Table} */
  survey;
  #lastTyped = -Infinity;

  /**
   * @param {Study} study
   * @param {boolean} isFielded Whether there may be results, which an edit could split.
   * @param {AbortSignal} signal
   */
  constructor(study, isFielded, signal) {
    super();
    this.isFielded = isFielded;
    this.study = study;
    this.survey = structuredClone(study.survey.document ?? {});
    wordedColumns(study);
    addEventListener('beforeinput', () => (this.#lastTyped = performance.now()), { signal });
    study.on('replaced', () => this.#reread(), signal);
  }

  get hasPilot() {
    return Boolean(this.study.overview.pilot);
  }

  /** @param {Path} path */
  get(path) {
    return valueAt(this.survey, path);
  }

  /**
   * @param {Path} path
   * @param {Json | undefined} value
   */
  set(path, value) {
    this.edit([setting(path, value)]);
  }

  /**
   * @param {Edit[]} edits
   * @param {string} [merge] Names the field that is being typed in.
   */
  edit(edits, merge) {
    if (!edits.length) return;
    for (const edit of edits) applyEdit(this.survey, edit);
    this.dispatchEvent(new Event('edit'));
    const onSplits = (/** @type {Split[]} */ splits) => this.#settle(splits, merge);
    this.study.edit(edits, { merge, onSplits }).catch((error) => {
      this.#reread();
      throw error;
    });
  }

  /**
   * Call it before working out a change to a question's answers.
   * @param {Path} path
   */
  pinLabels(path) {
    this.edit(pinningLabels(this.survey, path, wordedColumns(this.study)));
  }

  #reread() {
    this.survey = structuredClone(this.study.survey.document ?? {});
    this.dispatchEvent(new Event('replaced'));
  }

  /**
   * Where a label was reworded, offers to say that it means the same.
   * @param {Split[]} splits
   * @param {string} [merge]
   */
  async #settle(splits, merge) {
    // A dialog that opened in the middle of a word would take the next keys.
    while (performance.now() - this.#lastTyped < TYPING_PAUSE_MS)
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS / 4));
    const formerly = splits.every((split) => split.formerly) && splits[0].formerly;
    if (!formerly) return acceptsSplits(splits);
    const [[old, present]] = Object.entries(formerly);
    let meansSame = false;
    const isAccepted = await dialog(
      { title: 'This change splits results', accept: 'Change the label' },
      h('p', {}, `People who chose “${old}” will be reported apart from those who choose “${present}”.`),
      checkbox('The two mean the same', false, (isSame) => (meansSame = isSame), 'Their answers are counted together.'),
    );
    if (isAccepted && meansSame) this.edit(this.#pooling(splits), merge);
    return isAccepted;
  }

  /** @param {Split[]} splits */
  #pooling(splits) {
    const entries = entriesOf(this.survey);
    const edits = splits.map(({ question, formerly }) => {
      const placed = entries.find(({ entry }) => entry.id === question || idsOf(entry).includes(question));
      const path = [...holderOfAnswers(this.survey, placed?.path ?? ['crowd']), 'formerly'];
      return setting(path, { ...this.get(path), ...formerly });
    });
    return [...new Map(edits.map((edit) => [String(edit.path), edit])).values()];
  }
}
