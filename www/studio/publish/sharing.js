// A survey's link, its QR code, and the snippets that put it inside other pages.

/** @import { Sharing } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
import { button, outsideLink, segmented } from '../ui/controls.js';
import { copyable } from '../ui/copyable.js';
import { fill, h, saveFile } from '../ui/dom.js';
import { row } from '../ui/layout.js';

const SNIPPETS = {
  iframe: { label: 'Frame', advice: 'Paste this into any web page.' },
  script: { label: 'Script tag', advice: 'Paste this into a page of your own site. The survey takes its styles.' },
  qualtrics: {
    label: 'Qualtrics',
    advice:
      'At the top of Survey Flow, add the embedded data that the snippet’s first lines name. Then put a Text / Graphic ' +
      'question on a page of its own, and paste the snippet in place of its JavaScript.',
  },
};

/** @typedef {keyof typeof SNIPPETS} SnippetName */

/** @param {Sharing} sharing */
function snippets(sharing) {
  const shown = h('div', { class: 'stack snippet' });
  /** @param {SnippetName} name */
  function show(name) {
    fill(shown, h('p', { class: 'muted' }, SNIPPETS[name].advice), copyable('the snippet', sharing[name]));
  }
  show('iframe');
  const options = Object.entries(SNIPPETS).map(
    ([name, { label }]) => /** @type {[SnippetName, string]} */ ([name, label]),
  );
  const head = h(
    'div',
    { class: 'row spread' },
    h('h3', {}, 'Inside another page'),
    segmented('Snippet', options, 'iframe', show),
  );
  return h('div', { class: 'stack snippet' }, head, shown);
}

/** @param {Study} study */
function participantHint({ survey }) {
  const name = survey.document?.participant_id;
  const isInLink = [survey.document?.url_parameters].flat().includes(name);
  const example = h('code', {}, `?${name}=123`);
  const hint = h('p', { class: 'hint' }, 'To record who answered, end each person’s link with their id: ', example);
  return Boolean(name) && isInLink && hint;
}

/**
 * @param {Study} study
 * @param {string} url The site's address.
 */
export async function sharingPanel(study, url) {
  const sharing = (await study.call('share', { url })).reply;
  const src = `data:image/svg+xml,${encodeURIComponent(sharing.qr_svg)}`;
  const preview = new URL(sharing.link);
  preview.searchParams.set('preview', '');
  const links = h(
    'div',
    { class: 'stack snippet grow' },
    h('h3', {}, 'The link for respondents'),
    copyable('the link', sharing.link),
    row(
      outsideLink('Try it', preview.href),
      outsideLink('Open the kiosk', sharing.kiosk_link),
      button('Save the QR code', () => saveFile('qr-code.svg', sharing.qr_svg), { icon: 'download' }),
    ),
    h('p', { class: 'hint' }, 'Try it opens a preview, which counts in no result.'),
    participantHint(study),
  );
  const code = h('img', { class: 'qr-code', src, alt: 'A QR code of the link' });
  return h('div', { class: 'stack' }, h('div', { class: 'share-link' }, links, code), snippets(sharing));
}
