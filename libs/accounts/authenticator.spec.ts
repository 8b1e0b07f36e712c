import { Authenticator } from './authenticator.js';

test('a wrong key is looked up once, and then known to be wrong', async () => {
  const query = jest.fn(async () => []);
  const keys = new Authenticator({ prepared: { query } }, {});
  for (let tries = 0; tries < 5; tries++) expect(await keys.authenticate('so_old')).toBeUndefined();
  expect([query.mock.calls.length, keys.isKnownWrong('so_old')]).toEqual([1, true]);
  expect(keys.isKnownWrong('so_other')).toBe(false);
});
