import { SendQueue } from './send-queue.js';

const PLACES = 4;

let queue, sends;
beforeEach(() => {
  jest.useFakeTimers();
  queue = new SendQueue(() => PLACES);
  sends = [];
});
afterEach(() => {
  queue.close();
  jest.useRealTimers();
});

/** Each send stalls in its place, and gives it up when it is taken back. */
function enter(accountId, domain = 'slow.test', count = 1) {
  return Array.from({ length: count }, () => {
    const send = { place: undefined, isOut: false };
    const waiter = {
      accountId,
      to: [`x@${domain}`],
      rank: 1,
      recipients: 1,
      shouldLeave: () => false,
    };
    void queue.enter(waiter).then((place) => (send.place = place));
    sends.push(send);
    return send;
  });
}

const isIn = ({ place, isOut }) => place !== undefined && !isOut;

function finish(send) {
  send.isOut = true;
  queue.release(send.place);
}

async function pass(ms) {
  for (let left = ms; left > 0; left -= 100) {
    await jest.advanceTimersByTimeAsync(100);
    sends.filter((send) => isIn(send) && send.place.state === 'taken_back').forEach(finish);
  }
  await jest.advanceTimersByTimeAsync(0);
}

const mayMark = ({ place }) => queue.beforeMark(place, () => false);

test('an account that is alone has every place, however slow it is', async () => {
  const slow = enter('a', 'slow.test', 10);
  await pass(5000);
  expect(slow.map(isIn)).toEqual([...Array(4).fill(true), ...Array(6).fill(false)]);
});

test('a free place goes to the account that holds the fewest', async () => {
  const [first, second] = enter('a', 'slow.test', 10);
  const others = enter('b', 'good.test', 2);
  await pass(100);
  [first, second].forEach(finish);
  await pass(100);
  expect(others.map(isIn)).toEqual([true, true]);
});

test('the newest slow send gives way to another account, which then finds that place free', async () => {
  const slow = enter('a', 'slow.test', 10);
  const [other] = enter('b', 'slow.test');
  await pass(1000);
  expect([...slow.slice(0, 4), other].map(isIn)).toEqual([true, true, true, false, true]);

  finish(other);
  await pass(1000);
  const [next] = enter('b', 'slow.test');
  await pass(0);
  expect(isIn(next)).toBe(true);

  finish(next);
  await pass(20_000);
  expect(slow.filter(isIn)).toHaveLength(PLACES);
});

test('the oldest slow send is never taken back, however many others wait', async () => {
  const slow = enter('a', 'slow.test', 4);
  for (const account of 'bcdefg') enter(account, 'good.test', 3);
  await pass(10_000);
  expect(slow.map(isIn)).toEqual([true, false, false, false]);
});

test.each([
  ['one account', 'aaaaaaaa', 'a'],
  ['many accounts', 'abcdefgh', 'z'],
])('a slow domain that %s send to gives way to another domain', async (_, accounts, account) => {
  for (const each of accounts) enter(each);
  const [good] = enter(account, 'good.test');
  await pass(1000);
  expect([isIn(good), sends.filter((send) => send.isOut).length]).toEqual([true, 1]);
});

test.each([
  ['account', 'aaaa', 'z'],
  ['domain', 'abcd', 'z'],
])(
  "one %s's last place waits before its mark, where it can be taken back",
  async (_, accounts, account) => {
    const slow = [...accounts].flatMap((each) => enter(each));
    await pass(0);
    const answers = slow.map(mayMark);
    expect(answers.slice(0, 3)).toEqual([true, true, true]);
    const [other] = enter(account, 'good.test');
    await pass(1000);
    expect([await answers[3], isIn(other), mayMark(other)]).toEqual([false, true, true]);
  },
);

test('a send that waits before its mark goes on as soon as another ends', async () => {
  const slow = enter('a', 'slow.test', 4);
  await pass(0);
  const last = slow.map(mayMark)[3];
  finish(slow[0]);
  expect(await last).toBe(true);
});

test("one account's slow mail to a domain does not keep another's mail from it", async () => {
  const slow = enter('a', 'shared.test', 3);
  const [other] = enter('b', 'shared.test');
  await pass(0);
  expect([...slow, other].map(mayMark)).toEqual([true, true, true, true]);
});

test.each([
  [50, 1],
  [50, 3],
  [7, 7],
])('a pace is shared by recipients, between emails to %i and to %i', async (ofA, ofB) => {
  const waitFor = (least) => new Promise((resolve) => setTimeout(resolve, 10 * least, least));
  const paced = new SendQueue(() => PLACES, { isPacing: true, waitFor });
  const sent = { a: 0, b: 0 };
  for (const [accountId, recipients] of [
    ['a', ofA],
    ['b', ofB],
  ]) {
    const waiter = { accountId, to: ['x@a.test'], rank: 1, recipients, shouldLeave: () => false };
    for (let count = 0; count < 1000; count++) {
      void paced.enter(waiter).then((place) => {
        sent[accountId] += recipients;
        setTimeout(() => paced.release(place), 25);
      });
    }
  }
  await jest.advanceTimersByTimeAsync(10_000);
  paced.close();
  expect(Math.min(sent.a, sent.b)).toBeGreaterThan(300);
});
