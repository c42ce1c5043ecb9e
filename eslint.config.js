import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { 'max-len': ['error', 120], eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['console/*.js'], languageOptions: { globals: { ...globals.browser, d3: 'readonly' } } },
  // Tests also hold functions that run in the page.
  { files: ['tests/web/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
