import { page } from '../ui/layout.js';

/** @param {unknown} app */
export const startScreen = (app) => app && page({ title: 'Start' });
