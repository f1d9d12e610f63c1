// An askfew survey inside Qualtrics.
//
// 1. At the top of Survey Flow, add an Embedded Data element with these fields, and leave their values unset:
//      __js_askfew_id
//      __js_askfew_status
//      {% for part in range(1, parts + 1) %}__js_askfew_{{ part }}{% if not loop.last %}
//      {% endif %}{% endfor %}
// 2. Put a Text / Graphic question on a page of its own, and paste all of this in place of its JavaScript.
// 3. Afterwards, export the responses and run `askfew import STUDY export.csv`.

Qualtrics.SurveyEngine.addOnReady(function () {
  const SITE = "{{ url | quoted }}";
  // With false, the survey is part of the Qualtrics page, which then must be allowed to load scripts from SITE.
  const IN_FRAME = true;
  // With "none", records go to Qualtrics alone. With "", they also go to the study's own endpoint.
  const ENDPOINT = '{% if not delivers %}none{% endif %}';
  const PARAMETERS = "{{ parameters | join(',') | quoted }}".split(',').filter(Boolean);
  const PARTS = Number('{{ parts }}');

  // Qualtrics's new layout lets no script read Survey Flow's values, so they are piped in. They go in a comment,
  // because in a string a quote or a line break in one would stop the script.
  function pipedValues() {
    /*{% for name in parameters + ['__js_askfew_id'] %}
    <{{ name }}>{{ name | piped }}</{{ name }}>{% endfor %}
    */
  }

  // The preview runs every script twice.
  if (window.frameElement && window.frameElement.id === 'mobile-preview-view') return;
  const question = this;
  const engine = Qualtrics.SurveyEngine;

  function read(name) {
    const afterTag = String(pipedValues).split('<' + name + '>')[1] || '';
    const piped = afterTag.split('</' + name + '>')[0];
    return (engine.getJSEmbeddedData && engine.getJSEmbeddedData(name)) || (engine.getEmbeddedData && engine.getEmbeddedData(name)) || piped;
  }

  function save(name, value) {
    if (engine.setJSEmbeddedData) engine.setJSEmbeddedData(name, value);
    else engine.setEmbeddedData('__js_' + name, value);
  }

  // Qualtrics's Back button runs this script again, and a second interview would replace the first.
  if (read('askfew_id') || read('__js_askfew_id')) {
    question.getQuestionContainer().append(Object.assign(document.createElement('p'), { textContent: "{{ saved | quoted }}" }));
    question.showNextButton();
    return;
  }

  const listening = new AbortController();
  engine.addOnUnload(() => listening.abort());
  question.hideNextButton();

  function saveRecord(record) {
    // Plain ASCII, cut before a letter, is safe from HTML filters, piped text, trimming and formula guards.
    const json = JSON.stringify(record).replace(/[^ -~]|[<>&$]/g, (one) => '\\u' + one.charCodeAt(0).toString(16).padStart(4, '0'));
    const parts = json.match(/.{0,13999}\S(?=[a-z]|$)|.{1,14000}/g);
    save('askfew_id', record.id);
    for (let part = 1; part <= PARTS; part++) save('askfew_' + part, parts.slice(part - 1, part < PARTS ? part : undefined).join(''));
  }

  function onSurveyEvent(type, record) {
    if (type === 'askfew:complete') {
      saveRecord(record);
      save('askfew_status', record.over_quota ? 'over_quota' : record.screened_out ? 'screened_out' : 'finished');
    } else if (type === 'askfew:declined') save('askfew_status', 'declined');
    else if (type === 'askfew:closed') save('askfew_status', 'closed');
    else return;
    listening.abort();
    question.showNextButton();
    question.clickNextButton();
  }

  const parameters = new URLSearchParams();
  for (const name of PARAMETERS) {
    const value = read(name) || new URLSearchParams(location.search).get(name);
    if (value) parameters.set(name, value);
  }
  // The id keeps two respondents at one computer apart.
  const settings = { id: '${e://Field/ResponseID}', theme: 'light' };
  if (ENDPOINT) settings.endpoint = ENDPOINT;
  if (/\/preview/.test(location.pathname)) settings.preview = '';

  const survey = document.createElement(IN_FRAME ? 'iframe' : 'askfew-survey');
  if (IN_FRAME) {
    survey.src = SITE + '?' + new URLSearchParams(Object.assign({ parent: location.origin }, settings)) + '&' + parameters;
    survey.title = "{{ title | quoted }}";
    survey.style.cssText = 'display: block; width: 100%; height: 480px; border: 0';
    const onMessage = ({ source, origin, data }) => {
      if (source !== survey.contentWindow || origin !== new URL(SITE).origin) return;
      if (data.type === 'askfew:height') survey.style.height = data.height + 'px';
      else onSurveyEvent(data.type, data.record);
    };
    window.addEventListener('message', onMessage, { signal: listening.signal });
  } else {
    Object.assign(settings, { src: SITE + 'survey.json', parameters });
    for (const name in settings) survey.setAttribute(name, settings[name]);
    for (const type of ['askfew:complete', 'askfew:declined', 'askfew:closed']) {
      survey.addEventListener(type, (event) => onSurveyEvent(type, event.detail), { signal: listening.signal });
    }
    // Qualtrics decides where respondents go next.
    for (const type of ['askfew:delivered', 'askfew:declined']) survey.addEventListener(type, (event) => event.preventDefault());
    document.head.append(Object.assign(document.createElement('script'), { type: 'module', src: SITE + 'askfew.js' }));
  }
  question.getQuestionContainer().append(survey);
});
