import { startStack } from '../support/index.js';
import { countRows, newAddress, send, times } from '../support/mail.js';

let stack;
beforeAll(async () => {
  stack = await startStack({ workers: 0, env: { NODE_OPTIONS: '--max-old-space-size=384' } });
});
afterAll(() => stack?.stop());

const using = (id: string, variables: object) => ({
  from: 'shop@example.test',
  to: newAddress(),
  subject: 'Hi',
  template: { id, variables },
});

async function published(account, html: string) {
  const { id } = (await account.post('/templates', { name: 'Large', html })).body;
  await account.post(`/templates/${id}/publish`);
  return id;
}

test('400,000 placeholders cannot be saved, and a stored template that has them still works', async () => {
  const account = await stack.account();
  const html = '{{a}}'.repeat(400_000);
  expect(await account.post('/templates', { name: 'Large', html })).toMatchObject({
    status: 422,
    body: { message: expect.stringContaining('10,000 placeholders') },
  });

  const id = await published(account, 'Small');
  await stack.sql(
    `UPDATE email_templates SET draft = jsonb_set(draft, '{html}', to_jsonb($2::text)) WHERE id = $1`,
    [id, html],
  );
  expect((await account.patch(`/templates/${id}`, { name: 'Renamed' })).status).toBe(200);
  expect((await account.post(`/templates/${id}/publish`)).status).toBe(200);
  expect((await account.get(`/templates/${id}`)).body.html).toBe(html);

  const batch = times(100, () => using(id, { a: 'x' }));
  expect(await account.post('/emails/batch', batch)).toMatchObject({
    status: 422,
    body: { message: expect.stringContaining('1,000,000 placeholders') },
  });
  expect(await countRows(stack, 'emails', account)).toBe(0);
  const { body } = await account.post('/emails', batch[0]);
  expect((await account.get(`/emails/${body.id}`)).body.html).toBe('x'.repeat(400_000));
});

test('small requests that would expand to 4 GB together fit a small heap, and others still send', async () => {
  const [account, neighbour] = [await stack.account(), await stack.account()];
  const ids = [];
  while (ids.length < 4) ids.push(await published(account, `${'Ω'.repeat(1_900_000)}{{{A}}}`));
  const neighboursId = await published(neighbour, `${'x'.repeat(50_000)}{{{A}}}`);

  const answers = Promise.all(
    times(100, (index) =>
      account.post(
        '/emails/batch',
        times(12, () => using(ids[index % 4], { A: 'a' })),
      ),
    ),
  );
  await send(neighbour, { text: undefined, template: { id: neighboursId, variables: { A: 'a' } } });
  const statuses = new Set((await answers).map(({ status }) => status));
  expect(statuses).toContain(422);
  expect([422, 429, 503]).toEqual(expect.arrayContaining([...statuses]));
  await send(account);
});
