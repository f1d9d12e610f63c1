import { svg } from './dom.js';

const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';

/** Strokes on a grid of 24 by 24. */
const PATHS = {
  back: 'M19 12H5m6-6-6 6 6 6',
  chart: 'M4 4v16h16M9 16v-5m4.5 5V7M18 16v-3',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  close: 'M6 6l12 12M18 6 6 18',
  code: 'm8 7-5 5 5 5m8-10 5 5-5 5',
  columns: 'M4 5h16v14H4zM4 10h16M9.5 5v14m5-14v14',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  done: `${CIRCLE}M8.5 12.2l2.5 2.5 4.5-5`,
  down: 'm6 9 6 6 6-6',
  download: 'M12 4v11m-4.5-4.5L12 15l4.5-4.5M4 16v4h16v-4',
  edit: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  error: `${CIRCLE}M12 7.5V13m0 3.5v.01`,
  external: 'M14 4h6v6m0-6-9 9m7 1v6H4V6h6',
  eye: 'M2.5 12c4.5-9 14.5-9 19 0-4.5 9-14.5 9-19 0M12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5',
  file: 'M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6m-6 4h6',
  folder: 'M3 5h6.5l2 3H21v11H3z',
  forward: 'M5 12h14m-6-6 6 6-6 6',
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  hash: 'M10 4 8 20m8-16-2 16M5 9h15M4 15h15',
  home: 'M4 10.5 12 4l8 6.5V20h-5.5v-6h-5v6H4z',
  info: `${CIRCLE}M12 11v5.5m0-9v.01`,
  list: 'M9 6h11M9 12h11M9 18h11M4.5 6v.01m0 6v.01m0 6v.01',
  lock: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3',
  monitor: 'M3 5h18v11H3zM9 20h6m-3-4v4',
  people: 'M9 5a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 9 5M3 20c0-7 12-7 12 0m1-14.5c3 1 3 4.5 0 5.5m2 4c2 .8 3 2.5 3 5',
  play: 'M7 4.5v15L19.5 12z',
  plus: 'M12 5v14M5 12h14',
  radio: `${CIRCLE}M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4`,
  redo: 'm15 5 5 5-5 5m5-5H9a4.75 4.75 0 0 0 0 9.5h3',
  refresh: 'M20 4v5h-5m4.5 0A8 8 0 1 0 20 13',
  right: 'm9 6 6 6-6 6',
  scale: 'M4.5 19v-3m5 3v-6.5m5 6.5V9m5 10V5',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13m5 11.5L20 20',
  send: 'M21 3 3 10l7.5 3.5L14 21zM10.5 13.5 21 3',
  sliders: 'M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4',
  swap: 'M8 4v16M4 8l4-4 4 4m4-4v16m-4-4 4 4 4-4',
  tablet: 'M5 3h14v18H5zM11 17.5h2',
  template: 'M4 4h16v5H4zM4 13h6v7H4zM14 13h6m-6 3.5h6M14 20h6',
  ticked: 'M4 4h16v16H4zM8.5 12.2l2.5 2.5 4.5-5',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5m4-5v5',
  undo: 'm9 5-5 5 5 5m-5-5h11a4.75 4.75 0 0 1 0 9.5h-3',
  up: 'm6 15 6-6 6 6',
  upload: 'M12 15V4M7.5 8.5 12 4l4.5 4.5M4 16v4h16v-4',
  warning: 'M12 4 2.5 20h19zM12 10v4.5m0 2.7v.01',
};

/** @typedef {keyof typeof PATHS} IconName */

/**
 * A decoration, which screen readers skip.
 * @param {IconName} name
 */
export const icon = (name) =>
  svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: PATHS[name] }));
