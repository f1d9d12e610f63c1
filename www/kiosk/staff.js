/** @import { QueuedRecord } from '../delivery/outbox.js' */
/** @import { Settings } from '../page/session.js' */
/** @import { Installation } from './installation.js' */
import { idOf } from '../engine/bindings.js';
import { fill, h, saveFile } from '../page/dom.js';
import { action, card, dataTable, secretForm, tiles } from '../page/panel.js';
import { deviceName, nameDevice } from './device.js';

const FREE_TRIES = 5;
const LOCKOUT_SECONDS = 30;
const MOST_ROWS = 50;

/** What is waiting on this device, behind the PIN. */
export class StaffScreen {
  node = h('div', { class: 'panel', lang: 'en', dir: 'ltr', hidden: true });
  #summary = h('div');
  #list = h('div');
  #erase = action('Delete exported records', () => this.#deleteExported(), 'danger');
  /** @type {WeakSet<QueuedRecord>} */
  #exported = new WeakSet();
  /** @type {QueuedRecord[]} */
  #records = [];
  #unwatch = () => {};
  #wrongTries = 0;
  #lockedUntil = 0;
  #survey;
  #setting;
  #installation;
  #pin;
  #onDone;

  /**
   * @param {HTMLElement} survey What this screen covers.
   * @param {Settings} setting
   * @param {Installation} installation
   * @param {string} pin The PIN's digest.
   * @param {() => void} onDone
   */
  constructor(survey, setting, installation, pin, onDone) {
    this.#survey = survey;
    this.#setting = setting;
    this.#installation = installation;
    this.#pin = pin;
    this.#onDone = onDone;
  }

  get isOpen() {
    return !this.node.hidden;
  }

  open() {
    if (this.isOpen) return;
    this.node.hidden = false;
    this.#survey.hidden = true;
    const cancel = action('Back to the survey', () => this.lock());
    fill(
      this.node,
      secretForm('Staff only', 'PIN', { inputmode: 'numeric' }, (pin) => this.#tryPin(pin), cancel),
    );
    this.node.querySelector('input')?.focus();
  }

  lock() {
    this.#unwatch();
    fill(this.node).hidden = true;
    this.#survey.hidden = false;
  }

  /** @param {string} pin */
  async #tryPin(pin) {
    if (Date.now() < this.#lockedUntil) return `Too many tries. Wait ${LOCKOUT_SECONDS} seconds.`;
    if (idOf(pin) !== this.#pin) {
      if (++this.#wrongTries >= FREE_TRIES) this.#lockedUntil = Date.now() + LOCKOUT_SECONDS * 1000;
      return 'That is not the PIN.';
    }
    this.#wrongTries = 0;
    this.#show();
    return '';
  }

  #show() {
    const { study, outbox } = this.#setting;
    const { worksOffline, installed, persistent, hosted } = this.#installation;
    const sends = outbox.route.kind !== 'none';
    const name = h('input', {
      value: deviceName(),
      maxlength: 100,
      autocomplete: 'off',
      oninput: (event) => nameDevice(event.target.value),
    });
    /** @type {(label: string, value: string | boolean) => HTMLElement} */
    const fact = (label, value) =>
      h('div', {}, h('dt', {}, label), h('dd', {}, value === true ? 'Yes' : value || 'No'));
    const heading = h('h1', { tabindex: -1 }, 'Staff');
    fill(
      this.node,
      h('header', {}, heading, action('Start a new interview', this.#onDone, 'primary')),
      this.#summary,
      card(
        'On this device',
        h(
          'p',
          { class: 'muted' },
          sends
            ? 'Records leave by themselves when there is a network.'
            : 'Records stay in this browser until you export them.',
        ),
        h(
          'div',
          { class: 'row' },
          sends && action('Send now', () => outbox.sendAll()),
          action('Export to a file', () => this.#export(this.#records)),
          this.#erase,
        ),
        this.#list,
      ),
      card(
        'This kiosk',
        h('label', {}, 'Device name', name),
        h(
          'dl',
          { class: 'facts' },
          fact('Version', study.version),
          fact('Starts with no network', worksOffline),
          hosted && fact('Installed', installed),
          fact('Storage is persistent', persistent),
        ),
      ),
    );
    this.#unwatch = outbox.watch(this.#update);
    this.#update();
    heading.focus();
  }

  #update = async () => {
    this.#records = await this.#setting.outbox.list();
    const parcels = this.#records.sort((a, b) => (b.record.started ?? '').localeCompare(a.record.started ?? ''));
    /** @param {(parcel: QueuedRecord) => unknown} test */
    const count = (test) => parcels.filter(test).length;
    fill(
      this.#summary,
      tiles({
        Waiting: count((one) => !one.refused),
        Unfinished: count((one) => !one.record.finished),
        Refused: count((one) => one.refused),
      }),
    );
    /** @param {QueuedRecord} parcel */
    const row = ({ record, refused, reason }) => [
      new Date(record.started ?? 0).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }),
      record.finished ? 'Finished' : 'Unfinished',
      refused ? `Refused: ${reason}` : (reason ?? 'Not tried'),
    ];
    fill(
      this.#list,
      parcels.length > 0 &&
        dataTable('The newest records', ['Started', 'Interview', 'Last try'], parcels.slice(0, MOST_ROWS).map(row)),
    );
    this.#erase.hidden = !this.#deletable().length;
  };

  #deletable() {
    return this.#records.filter((parcel) => this.#exported.has(parcel));
  }

  /** @param {QueuedRecord[]} parcels */
  #export(parcels) {
    const name = `askfew-${deviceName()}-${new Date().toISOString().slice(0, 19)}`.replace(/[^\p{L}\p{N}]+/gu, '-');
    saveFile(`${name}.jsonl`, parcels.map(({ record }) => `${JSON.stringify(record)}\n`).join(''));
    parcels.forEach((parcel) => this.#exported.add(parcel));
    this.#update();
  }

  async #deleteExported() {
    const parcels = this.#deletable();
    if (!confirm(`Delete ${parcels.length} records from this device? Check first that the exported file is safe.`))
      return;
    await this.#setting.outbox.discard(parcels);
    this.#update();
  }
}
