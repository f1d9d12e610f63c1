import js from '@eslint/js';
import globals from 'globals';

const lacking = 'Safari 15 lacks this, and old kiosk iPads run it.';
const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
  property,
  message: 'Build the DOM from nodes and text.',
}));

export default [
  { ignores: ['target/', '**/node_modules/', '**/dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': ['error', { destructuring: 'all' }] } },
  {
    files: ['www/**'],
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      'no-restricted-globals': ['error', { name: 'structuredClone', message: lacking }],
      'no-restricted-properties': [
        'error',
        ...['at', 'hasOwn', 'findLast', 'findLastIndex', 'adoptedStyleSheets', 'requestSubmit', 'showModal'].map(
          (property) => ({ property, message: lacking }),
        ),
        ...markup,
        { object: 'Array', property: 'from', message: 'Prototype.js, which Qualtrics loads, breaks it. Use [...items].' },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'AwaitExpression:not(:function AwaitExpression)', message: lacking },
        { selector: 'StaticBlock', message: lacking },
        {
          selector: 'CallExpression[callee.property.name="remove"][arguments.length=0]',
          message: 'Under Prototype.js, which Qualtrics loads, this throws if the node has no parent. Use removeChild.',
        },
      ],
    },
  },
  // These pages are never inside another, and may ask for a current browser.
  {
    files: ['www/studio/**', 'www/studio*.js'],
    languageOptions: { ecmaVersion: 'latest' },
    rules: {
      'no-restricted-globals': 'off',
      'no-restricted-properties': ['error', ...markup],
      'no-restricted-syntax': 'off',
    },
  },
  { files: ['www/pages/qualtrics.js'], languageOptions: { sourceType: 'script', globals: { Qualtrics: 'readonly' } } },
  { files: ['www/pages/kiosk-worker.js', 'www/pages/studio-offline.js'], languageOptions: { globals: globals.serviceworker } },
  {
    files: ['**/*.gs'],
    languageOptions: {
      sourceType: 'script',
      globals: {
        ContentService: 'readonly',
        LockService: 'readonly',
        PropertiesService: 'readonly',
        SpreadsheetApp: 'readonly',
      },
    },
  },
  // Tests hold functions that run in the page.
  {
    files: ['**/*.{js,mjs}'],
    ignores: ['www/**'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
