import PostalMime from 'postal-mime';
import { startStack, until } from '../support/index.js';
import { newAddress, newEmail, reaches, send, times } from '../support/mail.js';
import { startPostfix } from '../support/postfix.js';

let stack, postfix, link, account;

beforeAll(async () => {
  stack = await startStack({
    async env(stack) {
      postfix = await startPostfix(stack.smtp.port, {
        message_size_limit: 500_000,
        smtpd_recipient_restrictions:
          'check_recipient_access inline:{ {gone@example.test = 550 5.1.1 No such user}, {busy@example.test = 450 4.2.1 Try later} }',
      });
      stack.defer(postfix.remove);
      link = await stack.proxy(postfix.url);
      return { SMTP_URL: link.url, PRINT_URL: undefined };
    },
  });
  account = await stack.account();
});
afterAll(() => stack?.stop());

async function relayed(...addresses) {
  await until(() => addresses.every((address) => stack.smtp.to(address).length > 0));
  await postfix.drained();
  return addresses.map((address) => stack.smtp.to(address).length);
}

test('a message passes through intact, and its reply names the queue file', async () => {
  const content = Buffer.from(times(256, (byte) => byte));
  const email = await send(account, {
    subject: '注文 📦 Grüße',
    text: 'A line.\n.\n..and one that starts with dots',
    attachments: [{ filename: 'bytes.bin', content: content.toString('base64') }],
  });
  expect((await reaches(account, email, 'sent')).recipients[0].reply).toMatch(/^250 .*queued as/);
  expect(await relayed(email.to)).toEqual([1]);
  const parsed = await PostalMime.parse(stack.smtp.to(email.to)[0].raw);
  expect([parsed.subject, parsed.text.trim()]).toEqual([email.subject, email.text]);
  expect(Buffer.from(parsed.attachments[0].content as ArrayBuffer)).toEqual(content);
});

test('300 emails, each batch sent twice, arrive once', async () => {
  const batches = times(3, () => times(100, () => newEmail()));
  await Promise.all(
    [...batches, ...batches].map((batch) =>
      account.post('/emails/batch', batch, { key: batch[0].to }),
    ),
  );
  expect(await relayed(...batches.flat().map(({ to }) => to))).toEqual(times(300, () => 1));
});

test('each recipient has its own fate, and a retry repeats none', async () => {
  const to = [newAddress(), 'gone@example.test', 'busy@example.test'];
  const email = await send(account, { to });
  const { recipients } = await until(async () => {
    const shown = await reaches(account, email, 'delivery_delayed');
    return shown.attempt > 2 && shown;
  });
  expect(recipients.map(({ status }) => status)).toEqual(['sent', 'bounced', 'deferred']);
  await until(async () => (await account.post(`/emails/${email.id}/cancel`)).status === 200);
  expect(await relayed(to[0])).toEqual([1]);
});

test('a message over its size limit fails with the reason', async () => {
  const email = await send(account, { text: 'A line of text.\n'.repeat(50_000) });
  expect((await reaches(account, email, 'failed')).recipients[0].reply).toMatch(/^552 /);
});

test('a cut before the dot is retried, and one after it is unknown: one copy each', async () => {
  // At the envelope, which waits for a reply. A short body can reach its dot before a slow proxy cuts.
  const [, retried] = await Promise.all([link.cutBefore('RCPT TO'), send(account)]);
  await reaches(account, retried, 'sent');
  const [, unknown] = await Promise.all([link.cutAfter(/(^|\n)\.\r\n$/), send(account)]);
  await reaches(account, unknown, 'unknown');
  expect(await relayed(retried.to, unknown.to)).toEqual([1, 1]);
});

test('mail waits while Postfix is stopped', async () => {
  await postfix.stop();
  const email = await send(account);
  await reaches(account, email, 'delivery_delayed');
  await postfix.start();
  expect(await relayed(email.to)).toEqual([1]);
});
