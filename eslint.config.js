import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// A lib may import only those before it, so libs cannot form a cycle.
const LIBS = [
  'common',
  'config',
  'database',
  'idempotency',
  'accounts',
  'mime',
  'outbound',
  'webhooks',
  'domains',
  'suppressions',
  'email-templates',
  'email',
  'recipients',
  'printing',
  'carriers',
  'campaigns',
  'operations',
];
const APPS = ['api', 'worker', 'cli'];

const restrictImports = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const intoAnother = (folders) => ({
  regex: `^\\.\\./(.*/)?(${folders.join('|')})/src/`,
  message: 'Reach a lib as #name. Libs never import apps.',
});

export default defineConfig(
  { ignores: ['**/dist', '.sendonce', '**/node_modules'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{apps,libs}/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      // Nest declares its option bags as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['**/*.spec.ts', 'test/**/*.ts'],
    extends: [ts.configs.recommended],
    languageOptions: { globals: globals.jest },
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  { files: ['apps/**/assets/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['apps/{api,worker}/**/*.ts'], rules: restrictImports(intoAnother([...LIBS, ...APPS])) },
  { files: ['apps/cli/**/*.ts'], rules: restrictImports(intoAnother(LIBS)) },
  LIBS.map((lib, position) => ({
    files: [`libs/${lib}/**/*.ts`],
    rules: restrictImports(intoAnother([...LIBS, ...APPS]), {
      regex: `^#(${LIBS.slice(position).join('|')})$`,
      message: `#${lib} may import only the libs listed before it in eslint.config.js.`,
    }),
  })),
);
