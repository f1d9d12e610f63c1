// Where records go: choosing a service, setting it up, and proving that it works.

/** @import { Edit } from '../protocol.js' */
/** @import { Endpoint } from '../../package/formats.js' */
/** @import { Input, Service } from './services.js' */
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
export function presentService(study) {
  if (needsOwnCollector(study) && !study.overview.has_collector) return undefined;
  return SERVICES.find(({ kind }) => kind === (writtenEndpoint(study).kind ?? 'collector'));
}

/**
 * The edits that change `[endpoint]` key by key, which keeps its comments.
 * @param {Partial<Endpoint>} before
 * @param {Service} service
 * @param {{ [key in Input['key']]?: string }} values
 * @returns {Edit[]}
 */
function editsFor(before, service, { url, experiment, apikey }) {
  // One service's headers must not be sent to another.
  const keptHeaders = (before.kind ?? 'collector') === service.kind ? before.headers : undefined;
  const after = { kind: service.kind, url, experiment, headers: apikey ? { ...keptHeaders, apikey } : keptHeaders };
  return Object.entries(after).flatMap(([key, value]) => {
    const path = ['endpoint', key];
    if (value) return /** @type {Edit} */ ({ action: 'set', path, value });
    return key in before ? { action: 'remove', path } : [];
  });
}

/**
 * Sends a preview, as a respondent's page would.
 * @param {Study} study
 * @param {Service} service
 */
async function sendTest(study, service) {
  if (needsOwnCollector(study) && study.overview.version !== study.overview.live_version)
    return notice('info', 'Saved. Publish the survey, and then you can send a test record.');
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
 */
function setUpForm(study, service) {
  const written = presentService(study) === service ? writtenEndpoint(study) : {};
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
    const saved = await study.edit(editsFor(writtenEndpoint(study), service, values));
    const fault = saved?.survey.fault;
    const isOwnFault = fault?.path[0] === 'endpoint';
    const culprit = fault?.path.includes('headers') ? controls.at(-1) : controls[0];
    for (const control of controls) showFault(control, isOwnFault && control === culprit ? fault.message : '');
    return Boolean(saved) && !isOwnFault;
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
  const present = presentService(study);
  const setUp = h('div', {}, present && setUpForm(study, present).node);
  const choices = SERVICES.map((service) => {
    function onchange() {
      const form = setUpForm(study, service);
      fill(setUp, form.node);
      form.saveIfComplete();
    }
    return h(
      'label',
      { class: 'check choice' },
      h('input', { type: 'radio', name: group, checked: service === present, onchange }),
      h('span', {}, h('b', {}, service.label), h('span', { class: 'hint' }, service.hint)),
    );
  });
  return [
    h('div', { class: 'tiles services', role: 'radiogroup', 'aria-label': 'Where answers go' }, ...choices),
    setUp,
  ];
}
