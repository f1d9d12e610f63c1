/** @import { Study } from '../study/study.js' */
import { fill, h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { badge } from '../ui/layout.js';
import { brand } from './brand.js';
import { addressOf } from './route.js';
import { STEPS } from './steps.js';

const WHEREABOUTS = {
  browser: 'Your pilot and results stay in this browser. Nothing is uploaded.',
  server: 'Changes are saved in the study’s folder.',
};

export class SideBar {
  #links = STEPS.map((step) => {
    const alert = h('span', { class: 'step-alert' });
    return { step, alert, link: h('a', { class: 'step' }, icon(step.icon), step.label, alert) };
  });

  /** @param {'browser' | 'server'} place */
  constructor(place) {
    const list = h('ol', { class: 'steps' }, ...this.#links.map(({ link }) => h('li', {}, link)));
    const whereabouts = h('p', { class: 'whereabouts' }, icon('lock'), WHEREABOUTS[place]);
    this.node = h('aside', { class: 'side' }, brand(), h('nav', { 'aria-label': 'Steps' }, list), whereabouts);
  }

  /**
   * @param {string} current The name of a step.
   * @param {Study | undefined} study
   */
  show(current, study) {
    for (const { step, alert, link } of this.#links) {
      const isOpen = Boolean(study) || !step.screen;
      if (isOpen) link.href = addressOf(step.name);
      else link.removeAttribute('href');
      link.role = isOpen ? null : 'link';
      link.ariaDisabled = isOpen ? null : 'true';
      link.ariaCurrent = step.name === current ? 'page' : null;
      const word = study && step.alert?.(study.overview);
      fill(alert, word && badge('warn', word));
    }
  }
}
