// The places that records can go, and how each is set up.

/** @import { EndpointKind } from '../../package/formats.js' */

/**
 * @typedef {object} Input
 * @property {'url' | 'experiment' | 'apikey'} key
 * @property {string} label
 * @property {string} [placeholder]
 * @property {string} [hint]
 */

/**
 * @typedef {object} Service
 * @property {EndpointKind} kind
 * @property {string} label
 * @property {string} hint
 * @property {string[]} steps
 * @property {{ name: 'apps-script' | 'supabase', afterStep: number }} [script] What to paste, counting steps from 0.
 * @property {Input[]} inputs
 * @property {string} [where] Where the test record shows up.
 * @property {string} [collect] How the records come back.
 */

/** @type {Service[]} */
export const SERVICES = [
  {
    kind: 'apps-script',
    label: 'A Google Sheet',
    hint: 'Free, with a Google account.',
    steps: [
      'In a new Google Sheet, choose Extensions, then Apps Script. Paste this script in place of what is there.',
      'Save it, choose setUp in the toolbar, and press Run. Google asks for access to your spreadsheets.',
      'Choose Deploy, New deployment, Web app. Execute it as you, with access for anyone.',
    ],
    script: { name: 'apps-script', afterStep: 0 },
    inputs: [{ key: 'url', label: 'The web app’s address', placeholder: 'https://script.google.com/macros/s/…/exec' }],
    where: 'It is a new row in the sheet’s askfew tab.',
    collect: 'For results, download that tab as CSV and drop it on Results.',
  },
  {
    kind: 'supabase',
    label: 'Supabase',
    hint: 'A database, for large samples.',
    steps: ['In your Supabase project, run this in the SQL editor. The public can add rows to its table, and no more.'],
    script: { name: 'supabase', afterStep: 0 },
    inputs: [
      { key: 'url', label: 'The table’s address', placeholder: 'https://PROJECT.supabase.co/rest/v1/askfew_records' },
      {
        key: 'apikey',
        label: 'The publishable key',
        placeholder: 'sb_publishable_…',
        hint: 'Respondents can read it, so never give a secret key.',
      },
    ],
    where: 'It is a new row in askfew_records.',
    collect: 'For results, export that table as CSV and drop it on Results.',
  },
  {
    kind: 'datapipe',
    label: 'DataPipe',
    hint: 'Into Drive, Dataverse or Zenodo.',
    steps: [
      'In DataPipe, make an experiment and turn on data collection.',
      'If you turn on validation, allow JSON, and require no field but trial_type.',
    ],
    inputs: [{ key: 'experiment', label: 'The experiment’s id' }],
    where: 'It is a new file in the experiment’s storage.',
    collect: 'For results, download the files as a zip and drop it on Results.',
  },
  {
    kind: 'collector',
    label: 'An askfew collector',
    hint: 'Live results, and quotas.',
    steps: [],
    inputs: [
      { key: 'url', label: 'The collector’s address', placeholder: 'https://survey.example.org/api/interviews' },
    ],
    where: 'The collector keeps it as a preview.',
  },
  {
    kind: 'json',
    label: 'Your own server',
    hint: 'Each record is posted as JSON.',
    steps: ['Have the server store every body that it is sent, and allow the survey’s site by CORS.'],
    inputs: [{ key: 'url', label: 'The server’s address', placeholder: 'https://example.org/records' }],
    where: 'Check that your server stored it.',
    collect: 'For results, drop the stored records on Results, as JSON or JSON lines.',
  },
  {
    kind: 'none',
    label: 'Keep them on the device',
    hint: 'No set-up. Best for a kiosk.',
    steps: [],
    inputs: [],
    collect:
      'A kiosk keeps its records until staff export them. On a website, each respondent is asked to download theirs ' +
      'and send it to you. Drop those files on Results.',
  },
];
