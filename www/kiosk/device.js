import { newKey } from '../engine/bindings.js';
import { recall, remember } from '../page/storage.js';

/** @param {string} name */
export const nameDevice = (name) => remember('device', name.trim().slice(0, 100) || undefined);

/** The name that records carry: the one staff gave, else `?device=`, else one made up once. */
export function deviceName() {
  const name =
    recall('device') ?? (new URLSearchParams(location.search).get('device') || `kiosk-${newKey().slice(0, 4)}`);
  nameDevice(name);
  return name;
}
