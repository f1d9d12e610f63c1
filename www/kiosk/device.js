import { newKey } from '../engine/bindings.js';
import { recall, remember } from '../page/storage.js';

export const MAX_NAME_LENGTH = 100;

/** @param {string} name */
export const nameDevice = (name) => remember('device', name.trim().slice(0, MAX_NAME_LENGTH) || undefined);

/** The name that records carry: the one staff gave, else `?device=`, else one made up once. */
export function deviceName() {
  const name =
    recall('device') ?? (new URLSearchParams(location.search).get('device') || `kiosk-${newKey().slice(0, 4)}`);
  nameDevice(name);
  return name;
}
