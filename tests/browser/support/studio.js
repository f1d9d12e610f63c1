// The studio in its two places, and the moves that a researcher makes.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { press } from './browser.js';
import { host } from './host.js';
import { askfew, scratchFolder, startServer } from './study.js';

let staticFolder;

/** The studio as static files, under a sub-path. */
export async function staticStudio(t) {
  const folder = join(scratchFolder(), 'studio');
  staticFolder ??= askfew('studio', '--out', folder).then(() => folder);
  const site = await host(t, { '/studio/': await staticFolder });
  return Object.assign(site, { url: `${site.origin}/studio/` });
}

/** `askfew studio` on a folder, which may be empty. `url` holds the token. */
export async function localStudio(t, folder = scratchFolder(), port = 0) {
  const { address, stop } = await startServer(t, ['studio', folder, '--port', String(port)], 'Studio');
  const token = readFileSync(join(folder, 'token'), 'utf8').trim();
  return { url: `${address}#token=${token}`, folder, stop, port: new URL(address).port };
}

/** Goes to a step by the side bar. */
export const step = (page, name) => page.getByRole('navigation', { name: 'Steps' }).getByRole('link', { name }).click();

/** Goes to one of a screen's tabs. */
export async function part(page, name) {
  await page.locator('main .tabs').getByRole('link', { name }).click();
  await page.locator('main .tabs [aria-current]', { hasText: name }).waitFor();
}

export const saved = (page) => page.locator('.save-state').getByText('Saved', { exact: true }).waitFor();

/** Gives text to the screen's file input. */
export const dropFile = (page, name, content) =>
  page.locator('main input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });

/** Presses a button, or calls a function, and gives the bytes that the page saves. Firefox's driver reports no downloads. */
export async function downloaded(page, action) {
  await page.evaluate(() => {
    const { createObjectURL } = URL;
    window.offered = new Promise((resolve) => {
      URL.createObjectURL = (blob) => {
        URL.createObjectURL = createObjectURL;
        resolve(blob.bytes().then((bytes) => bytes.toBase64()));
        return 'data:,';
      };
    });
  });
  await (typeof action === 'string' ? press(page, action) : action());
  return Buffer.from(await page.evaluate(() => window.offered), 'base64');
}

/** A zip's files by path, read from its central directory. */
export function unzip(zip) {
  const end = zip.lastIndexOf('PK\x05\x06');
  const files = new Map();
  let entry = zip.readUInt32LE(end + 16);
  for (let left = zip.readUInt16LE(end + 10); left > 0; left--) {
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((offset) => zip.readUInt16LE(entry + offset));
    const path = zip.toString('utf8', entry + 46, entry + 46 + nameLength);
    const header = zip.readUInt32LE(entry + 42);
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const stored = zip.subarray(start, start + zip.readUInt32LE(entry + 20));
    if (!path.endsWith('/')) files.set(path, zip.readUInt16LE(entry + 10) ? inflateRawSync(stored) : stored);
    entry += 46 + nameLength + extraLength + commentLength;
  }
  return files;
}

/** Unpacks a zip, and gives the folder that holds the file `landmark`. */
export function unpacked(zip, landmark) {
  const folder = scratchFolder();
  const files = unzip(zip);
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return dirname(
    join(
      folder,
      [...files.keys()].find((path) => path.endsWith(landmark)),
    ),
  );
}

/** Replaces a field's text key by key. Firefox's driver fills a field with no `change` event, and keeps a number's old digits. */
export async function retype(field, text) {
  await field.press('Control+a');
  await field.pressSequentially(text);
}
