import Sequencer from '@jest/test-sequencer';

/** These mostly wait out leases and back-offs, so the rest can run beside them. */
const LONGEST = [
  'relays',
  'handover',
  'print-handover',
  'chaos',
  'accept-faults',
  'fair-shares',
  'worker-neighbours',
  'postfix-refusals',
  'package',
];

const rankOf = ({ path }) => {
  const rank = LONGEST.findIndex((name) => path.endsWith(`/${name}.spec.ts`));
  return rank === -1 ? LONGEST.length : rank;
};

/** In a new clone Jest knows no durations and starts with the largest files, which are not the slowest. */
export default class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
