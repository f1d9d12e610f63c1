// The page on which a researcher reviews crowd items.

import { openWithToken } from './researcher/gate.js';
import { askCrowd } from './review/api.js';
import { ReviewDesk } from './review/desk.js';

openWithToken('Crowd items', async () => new ReviewDesk(await askCrowd('')).node);
