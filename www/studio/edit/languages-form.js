// The survey's languages, and the page's own words in each.

/** @import { Survey } from '../../package/interview.js' */
/** @import { Form } from './form.js' */
import { field } from '../ui/controls.js';
import { confirm, dialog } from '../ui/dialog.js';
import { h, newId } from '../ui/dom.js';
import { sentence, whole } from '../ui/format.js';
import { badge, row } from '../ui/layout.js';
import { languagesOf } from './document.js';
import { formHead } from './form.js';
import { countTranslated, settingLanguages } from './translation.js';

const COMMON_TAGS = 'ar bn cy da de el en es fa fi fr he hi id it ja ko nl no pl pt ro ru sv sw th tl tr uk ur vi zh';
const NAMES = new Intl.DisplayNames('en', { type: 'language' });

/** @param {string} tag */
export function nameOfLanguage(tag) {
  try {
    return NAMES.of(tag) ?? tag;
  } catch {
    return tag;
  }
}

/** @param {string[]} taken */
async function askForLanguage(taken) {
  const offered = COMMON_TAGS.split(' ').filter((tag) => !taken.includes(tag));
  const list = h('datalist', { id: newId() }, ...offered.map((tag) => h('option', {}, nameOfLanguage(tag))));
  const input = h('input', { list: list.id, required: true, autocomplete: 'off' });
  let tag = '';
  const onAccept = () => {
    const typed = input.value.trim();
    tag = COMMON_TAGS.split(' ').find((known) => nameOfLanguage(known).toLowerCase() === typed.toLowerCase()) ?? typed;
    if (!/^[a-z]{2,3}(-[a-z0-9]{2,8})*$/i.test(tag))
      throw new Error('Choose from the list, or type a tag such as pt-BR.');
    if (taken.includes(tag)) throw new Error('The survey has that language already.');
  };
  const nameField = field('Language', input, 'Its name in English, or a tag such as pt-BR.');
  return (await dialog({ title: 'Add a language', accept: 'Add', onAccept }, nameField, list)) ? tag : undefined;
}

/**
 * @param {Form} form
 * @param {string} tag
 * @param {(tag: string) => void} onTranslate
 */
function languageRow(form, tag, onTranslate) {
  const languages = languagesOf(form.survey);
  const name = nameOfLanguage(tag);
  const others = languages.filter((other) => other !== tag);
  const isFirst = tag === languages[0];
  const { done, total } = countTranslated(form.survey, tag);
  const remove = async () => {
    const text = `Its wordings are deleted. Undo brings them back.`;
    if ((done || isFirst) && !(await confirm({ title: `Remove ${name}?`, text, accept: 'Remove', danger: true })))
      return;
    form.restructure(settingLanguages(form.survey, others), 'Add a language');
  };
  const state = isFirst
    ? badge('info', 'Default')
    : h('span', { class: 'hint' }, `${whole(done)} of ${whole(total)} texts translated`);
  return h(
    'li',
    {},
    h('span', { class: 'grow row' }, h('b', {}, name), state),
    !isFirst && form.button('Translate', () => onTranslate(tag), { key: `translate ${tag}` }),
    others.length > 0 && form.iconButton('trash', `Remove ${name}`, remove),
  );
}

/**
 * @param {Form} form
 * @param {Survey['interface']} phrases As the page has them.
 * @param {(tag: string) => void} onTranslate
 */
export function languagesForm(form, phrases, onTranslate) {
  const languages = languagesOf(form.survey);
  const add = async () => {
    const tag = await askForLanguage(languages);
    if (tag) form.restructure(settingLanguages(form.survey, [...languages, tag]), `translate ${tag}`);
  };
  const list = h(
    'ul',
    { class: 'edit-list edit-members' },
    ...languages.map((tag) => languageRow(form, tag, onTranslate)),
  );
  const phraseFields = Object.entries(phrases).map(([name, fallback]) =>
    form.words(sentence(name.replaceAll('_', ' ')), ['interface', name], { fallback }),
  );
  const builtIn =
    'These come in English, Spanish, French, German, Portuguese and Arabic. Keep any {marks} as they are.';
  return [
    formHead(
      'Languages',
      'Respondents get the language of their browser, and can choose another. A text with no translation shows in the default language.',
    ),
    form.group(['languages'], list, row(form.button('Add a language', add, { icon: 'plus' }))),
    form.fold('Buttons and messages', h('p', { class: 'hint' }, builtIn), ...phraseFields),
  ];
}
