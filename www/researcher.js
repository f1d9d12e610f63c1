// The researcher's page.

import { callAdmin } from './researcher/admin.js';
import { Dashboard } from './researcher/dashboard.js';
import { openWithToken } from './researcher/gate.js';

openWithToken('Researcher’s page', async () => new Dashboard(await (await callAdmin('progress')).json()).node);
