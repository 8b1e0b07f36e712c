import { ManagedRelay } from './managed-relay.js';
import { RelayRouter } from './relay-router.js';

const mail = {
  sender: { accountId: 'a', key: 'a shop@example.test' },
  rank: 0,
  isNew: true,
  to: ['ann@example.test'],
  bytes: 100,
  allowed: null,
  unfit: [],
  abandoned: () => false,
};

test.each([
  ['answered', false, 'main'],
  ['stalled', true, 'spare'],
])('an email in line behind a send that %s goes by the right relay', async (_, stalls, name) => {
  const relays = ['main', 'spare'].map(
    (name) => new ManagedRelay({ name, target: { folder: name }, connections: 1 }, {}, 30_000),
  );
  const router = new RelayRouter(relays);
  try {
    const first = await router.connect(mail);
    const second = router.connect(mail);
    if (stalls) first.relay.shun();
    first.release(0);
    expect([first.relay.name, (await second).relay.name]).toEqual(['main', name]);
  } finally {
    router.close();
  }
});

test.each([
  ['a second of the rate for the only account', true, 40],
  ['a quarter of that where there are others', false, 10],
])('one transaction takes %s', async (_, isOnlyAccount, recipients) => {
  const config = { name: 'main', target: { folder: 'main' }, connections: 1, rate: 40 };
  const relay = new ManagedRelay(config, {}, 30_000);
  try {
    expect(relay.maxRecipients(isOnlyAccount)).toBe(recipients);
  } finally {
    relay.close();
  }
});
