/**
 * Gives a file beside this bundle the bundle's own `?v=`, under which it may be cached for good. Callers
 * spell out `new URL(…, import.meta.url)`, because that is the form that bundlers look for.
 * @param {URL} url
 */
export function stamped(url) {
  if (url.protocol.startsWith('http')) url.search ||= new URL(import.meta.url).search;
  return url.href;
}
