// The studio's worker.

import { serveJobs } from './studio/backend/worker.js';

serveJobs();
