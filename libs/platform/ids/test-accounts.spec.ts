import { randomUUID } from 'node:crypto';
import { isId, newId } from './ids.js';
import {
  isTestAccount,
  liveAccountOf,
  testAccountOf,
  withLiveAccount,
  withTestAccount,
} from './test-accounts.js';

const withEachVariant = (id: string) =>
  [...'89ab'].map((digit) => id.slice(0, 19) + digit + id.slice(20));

test.each([newId(), randomUUID()].flatMap(withEachVariant).map((id, n) => [n, id]))(
  'account %i and its twin each lead to the other, and only the account can be named',
  (_, live: string) => {
    const twin = testAccountOf(live);
    expect([live, twin].map(isTestAccount)).toEqual([false, true]);
    expect([live, twin].map(isId)).toEqual([true, false]);
    expect([live, twin].map(liveAccountOf)).toEqual([live, live]);
    expect(testAccountOf(twin)).toBe(twin);
    expect([live, twin].map(withLiveAccount)).toEqual([[live], [twin, live]]);
    expect([live, twin].map(withTestAccount)).toEqual([[live, twin], [twin]]);
  },
);
