import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const { jsc } = JSON.parse(readFileSync(new URL('.swcrc', import.meta.url), 'utf8'));

// On Node 20 Jest cannot require an ES-only package, so these are compiled to CommonJS too.
const ES_ONLY = [
  'htmlparser2',
  'entities',
  'domhandler',
  'domutils',
  'domelementtype',
  'dom-serializer',
  'fontkit',
  'brotli',
  'dfa',
  'unicode-(properties|trie)',
  '@nestjs',
  'uuid',
  'saxen',
  'p-map',
  'p-retry',
  'is-network-error',
];

// Packages have `#names` of their own, which must not be taken for ours.
const LIBS = readdirSync(new URL('libs', import.meta.url));

const shared = {
  testMatch: ['**/*.spec.ts'],
  transform: { '\\.[jt]s$': ['@swc/jest', { swcrc: false, jsc, module: { type: 'commonjs' } }] },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_ONLY.join('|')})/)`],
  moduleNameMapper: {
    [`^#((?:${LIBS.join('|')})(?:/.+)?)$`]: '<rootDir>/libs/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1.ts'],
  },
};

const againstProcesses = (name) => ({
  ...shared,
  displayName: name,
  roots: [`test/${name}`],
  globalSetup: './test/support/global-setup.js',
  globalTeardown: './test/support/global-teardown.js',
});

export default {
  testTimeout: 60_000,
  testSequencer: './test/support/sequencer.js',
  // These tests mostly wait on other processes, so even two cores can run four files at once.
  maxWorkers: Math.max(4, Math.floor(availableParallelism() / 2)),
  projects: [
    { ...shared, displayName: 'unit', roots: ['apps', 'libs', 'test/architecture'] },
    againstProcesses('e2e'),
    againstProcesses('system'),
  ],
};
