// The editor's changes to a question's answers, against what each label meant before them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rearranging, recoding } from '../../../www/studio/edit/answers.js';
import { applyEdit, choicesOf, inherited } from '../../../www/studio/edit/document.js';

const LABELS = ['a', 'b', 'c', 'd', 'e'];

function surveyOf({ isShared, ordered }) {
  const answers = { labels: [...LABELS], ordered, nets: { top: [4, 5] } };
  const own = isShared ? { options: 'set' } : answers;
  return {
    options: isShared ? { set: answers } : {},
    before: [{ id: 'q', ...own, other: [2], screen_out_if: { is: [1, 3] } }],
    question: [
      {
        id: 'next',
        show_if: {
          any: [
            { question: 'q', is_not: [2, 5] },
            { question: 'else', is: [2] },
          ],
        },
      },
    ],
  };
}

test('conditions, nets and the pilot’s values stay with their labels through any run of edits', () => {
  let state = 1;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  for (let run = 0; run < 300; run++) {
    const survey = surveyOf({ isShared: run % 2, ordered: run % 4 < 2 });
    const [entry] = survey.before;
    for (let step = 0; step < 6; step++) {
      const places = choicesOf(survey, entry).map((_, place) => place);
      const at = below(places.length);
      const arrange = (order) => rearranging(survey, ['before', 0], order, true);
      const edits = [
        () => arrange(places.toReversed()),
        () => arrange(places.toSpliced(at, 1).toSpliced(below(places.length), 0, at)),
        () => arrange(places.length > 2 ? places.toSpliced(at, 1) : places),
        () => arrange([...places, { label: `added ${step}` }]),
        () => recoding(survey, ['before', 0], { place: at, code: 100 * (step + 1) }, true),
      ][below(5)]();
      for (const edit of edits) applyEdit(survey, edit);
    }

    const choices = choicesOf(survey, entry);
    const named = (codes = []) => codes.map((code) => choices.find((choice) => choice.code === code).label).sort();
    const left = (...labels) => labels.filter((label) => choices.some((choice) => choice.label === label));
    const [own, other] = survey.question[0].show_if.any;
    assert.deepEqual(named(entry.other), left('b'));
    assert.deepEqual(named(entry.screen_out_if.is), left('a', 'c'));
    assert.deepEqual(named(inherited(survey, entry, 'nets').top), left('d', 'e'));
    assert.deepEqual(named(own.is_not), left('b', 'e'));
    assert.deepEqual(other.is, [2]);

    const held = inherited(survey, entry, 'pilot_codes') ?? choices.map(({ code }) => code);
    const missing = inherited(survey, entry, 'missing') ?? [];
    const read = LABELS.map((_, place) =>
      missing.includes(place + 1) ? undefined : choices[held.indexOf(place + 1)].label,
    );
    assert.deepEqual(
      read,
      LABELS.map((label) => left(label)[0]),
    );
  }
});
