// The three panes of the Edit screen, and which part of the survey they show.

/** @import { ScreenName, Spot } from '../../page/preview.js' */
/** @import { Path } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
/** @import { Child } from '../ui/dom.js' */
/** @import { Block } from './document.js' */
/** @import { Draft } from './draft.js' */
import { addressOf, go, noteAddress } from '../frame/route.js';
import { button, linkButton, segmented, select } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { sentence } from '../ui/format.js';
import { emptyState, notice, row } from '../ui/layout.js';
import { quotasForm, scalesForm, settingsForm } from './analysis-forms.js';
import { addQuestion, deleteQuestion, duplicateQuestion, moveQuestion } from './arranging.js';
import { entriesOf, idsOf, languagesOf, listOf } from './document.js';

import { Form } from './form.js';
import { languagesForm, nameOfLanguage } from './languages-form.js';
import { Theme, lookForm } from './look-form.js';
import { Outline } from './outline.js';
import { PreviewPane } from './preview-pane.js';
import { questionForm } from './question-form.js';
import { SCREENS, crowdForm, screenForm } from './screen-forms.js';
import { textEditor } from './text-editor.js';

/** @typedef {'questions' | 'quotas' | 'scales' | 'languages' | 'look' | 'settings' | 'text'} Tab */
/** @typedef {'outline' | 'form' | 'preview'} Pane */

/** @type {{ [key: string]: string }} The tab for each setting that is outside the questionnaire. */
const TAB_OF_SETTING = {
  quota: 'quotas',
  scale: 'scales',
  languages: 'languages',
  interface: 'languages',
  ...Object.fromEntries(
    ['title', 'url_parameters', 'participant_id', 'topics', 'covariate'].map((key) => [key, 'settings']),
  ),
};

/** @type {WeakMap<Study, { language: string, opened: Set<string>, selected?: Path }>} What outlasts a change of tab. */
const memories = new WeakMap();

export class Workbench {
  /** The choice of language, and Add. They stand beside the tabs. */
  tools = h('div', { class: 'row' });
  #study;
  #tab;
  #draft;
  #theme;
  #memory;
  #outline;
  #preview;
  /** @type {Form | undefined} */
  #form;
  /** @type {Path} */
  #selected = [];
  /** The selected question's, by which it is found again after an undo. */
  #selectedId = '';
  #fields = h('div', { class: 'stack' });
  #banner = h('div', { class: 'edit-banner' });
  #bannerText = '';
  #paneSwitch = h('div', { class: 'edit-switch' });

