// The survey's look, which is theme.css. The controls set its properties, and leave the rest of it as it is.

/** @import { Study } from '../study/study.js' */
/** @import { Form } from './form.js' */
import { field, segmented, select } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { row } from '../ui/layout.js';
import { formHead } from './form.js';

const PATH = 'theme.css';
const ACCENTS = {
  Indigo: '#3b49df',
  Blue: '#1f6fd0',
  Teal: '#00796b',
  Green: '#2e7d32',
  Orange: '#c2570c',
  Red: '#c62840',
  Purple: '#8441c9',
};

/** @type {{ label: string, property: string, values: [string, string][] }[]} An empty value is the default. */
const CHOICES = [
  {
    label: 'Text size',
    property: '--askfew-font-size',
    values: [
      ['15px', 'Small'],
      ['', 'Usual'],
      ['20px', 'Large'],
    ],
  },
  {
    label: 'Corners',
    property: '--askfew-radius',
    values: [
      ['2px', 'Square'],
      ['', 'Soft'],
      ['22px', 'Round'],
    ],
  },
];
/** @type {[string, string][]} Each is on every device, so respondents download no font. */
const FONTS = [
  ['', 'The device’s own'],
  ['Charter, Georgia, serif', 'Serif'],
  ['Seravek, Calibri, Ubuntu, sans-serif', 'Humanist'],
  ['ui-rounded, Quicksand, sans-serif', 'Rounded'],
];

/** @param {string} property */
const declaration = (property) => new RegExp(`[ \\t]*${property}\\s*:\\s*([^;}]*?)\\s*(;\\n?|(?=}))`);

/** theme.css, as it is being edited. Only its latest text is stored, and one write waits for another. */
export class Theme {
  css = '';
  #revision = '';
  #saved = '';
  #isSaving = false;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
  }

  async read() {
    if (!this.study.overview.files.some(({ path }) => path === PATH)) return;
    const { reply, download } = await this.study.call('read_file', { path: PATH });
    this.css = this.#saved = (await download?.text()) ?? '';
    this.#revision = reply.revision;
  }

  get isUnsaved() {
    return this.css !== this.#saved;
  }

  /** @param {string} property */
  get(property) {
    return declaration(property).exec(this.css)?.[1] ?? '';
  }

  /**
   * @param {string} property
   * @param {string} value
   */
  with(property, value) {
    const line = value && `  ${property}: ${value};\n`;
    const root = /:root\s*{\n?/;
    if (declaration(property).test(this.css)) return this.css.replace(declaration(property), () => line);
    if (root.test(this.css)) return this.css.replace(root, () => `:root {\n${line}`);
    return line ? `:root {\n${line}}\n${this.css}` : this.css;
  }

  /** @param {string} css */
  async write(css) {
    this.css = css;
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      while (this.isUnsaved) {
        const text = this.css;
        const uploads = [new File([text], PATH)];
        const { reply } = await this.study.call('write_file', { path: PATH, base: this.#revision }, { uploads });
        this.#revision = reply.revision;
        this.#saved = text;
      }
    } finally {
      this.#isSaving = false;
    }
  }
}

/**
 * @param {Form} form
 * @param {Theme} theme
 * @param {(css: string) => void} onChange
 */
export function lookForm(form, theme, onChange) {
  const change = (/** @type {string} */ css) => {
    onChange(css);
    return theme.write(css);
  };
  const source = h('textarea', { class: 'mono growing', rows: 6, spellcheck: 'false', 'data-key': PATH });
  source.value = theme.css;
  source.oninput = () => change(source.value);
  source.onchange = () => setTimeout(() => form.isRetired || form.redraw());
  /** @type {(property: string, value: string) => unknown} */
  const set = (property, value) => change((source.value = theme.with(property, value)));

  const accent = theme.get('--askfew-accent');
  const picker = h('input', { type: 'color', 'aria-label': 'Another colour', 'data-key': 'colour' });
  picker.value = accent || ACCENTS.Indigo;
  const swatches = Object.entries(ACCENTS).map(([name, colour]) => {
    // The default has a second shade for dark screens, which a set colour would lose.
    const value = colour === ACCENTS.Indigo ? '' : colour;
    const onchange = () => {
      picker.value = colour;
      return set('--askfew-accent', value);
    };
    const input = h('input', {
      type: 'radio',
      name: 'accent',
      'aria-label': name,
      title: name,
      checked: accent === value,
      onchange,
    });
    input.style.setProperty('--swatch', colour);
    input.dataset.key = name;
    return input;
  });
  picker.oninput = () => {
    for (const swatch of swatches) swatch.checked = false;
    return set('--askfew-accent', picker.value);
  };

  const font = theme.get('--askfew-font');
  /** @type {[string, string][]} */
  const fonts = FONTS.some(([value]) => value === font) ? FONTS : [...FONTS, [font, font]];
  const reset = () => {
    const saving = change('');
    form.redraw();
    return saving;
  };
  return [
    formHead('Look', 'It applies to the survey’s page and to kiosks. Undo does not cover it.'),
    h('fieldset', {}, h('legend', {}, 'Colour'), h('div', { class: 'row edit-swatches' }, ...swatches, picker)),
    field(
      'Typeface',
      select(fonts, font, (value) => set('--askfew-font', value)),
    ),
    ...CHOICES.map(({ label, property, values }) =>
      h(
        'div',
        { class: 'field' },
        h('h3', {}, label),
        segmented(label, values, theme.get(property), (value) => set(property, value)),
      ),
    ),
    form.fold('Your own CSS', field('theme.css', source), row(form.button('Clear it all', reset, { kind: 'danger' }))),
  ];
}
