// Interviews with no page, for browsers, workers and Node.

export { loadStudy } from './engine/load.js';
export { DONT_KNOW } from './engine/reply.js';
