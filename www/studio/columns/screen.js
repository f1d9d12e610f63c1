import { page } from '../ui/layout.js';

/** @type {import('../frame/screen.js').Screen} */
export const columnsScreen = () => page({ title: 'Columns' });
