/**
 * Whether work ended because the researcher cancelled it, or left its screen.
 * @param {unknown} error
 */
export const isCancelled = (error) => error instanceof DOMException && error.name === 'AbortError';
