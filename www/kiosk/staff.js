/** @import { Settings } from '../page/session.js' */
/** @import { Installation } from './installation.js' */
/** @import { Lock } from './lock.js' */
import { fill, h } from '../page/dom.js';
import { action, card, secretForm, setText } from '../page/panel.js';
import { MAX_NAME_LENGTH, deviceName, nameDevice } from './device.js';
import { RecordsPanel } from './records.js';

const REFRESH_MS = 1000;
const CHECK_RESULTS = {
  current: 'This is the newest version.',
  outdated: 'There is a new version. It starts as soon as it has downloaded.',
  unreachable: 'The site cannot be reached, so this version stays.',
};

/**
 * @typedef {object} StaffOptions
 * @property {HTMLElement} covers The survey, which is hidden while this screen is open.
 * @property {Settings} settings
 * @property {Installation} installation
 * @property {Lock} lock
 * @property {() => void} onDone Starts a new interview.
 * @property {Installation['check']} onCheck Asks the study's host what has changed.
 */

/** What is waiting on this device, and the device's settings, behind the PIN. */
export class StaffScreen {
  node = h('div', { class: 'panel', lang: 'en', dir: 'ltr', hidden: true });
  #options;
  #wantsNewVersion = false;

  /** @param {StaffOptions} options */
  constructor(options) {
    this.#options = options;
  }

  get isOpen() {
    return !this.node.hidden;
  }

  open() {
    if (this.isOpen) return;
    this.node.hidden = false;
    this.#options.covers.hidden = true;
    const cancel = action('Back to the survey', () => this.close());
    const form = secretForm('Staff only', 'PIN', { inputmode: 'numeric' }, async (pin) => this.#tryPin(pin), cancel);
    fill(this.node, form).querySelector('input')?.focus();
  }

  close() {
    if (!this.isOpen) return;
    fill(this.node).hidden = true;
    this.#options.covers.hidden = false;
    this.#wantsNewVersion = false;
  }

  /**
   * Says what was wrong with it, if anything.
   * @param {string} pin
   */
  #tryPin(pin) {
    const { lock } = this.#options;
    const result = lock.attempt(pin);
    if (result === 'locked out') return `Too many tries. Wait ${lock.secondsLockedOut} seconds.`;
    if (result === 'wrong') return 'That is not the PIN.';
    this.#show();
    return '';
  }

  #show() {
    const { settings, onDone } = this.#options;
    const records = new RecordsPanel(settings.outbox, String(settings.study.id));
    const heading = h('h1', { tabindex: -1 }, 'Staff');
    const leave = () => {
      this.close();
      onDone();
    };
    const header = h('header', {}, heading, action('Start a new interview', leave, 'primary'));
    fill(this.node, header, records.node, this.#deviceCard(), this.#pinCard());
    heading.focus();
    this.#keepFresh(records);
  }

  /** @param {RecordsPanel} records */
  async #keepFresh(records) {
    const { settings, installation } = this.#options;
    while (records.node.isConnected) {
      await records.refresh();
      if (this.#wantsNewVersion && settings.outbox.safeToClose) installation.loadNewVersion();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  }

  #deviceCard() {
    const { settings, installation, onCheck } = this.#options;
    const name = h('input', { value: deviceName(), maxlength: MAX_NAME_LENGTH, autocomplete: 'off' });
    name.oninput = () => nameDevice(name.value);
    /** @type {(label: string, value: string | boolean) => HTMLElement} */
    const fact = (label, value) =>
      h('div', {}, h('dt', {}, label), h('dd', {}, value === true ? 'Yes' : value || 'No'));
    const facts = h(
      'dl',
      { class: 'facts' },
      fact('Study', String(settings.study.id)),
      fact('Version', settings.study.version),
      fact('Starts with no network', installation.worksOffline),
      installation.hosted && fact('Installed', installation.installed),
      fact('Storage is persistent', installation.persistent),
    );
    const result = h('p', { role: 'status' });
    const check = async () => {
      this.#wantsNewVersion = true;
      setText(result, 'Checking…');
      setText(result, CHECK_RESULTS[await onCheck()]);
    };
    const update = installation.hosted && h('div', { class: 'row' }, action('Check for a new version', check), result);
    return card('This kiosk', h('label', {}, 'Device name', name), facts, update);
  }

  #pinCard() {
    const { lock } = this.#options;
    const input = h('input', {
      type: 'password',
      inputmode: 'numeric',
      autocomplete: 'off',
      pattern: '[0-9]{4,}',
      title: 'Four or more digits',
    });
    const state = h('p', { class: 'muted', role: 'status' });
    const describe = () => {
      const own = 'This device has a PIN of its own, and the study’s PIN works too. Save an empty box to remove it.';
      setText(state, lock.hasDevicePin ? own : 'Choose a shorter PIN, which opens this screen on this device only.');
    };
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      lock.setDevicePin(input.value);
      input.value = '';
      describe();
    };
    describe();
    const form = h(
      'form',
      { class: 'row', onsubmit },
      h('label', {}, 'Four or more digits', input),
      h('button', {}, 'Save'),
    );
    return card('A PIN for this device', state, form);
  }
}
