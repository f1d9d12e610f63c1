import { button } from '../../ui/controls.js';

/**
 * A double click counts once, since its second half could land on the next row's button.
 * @param {string} label
 * @param {() => unknown} run
 * @param {'primary' | 'danger'} [kind]
 */
export const action = (label, run, kind) => button(label, (event) => void (event.detail > 1 || run()), { kind });
