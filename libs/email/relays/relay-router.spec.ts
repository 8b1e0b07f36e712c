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
    expect(relay.lines.maxRecipients(mail.sender, isOnlyAccount)).toBe(recipients);
  } finally {
    relay.close();
  }
});

test('while a relay is short of connections, only an account that it keeps refusing waits', async () => {
  const config = { name: 'main', target: { folder: 'main' }, connections: 5 };
  const relay = new ManagedRelay(config, {}, 30_000);
  const router = new RelayRouter([relay]);
  try {
    for (let count = 0; count < 10; count++) relay.refusedAccounts.noteRefused(mail.sender, {});
    relay.relay.isShortOfConnections = true;
    const admitted = [];
    const connect = (accountId) =>
      router.connect({ ...mail, sender: { accountId } }).then(() => admitted.push(accountId));
    const refused = [connect('a'), connect('a')];
    await connect('b');
    expect(admitted).toEqual(['b']);
    relay.relay.isShortOfConnections = false;
    await Promise.all(refused);
  } finally {
    router.close();
  }
});

test.each([
  ['refused', false, 3],
  ['hung up on', true, 0],
])(
  'an account that is %s ten times in a row leaves connections to others',
  async (_, hasLostConnection, atOnce) => {
    const config = { name: 'main', target: { folder: 'main' }, connections: 6 };
    const relay = new ManagedRelay(config, {}, 30_000);
    const router = new RelayRouter([relay]);
    try {
      for (let count = 0; count < 10; count++)
        relay.refusedAccounts.noteRefused(mail.sender, { hasLostConnection });
      let admitted = 0;
      for (let count = 0; count < 6; count++) void router.connect(mail).then(() => admitted++);
      await router.connect({ ...mail, sender: { accountId: 'b' } });
      await new Promise(setImmediate);
      expect(admitted).toBe(atOnce);
    } finally {
      router.close();
    }
  },
);
