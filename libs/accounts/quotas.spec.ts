import { Quotas } from './quotas.js';

test('a crowd of requests past the quota shares its reads, and commits nothing', async () => {
  const use = { emails: { used: 10, quota: 10 }, letters: { used: 0, quota: null } };
  const db = { query: jest.fn(async () => [use]) };
  const quotas = new Quotas(db);
  const commit = jest.fn().mockRejectedValue({ code: '23514', constraint: 'within_quota' });
  const send = () => quotas.charging('emails', 'a', 1, commit).catch(({ code }) => code);

  const codes = [await send(), ...(await Promise.all(Array.from({ length: 1000 }, send)))];
  expect(new Set(codes)).toEqual(new Set(['daily_quota_exceeded']));
  expect(commit).toHaveBeenCalledTimes(1);
  expect(db.query).toHaveBeenCalledTimes(2);
});
