import type { Study } from '../study/study.js';

export type ScreenContext = {
  study: Study;
  /** The parts of the address after the step's name. */
  route: string[];
  /** Aborts when the researcher leaves. Give it to `study.on`, to `study.call`, and to timers. */
  signal: AbortSignal;
};

/**
 * Makes a screen, which has one `h1` with `tabindex="-1"`, as `page` gives. The frame calls it again whenever the
 * address changes. It shows a spinner while the promise is pending, and the error if that rejects.
 */
export type Screen = (context: ScreenContext) => Node | Promise<Node>;
