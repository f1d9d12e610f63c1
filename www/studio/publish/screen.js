import { page } from '../ui/layout.js';

/** @type {import('../frame/screen.js').Screen} */
export const publishScreen = () => page({ title: 'Publish' });
