// Addresses, such as #/results/crowd.

/**
 * @param {string[]} parts A step's name, and then whatever that screen understands.
 */
export const addressOf = (...parts) => `#/${parts.map(encodeURIComponent).join('/')}`;

/** @param {string[]} parts */
export const go = (...parts) => location.assign(addressOf(...parts));

/**
 * Changes the address without opening the screen again, so that a reload comes back here.
 * @param {string[]} parts
 */
export const noteAddress = (...parts) => history.replaceState(null, '', addressOf(...parts));

/** Makes the present screen afresh. */
export const reopenScreen = () => dispatchEvent(new HashChangeEvent('hashchange'));

export function currentRoute() {
  try {
    return location.hash.startsWith('#/') ? location.hash.slice(2).split('/').map(decodeURIComponent) : [];
  } catch {
    return [];
  }
}
