import { h } from '../ui/dom.js';

export const brand = () =>
  h(
    'div',
    { class: 'brand' },
    h('img', { src: 'icon.svg', alt: '', width: 26, height: 26 }),
    h('span', {}, 'askfew ', h('span', { class: 'muted' }, 'studio')),
  );
