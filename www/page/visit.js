// Who has come to the survey and where their answers go, from the element's attributes and the page's address.

/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord } from '../package/interview.js' */
/** @import { Opening } from './loading.js' */
import { routeFor } from '../delivery/endpoints.js';
import { openOutbox } from '../delivery/outbox.js';
import { Bookmark } from './bookmark.js';
import { fetchVersion } from './loading.js';
import { endingOf } from './screens.js';
import { isFramed, parentOrigin } from './standalone.js';
import { chooseLanguage } from './words.js';

/**
 * Panels and frameworks write `preview=false`, and taking that for a preview would drop real answers.
 * @param {string | null} flag
 */
const isOn = (flag) => flag !== null && !/^(0|false|no|off)$/i.test(flag);

export class Visit {
  #element;
  #survey;

  /**
   * @param {HTMLElement} element
   * @param {Study | Opening} newest
   * @param {string} base The address of survey.json.
   */
  constructor(element, newest, base) {
    const query = new URLSearchParams(location.search);
    const given = new URLSearchParams(element.getAttribute('parameters') ?? '');
    const override = isFramed(element) && query.get('endpoint') === 'none' ? 'none' : element.getAttribute('endpoint');
    this.#element = element;
    this.#survey = newest.survey;
    this.parameters = Object.fromEntries([...query, ...given]);
    this.preview = isOn(element.getAttribute('preview')) || isOn(query.get('preview'));
    this.hosted = override === 'none';
    this.bookmark = element.getAttribute('resume') === 'off' ? undefined : this.#bookmark(newest.id, base, query);
    this.outbox = openOutbox({
      studyId: newest.id,
      route: routeFor(newest.survey.endpoint, base, override),
      address: base,
      override,
      inherits: (source, version) =>
        source === (override ? `${base} ${override}` : base) &&
        (version === newest.version || fetchVersion(version, base).then(Boolean, () => false)),
    });
  }

  /** The interview to go on with, or the one whose ending is to be shown again. */
  savedRecord() {
    // A panel pays on the redirect, and with no endpoint the respondent holds the only copy.
    /** @param {InterviewRecord} record */
    const isUnsettled = (record) => this.outbox.route.kind === 'none' || !!this.#survey[endingOf(record)]?.redirect;
    return this.bookmark?.read(isUnsettled);
  }

  /** @param {string[]} offered */
  language(offered) {
    const element = this.#element;
    const ofPage = element.hasAttribute('standalone') ? null : element.closest('[lang]')?.getAttribute('lang');
    return chooseLanguage(offered, [this.bookmark?.language, this.parameters.lang, ofPage, ...navigator.languages]);
  }

  /**
   * @param {string | undefined} studyId
   * @param {string} base
   * @param {URLSearchParams} query
   */
  #bookmark(studyId, base, query) {
    const element = this.#element;
    const { parameters, preview } = this;
    const { url_parameters, participant_id } = this.#survey;
    const framed = isFramed(element);
    const name = framed
      ? [parentOrigin(), query.get('id')]
      : element.id || [...document.querySelectorAll(element.localName)].indexOf(element);
    const link = url_parameters.flatMap((key) => (parameters[key] ? [key, parameters[key]] : []));
    const participant =
      participant_id && !preview
        ? { name: participant_id, inLink: parameters[participant_id], scope: [studyId, base] }
        : undefined;
    return new Bookmark({ identity: [base, name, preview, link], studyId, participant, framed });
  }
}
