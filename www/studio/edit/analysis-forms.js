// Quotas, scales, and the settings of the whole survey.

/** @import { Path } from '../protocol.js' */
/** @import { Child } from '../ui/dom.js' */
/** @import { Form } from './form.js' */
import { select } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { emptyState, row } from '../ui/layout.js';
import { conditionField, newTest, subjectsOf } from './condition-fields.js';
import { answerable, appending, entriesOf, freshName, listOf, setting, takenIds, unlessEmpty } from './document.js';
import { abreast, formHead, section } from './form.js';
import { typeOf } from './types.js';

const NEW_QUOTA_LIMIT = 100;

/**
 * One of a list of tables, with a button that removes it.
 * @param {Form} form
 * @param {Path} path
 * @param {string} title
 * @param {Child[]} children
 */
function removable(form, path, title, ...children) {
  const remove = () => form.restructure([setting(path, undefined)], `add ${path[0]}`);
  const head = h(
    'div',
    { class: 'row spread' },
    h('h3', {}, title),
    form.iconButton('trash', `Remove ${title.toLowerCase()}`, remove),
  );
  return h('section', { class: 'edit-section stack' }, head, form.group(path), ...children);
}

/** @param {Form} form */
export function quotasForm(form) {
  const { survey } = form;
  const lead =
    'Once enough people of a kind have finished, the next are thanked and turned away. A collector does the counting.';
  const subjects = subjectsOf(survey, answerable(entriesOf(survey).filter(({ block }) => block === 'before')));
  const quotas = listOf(survey.quota);
  const add = () => {
    const id = freshName(
      'quota',
      quotas.map((quota) => quota.id),
    );
    const quota = { id, limit: NEW_QUOTA_LIMIT, when: newTest(subjects[0]) };
    form.restructure([appending(survey, ['quota'], quota)], ['quota', quotas.length, 'id']);
  };
  const addButton = subjects.length > 0 && form.button('Add a quota', add, { icon: 'plus', key: 'add quota' });
  if (!quotas.length) {
    const text = addButton ? lead : `${lead}\n\nFirst add an opening question to count by, such as age.`;
    return [emptyState({ icon: 'people', title: 'No quotas', text }, addButton)];
  }
  const fields = quotas.map((_, at) =>
    removable(
      form,
      ['quota', at],
      `Quota ${at + 1}`,
      abreast(
        form.name('Name', ['quota', at, 'id'], { required: true }),
        form.number('Finished interviews', ['quota', at, 'limit']),
      ),
      conditionField(form, ['quota', at, 'when'], subjects, {
        label: 'Counts those for whom',
        add: 'Add a test',
        isRequired: true,
      }),
    ),
  );
  return [formHead('Quotas', lead), ...fields, row(addButton)];
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {{ id: string, text: string }[]} ratings
 */
function scaleMembers(form, path, ratings) {
  const scale = form.draft.get(path);
  const members = ratings.filter(({ id }) => [...listOf(scale.questions), ...listOf(scale.reversed)].includes(id));
  /** @type {(id: string, list?: 'questions' | 'reversed', focus?: string) => void} */
  const put = (id, list, focus) => {
    const edits = ['questions', 'reversed'].map((key) => {
      const others = listOf(scale[key]).filter((other) => other !== id);
      return setting([...path, key], unlessEmpty(key === list ? [...others, id] : others));
    });
    form.restructure(edits, focus);
  };
  const rows = members.map(({ id, text }) => {
    const isReversed = listOf(scale.reversed).includes(id);
    const reversed = form.tick('Reversed', `${path} ${id}`, isReversed, (isOn) =>
      put(id, isOn ? 'reversed' : 'questions'),
    );
    reversed.querySelector('input')?.setAttribute('aria-label', `Reversed: ${id}`);
    const remove = form.iconButton('close', `Take out ${id}`, () => put(id, undefined, `${path} add`));
    return h('li', {}, h('span', { class: 'grow', dir: 'auto' }, text), reversed, remove);
  });
  /** @type {[string, string][]} */
  const others = ratings.filter((rating) => !members.includes(rating)).map(({ id, text }) => [id, text]);
  const adder = select([['', 'Choose a question…'], ...others], '');
  adder.ariaLabel = 'Question to add';
  adder.dataset.key = `${path} add`;
  const add = form.button('Add', () => adder.value && put(adder.value, 'questions', `${path} add`), {
    key: `${path} go`,
  });
  const list = h('ul', { class: 'edit-list edit-members' }, ...rows, h('li', {}, adder, add));
  return form.group(
    [
      [...path, 'questions'],
      [...path, 'reversed'],
    ],
    list,
  );
}

/** @param {Form} form */
export function scalesForm(form) {
  const { survey } = form;
  const lead = 'A scale adds up several ratings into one score, which the results and exports report for everyone.';
  const isRating = (/** @type {{ entry: any }} */ { entry }) =>
    ['scale', 'grid', 'number', 'slider'].includes(typeOf(survey, entry));
  const ratings = answerable(entriesOf(survey).filter(({ block }) => block === 'question')).filter(isRating);
  const scales = listOf(survey.scale);
  const add = () => {
    const scale = { id: freshName('scale', takenIds(survey)), questions: [ratings[0].id], average: true };
    form.restructure([appending(survey, ['scale'], scale)], ['scale', scales.length, 'id']);
  };
  const addButton = ratings.length > 0 && form.button('Add a scale', add, { icon: 'plus', key: 'add scale' });
  if (!scales.length) {
    const text = addButton ? lead : `${lead}\n\nFirst add some ratings to the question bank.`;
    return [emptyState({ icon: 'scale', title: 'No scales', text }, addButton)];
  }
  const fields = scales.map((_, at) =>
    removable(
      form,
      ['scale', at],
      `Scale ${at + 1}`,
      abreast(
        form.name('Name', ['scale', at, 'id'], { required: true }),
        form.number('Stop at a standard error of', ['scale', at, 'stop_at_se'], { placeholder: 'Never stop early' }),
      ),
      scaleMembers(form, ['scale', at], ratings),
      form.flag('Report the mean, and not the sum', ['scale', at, 'average']),
    ),
  );
  return [formHead('Scales', lead), ...fields, row(addButton)];
}

/** @param {Form} form */
function topicFields(form) {
  const topics = new Set(entriesOf(form.survey).flatMap(({ entry }) => entry.topic ?? []));
  const fields = [...topics].map((topic) =>
    form.group(
      ['topics', topic],
      abreast(
        form.number(`${topic}: at least`, ['topics', topic, 'min'], { placeholder: '0' }),
        form.number(`${topic}: at most`, ['topics', topic, 'max'], { placeholder: 'Any' }),
      ),
    ),
  );
  return fields.length > 0 && form.fold('Adaptive questions on each topic', ...fields);
}

/**
 * @param {Form} form
 * @param {string[]} names The opening questions and URL parameters.
 */
function covariateFields(form, names) {
  const covariates = listOf(form.survey.covariate);
  /** @type {[string, string][]} */
  const uses = [
    ['', 'Not used'],
    ['subgroup', 'Each value is a subgroup'],
    ['regression', 'As a number'],
    ['answer', 'As one more answer'],
  ];
  const fields = [...new Set([...names, ...covariates.map(({ id }) => id)])].map((id) => {
    const at = covariates.findIndex((covariate) => covariate.id === id);
    /** @param {string} use */
    const edits = (use) => {
      if (at < 0) return [appending(form.survey, ['covariate'], { id, use })];
      return [use ? setting(['covariate', at, 'use'], use) : setting(['covariate', at], undefined)];
    };
    const chosen = at < 0 ? '' : (covariates[at].use ?? 'subgroup');
    return form.group(['covariate', at], form.choice(id, ['use of', id], uses, { chosen, edits }));
  });
  const hint = h('p', { class: 'hint' }, 'What is known before the bank can sharpen the model’s first guess.');
  return fields.length > 0 && form.fold('What the model knows beforehand', hint, ...fields);
}

/** @param {Form} form */
export function settingsForm(form) {
  const { survey } = form;
  const entries = entriesOf(survey);
  const idsIn = (/** @type {string} */ name) =>
    answerable(entries.filter(({ block }) => block === name)).map(({ id }) => id);
  const parameters = listOf(survey.url_parameters);
  /** @type {[string, string][]} */
  const identifiers = [...parameters, ...idsIn('before'), ...idsIn('after')].map((name) => [name, name]);
  return [
    formHead('Settings', ''),
    form.words('Title', ['title'], { placeholder: 'Survey' }),
    section(
      'Answering',
      h(
        'div',
        {},
        form.flag('Let respondents go back', ['back'], { usual: true }),
        form.flag('Move on as soon as an answer is tapped', ['auto_advance']),
      ),
      form.number('Bank questions on a screen', ['adaptive', 'page_size'], { placeholder: '1' }),
    ),
    section(
      'Panels and links',
      form.lines('URL parameters to store', ['url_parameters'], {
        placeholder: 'PROLIFIC_PID',
        hint: 'One on each line. No others are stored.',
        redraws: true,
      }),
      form.choice('What identifies a participant', ['participant_id'], [['', 'Nothing'], ...identifiers], {
        hint: 'For finding repeats, and for joining other tables.',
      }),
    ),
    topicFields(form),
    covariateFields(form, [...idsIn('before'), ...parameters]),
    form.fold(
      'Kiosks',
      form.number('Start afresh after this many idle seconds', ['kiosk', 'idle_seconds'], { placeholder: '120' }),
      form.number('Show the last screen for this many seconds', ['kiosk', 'closing_seconds'], { placeholder: '10' }),
    ),
  ];
}
