// Fields that are bound to settings of the draft.

/** @import { Edit, Fault, Json, Path } from '../protocol.js' */
/** @import { Child } from '../ui/dom.js' */
/** @import { IconName } from '../ui/icons.js' */
/** @import { Draft } from './draft.js' */
import { button, checkbox, field, iconButton, select, showFault } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { sentence } from '../ui/format.js';
import { languagesOf, listOf, setting, startsWith, unlessEmpty } from './document.js';
import { inLanguage, withWording } from './translation.js';

/**
 * @typedef {object} TypingOptions
 * @property {string} [hint]
 * @property {string} [placeholder]
 * @property {boolean} [multiline]
 * @property {boolean} [whenDone] Saves on Enter or on leaving, where half of a value would do harm.
 * @property {boolean} [redraws] Whether other fields depend on it, and are drawn again once it is left.
 * @property {boolean} [required] Whether a blank is kept as one, where it would otherwise remove the setting.
 * @property {(value: any) => Edit[]} [edits] In place of setting the one value.
 */

/** One drawing of a form. Each control has a `data-key`, by which the next drawing gets the focus back. */
export class Form {
  /** A field that is taken off the page may still fire `change`, with a path that is no longer true. */
  isRetired = false;
  /** @type {{ path: Path, node: HTMLElement, show: (message: string) => void }[]} */
  #faultPlaces = [];

  /**
   * @param {Draft} draft
   * @param {{ language: string, opened: Set<string>, redraw: (focus?: string) => void }} host
   */
  constructor(draft, { language, opened, redraw }) {
    this.draft = draft;
    this.language = language;
    this.opened = opened;
    this.redraw = redraw;
  }

  get survey() {
    return this.draft.survey;
  }

  /**
   * An edit after which the form has other fields.
   * @param {Edit[]} edits
   * @param {string | Path} [focus] The key of the control that is to have the focus, if not the one that has it.
   */
  restructure(edits, focus) {
    this.draft.edit(edits);
    this.redraw(focus && String(focus));
  }

  /**
   * An input with no label of its own.
   * @param {Path} path
   * @param {string} shown
   * @param {(typed: string) => Json | undefined} parse
   * @param {TypingOptions & { type?: string }} options
   */
  input(path, shown, parse, { multiline, placeholder, whenDone, redraws, type, edits }) {
    const key = String(path);
    const attributes = { 'data-key': key, placeholder, dir: 'auto', autocomplete: 'off' };
    const control = multiline
      ? h('textarea', { ...attributes, class: 'growing', rows: 2 })
      : h('input', { ...attributes, type, step: type && 'any' });
    control.value = shown;
    control.addEventListener(whenDone ? 'change' : 'input', () => {
      if (this.isRetired || control.validity.badInput) return;
      const value = parse(control.value);
      this.draft.edit(edits?.(value) ?? [setting(path, value)], whenDone ? undefined : `${key} ${this.language}`);
    });
    // By then the focus has reached the next control, which can be given it back.
    if (redraws) control.addEventListener('change', () => setTimeout(() => this.isRetired || this.redraw()));
    return control;
  }

