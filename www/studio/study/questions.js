// What a researcher must decide before a change is saved.

/** @import { Split } from '../protocol.js' */
import { confirm, dialog } from '../ui/dialog.js';
import { h } from '../ui/dom.js';

const MAX_LISTED = 8;

/** @param {Split[]} splits */
export function acceptsSplits(splits) {
  const items = splits.slice(0, MAX_LISTED).map((split) => h('li', {}, h('b', {}, split.question), `: ${split.cause}`));
  return dialog(
    { title: 'This change splits results', accept: 'Change it anyway' },
    h('p', {}, 'Answers from before the change will be reported apart from those after it.'),
    h('ul', {}, ...items, splits.length > MAX_LISTED && h('li', {}, `${splits.length - MAX_LISTED} more`)),
  );
}

export const keepsOwnVersion = () =>
  confirm({
    title: 'The survey was changed elsewhere',
    text:
      'Another tab or program saved it while you were editing.\n\n' +
      'Keep your version, and Undo can bring back the other. Or cancel your latest change, and see theirs.',
    accept: 'Keep my version',
  });
