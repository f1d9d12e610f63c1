// What screens are made of: a heading, prose, buttons, and the form that holds them.

/** @import { Child } from './dom.js' */
/** @import { Words } from './words.js' */
import { h } from './dom.js';

/** @param {Child[]} children */
export const screenHeading = (...children) => h('h1', { part: 'heading', tabindex: -1 }, ...children);

/**
 * A blank line starts a paragraph.
 * @param {string} text
 */
export const paragraphsOf = (text) =>
  text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.trim())
    .filter(Boolean);

/**
 * @param {Words} words
 * @param {string[]} paragraphs
 */
export const prose = (words, paragraphs) =>
  h('div', { class: 'prose', part: 'text' }, ...paragraphs.map((text) => h('p', {}, ...words.withLinks(text))));

/**
 * @param {string} label
 * @param {string} name
 * @param {() => void} onclick
 */
export const quietButton = (label, name, onclick) =>
  h('button', { type: 'button', class: `quiet ${name}`, part: `button ${name}`, onclick }, label);

/**
 * @param {string} label
 * @param {string} name
 * @param {() => void} onclick
 */
export const mainButton = (label, name, onclick) =>
  h('button', { type: 'button', class: 'next', part: `button ${name}`, onclick }, label);

/**
 * Next comes first for the keyboard, since it is the usual way on.
 * @param {Words} words
 * @param {() => void} onNext
 * @param {Child[]} content
 * @param {Child[]} buttons
 */
export function screenForm(words, onNext, content, ...buttons) {
  const next = h('button', { type: 'submit', class: 'next', part: 'button next' }, words.phrase('next'));
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onNext();
  };
  return h(
    'form',
    { novalidate: true, autocomplete: 'off', onsubmit },
    ...content,
    h('div', { class: 'actions', part: 'actions' }, next, ...buttons),
  );
}