  /**
   * Words for respondents, in the language that is being edited. Those not yet translated show as a placeholder.
   * @param {Path} path
   * @param {TypingOptions & { fallback?: Json }} options
   */
  wordsInput(path, options) {
    const languages = languagesOf(this.survey);
    const current = () => this.draft.get(path) ?? options.fallback;
    const original = inLanguage(current(), languages[0]);
    const own = inLanguage(current(), this.language);
    const isFirst = this.language === languages[0];
    /** @param {string} typed */
    const parse = (typed) => {
      const isCleared = !typed && isFirst && !options.required;
      return isCleared ? undefined : withWording(current(), languages, this.language, typed);
    };
    const placeholder = isFirst ? options.placeholder : original || options.placeholder;
    const control = this.input(path, isFirst || own !== original ? own : '', parse, { ...options, placeholder });
    control.lang = this.language;
    return control;
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {TypingOptions & { fallback?: Json }} [options]
   */
  words(label, path, options = {}) {
    const [first] = languagesOf(this.survey);
    const original = this.language !== first && inLanguage(this.draft.get(path) ?? options.fallback, first);
    return this.labelled(label, path, this.wordsInput(path, options), original || options.hint);
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {TypingOptions} [options]
   */
  name(label, path, options = {}) {
    const parse = (/** @type {string} */ typed) => typed.trim() || (options.required ? '' : undefined);
    const control = this.input(path, String(this.draft.get(path) ?? ''), parse, options);
    control.spellcheck = false;
    return this.labelled(label, path, control, options.hint);
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {TypingOptions} [options]
   */
  number(label, path, options = {}) {
    const parse = (/** @type {string} */ typed) => (typed ? Number(typed) : undefined);
    const control = this.input(path, String(this.draft.get(path) ?? ''), parse, { ...options, type: 'number' });
    return this.labelled(label, path, control, options.hint);
  }

  /**
   * A list with an item on each line.
   * @param {string} label
   * @param {Path} path
   * @param {TypingOptions} [options]
   */
  lines(label, path, options = {}) {
    const parse = (/** @type {string} */ typed) => unlessEmpty(linesOf(typed));
    const control = this.input(path, listOf(this.draft.get(path)).join('\n'), parse, { ...options, multiline: true });
    return this.labelled(label, path, control, options.hint);
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {{ hint?: string, usual?: boolean }} [options] `usual` is the default, which the file leaves out.
   */
  flag(label, path, { hint, usual = false } = {}) {
    const onChange = (/** @type {boolean} */ isOn) =>
      this.restructure([setting(path, isOn === usual ? undefined : isOn)]);
    return this.group(path, this.tick(label, String(path), this.draft.get(path) ?? usual, onChange, hint));
  }

  /**
   * @param {string} label
   * @param {string} key
   * @param {boolean} isOn
   * @param {(isOn: boolean) => void} onChange
   * @param {string} [hint]
   */
  tick(label, key, isOn, onChange, hint) {
    const node = checkbox(label, isOn, onChange, hint);
    node.querySelector('input')?.setAttribute('data-key', key);
    return node;
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {[string, string][]} options An empty value stands for the default.
   * @param {{ hint?: string, chosen?: string, edits?: (value: any) => Edit[] }} [more]
   */
  choice(label, path, options, { hint, chosen = String(this.draft.get(path) ?? ''), edits } = {}) {
    const isOffered = options.some(([value]) => value === chosen);
    const control = select(isOffered ? options : [...options, [chosen, chosen]], chosen, (value) =>
      this.restructure(edits?.(value) ?? [setting(path, value || undefined)]),
    );
    control.dataset.key = String(path);
    return this.labelled(label, path, control, hint);
  }

  /**
   * @param {string} label
   * @param {() => unknown} action
   * @param {{ icon?: IconName, key?: string, kind?: 'quiet' | 'danger' }} [look]
   */
  button(label, action, { key = label, ...look } = {}) {
    const node = button(label, action, look);
    node.dataset.key = key;
    return node;
  }

  /**
   * @param {IconName} name
   * @param {string} label
   * @param {(() => unknown) | false} action
   */
  iconButton(name, label, action) {
    // Not `disabled`, which would drop the focus of one that has just moved to an end.
    const node = iconButton(name, label, action || (() => {}));
    node.ariaDisabled = action ? null : 'true';
    node.dataset.key = label;
    return node;
  }

  /**
   * @param {string} label
   * @param {Path} path
   * @param {HTMLElement} control
   * @param {string} [hint]
   */
  labelled(label, path, control, hint) {
    const node = field(label, control, hint);
    this.#faultPlaces.push({ path, node, show: (message) => showFault(control, message) });
    return node;
  }

  /**
   * Controls that share one place for an error in any of these settings.
   * @param {Path | Path[]} paths
   * @param {Child[]} children
   */
  group(paths, ...children) {
    const fault = h('p', { class: 'fault', role: 'alert' });
    const node = h('div', { class: 'stack edit-group' }, ...children, fault);
    for (const path of /** @type {Path[]} */ (Array.isArray(paths[0]) ? paths : [paths]))
      this.#faultPlaces.push({ path, node, show: (message) => fill(fault, message) });
    return node;
  }

  /**
   * Settings that few need. They stay open or shut from one question to the next.
   * @param {string} title
   * @param {Child[]} children
   */
  fold(title, ...children) {
    const ontoggle = () => (node.open ? this.opened.add(title) : this.opened.delete(title));
    const summary = h('summary', { 'data-key': title }, title);
    const body = h('div', { class: 'stack' }, ...children);
    const node = h('details', { class: 'edit-section', open: this.opened.has(title), ontoggle }, summary, body);
    return node;
  }

  /**
   * Shows the error at the field nearest to its setting, and says whether the form has one.
   * @param {Fault | null} fault
   */
  showFault(fault) {
    const places = fault?.path.length ? this.#faultPlaces : [];
    const path = fault?.path ?? [];
    const around = places.filter((place) => startsWith(path, place.path));
    const nearest = around.toSorted((a, b) => b.path.length - a.path.length)[0];
    const message = fault ? sentence(fault.message) : '';
    if (nearest === this.#shown?.place && message === this.#shown?.message) return Boolean(nearest);
    this.#shown?.place?.show('');
    this.#shown = { place: nearest, message };
    nearest?.show(message);
    nearest?.node.closest('details')?.setAttribute('open', '');
    return Boolean(nearest);
  }

  /** @type {{ place?: { show: (message: string) => void }, message: string } | undefined} */
  #shown;
}

/** @param {string} text */
export const linesOf = (text) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) =>
  h('section', { class: 'edit-section stack' }, h('h3', {}, title), ...children);

/** @param {Child[]} children Side by side, where there is room. */
export const abreast = (...children) => h('div', { class: 'edit-abreast' }, ...children);

/**
 * @param {string} title
 * @param {string} lead
 * @param {Child[]} actions
 */
export const formHead = (title, lead, ...actions) =>
  h(
    'div',
    { class: 'edit-form-head' },
    h('div', { class: 'row spread' }, h('h2', {}, title), h('div', { class: 'edit-tools' }, ...actions)),
    lead && h('p', { class: 'muted' }, lead),
  );
