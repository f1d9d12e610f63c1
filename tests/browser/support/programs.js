import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The path of the first of these programs that is installed. */
export const installed = (...names) =>
  names
    .filter(Boolean)
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
    .find(existsSync);

export const CHROMIUM = installed(process.env.CHROMIUM, 'chromium', 'chromium-browser', 'google-chrome');
export const FIREFOX = installed(process.env.FIREFOX, 'firefox-esr', 'firefox');
