// Where records go: choosing a service, setting it up, and proving that it works.

/** @import { Edit } from '../protocol.js' */
/** @import { Endpoint } from '../../package/formats.js' */
/** @import { Service } from './services.js' */
/** @import { Study } from '../study/study.js' */
import { postRecord, routeFor } from '../../delivery/endpoints.js';
import { field, showFault } from '../ui/controls.js';
import { copyable } from '../ui/copyable.js';
import { fill, h, newId } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { notice, row } from '../ui/layout.js';
import { SERVICES } from './services.js';

/**
 * `[endpoint]` as survey.toml has it.
 * @param {Study} study
 */
const writtenEndpoint = (study) => /** @type {Partial<Endpoint>} */ (study.survey.document?.endpoint ?? {});

/**
 * Whether records go to the collector that served the page, which a static site does not have.
 * @param {Study} study
 */
export function needsOwnCollector(study) {
  const { kind = 'collector', url } = writtenEndpoint(study);
  return kind === 'collector' && !url;
}

/**
 * @param {Study} study
 * @returns {Service | undefined}
 */
function presentService(study) {
  if (needsOwnCollector(study) && !study.overview.has_collector) return undefined;
  return SERVICES.find(({ kind }) => kind === (writtenEndpoint(study).kind ?? 'collector'));
}

/**
 * The edits that change `[endpoint]` key by key, which keeps its comments.
 * @param {Partial<Endpoint>} before
 * @param {Partial<Endpoint>} after
 * @returns {Edit[]}
 */
function editsBetween(before, after) {
  return /** @type {const} */ (['kind', 'url', 'experiment', 'headers']).flatMap((key) => {
    const path = ['endpoint', key];
    const value = after[key];
    const old = before[key] ?? (key === 'kind' ? 'collector' : undefined);
    if (JSON.stringify(value) === JSON.stringify(old)) return [];
    return /** @type {Edit} */ (value ? { action: 'set', path, value } : { action: 'remove', path });
  });
}

/**
 * Sends a preview, as a respondent's page would.
 * @param {Study} study
 * @param {Service} service
 */
async function sendTest(study, service) {
  await study.refresh();
  if (needsOwnCollector(study) && study.overview.version !== study.overview.live_version)
    return notice('info', 'Publish the survey as it stands, and then send the test record.');
  const { endpoint, test_record: record } = (await study.call('endpoint')).reply;
  const { state, reason } = await postRecord(routeFor(endpoint, location.href), record);
  if (state === 'sent') {
    const where = `${service.where} Its id starts with ${record.id.slice(0, 8)}, and it counts in no result.`;
    return notice('good', h('p', {}, h('b', {}, 'The test record arrived. '), where));
  }
  const cause =
    reason === 'No connection'
      ? 'Nothing answered. Check the address, and that the service takes requests from any site.'
      : reason;
  return notice('bad', h('p', {}, h('b', {}, 'The test record did not arrive. '), cause));
}

/**
 * @param {Study} study
 * @param {Service} service
 */
function stepList(study, { steps, script }) {
  const items = steps.map((step) => h('li', {}, step));
  if (script) {
    const place = items[script.afterStep].appendChild(h('div'));
    study.call('endpoint').then(
      ({ reply }) => fill(place, copyable('the script', reply.scripts[script.name])),
      (error) => fill(place, notice('warn', messageOf(error))),
    );
  }
  return items.length > 0 && h('ol', { class: 'set-up' }, ...items);
}

/**
 * @param {Study} study
 * @param {Service} service
 * @param {Partial<Endpoint>} written This service's settings so far.
 */
function setUpForm(study, service, written) {
  const known = { ...written, apikey: written.headers?.apikey };
  const mayBeOwn = service.kind === 'collector' && study.overview.has_collector;
  const controls = service.inputs.map(({ key, placeholder }) =>
    h('input', { name: key, value: known[key], placeholder, required: !mayBeOwn, spellcheck: 'false' }),
  );
  const fields = service.inputs.map(({ label, hint }, place) =>
    field(label, controls[place], mayBeOwn ? 'Leave it empty to use the one that serves this page.' : hint),
  );
  const result = h('div', { role: 'status' });
  const submit = h('button', { class: 'button' }, icon('send'), 'Save and send a test record');

  /** Gives whether the settings are sound. */
  async function save() {
    const values = Object.fromEntries(controls.map((control) => [control.name, control.value.trim() || undefined]));
    const { url, experiment, apikey } = values;
    const headers = apikey ? { ...written.headers, apikey } : written.headers;
    const edits = editsBetween(writtenEndpoint(study), { kind: service.kind, url, experiment, headers });
    if (edits.length && !(await study.edit(edits))) return false;
    const { fault } = study.survey;
    const isOwnFault = fault?.path[0] === 'endpoint';
    const culprit = fault?.path.includes('headers') ? controls.at(-1) : controls[0];
    for (const control of controls) showFault(control, isOwnFault && control === culprit ? fault.message : '');
    return !isOwnFault;
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = 'true';
    fill(result, notice('neutral', 'Sending…'));
    try {
      fill(result, (await save()) && (await sendTest(study, service)));
    } catch (error) {
      fill(result, notice('bad', messageOf(error)));
    }
    submit.ariaDisabled = null;
  }

  // What was typed is kept, even if it is never tested.
  function onchange() {
    fill(result);
    if (controls.every((control) => control.validity.valid)) save();
  }

  const after = service.collect && h('p', { class: 'muted' }, service.collect);
  const test = controls.length > 0 && row(submit);
  const node = h(
    'form',
    { class: 'stack', onsubmit, onchange },
    stepList(study, service),
    ...fields,
    test,
    result,
    after,
  );
  return { node, saveIfComplete: onchange };
}

/** @param {Study} study */
export function endpointChooser(study) {
  const group = newId();
  let chosen = presentService(study);
  /** @type {Map<Service | undefined, Partial<Endpoint>>} So that looking at another service loses no settings. */
  const settings = new Map();
  const setUp = h('div', {}, chosen && setUpForm(study, chosen, writtenEndpoint(study)).node);

  /** @param {Service} service */
  function choose(service) {
    chosen = service;
    settings.set(presentService(study), writtenEndpoint(study));
    const form = setUpForm(study, service, settings.get(service) ?? {});
    fill(setUp, form.node);
    form.saveIfComplete();
  }

  /** Throws if the screen shows one service while survey.toml names another. */
  async function requireSettled() {
    await study.settled();
    if (chosen !== presentService(study)) throw new Error('First finish setting up where answers go.');
  }

  const choices = SERVICES.map((service) =>
    h(
      'label',
      { class: 'check choice' },
      h('input', { type: 'radio', name: group, checked: service === chosen, onchange: () => choose(service) }),
      h('span', {}, h('b', {}, service.label), h('span', { class: 'hint' }, service.hint)),
    ),
  );
  const list = h('div', { class: 'tiles services', role: 'radiogroup', 'aria-label': 'Where answers go' }, ...choices);
  return { nodes: [list, setUp], requireSettled };
}
