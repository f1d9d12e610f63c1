import { button } from './controls.js';
import { h } from './dom.js';
import { toasts } from './toast.js';

/** Work that ends sooner than this shows no bar. */
const QUIET_MS = 250;

/**
 * Shows a bar and Cancel in a corner while work runs. The page stays usable.
 * @template T
 * @param {string} label
 * @param {(options: { signal: AbortSignal, onProgress: (done: number) => void }) => Promise<T>} work
 */
export async function withProgress(label, work) {
  const control = new AbortController();
  const bar = h('progress', { 'aria-label': label });
  const cancel = button('Cancel', () => control.abort());
  const node = h('div', { class: 'toast job' }, h('div', { class: 'grow' }, label, bar), cancel);
  const timer = setTimeout(() => toasts.append(node), QUIET_MS);
  try {
    return await work({ signal: control.signal, onProgress: (done) => (bar.value = done) });
  } finally {
    clearTimeout(timer);
    node.remove();
  }
}
