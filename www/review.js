// The page on which a researcher reviews crowd items.

import { openWithToken } from './researcher/gate.js';
import { askCrowd } from './review/api.js';
import { ReviewPage } from './review/page.js';

openWithToken('Crowd items', async () => new ReviewPage(await askCrowd('')).node);
