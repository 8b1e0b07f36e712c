import PostalMime from 'postal-mime';
import { finalCopies, reaches, send } from '../support/mail.js';
import { startStack, until } from '../support/index.js';

let stack;
beforeAll(
  async () =>
    (stack = await startStack({ env: ({ smtp }) => ({ SMTP_URL: `${smtp.url}?connections=2` }) })),
);
afterAll(() => stack?.stop());

const email = (to: string, more: object) => ({
  from: 'a@example.test',
  to,
  subject: 'Hi',
  ...more,
});
const arrival = async (to: string) => {
  await until(() => stack.smtp.to(to).length > 0, { timeout: 100_000 });
  return stack.smtp.to(to);
};

// First, while the database has no other account.
test('the only account may have every connection at the final dot', async () => {
  const account = await stack.account();
  const release = stack.smtp.stall('dot');
  const emails = [await send(account), await send(account)];
  await until(() => stack.smtp.seen.dot === 2).finally(() => release());
  expect(await finalCopies(stack, account, emails)).toEqual([1, 1]);
});

test('a message that is built on a thread arrives whole', async () => {
  const account = await stack.account();
  const files = [Buffer.from('short'), Buffer.alloc(3_000_001, 'Zoë\0')];
  const attachments = files.map((file, n) => ({
    filename: `${n}.bin`,
    content: file.toString('base64'),
  }));
  const html = '<p>Zoë</p>'.repeat(5000);
  const sent = await account.post('/emails', email('whole@example.test', { html, attachments }));
  expect(sent.status).toBe(200);

  const [{ raw }] = await arrival('whole@example.test');
  const read = await PostalMime.parse(raw);
  expect(read.html?.trim()).toBe(html);
  expect(read.text?.trim().split(/\s+/)).toEqual(Array(5000).fill('Zoë'));
  expect(read.attachments.map(({ content }, n) => Buffer.from(content).equals(files[n]))).toEqual([
    true,
    true,
  ]);
}, 120_000);

test("HTML that takes seconds to turn into text does not keep another account's mail waiting", async () => {
  const [heavy, light] = [await stack.account(), await stack.account()];
  const slow = ['1', '2', '3'].map((n) => `slow${n}@slow.test`);
  const html = '<li><br>'.repeat(99_000);
  await heavy.post(
    '/emails/batch',
    slow.map((to) => email(to, { html })),
  );
  const claimed = `SELECT FROM handovers WHERE account_id = $1 AND state <> 'queued'`;
  await until(async () => (await stack.sql(claimed, [heavy.id])).length > 0);

  // Built on the event loop, two slow emails would be in before the first of these.
  await reaches(light, await send(light), 'sent');
  expect(slow.filter((to) => stack.smtp.to(to).length > 0).length).toBeLessThan(2);

  for (const to of slow) await arrival(to);
  await until(
    async () => (await stack.sql(`SELECT FROM handovers WHERE state <> 'sent'`)).length === 0,
  );
  expect(slow.map((to) => stack.smtp.to(to).length)).toEqual([1, 1, 1]);
}, 240_000);
