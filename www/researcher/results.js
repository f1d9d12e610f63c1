/** @import { Messages } from './messages.js' */
/** @import { Progress } from './progress.js' */
import { fill, h, saveFile } from '../page/dom.js';
import { action, card } from '../page/panel.js';
import { callAdmin } from './admin.js';

/** @type {{ [file: string]: string }} A file that the collector offers, and that is not here, goes by its name. */
const LABELS = {
  'toplines.csv': 'Toplines',
  'shares.csv': 'Answer shares',
  'differences.csv': 'Differences between groups',
  'tables.xlsx': 'Banner tables (Excel)',
  'wide.csv': 'Interviews (CSV)',
  'wide.xlsx': 'Interviews (Excel)',
  'wide.sav': 'Interviews (SPSS)',
  'long.csv': 'One row an answer',
  'imputations.csv': 'Multiple imputations',
  'codebook.csv': 'Codebook',
  'suspects.csv': 'Suspect interviews',
  'crowd.csv': 'Crowd ranking',
  'crowd-answers.csv': 'Crowd answers',
  'crowd-predicted.csv': 'Predicted crowd ratings',
};
const REPORT = 'report.html';
const ADVICE = 'Take means and shares from the report or the toplines. Averages of the interview columns are biased.';

/** The report and the downloads, and the variables to split and weight them by. */
export class ResultsCard {
  #by = h('select');
  #weight = h('select');
  #report = h('div');
  /** As the two lists show them. */
  #variables = '';

  /**
   * @param {Progress} progress
   * @param {Messages} messages
   */
  constructor(progress, messages) {
    /** @type {(label: string, file: string) => HTMLElement} */
    const download = (label, file) =>
      action(label, (event) => messages.run(event, async () => saveFile(file, await (await this.#fetch(file)).blob())));
    const files = progress.downloads
      .filter((file) => file !== REPORT)
      .flatMap((file) => (file === 'wide.csv' ? [file, 'wide.xlsx', 'wide.sav'] : file));
    const show = action('Show the report', (event) => messages.run(event, () => this.#showReport()), 'primary');
    this.node = card(
      'Results',
      h('p', { class: 'muted' }, ADVICE),
      h('div', { class: 'row' }, h('label', {}, 'Split by', this.#by), h('label', {}, 'Weight by', this.#weight)),
      h('div', { class: 'row' }, show, download('Save the report', REPORT)),
      h('div', { class: 'row files' }, ...files.map((file) => download(LABELS[file] ?? file, file))),
      this.#report,
    );
  }

  /** @param {string[]} variables An import may add to them. */
  offer(variables) {
    if (JSON.stringify(variables) === this.#variables) return;
    this.#variables = JSON.stringify(variables);
    for (const select of [this.#by, this.#weight]) {
      const options = variables.map((name) => h('option', { value: name, selected: name === select.value }, name));
      fill(select, h('option', { value: '' }, 'Nothing'), ...options);
    }
  }

  /** It may quote an interview that has since been erased. */
  hideReport() {
    fill(this.#report);
  }

  /** @param {string} file */
  #fetch(file) {
    return callAdmin(`download/${file}?${new URLSearchParams({ by: this.#by.value, weight: this.#weight.value })}`);
  }

  async #showReport() {
    const srcdoc = await (await this.#fetch(REPORT)).text();
    fill(this.#report, h('iframe', { title: 'The results report', sandbox: '', srcdoc }));
    this.#report.scrollIntoView({ block: 'nearest' });
  }
}