  /**
   * @param {Draft} draft
   * @param {Tab} tab
   * @param {AbortSignal} signal
   */
  constructor(draft, tab, signal) {
    const { study } = draft;
    this.#study = study;
    this.#tab = tab;
    this.#draft = draft;
    this.#theme = new Theme(study);
    this.#memory = memories.get(study) ?? { language: '', opened: new Set() };
    memories.set(study, this.#memory);
    this.#outline = new Outline({
      select: (path, isOpened) => this.#select(path, isOpened ? 'form' : undefined),
      add: (block) => this.#add(block),
      move: (from, to) => this.#select(moveQuestion(this.#draft, from, to)),
    });
    this.#preview = new PreviewPane(study, signal, {
      spot: () => this.#spot,
      language: () => this.#language,
      onNext: () => this.#select(this.#outline.next ?? this.#selected),
      onLanguage: (language) => this.#speak(language),
    });
    this.formPane = h(
      'div',
      { class: 'edit-form' },
      this.#banner,
      tab === 'text' ? textEditor(draft, signal) : this.#fields,
    );
    const outline = tab === 'questions' && this.#outline.node;
    this.node = h(
      'div',
      { class: 'edit-panes', 'data-tab': tab },
      this.#paneSwitch,
      outline,
      this.formPane,
      this.#preview.node,
    );

    this.#draft.addEventListener('edit', () => this.#noteSelection());
    this.#draft.addEventListener('replaced', () => this.#reselect());
    // The crowd block has two screens, and the preview follows the field.
    this.#fields.addEventListener('focusin', () => this.#selected[0] === 'crowd' && this.#preview.jump());
    study.on('edit', () => this.#showFault(), signal);
    study.on('saving', () => study.unsaved || this.#showFault(), signal);
    // A field that saves when it is left must be left.
    const leave = () => /** @type {HTMLElement | null} */ (this.formPane.querySelector(':focus'))?.blur();
    const onUnload = (/** @type {Event} */ event) => {
      leave();
      if (study.unsaved || this.#theme.isUnsaved) event.preventDefault();
    };
    signal.addEventListener('abort', leave);
    addEventListener('beforeunload', onUnload, { signal });
  }

  /** @param {string[]} route What follows the step in the address. */
  async open([kind, name]) {
    if (this.#tab === 'look') await this.#theme.read();
    if (this.#tab === 'languages') await this.#preview.ready;
    const entries = entriesOf(this.#draft.survey);
    const named = entries.find(
      ({ entry }) => kind === 'question' && (entry.id === name || idsOf(entry).includes(name)),
    );
    const isScreen = kind === 'screen' && (name === 'crowd' || Object.hasOwn(SCREENS, name));
    const asked = named?.path ?? (isScreen ? [name] : undefined);
    this.#select(asked ?? this.#memory.selected ?? entries[0]?.path ?? ['question', 0]);
    this.#showPane(asked || this.#tab !== 'questions' || !entries.length ? 'form' : 'outline');
    requestAnimationFrame(() => this.#outline.reveal());
  }

  get #language() {
    const languages = languagesOf(this.#draft.survey);
    return languages.includes(this.#memory.language) ? this.#memory.language : languages[0];
  }

  /** @returns {Spot} */
  get #spot() {
    const [name] = this.#selected;
    if (this.#selectedId) return { question: this.#selectedId };
    if (name === 'crowd' && this.#draft.survey.crowd) {
      const key = this.formPane.querySelector(':focus')?.getAttribute('data-key');
      return { crowd: !key || key.includes('open') ? 'open' : 'rating' };
    }
    return { screen: Object.hasOwn(SCREENS, name) ? /** @type {ScreenName} */ (name) : 'closing' };
  }

  /**
   * @param {Path} path
   * @param {Pane} [pane] To show, where there is room for only one.
   * @param {string} [focus]
   */
  #select(path, pane, focus) {
    const last = listOf(this.#draft.survey[path[0]]).length - 1;
    const isAnother = String(path) !== String(this.#selected);
    this.#selected = path.length > 1 ? [path[0], Math.max(0, Math.min(Number(path[1]), last))] : path;
    if (pane) this.#showPane(pane);
    this.#drawForm(focus);
    if (isAnother) this.formPane.scrollTop = 0;
    this.#noteSelection();
    this.#outline.reveal();
    this.#preview.jump();
  }

  /** Follows the selected question, which an undo or another tab may have moved. */
  #reselect() {
    const moved = entriesOf(this.#draft.survey).find(({ entry }) => entry.id === this.#selectedId);
    this.#select(moved?.path ?? this.#selected);
  }

  #noteSelection() {
    const selected = this.#selected;
    this.#memory.selected = selected;
    this.#selectedId = selected.length > 1 ? String(this.#draft.get([...selected, 'id']) ?? '') : '';
    if (this.#tab !== 'questions') return;
    this.#drawOutline();
    const route = this.#selectedId
      ? ['question', this.#selectedId]
      : selected.length > 1
        ? []
        : ['screen', String(selected[0])];
    // A field may save as the screen is left, when the address is already another screen's.
    const isHere = /^#\/edit($|\/question|\/screen)/.test(location.hash);
    if (isHere && location.hash !== addressOf('edit', ...route)) noteAddress('edit', ...route);
  }

  #drawOutline() {
    this.#outline.draw({
      survey: this.#draft.survey,
      selected: this.#selected,
      faulty: this.#study.survey.fault?.path ?? [],
    });
  }

  /** @param {Block} block */
  async #add(block) {
    const path = await addQuestion(this.#draft, block, this.#selected);
    if (path) this.#select(path, 'form', String([...path, 'text']));
  }

  /** @param {string} language */
  #speak(language) {
    this.#memory.language = language;
    this.#drawForm();
    this.#preview.jump();
  }

  /** @param {Pane} pane */
  #showPane(pane) {
    if (this.node.dataset.pane === pane) return;
    const hadFocus = this.#outline.node.contains(document.activeElement);
    this.node.dataset.pane = pane;
    /** @type {[Pane, string][]} */
    const panes = [
      ['outline', 'List'],
      ['form', 'Edit'],
      ['preview', 'Preview'],
    ];
    const offered = this.#tab === 'questions' ? panes : panes.slice(1);
    fill(
      this.#paneSwitch,
      segmented('Pane', offered, pane, (chosen) => (this.node.dataset.pane = chosen)),
    );
    if (hadFocus && !this.#outline.node.checkVisibility())
      this.#paneSwitch.querySelector(/** @type {'input'} */ (':checked'))?.focus();
  }

  /** @param {string} [focus] The key of the control to focus. Its text is selected, as one to type over. */
  #drawForm(focus) {
    const active = /** @type {HTMLInputElement | null} */ (document.activeElement);
    const hadFocus = this.#fields.contains(active) || this.tools.contains(active);
    if (this.#form) this.#form.isRetired = true;
    this.#drawTools();
    if (this.#tab === 'text') return;
    const redraw = (/** @type {string | undefined} */ key) => this.#drawForm(key);
    this.#form = new Form(this.#draft, { language: this.#language, opened: this.#memory.opened, redraw });
    fill(this.#fields, ...this.#fieldsOf(this.#form));
    this.#showFault();

    const key = focus ?? (hadFocus ? active?.dataset.key : undefined);
    const controls = [...this.#fields.querySelectorAll('[data-key]'), ...this.tools.querySelectorAll('[data-key]')];
    const control = /** @type {HTMLInputElement | undefined} */ (
      controls.find((one) => one.getAttribute('data-key') === key)
    );
    if (focus || hadFocus)
      (control ?? /** @type {HTMLElement | undefined} */ (controls[0]))?.focus({ preventScroll: !focus });
    if (focus) control?.select?.();
  }

  #drawTools() {
    const languages = languagesOf(this.#draft.survey);
    const chooser = select(
      languages.map((tag) => [tag, nameOfLanguage(tag)]),
      this.#language,
      (tag) => this.#speak(tag),
    );
    chooser.ariaLabel = 'Language being edited';
    chooser.dataset.key = 'language';
    const block = /** @type {Block} */ (this.#selected.length > 1 ? this.#selected[0] : 'question');
    const add =
      this.#tab === 'questions' && button('Add a question', () => this.#add(block), { kind: 'primary', icon: 'plus' });
    fill(this.tools, languages.length > 1 && chooser, add);
  }

  /**
   * @param {Form} form
   * @returns {Child[]}
   */
  #fieldsOf(form) {
    if (!this.#study.survey.document) return [];
    /** @param {string} language */
    const translate = (language) => {
      this.#memory.language = language;
      go('edit');
    };
    switch (this.#tab) {
      case 'quotas':
        return quotasForm(form);
      case 'scales':
        return scalesForm(form);
      case 'languages':
        return languagesForm(form, this.#preview.published?.survey.interface ?? {}, translate);
      case 'look':
        return lookForm(form, this.#theme, (css) => this.#preview.showTheme(css));
      case 'settings':
        return settingsForm(form);
      default:
        return this.#selectedFields(form);
    }
  }

  /** @param {Form} form */
  #selectedFields(form) {
    const draft = this.#draft;
    const path = this.#selected;
    if (path[0] === 'crowd') return crowdForm(form);
    if (path.length === 1) return screenForm(form, /** @type {ScreenName} */ (path[0]));
    const placed = entriesOf(draft.survey).find((other) => String(other.path) === String(path));
    if (!placed) {
      const add = form.button('Add the first', () => this.#add(/** @type {Block} */ (path[0])), { icon: 'plus' });
      return [
        emptyState({ icon: 'list', title: 'No questions here yet', text: 'Add one, or choose from the list.' }, add),
      ];
    }
    return questionForm(form, placed, {
      move: (to) => this.#select(moveQuestion(draft, path, to)),
      duplicate: () => {
        const copy = duplicateQuestion(draft, path);
        this.#select(copy, undefined, String([...copy, 'text']));
      },
      remove: () => {
        deleteQuestion(draft, path);
        this.#select(path);
      },
    });
  }

  /** At its field if the form has it, and otherwise above the form. */
  #showFault() {
    if (this.#tab === 'text') return;
    const { fault } = this.#study.survey;
    const isAtField = this.#form?.showFault(fault);
    if (this.#tab === 'questions') this.#drawOutline();
    const text = fault && !isAtField ? sentence(fault.message) : '';
    if (text === this.#bannerText) return;
    this.#bannerText = text;
    fill(this.#banner, text && notice('bad', h('p', {}, text), row(this.#wayToFault(fault?.path ?? []))));
  }

  /** @param {Path} path */
  #wayToFault([key, index]) {
    const id = this.#draft.survey[key]?.[index]?.id;
    let route = ['text'];
    if (TAB_OF_SETTING[key]) route = [TAB_OF_SETTING[key]];
    else if (key === 'crowd' || Object.hasOwn(SCREENS, key)) route = ['screen', String(key)];
    else if (typeof id === 'string' && id) route = ['question', id];
    if (location.hash === addressOf('edit', ...route)) route = ['text'];
    return linkButton(route[0] === 'text' ? 'Mend it as text' : 'Go to the error', addressOf('edit', ...route));
  }
}
