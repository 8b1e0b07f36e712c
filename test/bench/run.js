import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { prepareBaseline } from './harness/baseline.js';
import { withRig } from './harness/rig.js';
import { distant } from './scenarios/distant.js';
import { documents } from './scenarios/documents.js';
import { features } from './scenarios/features.js';
import { feedback } from './scenarios/feedback.js';
import { letters } from './scenarios/letters.js';
import { neighbours } from './scenarios/neighbours.js';
import { postfix } from './scenarios/postfix.js';
import { production } from './scenarios/production.js';
import * as ratios from './scenarios/ratios.js';
import { relays } from './scenarios/relays.js';
import { scale } from './scenarios/scale.js';
import { search } from './scenarios/search.js';
import * as underLoad from './scenarios/under-load.js';

const AGAINST_BASELINE = { ...ratios, production };
const SCENARIOS = {
  ...AGAINST_BASELINE,
  ...underLoad,
  distant,
  documents,
  features,
  feedback,
  letters,
  neighbours,
  postfix,
  relays,
  scale,
  search,
};
const USUAL = ['accept', 'single', 'replay', 'deliver', 'production', 'print'];

const {
  values: { only, ...numbers },
  positionals,
} = parseArgs({
  allowPositionals: true,
  options: {
    pairs: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '4' },
    minutes: { type: 'string', default: '15' },
    only: { type: 'string', default: '' },
  },
});
const options = Object.fromEntries(
  Object.entries(numbers).map(([name, value]) => [name, Number(value)]),
);
const names = positionals.length > 0 ? positionals : USUAL;
if (
  names.some((name) => !(name in SCENARIOS)) ||
  !Object.values(options).every((value) => value > 0)
) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(SCENARIOS).join('|')}]... [--pairs N] [--seconds N] [--minutes N] [--only TITLE]`,
  );
  process.exit(2);
}

console.log(
  `${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
);
if (names.some((name) => name in AGAINST_BASELINE)) prepareBaseline();
for (const name of names)
  await withRig((rig) => SCENARIOS[name](rig, { ...options, only }), {
    ALLOW_PRIVATE_URLS: 'true',
  });
