import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/index.js';
import { LEASE_SECONDS, SMTP_CONNECTIONS, WORKERS } from './relays.js';

/** Twice a streak. A 5xx in unlisted words that fewer emails meet is rightly final. */
const SEVERAL = 6;
/** A relay counts as frozen after two leases, and a send looks once a second. */
const FREEZE_MS = (2 * LEASE_SECONDS + 1) * 1000;
const MAX_WAIT_MS = 60_000;

const REFUSALS = {
  mail: {
    known: ['553 5.7.1 Sender address rejected: not owned by user', '550 5.4.5 Daily quota used'],
    unlisted: ['550 Compte bloqué', '554 5.7.0 Lähettäjä estetty', '451 4.3.0 Vänta lite'],
  },
  rcpt: {
    known: ['554 5.7.1 Relay access denied', '550 5.1.1 You have sent to too many recipients'],
    unlisted: ['550 5.1.1 Demasiados envíos', '550 送信は一時停止されています', '554 Geen tegoed'],
  },
  dot: {
    known: [
      '554 Message rejected: Sending paused for this account',
      '454 Throttling failure: Daily message quota exceeded',
    ],
    unlisted: [
      '554 5.0.0 Konto vorübergehend gesperrt',
      '554 Kontot är spärrat',
      '550 Brak środków',
    ],
  },
};
const STAGE_NAMES = { mail: 'MAIL', rcpt: 'RCPT', dot: 'the dot' };

// A trouble's `begin` gives `bites()`, the number of times that it has been met, and `end()`. It
// lasts for `enough` bites, and `forMs` beyond the last of those. Where it can tell which emails it
// stopped, `stopped(address)` says so, and only one of those counts as having moved.

function refusing(stage, wording) {
  return {
    name: `refuses at ${STAGE_NAMES[stage]} in ${wording} words`,
    enough: SEVERAL,
    begin({ sink }, dice) {
      const [reply] = dice.shuffled(REFUSALS[stage][wording]);
      const refused = new Set();
      // MAIL does not say which email it is for, and a question about postmaster is not an email.
      sink.on(stage, ({ count, address, to }) => {
        const email = { mail: count, rcpt: address, dot: to?.[0] }[stage];
        if (!address?.startsWith('postmaster@')) refused.add(email);
        return reply;
      });
      const stopped = stage === 'mail' ? undefined : (address) => refused.has(address);
      return { bites: () => refused.size, stopped, end: () => sink.reset() };
    },
  };
}

const throttling = {
  name: 'throttles',
  enough: SEVERAL,
  // The answer is to slow down, and not to use the other relay.
  keepsMail: true,
  begin({ sink }) {
    let bites = 0;
    sink.on('mail', ({ count }) => {
      if (count % 2 === 0) return undefined;
      bites++;
      return '454 Throttling failure: Maximum sending rate exceeded';
    });
    return { bites: () => bites, end: () => sink.reset() };
  },
};

const freezing = (name, stage) => ({
  name,
  enough: 1,
  forMs: FREEZE_MS,
  begin({ sink }) {
    const held = [];
    const release = sink.stall(stage, ({ address }) => held.push(address));
    // Mail at its dot must stay, so there it is other mail that moves.
    const stopped = stage === 'dot' ? undefined : (address) => held.includes(address);
    return { bites: () => held.length, stopped, end: () => release() };
  },
});

const down = {
  name: 'goes down',
  enough: 1,
  unknowns: WORKERS * SMTP_CONNECTIONS,
  begin({ gate }) {
    const before = gate.turnedAway;
    gate.refuse();
    return { bites: () => gate.turnedAway - before, end: () => gate.reopen() };
  },
};

const REFUSING = Object.keys(REFUSALS).flatMap((stage) =>
  ['known', 'unlisted'].map((wording) => refusing(stage, wording)),
);
const STOPPING = [...REFUSING, down];
const FREEZING = [
  freezing('freezes before the dot', 'rcpt'),
  freezing('freezes at the dot', 'dot'),
];

async function waitFor(what, condition, signal) {
  await until(() => signal.aborted || condition(), { timeout: MAX_WAIT_MS }).catch(() => {
    throw new Error(`${what} did not happen within ${MAX_WAIT_MS / 1000} s`);
  });
}

/**
 * Puts the first relay in trouble, and the second too if there are two `troubles`. It ends only once
 * each has been met and mail has moved to the second relay, and then waits for mail to come back.
 */
async function strike(relays, fault, signal) {
  const { troubles, dice, downMs } = fault;
  const [main, spare] = relays.map(({ sink }) => sink.messages);
  const carried = spare.length;
  const begun = troubles.map((trouble, index) => trouble.begin(relays[index], dice));
  try {
    for (const [index, { name, enough, forMs = 0 }] of troubles.entries()) {
      const what = `A bite of "${relays[index].name} ${name}"`;
      await waitFor(what, () => begun[index].bites() >= enough, signal);
      await sleep(forMs);
    }
    if (troubles.length === 1 && !troubles[0].keepsMail) {
      const [{ stopped = () => true }] = begun;
      await waitFor(
        'Failover',
        () => spare.slice(carried).some(({ to }) => stopped(to[0])),
        signal,
      );
    }
    await sleep(downMs);
  } finally {
    fault.bites = begun.reduce((sum, { bites }) => sum + bites(), 0);
    fault.moved = spare.length - carried;
    for (const { end } of begun) end();
  }
  const taken = main.length;
  await waitFor('The return to the first relay', () => main.length > taken, signal);
}

const kind = (name, troublesFrom) => ({
  name,
  needs: 'emails',
  ofRelays: true,
  target: (stack) => stack.relays,
  strike,
  deal(dice) {
    const troubles = troublesFrom(dice);
    return { troubles, unknowns: troubles.reduce((sum, { unknowns = 0 }) => sum + unknowns, 0) };
  },
});

export const RELAY_KINDS = [
  ...[...STOPPING, ...FREEZING, throttling].map((trouble) =>
    kind(`relay ${trouble.name}`, () => [trouble]),
  ),
  kind('both relays refuse', (dice) => dice.shuffled(REFUSING).slice(0, 2)),
  kind('one relay goes down, and the other refuses or goes down', (dice) =>
    dice.shuffled([down, dice.shuffled(STOPPING)[0]]),
  ),
];
