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
  const PARAMETERS = "{{ parameters | quoted }}".split(',').filter(Boolean);
  const PARTS = Number('{{ parts }}');

  // The preview runs every script twice.
  if (window.frameElement && window.frameElement.id === 'mobile-preview-view') return;
  const question = this;
  const engine = Qualtrics.SurveyEngine;
  const listening = new AbortController();
  engine.addOnUnload(() => listening.abort());
  question.hideNextButton();

  function save(name, value) {
    if (engine.setJSEmbeddedData) engine.setJSEmbeddedData(name, value);
    else engine.setEmbeddedData('__js_' + name, value);
  }

  // With no record, the respondent did not consent.
  function finish(record) {
    listening.abort();
    save('askfew_status', !record ? 'declined' : record.screened_out ? 'screened_out' : 'finished');
    if (record) {
      // Plain ASCII, cut before a letter, is safe from HTML filters, piped text, trimming and formula guards.
      const json = JSON.stringify(record).replace(/[^ -~]|[<>&$]/g, (one) => '\\u' + one.charCodeAt(0).toString(16).padStart(4, '0'));
      const parts = json.match(/.{0,13999}\S(?=[a-z]|$)|.{1,14000}/g);
      save('askfew_id', record.id);
      for (let part = 1; part <= PARTS; part++) save('askfew_' + part, parts.slice(part - 1, part < PARTS ? part : undefined).join(''));
    }
    question.showNextButton();
    question.clickNextButton();
  }

  const parameters = new URLSearchParams();
  for (const name of PARAMETERS) {
    const stored = (engine.getJSEmbeddedData && engine.getJSEmbeddedData(name)) || (engine.getEmbeddedData && engine.getEmbeddedData(name));
    const value = stored || new URLSearchParams(location.search).get(name);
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
      if (data.type === 'askfew:complete' || data.type === 'askfew:declined') finish(data.record);
    };
    window.addEventListener('message', onMessage, { signal: listening.signal });
  } else {
    Object.assign(settings, { src: SITE + 'survey.json', parameters });
    for (const name in settings) survey.setAttribute(name, settings[name]);
    survey.addEventListener('askfew:complete', (event) => finish(event.detail));
    survey.addEventListener('askfew:declined', () => finish());
    // Qualtrics decides where respondents go next.
    for (const type of ['askfew:delivered', 'askfew:declined']) survey.addEventListener(type, (event) => event.preventDefault());
    document.head.append(Object.assign(document.createElement('script'), { type: 'module', src: SITE + 'askfew.js' }));
  }
  question.getQuestionContainer().append(survey);
});
