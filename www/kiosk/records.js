/** @import { Outbox, QueuedRecord } from '../delivery/outbox.js' */
import { fill, h, saveFile } from '../page/dom.js';
import { action, card, dataTable, dateAndTime, setText, tiles } from '../page/panel.js';
import { deviceName } from './device.js';

/** Enough of a study's id to tell its exports from another's. */
const ID_DIGITS = 8;

/** @param {number} count */
const countOf = (count) => (count === 1 ? '1 record' : `${count.toLocaleString()} records`);

/** @param {QueuedRecord} queued */
const revisionOf = ({ record }) => `${record.id} ${record.revision}`;

/** The part of the staff screen that lists, sends, exports and deletes the study's records on this device. */
export class RecordsPanel {
  #outbox;
  #studyId;
  #counts = h('div');
  #list = h('div', { class: 'records' });
  #message = h('p', { role: 'status' });
  #sendButton = action('Send now', () => this.#send());
  #deleteButton = action('Delete exported records', () => this.#deleteExported(), 'danger');
  /** @type {Set<string>} The revisions that are in a file. */
  #exported = new Set();
  /** What the list shows, so that it is drawn only when that changes. */
  #drawn = '';

  /**
   * @param {Outbox} outbox
   * @param {string} studyId
   */
  constructor(outbox, studyId) {
    this.#outbox = outbox;
    this.#studyId = studyId;
    this.#deleteButton.hidden = true;
    const hint = this.#sends
      ? 'Records leave by themselves when there is a network.'
      : 'Records stay in this browser until you export them.';
    const exportButton = action('Export to a file', () => this.#export());
    const buttons = h('div', { class: 'row' }, this.#sends && this.#sendButton, exportButton, this.#deleteButton);
    const content = [h('p', { class: 'muted' }, hint), buttons, this.#message, this.#list];
    this.node = h('div', {}, this.#counts, card('On this device', ...content));
  }

  get #sends() {
    return this.#outbox.route.kind !== 'none';
  }

  /** Reads the device's storage again, since another tab may have added to it. */
  async refresh() {
    const records = await this.#outbox.list();
    records.sort((a, b) => (b.record.started ?? '').localeCompare(a.record.started ?? ''));
    this.#deleteButton.hidden = !records.some((queued) => this.#exported.has(revisionOf(queued)));
    const shown = JSON.stringify(records.map((queued) => [revisionOf(queued), queued.refused, queued.reason]));
    if (shown !== this.#drawn) this.#draw(records);
    this.#drawn = shown;
    return records;
  }

  /** @param {QueuedRecord[]} records */
  #draw(records) {
    const refused = records.filter((queued) => queued.refused).length;
    const unfinished = records.filter((queued) => !queued.record.finished).length;
    fill(this.#counts, tiles({ Waiting: records.length - refused, Unfinished: unfinished, Refused: refused }));
    const rows = records.map(({ record, refused, reason }) => [
      dateAndTime(record.started ?? 0),
      record.finished ? 'Finished' : 'Unfinished',
      refused ? `Refused: ${reason}` : (reason ?? 'Not tried'),
    ]);
    fill(this.#list, rows.length > 0 && dataTable('The records', ['Started', 'Interview', 'Last try'], rows));
  }

  async #send() {
    if (this.#sendButton.hasAttribute('aria-disabled')) return;
    this.#sendButton.setAttribute('aria-disabled', 'true');
    const { sent, total } = await this.#outbox.sendAll(({ done, total }) =>
      setText(this.#message, `Sending: ${done} of ${countOf(total)} tried…`),
    );
    await this.refresh();
    const rest = sent < total ? ' The list says why the rest did not go.' : '';
    setText(this.#message, total ? `Sent ${sent} of ${countOf(total)}.${rest}` : 'There is nothing to send.');
    this.#sendButton.removeAttribute('aria-disabled');
  }

  async #export() {
    const records = await this.refresh();
    if (!records.length) return setText(this.#message, 'There is nothing to export: no records are on this device.');
    const time = new Date().toISOString().replace(/\..*/, '');
    const words = `askfew ${this.#studyId.slice(0, ID_DIGITS)} ${deviceName()} ${time}`;
    const name = `${words.replace(/[^\p{L}\p{N}]+/gu, '-')}.jsonl`;
    saveFile(name, records.map(({ record }) => `${JSON.stringify(record)}\n`).join(''));
    for (const queued of records) this.#exported.add(revisionOf(queued));
    this.#deleteButton.hidden = false;
    setText(this.#message, `Exported ${countOf(records.length)} to ${name}.`);
  }

  async #deleteExported() {
    const records = (await this.refresh()).filter((queued) => this.#exported.has(revisionOf(queued)));
    const count = countOf(records.length);
    if (!confirm(`Delete ${count} from this device? Check first that the exported file is safe.`)) return;
    await this.#outbox.discard(records);
    await this.refresh();
    setText(this.#message, `Deleted ${count}.`);
  }
}
