// Making nodes. Strings always become text, so nothing from a pilot or a respondent can be markup.

export { fill, h, saveFile } from '../../page/dom.js';

/** @typedef {import('../../page/dom.js').Child} Child */

/**
 * Like `h`, for charts and icons.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {{ [name: string]: string | number | undefined | ((event: any) => unknown) }} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

let idCount = 0;

/** An id that no other element has. */
export const newId = () => `id-${++idCount}`;
