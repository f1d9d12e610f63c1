// Bank questions that the pilot did not ask. The researcher must say how they are to be asked.

/** @import { Study } from '../study/study.js' */
import { entriesOf, idsOf, listOf, setting, tableOf } from '../edit/document.js';
import { forgetting } from '../edit/references.js';
import { moving } from '../edit/types.js';
import { button } from '../ui/controls.js';
import { counted } from '../ui/format.js';
import { emptyState } from '../ui/layout.js';

const MOST_NAMED = 5;

/**
 * Says which they are and offers the ways on, or gives nothing if there are none.
 * @param {Study} study
 * @param {() => unknown} onDecided
 */
export async function newQuestionsState(study, onDecided) {
  const { columns } = (await study.call('columns')).reply;
  const survey = tableOf(study.survey.document);
  const piloted = new Set(columns.map(({ question }) => question));
  const bank = entriesOf(survey).filter(({ block }) => block === 'question');
  const added = bank.filter(({ entry }) => idsOf(entry).some((id) => !piloted.has(id)));
  // With learning on, a few such questions are no obstacle, so the failure had another cause.
  const isTolerated = study.overview.learns && 2 * added.length <= bank.length;
  if (!added.length || added.length === bank.length || isTolerated) return undefined;

  const learn = async () => {
    await study.edit([setting(['adaptive', 'learn'], true)]);
    await study.refresh();
    onDecided();
  };
  const askEveryone = async () => {
    const end = ['after', listOf(survey.after).length];
    // From the last, so that each path is still true when its turn comes.
    const moves = added.toReversed().flatMap(({ path }) => moving(survey, path, end));
    await study.edit([
      ...forgetting(
        survey,
        added.flatMap(({ entry }) => idsOf(entry)),
      ),
      ...moves,
    ]);
    await study.refresh();
    onDecided();
  };

  const { learns } = study.overview;
  const names =
    added
      .slice(0, MOST_NAMED)
      .map(({ entry }) => entry.id)
      .join(', ') + (added.length > MOST_NAMED ? '…' : '');
  const ways = learns
    ? 'That is too many for the pilot to stand for the bank. They can follow the bank, and be asked of everyone.'
    : 'The model can learn them from your first respondents. Or they can follow the bank, and be asked of everyone.';
  return emptyState(
    { icon: 'list', title: `Your pilot lacks ${counted(added.length, 'question')}: ${names}`, text: ways },
    !learns && button('Learn them in the field', learn, { kind: 'primary' }),
    button('Ask them of everyone', askEveryone),
  );
}
