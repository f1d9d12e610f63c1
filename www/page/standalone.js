// What the element does when it is the whole page, and when that page is in an iframe.

/**
 * Gives the document the survey's title, language and direction.
 * @param {HTMLElement} host
 */
export function followLanguage(host) {
  host.addEventListener('askfew:language', (event) => {
    const { language, direction, title } = /** @type {CustomEvent} */ (event).detail;
    Object.assign(document.documentElement, { lang: language, dir: direction });
    document.title = title;
  });
}

/** @param {HTMLElement} host */
export const isFramed = (host) => host.hasAttribute('standalone') && parent !== window;

/** The origin of the page that frames this one, if it is known. */
export const parentOrigin = () =>
  /^https?:\/\/[^/?#]+/.exec(new URLSearchParams(location.search).get('parent') || document.referrer)?.[0];

/**
 * Reports the height and the result to the page that frames this one, and to no other origin.
 * @param {HTMLElement} host
 */
export function reportToParent(host) {
  const origin = parentOrigin();
  host.setAttribute('theme', new URLSearchParams(location.search).get('theme') ?? 'auto');
  document.documentElement.classList.add('framed');
  const measure = () =>
    parent.postMessage(
      { type: 'askfew:height', height: Math.ceil(document.body.getBoundingClientRect().height) },
      origin ?? '*',
    );
  new ResizeObserver(measure).observe(document.body);
  if (!origin) return;
  for (const type of ['askfew:complete', 'askfew:delivered', 'askfew:declined', 'askfew:closed', 'askfew:redirect']) {
    host.addEventListener(type, (event) => {
      const { detail } = /** @type {CustomEvent} */ (event);
      // Panels refuse to be framed, so the redirect is the parent's to follow.
      event.preventDefault();
      parent.postMessage({ type, ...(type === 'askfew:complete' ? { record: detail } : detail) }, origin);
    });
  }
}
