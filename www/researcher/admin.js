// The collector's routes that need the token.

const TOKEN_KEY = 'askfew-token';

export const keptToken = () => sessionStorage.getItem(TOKEN_KEY);

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/**
 * Throws an error that is fit to show.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function callAdmin(path, options) {
  // A token copied from a document may bring invisible characters, which no header can hold.
  const headers = { authorization: `Bearer ${keptToken()?.replace(/[^ -~]/g, '')}` };
  const response = await fetch(`api/admin/${path}`, { ...options, headers }).catch(() => undefined);
  if (!response) throw new Error('The collector cannot be reached.');
  if (response.status === 401) throw new Error('That is not this study’s token.');
  if (response.ok) return response;
  const cause = (await response.json().catch(() => undefined))?.error;
  throw new Error(`The collector answered ${response.status}${cause ? `: ${cause}` : ''}.`);
}
