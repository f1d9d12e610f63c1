// The screens that hold prose, and the crowd block.

/** @import { ScreenName } from '../../page/preview.js' */
/** @import { Form } from './form.js' */
import { h } from '../ui/dom.js';
import { emptyState, row } from '../ui/layout.js';
import { answerFields } from './answer-fields.js';
import { appending, freshName, listOf, setting, takenIds } from './document.js';
import { abreast, formHead, section } from './form.js';

/**
 * A screen with `start` is shown only if the survey has it, and begins with those words.
 * @type {Record<ScreenName, { label: string, lead: string, start?: string }>}
 */
export const SCREENS = {
  welcome: {
    label: 'Welcome',
    lead: 'The first screen. Say who is asking, and how long it takes.',
    start: 'Thank you for taking part. This takes a few minutes.',
  },
  consent: {
    label: 'Consent',
    lead: 'Nothing is stored or sent until the respondent agrees.',
    start: 'We store your answers for research. Taking part is voluntary, and you may stop at any time.',
  },
  closing: { label: 'Thank you', lead: 'Shown to those who finish.' },
  screened_out: { label: 'Screened out', lead: 'Shown to those whose answer ends the interview.' },
  over_quota: { label: 'Quota full', lead: 'Shown to those whose quota is full.' },
  declined: { label: 'No consent', lead: 'Shown to those who do not agree to take part.' },
};

const NEW_CROWD = {
  text: 'How much does this matter to you?',
  labels: ['Not at all', 'A little', 'Somewhat', 'A lot'],
  ratings: 4,
};

/**
 * @param {Form} form
 * @param {ScreenName} name
 */
export function screenForm(form, name) {
  const { label, lead, start } = SCREENS[name];
  if (start && !form.survey[name]) {
    const add = () => form.restructure([setting([name], { text: start })], [name, 'text']);
    const words = { title: `No ${label.toLowerCase()} screen`, text: lead };
    return [emptyState({ icon: 'file', ...words }, form.button('Add this screen', add, { icon: 'plus' }))];
  }
  const remove =
    start &&
    form.iconButton('trash', 'Remove this screen', () =>
      form.restructure([setting([name], undefined)], 'Add this screen'),
    );
  const usual = start ? undefined : 'The usual words';
  return [
    formHead(label, lead, remove),
    form.group([name]),
    form.words('Heading', [name, 'title'], { placeholder: usual }),
    form.words('Text', [name, 'text'], {
      multiline: true,
      required: Boolean(start),
      placeholder: usual,
      hint: 'A blank line starts a paragraph. Web addresses become links.',
    }),
    !start &&
      form.name('Then go to', [name, 'redirect'], {
        placeholder: 'https://',
        hint: 'Such as a panel’s completion link. {interview_id} or a URL parameter in braces is filled in.',
      }),
    name === 'closing' && form.flag('Show what we think they would have said', [name, 'show_predictions']),
  ];
}

/** @param {Form} form */
const newOpenQuestion = (form) => ({
  id: freshName('idea', takenIds(form.survey)),
  text: 'Which issue matters most to you?',
});

/** @param {Form} form */
function openQuestionFields(form) {
  const open = ['crowd', 'open'];
  const questions = listOf(form.draft.get(open)).map((_, place) => {
    const remove = () => form.restructure([setting([...open, place], undefined)], 'Add an open question');
    return h(
      'div',
      { class: 'edit-test stack' },
      form.group([...open, place]),
      form.words('Open question', [...open, place, 'text'], { multiline: true, required: true }),
      abreast(
        form.words('Hint', [...open, place, 'hint']),
        form.name('Id', [...open, place, 'id'], { required: true, whenDone: true }),
      ),
      row(form.button('Remove', remove, { icon: 'trash', key: `remove ${place}` })),
    );
  });
  const add = () =>
    form.restructure([appending(form.survey, open, newOpenQuestion(form))], [...open, questions.length, 'text']);
  return [...questions, row(form.button('Add an open question', add, { icon: 'plus' }))];
}

/** @param {Form} form */
export function crowdForm(form) {
  const lead = 'Respondents suggest items in their own words, and rate those that others suggested.';
  if (!form.survey.crowd) {
    const edits = [setting(['crowd'], NEW_CROWD), appending(form.survey, ['crowd', 'open'], newOpenQuestion(form))];
    const add = form.button('Add a crowd block', () => form.restructure(edits, 'crowd,open,0,text'), { icon: 'plus' });
    return [emptyState({ icon: 'people', title: 'Let respondents write questions', text: lead }, add)];
  }
  const remove = () => form.restructure([setting(['crowd'], undefined)], 'Add a crowd block');
  return [
    formHead('Crowd block', lead, form.iconButton('trash', 'Remove the crowd block', remove)),
    form.group(['crowd']),
    section('They suggest', ...openQuestionFields(form)),
    section(
      'They rate',
      form.words('Question about each item', ['crowd', 'text'], { multiline: true, required: true }),
      ...answerFields(form, ['crowd']),
      abreast(
        form.number('Items for each respondent', ['crowd', 'ratings'], { placeholder: '4' }),
        form.number('Best items to find', ['crowd', 'top'], { placeholder: '10' }),
      ),
    ),
    section(
      'Items',
      form.lines('Items to start with', ['crowd', 'seeds'], { hint: 'One on each line.' }),
      form.lines('Items that everyone rates', ['crowd', 'fixed']),
      form.choice(
        'An item is',
        ['crowd', 'mode'],
        [
          ['', 'A short topic'],
          ['claim', 'A claim that can be checked'],
        ],
        { chosen: form.survey.crowd.mode === 'claim' ? 'claim' : '' },
      ),
      form.choice(
        'New items reach others',
        ['crowd', 'admit'],
        [
          ['', 'Once you approve them'],
          ['auto', 'At once, if they pass the filters'],
        ],
        { chosen: form.survey.crowd.admit === 'auto' ? 'auto' : '' },
      ),
    ),
  ];
}
