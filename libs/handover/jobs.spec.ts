import { Jobs } from './jobs.js';

test('a great many rows get jobs for the first of them only', async () => {
  const ids = Array.from({ length: 200_000 }, (_, index) => String(index));
  const added = await new Promise<any[]>((addBulk) => {
    const redis: any = { attempt: (work) => work() };
    const queue: any = { name: 'print', on: () => undefined, addBulk };
    const channel = { name: 'print', idsPerJob: 1 };
    new Jobs(redis, [queue]).enqueue(channel, { accountId: 'a', lane: 'l' }, ids);
  });
  expect(added.map(({ data }) => data.ids)).toEqual(ids.slice(0, 1000).map((id) => [id]));
});
