/** @import { LoadOptions, Published } from '../package/interview.js' */
import { stamped } from './assets.js';
import startWasm from './bindings.js';
import { Study } from './study.js';

/** @type {Promise<unknown> | undefined} */
let engineReady;

/** @param {string | URL} address */
async function readAddress(address) {
  // Node's fetch reads no files. Asking for the module this way keeps it out of bundlers' sight.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.('fs');
  if (files && !/^(https?|data|blob):/.test(String(address))) {
    const bytes = files.readFileSync(String(address).startsWith('file:') ? new URL(address) : address);
    return new Response(bytes, { headers: { 'content-type': 'application/wasm' } });
  }
  if (String(address).startsWith('file:')) throw new Error('Open the survey from a web host, not from a disk.');
  // A host may let browsers keep an old survey for minutes, unless the address names the content.
  const response = await fetch(address, { cache: /[?&]v=/.test(String(address)) ? 'default' : 'no-cache' });
  if (!response.ok) throw new Error(`${address} answered ${response.status}.`);
  return response;
}

/** @param {unknown} source */
const isAddress = (source) => typeof source === 'string' || source instanceof URL;

/** @param {LoadOptions['wasm']} source */
async function startEngine(source = stamped(new URL('./askfew.wasm', import.meta.url))) {
  try {
    await startWasm({ module_or_path: await (isAddress(source) ? readAddress(source) : source) });
  } catch (error) {
    engineReady = undefined;
    throw error;
  }
}

/**
 * @param {string | URL | Published} source
 * @param {LoadOptions} options
 */
export async function loadStudy(source, options = {}) {
  const published = isAddress(source) ? readAddress(source).then((response) => response.json()) : source;
  return new Study((await Promise.all([published, (engineReady ??= startEngine(options.wasm))]))[0]);
}
